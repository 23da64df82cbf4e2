"""Added, removed and changed packages, from both sides of each manifest."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import webencodings

from diffchunk.analysis.dependency_order import Need, is_aside, need_of
from diffchunk.analysis.manifest_lines import owners
from diffchunk.analysis.manifests import is_lock, parser_for
from diffchunk.analysis.manifests.package import Package
from diffchunk.analysis.other_lines import Told, differing, moved, own_versions, unaccounted
from diffchunk.diff.document import Reader
from diffchunk.diff.model import Section
from diffchunk.diff.ranges import MINUS, PLUS, SPACE
from diffchunk.git.model import Resolved
from diffchunk.git.repository import Repository
from diffchunk.text.plain import clip, decode

_Versions = dict[tuple[str, str], set[str]]  # The key is a name and a group.

_MAJOR = re.compile(r"[/.]v\d+$")


@dataclass(frozen=True)
class DependencyChange:
    name: str
    old: str | None
    new: str | None
    manifest: str
    group: str
    direct: bool
    locked: bool
    from_hunks: bool = False  # It was read from the hunks of a diff file, which show only a part of the manifest.

    @property
    def kind(self) -> str:
        return "added" if self.old is None else "removed" if self.new is None else "changed"

    @property
    def need(self) -> Need:
        return need_of(self.manifest, self.group, direct=self.direct, locked=self.locked)


@dataclass
class Manifest:
    path: str
    changes: list[DependencyChange] = field(default_factory=list)
    not_parsed: str = ""  # This is the reason, if it was not parsed.
    # These are the changed lines that `changes` does not account for, with their signs.
    lines: list[str] = field(default_factory=list)


def compare_manifests(repository: Repository, resolved: Resolved, names: list[tuple[str, str]]) -> list[Manifest]:
    """`names` holds the old and the new path of each manifest."""
    sides = repository.sides(resolved, frozenset(path for pair in names for path in pair if parser_for(pair[1])))
    return [_compare(old, new, sides) for old, new in names]


def _compare(old_path: str, path: str, sides: dict[str, tuple[bytes | None, bytes | None]]) -> Manifest:
    parser = parser_for(path)
    if not parser:
        return Manifest(path, not_parsed="no parser for this kind")
    if old_path not in sides or path not in sides:
        return Manifest(path, not_parsed="too large")
    parsed = []
    for side, data in (("old", sides[old_path][0]), ("new", sides[path][1])):
        try:
            parsed.append(list(parser(text)) if (text := _text(data)).strip() else [])
        except (ValueError, RecursionError) as error:
            return Manifest(path, not_parsed=f"the {side} side is malformed: {clip(str(error).splitlines()[0], 120)}")
        except (AttributeError, TypeError, LookupError):
            return Manifest(path, not_parsed=f"the {side} side does not have the structure of such a file")
    (before, was_direct), (after, direct) = map(_versions, parsed)
    manifest = Manifest(path)
    for key in sorted(before.keys() | after.keys()):
        was, now = before.get(key), after.get(key)
        if was == now and key in was_direct and key in direct:  # The project may have switched between two of them.
            was, now = was_direct[key], direct[key]
        if was != now:
            old, new = (", ".join(sorted(versions)) if versions else None for versions in (was, now))
            is_direct = key in (direct if new is not None else was_direct)
            manifest.changes.append(DependencyChange(key[0], old, new, path, key[1], is_direct, is_lock(path)))
    old_lines, new_lines = (_text(data).splitlines() for data in (sides[old_path][0], sides[path][1]))
    told = _told(manifest.changes, parsed[0] + parsed[1])
    manifest.lines = unaccounted(path, told, differing(path, old_lines, new_lines), old_lines)
    shown = {line.rstrip(",") for line in manifest.lines}
    manifest.lines += [line for line in own_versions(path, old_lines, new_lines) if line not in shown]
    manifest.lines += moved(path, told, old_lines, new_lines)
    manifest.changes = _with_major_versions(manifest.changes)
    return manifest


def read_hunks(reader: Reader, file: Section) -> Manifest:
    """What the hunks of a diff file make certain, and their other lines."""
    versions: dict[str, _Versions] = {"-": defaultdict(set), "+": defaultdict(set)}
    changed, old_lines = [], []
    for content in reader.content(file):
        for sign in (MINUS, PLUS):
            kept = [at for at, mark in enumerate(content.signs) if mark in (sign, SPACE)]
            lines = [decode(content.lines[at][file.parents : 2000]) for at in kept]
            old_lines += lines if sign == MINUS else []
            is_changed = [content.signs[at] == sign for at in kept]
            for at, owner in enumerate(owners(file.path, lines, is_lock=is_lock(file.path))):
                if owner.version is not None:
                    versions[chr(sign)][owner.name, owner.group].add(owner.version)
                if is_changed[at]:
                    changed.append((chr(sign), lines[at], owner.name))
    changes = []
    for key in sorted(versions["-"].keys() | versions["+"].keys()):
        was, now = versions["-"][key], versions["+"][key]
        if was != now:
            old, new = (", ".join(sorted(side)) or None for side in (was, now))
            changes.append(
                DependencyChange(key[0], old, new, file.path, key[1], not is_lock(file.path), is_lock(file.path), True)
            )
    lines = unaccounted(file.path, _told(changes, []), changed, old_lines)
    why = "a diff file holds only part of it" if lines or not changes else ""
    return Manifest(file.path, _with_major_versions(changes), why, lines)


def drop_checksums(manifests: list[Manifest]) -> None:
    """Beside a go.mod that was read, go.sum is of interest only where a checksum changed under the same version."""
    read = {manifest.path for manifest in manifests if manifest.changes}
    for manifest in manifests:
        if manifest.path.endswith("go.sum") and manifest.path.removesuffix("sum") + "mod" in read:
            modules = {
                sign: {line[1:].rpartition(" ")[0] for line in manifest.lines if line[0] == sign} for sign in "-+"
            }
            replaced = modules["-"] & modules["+"]
            manifest.lines = [line for line in manifest.lines if line[1:].rpartition(" ")[0] in replaced]
            manifest.not_parsed = "checksums for go.mod"


def _told(changes: list[DependencyChange], packages: list[Package]) -> list[Told]:
    written: dict[tuple[str, str], set[str]] = defaultdict(set)
    for package in packages:
        written[str(package.name), package.group].add(package.written)
    return [Told(c.name, f"{c.old} {c.new}", " ".join([c.group, *written[c.name, c.group]])) for c in changes]


def _with_major_versions(changes: list[DependencyChange]) -> list[DependencyChange]:
    """A Go module has a new path for each major version."""
    gone = {(_MAJOR.sub("", c.name), c.group): c for c in changes if c.new is None and c.manifest.endswith("go.mod")}
    paired: dict[DependencyChange, DependencyChange | None] = {}
    for change in changes:
        if change.old is None and (before := gone.pop((_MAJOR.sub("", change.name), change.group), None)):
            paired |= {before: None, change: replace(change, old=before.old)}
    return [kept for change in changes if (kept := paired.get(change, change))]


def _text(data: bytes | None) -> str:
    text: str = webencodings.decode(data or b"", "utf-8")[0]
    return text


def _versions(packages: list[Package]) -> tuple[_Versions, _Versions]:
    """All versions of each package, and those that the project itself uses."""
    versions: _Versions = {}
    direct: _Versions = {}
    for package in packages:
        for table in (versions, direct) if package.direct else (versions,):
            table.setdefault((str(package.name), package.group), set()).add(str(package.version))
    return versions, direct


def changed_lines(reader: Reader, file: Section) -> Iterator[str]:
    """What is shown of a manifest that was not parsed."""
    for content in reader.content(file):
        for sign, line in zip(content.signs, content.lines, strict=True):
            if sign in (PLUS, MINUS):
                yield chr(sign) + clip(decode(line[file.parents : 999]).strip(), 200)


def in_order(manifests: list[Manifest]) -> list[DependencyChange]:
    """The project's own packages before its examples, then by need, from the top folder down, and additions first."""
    kinds = ("added", "removed", "changed")
    changes = (change for manifest in manifests for change in manifest.changes)
    return sorted(
        changes,
        key=lambda c: (is_aside(c.manifest), c.need, c.manifest.count("/"), c.manifest.split("/"), kinds.index(c.kind)),
    )


def as_records(manifests: list[Manifest]) -> dict[str, Any]:
    return {
        "dependencies": [asdict(change) | {"kind": change.kind} for change in in_order(manifests)],
        "not_parsed": [{"path": m.path, "reason": m.not_parsed, "lines": m.lines} for m in manifests if m.not_parsed],
        "other_lines": [{"path": m.path, "lines": m.lines} for m in manifests if m.lines and not m.not_parsed],
    }
