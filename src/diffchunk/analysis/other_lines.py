"""The changed lines of a manifest that its added, removed and changed packages don't tell of."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from diffchunk.analysis.manifest_lines import owners
from diffchunk.analysis.manifests import file_kind, is_lock
from diffchunk.analysis.manifests.package import plain_name
from diffchunk.text.plain import clip

Line = tuple[str, str, str]  # Its sign, its text, and the package whose entry it stands in.

_WORD = re.compile(r"@?\w(?:[\w./-]*\w)?")
_FRAME = re.compile(r'\[\[packages?\]\]|require \(|\[[\w.-]*dependencies\]|"?\w*[dD]ependencies"?(: \{| = \[|:)')
_JSON_FIELD = re.compile(r'"([^"]+)": *"(.*)"')
_HOST = re.compile(r'(?:\s*"?(?:resolved|resolution|source|index)\b| {16}"url").*?(\w+://[^/"\s]+)')
_RUNS_AT_INSTALL = ('"hasInstallScript": true', "requiresBuild: true")
_PART = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+")
_OWN_VERSION = re.compile(r'version *=|<version>|"version":')
_OWN_HEADING = re.compile(r"\[(package|project|workspace\.package|tool\.poetry)\]|\{$|<project\b")
# The words in which manifests declare a package. They say nothing that its row does not.
_SYNTAX = frozenset(
    """
    dependencies dependency devdependencies peerdependencies optionaldependencies version require requires indirect
    gem s spec add runtime required ruby group groups freeze q i w module name id ref
    groupid artifactid scope compile exclusions exclusion plugin
    packagereference packageversion globalpackagereference include update versionoverride condition privateassets all
    """.split()  # noqa: SIM905
)


class Told(NamedTuple):
    """What the row of a changed package tells."""

    name: str
    versions: str
    other_names: str  # Its group, and whatever else the file calls it by.


def differing(path: str, old: list[str], new: list[str]) -> list[Line]:
    """Each line that the other side's entry of that package lacks."""
    before, after = (
        Counter(zip(lines, (owner.name for owner in owners(path, lines, is_lock=is_lock(path))), strict=True))
        for lines in (old, new)
    )
    return [("-", *line) for line in (before - after).elements()] + [
        ("+", *line) for line in (after - before).elements()
    ]


def unaccounted(path: str, told: list[Told], changed: list[Line], old: list[str]) -> list[str]:
    """The lines that say more than the rows of the changed packages do, and don't just gain a comma.

    `old` is what is known of the old side.
    """
    names, all_versions = {plain_name(row.name) for row in told}, " ".join(row.versions for row in told)
    rows = _words_of_rows(path, told)
    versions = {plain_name(word) for word in _WORD.findall(all_versions) if word[0].isdigit()}
    hosts = {found[1] for found in map(_HOST.match, old) if found}
    bare = {sign: {(line.strip(" \t\r\n,"), name) for its, line, name in changed if its == sign} for sign in "-+"}

    def says_more(sign: str, line: str, name: str) -> bool:
        """Whether a line that names a changed package gives it a new registry, or has something run."""
        text = line.strip(" \t\r\n,")
        if file_kind(path) == "package.json" and not name and (field := _JSON_FIELD.fullmatch(text)):
            return plain_name(field[1]) not in names or field[2] not in all_versions
        host = _HOST.match(line)
        is_new_host = host and hosts and host[1] not in hosts and host[1] not in all_versions
        return sign == "+" and is_lock(path) and bool(is_new_host or text in _RUNS_AT_INSTALL)

    left = []
    for sign, line, name in changed:
        text = line.strip(" \t\r\n,")
        words = {plain_name(word) for word in _WORD.findall(text)}
        is_told = not words.isdisjoint(names) if is_lock(path) else _is_told(text, rows)
        is_of_a_change = is_told or plain_name(name) in names
        is_of_a_change = is_of_a_change and not says_more(sign, line, name)
        is_version = is_lock(path) and text.startswith(("version: ", "specifier: ")) and not words.isdisjoint(versions)
        is_frame = not words or (bool(told) and bool(_FRAME.fullmatch(text)))
        if not (is_of_a_change or is_version or is_frame or (text, name) in bare["+" if sign == "-" else "-"]):
            shown = f"{text}  ({name})" if name and plain_name(name) not in words else line.strip()
            left.append(sign + clip(shown, 200))
    return left


def own_versions(path: str, old: list[str], new: list[str]) -> list[str]:
    """The lines that give the project's own version, which could pass for those of a package with the same number."""
    before, after = (
        {text for text, heading in _under_headings(lines) if _OWN_VERSION.match(text) and _OWN_HEADING.match(heading)}
        for lines in (([], []) if is_lock(path) else (old, new))
    )
    return [
        sign + clip(text, 200) for sign, own in (("-", before - after), ("+", after - before)) for text in sorted(own)
    ]


def moved(path: str, told: list[Told], old: list[str], new: list[str]) -> list[str]:
    """The lines that both sides have, but under another heading, such as a feature that is no longer a default."""
    if is_lock(path):
        return []
    before, after = Counter(_under_headings(old)), Counter(_under_headings(new))
    kept_headings = {heading for _, heading in before} & {heading for _, heading in after}
    left, came = before - after, after - before
    moved_texts = {text for text, _ in left} & {text for text, _ in came}
    texts = moved_texts & {text for text, heading in left + came if heading in kept_headings}
    rows = _words_of_rows(path, told)
    return [
        sign + clip(f"{text}  (under {heading or 'no heading'})", 200)
        for sign, lines in (("-", left), ("+", came))
        for text, heading in lines
        if text in texts
        and _PART.search(text)
        and not text.startswith(("#", "//", "<!--"))
        and not _is_told(text, rows)
    ]


def _under_headings(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each line with its heading: the nearest line above that is indented less, or else its TOML table."""
    above: list[tuple[int, str]] = []
    for line in lines:
        if text := line.strip(" \t,"):
            indent = -1 if line.startswith("[") else len(line) - len(line.lstrip())
            while above and above[-1][0] >= indent:
                above.pop()
            yield text, above[-1][1] if above else ""
            if not text.startswith(("#", "//", "<!--")):
                above.append((indent, text))


def _words_of_rows(path: str, told: list[Told]) -> list[set[str]]:
    return [] if is_lock(path) else [set(_PART.findall(" ".join(row).lower())) for row in told]


def _is_told(line: str, rows: list[set[str]]) -> bool:
    """Whether the row of one package has every word of the line."""
    words = set(_PART.findall(line.lower())) - _SYNTAX
    return any(words <= row for row in rows)
