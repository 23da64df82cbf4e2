"""What the common file programs do with their arguments. An option that is not listed makes a command unknown."""

import re
from getopt import GetoptError, gnu_getopt

from diffchunk.cards.model import Change


class Unknown(Exception):
    """Part of a command is not understood for certain."""


# Short and long options, in getopt's notation.
_OPTIONS = {
    "mkdir": ("pvm:", "parents verbose mode="),
    "touch": ("amd:t:r:", "date= reference="),
    "rm": ("rRfvd", "recursive force verbose dir"),
    "mv": ("fvT", "force verbose"),
    "cp": ("rRafpvTLP", "recursive archive force verbose"),
    "tee": ("ai", "append"),
    "sed": ("nErszue:f:", "quiet silent follow-symlinks regexp-extended expression= file="),
}
_VERBS = {"mkdir": "folder", "touch": "touched", "rm": "deleted", "mv": "moved", "cp": "copied"}
_IN_PLACE = re.compile(r"(-[nErszu]*)i(.*)|--in-place(=.*)?")
_PERL_SWITCHES = re.compile(r"-(?:[pnlaw]|0[0-7]*)*(?:(?P<in_place>i.*)|(?P<code>[eE]))?")
_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\"}
EDITORS = (*_OPTIONS, "perl", "git")  # `changes_by` reads the arguments of these programs.


def changes_by(name: str, arguments: list[str]) -> list[Change]:
    if name in ("sed", "perl"):
        paths, suffix = (_sed if name == "sed" else _perl)(arguments)
        if "*" in suffix:
            raise Unknown
        backups = [Change(path + suffix, "copied", sources=[path]) for path in paths if suffix]
        return [*backups, *(Change(path, "modified") for path in paths)]
    if name == "git" and arguments[:1] in (["mv"], ["rm"]):
        return changes_by(arguments[0], [word for word in arguments[1:] if word != "-q"])
    if name not in _OPTIONS:
        return []
    options, paths = _split(name, arguments)
    if name == "tee":
        return [Change(path, "appended" if options & {"-a", "--append"} else "written") for path in paths]
    if name not in ("mv", "cp"):
        return [Change(path, _VERBS[name]) for path in paths]
    if len(paths) < 2:
        raise Unknown
    return [Change(paths[-1], _VERBS[name], sources=paths[:-1])]


def printed_by(name: str, arguments: list[str], given: str | None) -> str | None:
    """What goes to standard output, where that is certain."""
    match name, arguments:
        case ("cat", [] | ["-"]) | ("tee", _):
            return given
        case (":" | "true", _):
            return ""
        case ("echo", _):
            ending, words = ("", arguments[1:]) if arguments[:1] == ["-n"] else ("\n", arguments)
            # Shells don't agree on backslashes, or on other options.
            certain = not any("\\" in word or word.startswith("~") for word in words)
            return " ".join(words) + ending if certain and not (words and re.fullmatch("-[neE]+", words[0])) else None
        case ("printf", ["%s\\n" | "%s" as form, *values]) if values:
            return "".join(value if form == "%s" else value + "\n" for value in values)
        case ("printf", [form]) if re.fullmatch(r"(?!-)(?:[^%\\]|\\[nt\\])*", form):
            return re.sub(r"\\(.)", lambda escape: _ESCAPES[escape[1]], form)
    return None


def _split(name: str, arguments: list[str]) -> tuple[set[str], list[str]]:
    short, long = _OPTIONS[name]
    try:
        options, operands = gnu_getopt(arguments, short, long.split())
    except GetoptError:
        raise Unknown from None
    return {option for option, _ in options}, operands


def _sed(arguments: list[str]) -> tuple[list[str], str]:
    """The files that are edited, and the suffix of their backups. GNU writes it onto -i, and BSD as the next word."""
    at = next((at for at, word in enumerate(arguments) if _IN_PLACE.fullmatch(word)), None)
    if at is None or (at and arguments[at - 1] in ("-e", "-f")):
        return [], ""
    rest, suffix = arguments[at + 1 :], _IN_PLACE.sub(r"\2\3", arguments[at]).removeprefix("=")
    has_script = any(word in ("-e", "-f") or not word.startswith("-") for word in arguments[:at])
    if arguments[at].endswith("i") and rest and re.fullmatch("" if has_script else r"(\.\w+)?", rest[0]):
        suffix, *rest = rest
    options, operands = _split("sed", arguments[:at] + rest)
    return operands if options & {"-e", "-f", "--expression", "--file"} else operands[1:], suffix


def _perl(arguments: list[str]) -> tuple[list[str], str]:
    words, suffix = list(arguments), ""
    in_place = code = loops = False
    while words and words[0].startswith("-"):
        if not (switches := _PERL_SWITCHES.fullmatch(word := words.pop(0))):
            return [], ""
        suffix = (switches["in_place"] or "")[1:] or suffix
        in_place |= bool(switches["in_place"])
        loops |= bool(re.match("-[^i]*[pn]", word))
        if switches["code"]:
            code, words = True, words[1:]
    return words if in_place and code and loops else [], suffix
