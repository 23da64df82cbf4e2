"""Parameter lists: reading one from its text, whether a call fits it, and whether a new one breaks callers."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from diffchunk.symbols.languages import Language
from diffchunk.symbols.model import Arguments
from diffchunk.text import clip, count

_PIECE = re.compile(r"""=>|->|<-|[<>]=|\s[<>]\s|<<|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\&<])*'|.""", re.DOTALL)
_WRAPPED = re.compile(r"(?:Optional|Promise|Readonly)[\[<](.*)[\]>]")
_TYPE_NAME = re.compile(r"([A-Za-z_$][\w$.]*)(?:[\[<].*[\]>])?")
_ABSENT = ("None", "null", "undefined")
_LONGEST = 4000  # A longer parameter is not taken apart, which bounds the time of the patterns.


class Passing(Enum):
    """How a parameter is given."""

    BY_PLACE = auto()
    EITHER = auto()
    BY_NAME = auto()
    REST = auto()
    KEYWORDS = auto()


class Parameter(NamedTuple):
    name: str
    type: str
    default: str | None
    passing: Passing

    @property
    def required(self) -> bool:
        return self.default is None and self.passing not in (Passing.REST, Passing.KEYWORDS)


class Signature(NamedTuple):
    parameters: tuple[Parameter, ...]

    def by_place(self) -> list[Parameter]:
        return [p for p in self.parameters if p.passing in (Passing.BY_PLACE, Passing.EITHER)]

    def by_name(self) -> dict[str, Parameter]:
        return {p.name: p for p in self.parameters if p.passing in (Passing.EITHER, Passing.BY_NAME)}

    def takes(self, passing: Passing) -> bool:
        return any(p.passing is passing for p in self.parameters)

    def bound(self) -> "Signature":
        """Without the `self` that a method gets by itself."""
        return Signature(self.parameters[1:]) if self.by_place()[:1] == list(self.parameters[:1]) else self


def split_list(text: str, separator: str = ",") -> list[str]:
    """Split at the separators that stand outside brackets and strings."""
    items, depth = [""], 0
    for piece in _PIECE.findall(text):
        if piece in ("(", "[", "{", "<"):
            depth += 1
        elif piece in (")", "]", "}", ">"):
            depth -= 1
        if piece == separator and depth <= 0:
            items.append("")
        else:
            items[-1] += piece
    return [item.strip() for item in items if item.strip()]


def type_name(text: str) -> tuple[str, ...]:
    """The one named type that an annotation stands for: ("shop", "Cart") for `*shop.Cart` or `shop.Cart | None`."""
    text = text.strip("\"'*& ")
    if text.startswith("(") and text.endswith(")"):  # Of several results in Go, the first is taken.
        first = split_list(text[1:-1])[:1]
        return type_name(first[0].split()[-1]) if first and "func" not in first[0] and "chan" not in first[0] else ()
    present = [option for option in split_list(text, "|") if option not in _ABSENT]
    if len(present) != 1:
        return ()
    if wrapped := _WRAPPED.fullmatch(present[0]):
        return type_name(wrapped[1])
    named = _TYPE_NAME.fullmatch(present[0])
    return tuple(named[1].split(".")) if named and named[1] not in ("any", "unknown", "Any", "object") else ()


@lru_cache(4096)
def signature_of(language: Language, text: str) -> Signature:
    parameters: list[Parameter] = []
    passing = Passing.EITHER if language.arguments_by_name else Passing.BY_PLACE
    for item in split_list(text[1:-1] if text.startswith(("(", "[")) else text):
        match = language.parameter_form.fullmatch(item) if len(item) < _LONGEST else None
        parts = (
            {group: found.strip() for group, found in match.groupdict().items() if found} if match else {"name": item}
        )
        name, declared = parts.get("name", ""), parts.get("type", "")
        if "positional" in parts:
            parameters = [parameter._replace(passing=Passing.BY_PLACE) for parameter in parameters]
        elif "keywords" in parts:
            parameters.append(Parameter(name, declared, None, Passing.KEYWORDS))
        elif "rest" in parts:
            if name or not language.arguments_by_name:  # A bare `*` only makes the rest keyword-only.
                parameters.append(Parameter(name, declared, None, Passing.REST))
            passing = Passing.BY_NAME if language.arguments_by_name else passing
        elif parts and name != "this":
            default = parts.get("default", "" if "optional" in parts or declared == "void" else None)
            parameters.append(Parameter(name, declared, default, Passing.BY_NAME if "keyword" in parts else passing))
    return Signature(tuple(_with_shared_types(parameters) if language.family == "go" else parameters))


def _with_shared_types(parameters: list[Parameter]) -> list[Parameter]:
    """In `a, b int`, the first item is a name, and has the type of the next."""
    if any(parameter.name for parameter in parameters):
        for at in reversed(range(len(parameters) - 1)):
            if not parameters[at].name:
                parameters[at] = parameters[at]._replace(name=parameters[at].type, type=parameters[at + 1].type)
    return parameters


def misfit(signature: Signature, call: Arguments) -> str | None:
    """Why the call's arguments don't fit, or None if they may."""
    by_place, by_name = signature.by_place(), signature.by_name()
    if call.positional > len(by_place) and not signature.takes(Passing.REST):
        return f"passes {count(call.positional, 'argument')}, but it now takes {len(by_place)}"
    given = by_place[: call.positional]
    for keyword in call.keywords:
        if keyword not in by_name and not signature.takes(Passing.KEYWORDS):
            return f"passes {keyword}=, which it no longer takes"
        if by_name.get(keyword) in given:
            return f"now passes {keyword} twice"
    missing = [p for p in by_place[call.positional :] if p.required and p.name not in call.keywords]
    missing += [
        p for p in by_name.values() if p.passing is Passing.BY_NAME and p.required and p.name not in call.keywords
    ]
    return f"does not pass the required {_called(missing[0])}" if missing and not call.spread else None


def may_stop_fitting(old: Signature, new: Signature) -> bool:
    """Whether some call fits the old signature and not the new. Types play no part."""
    before, after = (
        [(p.name if p.passing is not Passing.BY_PLACE else "", p.passing, p.required) for p in signature.parameters]
        for signature in (old, new)
    )
    extended = after[: len(before)] == before and not any(required for _, _, required in after[len(before) :])
    return not extended


def breaks(language: Language, old: Signature, new: Signature) -> Iterator[str]:
    """Each way in which a call that fits the old signature may not fit the new one."""
    old_places, new_places, new_names = old.by_place(), new.by_place(), new.by_name()
    old_names = {parameter.name for parameter in old.parameters}
    matched = []
    for parameter in old.parameters:
        place = old_places.index(parameter) if parameter in old_places else None
        if parameter.passing in (Passing.REST, Passing.KEYWORDS):
            if not new.takes(parameter.passing):
                yield f"parameter {_called(parameter)} removed"
            continue
        at_place = new_places[place] if place is not None and place < len(new_places) else None
        now = _counterpart(parameter, at_place, new, old_names)
        if not now:
            by_place = place is None or (not at_place and new.takes(Passing.REST))
            by_name = parameter.passing is Passing.BY_PLACE or new.takes(Passing.KEYWORDS)
            if not (by_place and by_name):
                yield f"parameter {_called(parameter)} removed"
            continue
        matched.append(now)
        if parameter.passing is not Passing.BY_PLACE and parameter.name not in new_names:
            change = "is now positional" if now.name == parameter.name else f"renamed to {now.name}"
            yield f"parameter {parameter.name} {change}"
        elif place is not None and now != at_place:
            yield f"parameter {_called(parameter)} {'moved' if now in new_places else 'is now keyword-only'}"
        elif now.required and not parameter.required:
            yield f"parameter {_called(now)} is now required"
        elif language.checks_types and not accepts(now.type + ("?" if now.default == "null" else ""), parameter.type):
            yield f"type of {_called(now)} changed"
    for parameter in new.parameters:
        if parameter.required and parameter not in matched:
            yield f"new required parameter {_called(parameter)}"


def _counterpart(old: Parameter, at_place: Parameter | None, new: Signature, old_names: set[str]) -> Parameter | None:
    """The new parameter of the same name, or else a newly named one in the same place."""
    if old.passing is Passing.BY_PLACE and at_place and at_place.type and same_text(at_place.type, old.type):
        return at_place
    singles = [p for p in new.parameters if p.passing not in (Passing.REST, Passing.KEYWORDS)]
    if old.name and (namesake := next((p for p in singles if p.name == old.name), None)):
        return namesake
    return at_place if at_place and (not at_place.name or at_place.name not in old_names) else None


def accepts(wider: str, narrower: str) -> bool:
    """Whether one type takes all that another does, as far as their text shows. A missing type takes anything."""
    if wider in ("", "?") or not narrower or wider in ("any", "unknown", "mixed", "interface{}"):
        return True
    options = {_bare(option).strip("?") for option in split_list(wider, "|")}
    if "?" in (narrower[0], narrower[-1]) and "?" not in (wider[0], wider[-1]):
        return False
    return all(_bare(option).strip("?") in options for option in split_list(narrower, "|"))


def same_text(one: str, other: str) -> bool:
    """Whether two pieces of a signature differ only in layout."""
    return one == other or _bare(one) == _bare(other)


def _bare(text: str) -> str:
    return re.sub(r"\s|[,;](?=\s*[)\]}>])", "", text).replace("'", '"').replace("interface{}", "any")


def _called(parameter: Parameter) -> str:
    return clip(parameter.name or parameter.type or "...", 30)
