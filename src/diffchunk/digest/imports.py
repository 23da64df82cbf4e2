"""Imports, compared as sets of names. Where their order or a comment may matter, they stay ordinary lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from diffchunk.changes.comparison import CodeComparison
from diffchunk.chunking.directives import lines_that_tools_read
from diffchunk.code.facts import EFFECT, Import
from diffchunk.code.language import Language, language_of
from diffchunk.digest.files import File, Side
from diffchunk.digest.model import Fate, ImportChange, Kind, Trace
from diffchunk.digest.sites import Site
from diffchunk.digest.syntax import Masked
from diffchunk.text.plain import decode

_OTHER_FORM = re.compile(rb"(?:\S+ ){0,3}(?:import|use|using) ")


class _Imports(NamedTuple):
    """The import statements of one side that count as a set."""

    lines: list[int]
    by_name: dict[str, Import]  # They stand in the order of the file.

    @staticmethod
    def of(found: list[Import]) -> "_Imports":
        lines = {
            number for first, last in {each.lines or (1, 0) for each in found} for number in range(first, last + 1)
        }
        return _Imports(sorted(lines), {_key(each): each for each in found})


def fold_imports(file: File, code: CodeComparison) -> list[Site]:
    """Fill in the file's import changes, and give the sites that stand for its import lines."""
    language = language_of(file.new.path)
    if not (language and file.new.source) or not (file.old.source or file.is_whole):
        return []
    before, after = _top_imports(file.old, language), _top_imports(file.new, language)
    old, new = _Imports.of(before), _Imports.of(after)
    if file.old.changed.isdisjoint(old.lines) and file.new.changed.isdisjoint(new.lines):
        return []
    if _order_matters(file, language, old, new):
        return []
    # A statement that stays in view takes its names with it, on both sides.
    in_view = {*_names_in_view(file.old, before), *_names_in_view(file.new, after)}
    in_view.update(_names_in_other_forms(before, file.new, new.lines))
    in_view.update(_names_in_other_forms(after, file.old, old.lines))
    while True:
        kept = [_without_statements_of(in_view, found) for found in (before, after)]
        left_out = {
            _key(each) for found, own in zip((before, after), kept, strict=True) for each in set(found).difference(own)
        }
        if left_out <= in_view:
            break
        in_view |= left_out
    old, new = map(_Imports.of, kept)
    shown: tuple[set[int], set[int]] = set(), set()
    for name, change in _changes(file, code, old, new):
        file.imports.append(change)
        if change.trace is Trace.OTHER:
            shown[0].add(old.by_name[name].line)
            shown[1].add(new.by_name[name].line)
    sites = []
    for fate in (Fate.IMPORTS, Fate.SHOWN):
        olds, news = (
            [number for number in own.lines if (number in its) == (fate is Fate.SHOWN)]
            for own, its in ((old, shown[0]), (new, shown[1]))
        )
        if olds or news:
            sites.append(
                Site(Kind.REWRITTEN, file.old, olds, file.new, news, news[0] if news else 1, fate, must_show=True)
            )
    return sites


def _top_imports(side: Side, language: Language) -> list[Import]:
    """Those whose place means nothing: all at the top level, or only those before any other code."""
    if not side.source:
        return []
    found = [each for each in side.source.outline.imports if each.lines and not (each.local or each.passed_on)]
    masked, done = Masked(side.source), 0
    for first, last in () if language.imports_are_hoisted else sorted({each.lines or (1, 0) for each in found}):
        if not all(map(masked.has_no_code, range(done + 1, first))):
            return [each for each in found if each.line <= done]
        done = last
    return found


def _names_in_view(side: Side, found: list[Import]) -> Iterator[str]:
    """The names that a set can't speak for: those with an effect, a second meaning, an attribute or a new comment."""
    if not (side.source and found):
        return
    masked, lines = Masked(side.source), _Imports.of(found).lines
    read_by_tools = lines_that_tools_read(side.path, side.source.lines[: lines[-1]])
    noted = {number for number in side.changed.intersection(lines) if masked.has_comment(number)}
    noted.update(
        number
        for number in lines
        if number - 1 in read_by_tools or side.line(number - 1).lstrip().startswith((b"#[", b"@"))
    )
    sources: dict[str, tuple[str, str]] = {}
    for each in found:
        first, last = each.lines or (1, 0)
        is_bound_twice = sources.setdefault(_key(each), _source(each)) != _source(each)
        if each.form == EFFECT or is_bound_twice or not noted.isdisjoint(range(first, last + 1)):
            yield _key(each)


def _names_in_other_forms(found: list[Import], other: Side, counted: list[int]) -> Iterator[str]:
    """The names that a changed line of the other side imports in a form that no set speaks for, such as `pub use`."""
    lines = (other.line(number) for number in other.changed.difference(counted))
    statements = [set(re.findall(r"\w+", decode(line))) for line in lines if _OTHER_FORM.match(line)]
    for each in found if statements else ():
        words = set(re.findall(r"\w+", f"{each.module} {each.name}"))
        if any(words <= statement for statement in statements):
            yield _key(each)


def _without_statements_of(names: set[str], found: list[Import]) -> list[Import]:
    statements = {each.lines for each in found if _key(each) in names}
    return [each for each in found if each.lines not in statements]


def _key(found: Import) -> str:
    return found.alias if found.alias and found.form != EFFECT else f"{found.module} {found.name}"


def _source(found: Import) -> tuple[str, str]:
    return found.module, found.name


def _order_matters(file: File, language: Language, old: _Imports, new: _Imports) -> bool:
    """Whether an import that runs for its effect changed places with another."""
    old_order = [name for name in old.by_name if name in new.by_name]
    new_order = [name for name in new.by_name if name in old.by_name]
    if old_order == new_order:
        return False
    effects = [name for name in new_order if new.by_name[name].form == EFFECT]
    if not language.imports_are_hoisted:  # There any import runs code, and one whose name is not used does no more.
        assert file.new.source
        counted = set(new.lines)
        rest = b"\n".join(line for number, line in enumerate(file.new.source.lines, 1) if number not in counted)
        used = set(re.findall(r"\w+", rest.decode("utf-8", "replace")))
        effects += [name for name in new_order if (alias := new.by_name[name].alias) and alias not in used]
    return any(set(old_order[: old_order.index(name)]) != set(new_order[: new_order.index(name)]) for name in effects)


def _changes(file: File, code: CodeComparison, old: _Imports, new: _Imports) -> Iterator[tuple[str, ImportChange]]:
    for key, found in new.by_name.items():
        was = old.by_name.get(key)
        if not was:
            yield key, ImportChange(_spelled(found), module=found.module)
        elif (_source(was), was.form) != (_source(found), found.form):
            change = ImportChange(_spelled(found), was.module, found.module, _spelled(was))
            is_same, change.old_place, change.place = code.trace_import(file.old.path, was, file.new.path, found)
            change.trace = Trace.UNKNOWN if is_same is None else Trace.SAME if is_same else Trace.OTHER
            yield key, change
    for key, was in old.by_name.items():
        if key not in new.by_name:
            yield key, ImportChange(_spelled(was), old_module=was.module)


def _spelled(found: Import) -> str:
    """The name as the statement has it. It is empty for a module that is imported under its own name."""
    if found.name:
        name = found.name if found.alias in ("", found.name) else f"{found.name} as {found.alias}"
    else:
        name = "" if found.alias in ("", found.module) else f"module as {found.alias}"
    return f"{found.form} {name or 'module'}" if found.form else name
