"""The files in which a project says how it wants changes made, and those in which it tells of them."""

import re
from collections.abc import Collection, Iterable

# The group is the folder whose files the rules apply to.
_RULES = re.compile(
    r"""(?ix) ((?:.*?/)??) (?:
        (?:\.github/|\.gitlab/|\.claude/|\.cursor/|\.gemini/|docs?/|Documentation/)?
        (?: (?:agents|claude|gemini|review|reviewing|bugbot|conventions|copilot-instructions)(?:\.override)?\.md
          | (?:contributing|style_?guide|(?:code|coding)[_-]?(?:style|standards|guidelines))(?:\.(?:md|rst|txt|adoc))? )
      | \.(?:cursor|windsurf|cline)rules
      | \.(?:cursor|claude|windsurf)/rules/.*\.mdc?
      | \.github/instructions/.*\.md
    )"""
)
_CHANGELOG = re.compile(
    r"""(?ix) (?:.*/)? (?:
        (?:change_?log|changes|history|news|releases|release[_-]?notes|upgrad(?:e|ing)|migrat(?:ion|ing))
        (?:[_.-]v?\d[\w.]*?)? \.(?:md|mdx|rst|txt|adoc|rdoc|markdown)
      | (?-i:CHANGELOG|ChangeLog|CHANGES|NEWS|HISTORY)
      | (?:changelogs?(?:\.d)?|\.changeset|newsfragments|RelNotes|release-?notes|docs?/releases)/.*
        \.(?:md|rst|txt|adoc|ya?ml)
    )"""
)


def rule_files(paths: Iterable[str], changed: Collection[str]) -> list[str]:
    """Those of the paths that hold rules for a changed file, from the top folder down."""
    folders = {""} | {path[: slash.end()] for path in changed for slash in re.finditer("/", path)}
    found = (rules for path in paths if (rules := _RULES.fullmatch(path)) and rules[1] in folders)
    return [rules[0] for rules in sorted(found, key=lambda rules: (rules[1], rules[0].count("/"), rules[0]))]


def changelogs(paths: Iterable[str]) -> list[str]:
    return sorted(filter(_CHANGELOG.fullmatch, paths), key=lambda path: (path.count("/"), path))


def is_project_file(path: str) -> bool:
    return bool(_RULES.fullmatch(path) or _CHANGELOG.fullmatch(path))
