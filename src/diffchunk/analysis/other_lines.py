"""The changed lines of a manifest that its added, removed and changed packages don't tell of."""

import re
from collections import Counter

from diffchunk.analysis.manifest_lines import owners
from diffchunk.analysis.manifests import file_kind, is_lock
from diffchunk.analysis.manifests.package import plain_name
from diffchunk.text import clip

Line = tuple[str, str, str]  # Its sign, its text, and the package whose entry it stands in.

_WORD = re.compile(r"@?\w(?:[\w./-]*\w)?")
_FRAME = re.compile(r'\[\[packages?\]\]|require \(|\[[\w.-]*dependencies\]|"?\w*[dD]ependencies"?(: \{| = \[|:)')
_JSON_FIELD = re.compile(r'"([^"]+)": *"(.*)"')
_HOST = re.compile(r'\s*"?(?:resolved|resolution|source|index)\b.*?(\w+://[^/"\s]+)')
_RUNS_AT_INSTALL = ('"hasInstallScript": true', "requiresBuild: true")


def differing(path: str, old: list[str], new: list[str]) -> list[Line]:
    """Each line that the other side's entry of that package lacks."""
    before, after = (
        Counter(zip(lines, (owner.name for owner in owners(path, lines, is_lock=is_lock(path))), strict=True))
        for lines in (old, new)
    )
    return [("-", *line) for line in (before - after).elements()] + [
        ("+", *line) for line in (after - before).elements()
    ]


def unaccounted(path: str, told: list[tuple[str, str]], changed: list[Line], old: list[str]) -> list[str]:
    """The lines that are not of a changed package, name none, and don't just gain a comma.

    `told` has the name and the versions of each changed package, and `old` what is known of the old side.
    """
    names, all_versions = {plain_name(name) for name, _ in told}, " ".join(versions for _, versions in told)
    versions = {plain_name(word) for word in _WORD.findall(all_versions) if word[0].isdigit()}
    hosts = {found[1] for found in map(_HOST.match, old) if found}
    bare = {sign: {(line.strip(" \t\r\n,"), name) for its, line, name in changed if its == sign} for sign in "-+"}

    def says_more(sign: str, text: str, name: str) -> bool:
        """Whether a line that names a changed package gives it a new registry, or has something run."""
        if field := file_kind(path) == "package.json" and not name and _JSON_FIELD.fullmatch(text):
            return plain_name(field[1]) not in names or field[2] not in all_versions
        host = _HOST.match(text)
        is_new_host = host and hosts and host[1] not in hosts and host[1] not in all_versions
        return sign == "+" and is_lock(path) and bool(is_new_host or text in _RUNS_AT_INSTALL)

    left = []
    for sign, line, name in changed:
        text = line.strip(" \t\r\n,")
        words = {plain_name(word) for word in _WORD.findall(text)}
        is_of_a_change = plain_name(name) in names or plain_name(text) in names or not words.isdisjoint(names)
        is_of_a_change = is_of_a_change and not says_more(sign, text, name)
        is_version = is_lock(path) and text.startswith(("version: ", "specifier: ")) and not words.isdisjoint(versions)
        is_frame = not words or (bool(told) and bool(_FRAME.fullmatch(text)))
        if not (is_of_a_change or is_version or is_frame or (text, name) in bare["+" if sign == "-" else "-"]):
            shown = f"{text}  ({name})" if name and plain_name(name) not in words else line.strip()
            left.append(sign + clip(shown, 200))
    return left
