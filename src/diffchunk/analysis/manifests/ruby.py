"""The manifests of Bundler and RubyGems. A Gemfile and a gemspec are programs, which are read here and never run."""

import re
from collections.abc import Iterator

from diffchunk.analysis.manifests.package import LANGUAGE, Package, Parser, locked

_BEFORE_COMMENT = re.compile(r"""(?:"[^"]*"|'[^']*'|[^#])*""")
_NAME_AND_REST = r"""[ (]\s*(?:["']|%q<)(?P<name>[\w.-]+)["'>](?:\.freeze)?\s*,?(?P<rest>.*)"""
_GEM = re.compile(r"gem" + _NAME_AND_REST)
_DEPENDENCY = re.compile(r"\w+\.add_(?:runtime_|(?P<development>development)_)?dependency" + _NAME_AND_REST)
_RUBY = re.compile(r"(?:ruby[ (]|\w+\.required_(?P<name>ruby|rubygems)_version\s*=)(?P<rest>.*)")
_OPENS_BLOCK = re.compile(r"(?:.*= *)?(?:if|unless|case|begin|def|while)\b(?!.*\bend$)|.*\bdo(?: *\|[^|]*\|)?$")
_GROUP_OPTION = re.compile(r"(?:\bgroups?:|:groups? *=>) *(%[iw]\[[^\]]*\]|\[[^\]]*\]|\S+)")
_GROUP_NAME = re.compile(r"(?<![%\w])\w+\b(?!:)")
_LOCKED_GEM = re.compile(r"    (?P<name>\S+) \((?P<version>[^-)]+)[^)]*\)")  # A platform follows a hyphen.


def _statements(text: str) -> Iterator[str]:
    """The lines without comments. One that ends in a comma, a bracket or a backslash goes on in the next."""
    statement = ""
    for line in re.sub(r"(?ms)^=begin\b.*?(^=end\b|\Z)", "", text).splitlines():
        code = _BEFORE_COMMENT.match(line)
        statement = f"{statement} {code[0] if code else ''}".strip()
        if not statement.endswith((",", "(", "\\")):
            yield statement
            statement = ""
        statement = statement.removesuffix("\\")
    yield statement


def _requirement(arguments: str) -> str:
    """The arguments as they are written, without quotes. What the program works out stays a piece of code."""
    text = " ".join(re.sub(r"""["']|\.freeze""", "", arguments).split())
    if text.count(")") > text.count("("):
        text = text.replace(")", "", 1)
    text = text.strip(", ")
    return text if re.match(r"[<>=~!\d\[]|\w+(,|$)|\w+::", text) else f"* {text}".strip()


def _groups(text: str) -> list[str]:
    return [name for name in _GROUP_NAME.findall(text) if name not in ("do", "true", "false")]


def _gemfile(text: str) -> Iterator[Package]:
    blocks: list[list[str]] = []  # Each open block has the groups that it names.
    statements = list(_statements(text))
    # A gem's users get what its gemspec names. What its Gemfile adds is for those who work on it.
    ungrouped = "development" if any(re.match(r"gemspec\b", statement) for statement in statements) else ""
    for statement in statements:
        if gem := _GEM.match(statement):
            groups = [group for block in blocks for group in block]
            groups += _groups(" ".join(_GROUP_OPTION.findall(gem["rest"])))
            version = _requirement(_GROUP_OPTION.sub("", gem["rest"]))
            yield Package(gem["name"], version, " ".join(sorted(set(groups))) or ungrouped)
        elif gem := _DEPENDENCY.match(statement):
            yield Package(gem["name"], _requirement(gem["rest"]), gem["development"] or "")
        elif ruby := _RUBY.match(statement):
            yield Package(ruby["name"] or "ruby", _requirement(ruby["rest"]).removeprefix("* "), LANGUAGE)
        elif _OPENS_BLOCK.match(statement):
            blocks.append(_groups(statement.removeprefix("group")) if re.match(r"group\b", statement) else [])
        elif re.match(r"end\b", statement) and blocks:
            blocks.pop()


def _gemfile_lock(text: str) -> Iterator[Package]:
    """section = TITLE LF ("  " key ": " value LF)* ("    " name " (" version ")" LF ("      " needed LF)*)*"""
    sections: list[tuple[str, list[str]]] = []
    for number, line in enumerate(text.splitlines(), 1):
        if re.fullmatch(r"[A-Z][A-Z ]*", line):
            sections.append((line.strip(), []))
        elif sections and line.startswith(" "):
            sections[-1][1].append(line)
        elif line.strip():
            raise ValueError(f"line {number} is neither a section's title nor inside a section")
    direct = {line.strip().partition(" ")[0].rstrip("!") for line in dict(sections).get("DEPENDENCIES", [])}
    for title, lines in sections:
        origin = [line.partition(": ")[2] for line in lines if line.startswith(("  remote: ", "  revision: "))]
        for gem in filter(None, map(_LOCKED_GEM.match, lines)):
            version = gem["version"] if title == "GEM" else locked(gem["version"], *origin)
            yield Package(gem["name"], version, direct=gem["name"] in direct)


PARSERS: dict[str, Parser] = {
    "gemfile": _gemfile,
    "*.gemspec": _gemfile,
    "gemfile.lock": _gemfile_lock,
}
