"""From what someone typed to a definition.

asked = [path ":"] name | path ":" line. A name's parts are joined by any of . :: # -> and the backslash.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from diffchunk.code.codebase import Codebase, Definition
from diffchunk.code.facts import FUNCTIONS, TYPES
from diffchunk.code.index import folder_of
from diffchunk.code.language import language_of
from diffchunk.explain.model import Choice, Status, Unanswered
from diffchunk.explain.versions import Versions
from diffchunk.text.plain import some

_PATH_AND_REST = re.compile(r"(.*[^:]):([^:\\/].*)")
_LINE = re.compile(r"L?(\d{1,9})(?:-L?\d+)?")
_SEPARATOR = re.compile(r"::|->|[.\\]|(?<=\w)#")


class Subject(NamedTuple):
    """One definition on both sides. It has several parts if it is overloaded, declared apart or opened again."""

    new: list[Definition]
    old: list[Definition]


class NotFound(Exception):
    """The argument says why, and what to try."""


def look_up(versions: Versions, asked: str) -> Subject | Unanswered:
    try:
        subjects = _subjects(versions, asked)
    except NotFound as error:
        return Unanswered(asked, str(error))
    if len(subjects) == 1:
        return subjects[0]
    choices = []
    for subject in subjects:
        path, symbol = (subject.new or subject.old)[0]
        choices.append(Choice(path, symbol.line, symbol.name, symbol.kind, status_of(versions, subject)))
    choices.sort(key=lambda each: (each.status is Status.UNCHANGED, versions.is_test(each.path), each.path, each.line))
    return Unanswered(asked, f"It means {len(choices):,} definitions. Ask for one as path:name.", choices)


def status_of(versions: Versions, subject: Subject) -> Status:
    if not (subject.old and subject.new):
        return Status.ADDED if subject.new else Status.REMOVED
    before, after = (
        [versions.lines(side, path)[symbol.start - 1 : symbol.last] for path, symbol in parts]
        for side, parts in ((versions.old, subject.old), (versions.new, subject.new))
    )
    return Status.UNCHANGED if before == after else Status.CHANGED


def _subjects(versions: Versions, asked: str) -> list[Subject]:
    with_path = _PATH_AND_REST.fullmatch(asked)
    path, name = (with_path[1], with_path[2].strip()) if with_path else ("", asked)
    paths = {side: _paths_ending_in(side, path) for side in (versions.new, versions.old)} if path else {}
    if path and not any(paths.values()):
        raise NotFound(f"Neither side has a file {path}.")
    if path and not language_of(path):
        raise NotFound("There is no parser for that kind of file, so read it by lines.")
    if path and (line := _LINE.fullmatch(name)):
        side = versions.new if paths[versions.new] else versions.old
        return [_paired(versions, side, [_at_line(side, each, int(line[1]))]) for each in paths[side]]
    parts = [part for part in _SEPARATOR.split(re.sub(r"\(.*\)$", "", name).strip()) if part]
    subjects = [
        _paired(versions, versions.new, group)
        for group in _grouped(versions, versions.new, _named(versions.new, parts, paths.get(versions.new)))
    ]
    # A file that the change leaves alone has nothing on the old side that the new one lacks.
    changed = [each for each in paths.get(versions.old, versions.changes[versions.old]) if language_of(each)]
    changed = [each for each in changed if each in versions.changes[versions.old] and parts]
    old = _named(versions.old, parts, [each for each in changed if path or versions.old.has_word(each, parts[-1])])
    known = {each for subject in subjects for each in subject.old}
    for group in _grouped(versions, versions.old, old):
        if known.isdisjoint(group):
            subject = _paired(versions, versions.old, group)
            same = next((each for each in subjects if each.new and _place(each.new[0]) == _place(group[0])), None)
            if same:
                same.old.extend(group)
            else:
                subjects.append(subject)
        else:  # It may have lost an overload.
            keeper = next(each for each in subjects if not set(each.old).isdisjoint(group))
            keeper.old.extend(each for each in group if each not in known and not versions.twin(versions.old, each))
    if not subjects:
        raise NotFound(_why_not_found(versions, asked, parts, paths.get(versions.new)))
    return subjects


def _place(definition: Definition) -> tuple[str, str]:
    return definition.path, definition.symbol.name


def _paths_ending_in(side: Codebase, given: str) -> list[str]:
    """The start of a path may be left out, and an absolute one is known by its end."""
    path = given.replace("\\", "/").removeprefix("./")
    if path in side.files:
        return [path]
    if re.match(r"/|[A-Za-z]:/", path):
        return sorted((each for each in side.files if path.endswith("/" + each)), key=len)[-1:]
    return [each for each in side.files if each.endswith("/" + path)]


def _at_line(side: Codebase, path: str, line: int) -> Definition:
    if not (outline := side.outline(path)):
        raise NotFound(f"The definitions in {path} are not known: {side.not_parsed[path].reason}.")
    if not (symbol := outline.enclosing(line)):
        raise NotFound(f"Line {line} of {path} is in no definition. {_defined_in(side, path)}")
    return Definition(path, symbol)


def _named(side: Codebase, parts: list[str], paths: list[str] | None) -> list[Definition]:
    """The definitions that a name may mean: in some files, or else in all."""
    if not parts:
        return []
    if paths is None:
        groups = sorted({language.group for language in side.code_files.values()})
        found = [each for group in groups for each in side.definitions(group, parts[-1], near="".join(parts[-2:-1]))]
        found = [each for each in found if _answers_to(side, each, parts)]
        if not found and len(parts) > 1:  # A module's name need not stand in its text.
            found = [each for group in groups for each in side.definitions(group, parts[-1])]
    else:
        side.load(paths)
        outlines = ((path, side.outline(path)) for path in paths)
        found = [Definition(path, each) for path, outline in outlines if outline for each in outline.called(parts[-1])]
    found = [each for each in found if _answers_to(side, each, parts)]
    exact = [each for each in found if each.symbol.name == ".".join(parts)]
    found = exact if exact and paths is not None and len(paths) == 1 else found
    found = [each for each in found if not each.symbol.local] or found
    if parts[-2:] == parts[-1:] * 2:  # Cart.Cart is the constructor, even where the file has that name too.
        found = [each for each in found if each.language.is_constructor(each.symbol.name)] or found
    types = {(path, symbol.name) for path, symbol in found if symbol.kind in TYPES}
    return [each for each in found if (each.path, each.symbol.owner) not in types]  # A constructor has its type's name.


def _answers_to(side: Codebase, definition: Definition, parts: list[str]) -> bool:
    """What stands before a definition's own name must be part of its path or its package."""
    own = definition.symbol.name.split(".")
    shared = min(len(own), len(parts))
    outline = side.outline(definition.path)
    home = set(re.split(r"\W+", f"{definition.path.replace('-', '_')} {outline.package if outline else ''} crate"))
    return own[-shared:] == parts[-shared:] and home.issuperset(parts[:-shared])


def _grouped(versions: Versions, side: Codebase, found: list[Definition]) -> list[list[Definition]]:
    """The definitions that are parts of one thing. A prototype goes with each function of its name."""
    prototypes = [each for each in found if is_prototype(versions, side, each)]
    groups: dict[tuple[str, str], list[Definition]] = defaultdict(list)
    for each in found:
        if each not in prototypes:
            groups[_home(side, each), each.symbol.name].append(each)
    for each in prototypes:
        bodies = [group for (_, name), group in groups.items() if name == each.symbol.name]
        for group in bodies or [groups[each.path, each.symbol.name]]:
            group.append(each)
    return list(groups.values())


def _home(side: Codebase, definition: Definition) -> str:
    """Where all parts of one definition are."""
    language, outline = definition.language, side.outline(definition.path)
    if not language.types_are_open or language.file_is_module or not outline:
        return definition.path
    if language.folder_is_package:
        return folder_of(definition.path)
    return f"{language.group} {outline.package}" if definition.symbol.kind in TYPES else definition.path


def is_prototype(versions: Versions, side: Codebase, definition: Definition) -> bool:
    path, symbol = definition
    if symbol.kind not in FUNCTIONS or symbol.required or definition.language.needs_import:
        return False
    text = b"".join(versions.lines(side, path)[symbol.line - 1 : symbol.end])
    return b";" in text and b"{" not in text and b"=>" not in text and b"end" not in text.split()


def _paired(versions: Versions, side: Codebase, group: list[Definition]) -> Subject:
    twins = list(dict.fromkeys(twin for each in group if (twin := versions.twin(side, each))))
    return Subject(group, twins) if side is versions.new else Subject(twins, group)


def _why_not_found(versions: Versions, asked: str, parts: list[str], paths: list[str] | None) -> str:
    new = versions.new
    if paths:
        _ = new.outline(paths[0]) or _at_line(new, paths[0], 1)
        return f"{paths[0]} does not define it. {_defined_in(new, paths[0])}"
    if language_of(asked) and (files := _paths_ending_in(new, asked)):
        return f"It is a file, so add :name or :line. {_defined_in(new, files[0])}"
    if namesakes := _named(new, parts[-1:], None) if len(parts) > 1 else []:
        return f"There is only {some([f'{path}:{symbol.name}' for path, symbol in namesakes])}."
    if marked := [each for mark in "?!" for last in parts[-1:] for each in _named(new, [last + mark], None)]:
        return f"There is only {some([f'{path}:{symbol.name}' for path, symbol in marked])}."
    holders = [path for last in parts[-1:] for path in new.code_files if new.has_word(path, last)]
    unknown = {*new.not_parsed, *(path for path in holders if (outline := new.outline(path)) and outline.is_open)}
    unread = f", but {some(sorted(unknown), 3)} could not be parsed in full" if unknown else ""
    return f"No code on either side defines it{unread}. Search the tree for its text."


def _defined_in(side: Codebase, path: str) -> str:
    outline = side.outline(path)
    names = [each.name for each in (outline.symbols if outline else ()) if not each.local]
    return f"It defines {some(list(dict.fromkeys(names)), 15) or 'nothing'}."
