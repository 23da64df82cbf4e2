"""Added, removed and changed packages, from both sides of each manifest."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

import webencodings

from diffchunk.analysis.manifests import Parser, is_lock, parser_for
from diffchunk.diff.document import Reader
from diffchunk.diff.model import Section
from diffchunk.diff.ranges import MINUS, PLUS
from diffchunk.git.model import Resolved
from diffchunk.git.repository import Repository
from diffchunk.text import clip, decode


@dataclass(frozen=True)
class DependencyChange:
    name: str
    old: str | None
    new: str | None
    manifest: str
    group: str
    direct: bool
    locked: bool

    @property
    def kind(self) -> str:
        return "added" if self.old is None else "removed" if self.new is None else "changed"


@dataclass
class Manifest:
    path: str
    changes: list[DependencyChange] = field(default_factory=list)
    not_parsed: str = ""  # why
    lines: list[str] = field(default_factory=list)  # the changed ones, with their signs, if it was not parsed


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
            parsed.append(_versions(parser, data))
        except (ValueError, RecursionError) as error:
            return Manifest(path, not_parsed=f"the {side} side is malformed: {clip(str(error).splitlines()[0], 120)}")
        except (AttributeError, TypeError, LookupError):
            return Manifest(path, not_parsed=f"the {side} side does not have the structure of such a file")
    (before, was_direct), (after, direct) = parsed
    manifest = Manifest(path)
    for key in sorted(before.keys() | after.keys()):
        if before.get(key) != after.get(key):
            old, new = (", ".join(sorted(side[key])) if key in side else None for side in (before, after))
            is_direct = key in (direct if new is not None else was_direct)
            manifest.changes.append(DependencyChange(key[0], old, new, path, key[1], is_direct, is_lock(path)))
    return manifest


def _versions(parser: Parser, data: bytes | None) -> tuple[dict[tuple[str, str], set[str]], set[tuple[str, str]]]:
    versions, direct = defaultdict(set), set()
    for package in parser(webencodings.decode(data, "utf-8")[0]) if data else ():
        key = str(package.name), package.group
        versions[key].add(str(package.version))
        if package.direct:
            direct.add(key)
    return versions, direct


def changed_lines(reader: Reader, file: Section) -> Iterator[str]:
    """What is shown of a manifest that was not parsed."""
    for content in reader.content(file):
        for sign, line in zip(content.signs, content.lines, strict=True):
            if sign in (PLUS, MINUS):
                yield chr(sign) + clip(decode(line[file.parents : 999]).strip(), 200)


def in_order(manifests: list[Manifest]) -> list[DependencyChange]:
    """What people declared before what a tool locked, direct before indirect, and additions first."""
    kinds = ("added", "removed", "changed")
    changes = (change for manifest in manifests for change in manifest.changes)
    return sorted(changes, key=lambda c: (not c.direct, c.locked, kinds.index(c.kind), c.manifest.count("/")))


def as_records(manifests: list[Manifest]) -> dict[str, Any]:
    return {
        "dependencies": [asdict(change) | {"kind": change.kind} for change in in_order(manifests)],
        "not_parsed": [{"path": m.path, "reason": m.not_parsed, "lines": m.lines} for m in manifests if m.not_parsed],
    }
