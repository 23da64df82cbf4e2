"""Manifests line by line: which package a line belongs to, and what the lines of a hunk alone make certain."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from diffchunk.analysis.manifests import file_kind


class _Format(NamedTuple):
    """`entry` matches the line that starts an entry. If it has no group `version`, the next line gives that."""

    entry: re.Pattern[str]
    next_line: re.Pattern[str] | None = None
    # It matches a line that opens a section. Only a section of dependencies has entries.
    section: re.Pattern[str] | None = None
    end: re.Pattern[str] | None = None  # In a lock file, it matches a line that is past the last entry of a list.


_NPM_NAME = r"(?P<name>(?:@[\w.-]+/)?[\w.-]+)"
_NPM_RANGE = r"(?:[~^<>=]*\s*v?\d[^\"]*|\*|latest|(?:npm|workspace|catalog|file|link|github|git\+\w+):[^\"]*)"
_NOT_PACKAGES = r"(?!(?:version|node|npm|yarn|pnpm|bun|vscode|edition|resolver|rust-version|name|build|test)\b[\" ])"
_SPECIFIER = r"(?P<name>[A-Za-z0-9][\w.-]*)\s*(?P<version>(?:\[[\w, -]+\])?\s*(?:[=~!<>]=|[<>@])[^#\\]*?"

_NPM_LOCK = _Format(
    re.compile(rf'\s+"(?:.*node_modules/)?(?!(?:requires|dependencies|packages)"){_NPM_NAME}": \{{$'),
    re.compile(r'\s+"version": "(?P<version>[^"]+)"'),
)
_TOML_LOCK = _Format(re.compile(r'name = "(?P<name>[^"]+)"'), re.compile(r'version = "(?P<version>[^"]+)"'))
_FORMATS = {
    "package.json": _Format(
        re.compile(rf'(?:\t\t| {{4}})\s*"{_NOT_PACKAGES}{_NPM_NAME}": "(?P<version>{_NPM_RANGE})",?$'),
        section=re.compile(r'\s*"(?P<section>[^"]+)": [{\[]$'),
    ),
    "package-lock.json": _NPM_LOCK,
    "npm-shrinkwrap.json": _NPM_LOCK,
    "yarn.lock": _Format(re.compile(rf'"?{_NPM_NAME}@.*:$'), re.compile(r'  version:? "?(?P<version>[^"]+)')),
    "pnpm-lock.yaml": _Format(re.compile(rf"  '?/?{_NPM_NAME}[@/](?P<version>\d[^(_':]*).*:(?: \{{\}})?$")),
    "bun.lock": _Format(re.compile(rf'    "[^"]+": \["{_NPM_NAME}@(?P<version>[^"]+)"')),
    "requirements.txt": _Format(re.compile(rf"{_SPECIFIER}|)\s*(?:\\|#.*)?$")),
    "pyproject.toml": _Format(re.compile(rf"\s+[\"']{_SPECIFIER})[\"'],?\s*(?:#.*)?$")),
    "cargo.toml": _Format(
        re.compile(
            rf'{_NOT_PACKAGES}(?P<name>[\w-]+) = (?:"(?=[\d^~=<>*])|(?=\{{.*\b(?:version|git) =))(?P<version>.*?)"?$'
        ),
        section=re.compile(r"\[+(?P<section>[^\]]+)\]+"),
    ),
    "go.mod": _Format(
        re.compile(r"(?:require |\t)(?P<name>\S+\.\S+) (?P<version>v\d\S*)\s*(?://.*)?$"),
        section=re.compile(r"(?P<section>\w+) \($"),
    ),
    "composer.json": _Format(
        re.compile(r'\s+"(?P<name>[\w.-]+/[\w.-]+)": "(?P<version>(?:[~^<>=]*\s*v?\d|dev-|\*)[^"]*)",?$'),
        section=re.compile(r'\s*"(?P<section>[^"]+)": [{\[]$'),
    ),
    "composer.lock": _Format(
        re.compile(r' {12}"name": "(?P<name>[^"]+)"'),
        re.compile(r' {12}"version": "(?P<version>[^"]+)"'),
        end=re.compile(r" {0,8}\S"),
    ),
    "gemfile.lock": _Format(re.compile(r"    (?P<name>\S+) \((?P<version>[^-)]+)"), end=re.compile(r" {0,2}\S")),
    "packages.lock.json": _Format(
        re.compile(r' {6}"(?P<name>[^"]+)": \{$'),
        re.compile(r' {8}"resolved": "(?P<version>[^"]+)"'),
        end=re.compile(r" {0,4}\S"),
    ),
    **dict.fromkeys(("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "cargo.lock"), _TOML_LOCK),
}
_OF_DEPENDENCIES = re.compile(r"(?i)(dependencies|overrides|resolutions|catalog|require|require-dev)$")


class Owned(NamedTuple):
    """A line's package. `version` is set on the one line that gives it."""

    name: str = ""
    version: str | None = None
    group: str = ""


def owners(path: str, lines: Iterable[str], *, is_lock: bool) -> Iterator[Owned]:
    """One for each of some lines in a row. In a lock file, an entry goes on until the next."""
    form = _FORMATS.get(file_kind(path))
    name, is_first, section, place = "", False, "dependencies", ""
    for line in (line.rstrip()[:2000] for line in lines):
        if form and form.section and (opened := form.section.match(line)):
            section = opened["section"]
        entry = form.entry.match(line) if form and _OF_DEPENDENCIES.search(section) else None
        following = form.next_line.match(line) if form and form.next_line and is_first else None
        group = re.sub(r"(?i)-?dependencies$|^require(-|$)", "", section)
        # "engines" is such a field.
        is_field = form is _NPM_LOCK and "node_modules/" in place and line.startswith(" " * 6)
        if entry and not is_field:
            name, is_first, place = entry["name"], True, line
            yield Owned(name, None if form and form.next_line else entry["version"].strip() or "*", group)
        else:
            is_continued = is_lock or line.lstrip().startswith(("--hash", "# via", "#  "))
            has_ended = form and form.end and form.end.match(line)
            name, is_first = name if is_continued and not has_ended else "", False
            yield Owned(name, following["version"] if following else None)
