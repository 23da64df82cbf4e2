"""How a new signature can fail callers that fitted the old one."""

import re
from collections.abc import Iterator

from diffchunk.code.codebase import Definition
from diffchunk.code.facts import FUNCTIONS, Generics, Parameter, Passing, Signature
from diffchunk.code.meanings import Found
from diffchunk.code.signatures import by_name, by_place, label_of, takes
from diffchunk.code.surface import Surface

_WORD = re.compile(r"'?[\w$]+(?:(?:::|\.|\\)[\w$]+)*")
_SEPARATOR = re.compile(r"::|\.|\\")
_OPTION = re.compile(r"\|(?![^<(\[{]*[>)\]}])")
_ANYTHING = ("", "?", "any", "unknown", "mixed", "interface{}")


class Types:
    """Compares types in two versions of a definition. Type parameters count by place, and aliases are followed."""

    def __init__(self, surface: Surface, old: Definition, new: Definition) -> None:
        self.language = new.language
        self._surface, self._names, self._path = surface, surface.names, new.path
        self._old, self._new = old.symbol, new.symbol
        self._generics = old.symbol.generics or Generics(), new.symbol.generics or Generics()
        before, after = ([*own.outer, *(each.name for each in own.parameters)] for own in self._generics)
        self._renamed = {} if set(before) <= set(after) else dict(zip(before, after, strict=False))

    def are_same(self, old: str, new: str) -> bool:
        old, new = self._plain(old, new)
        old, new = _bare(_WORD.sub(lambda word: self._renamed.get(word[0], word[0]), old)), _bare(new)
        if old == new or _WORD.sub("_", old) != _WORD.sub("_", new):
            return old == new
        return all(map(self._is_same_name, _WORD.findall(old), _WORD.findall(new)))

    def new_accepts(self, old: str, new: str) -> bool:
        """Whether the new type takes all that the old one did, as far as their text shows."""
        old, new = self._plain(old, new)
        if new in _ANYTHING or not old or self._surface.takes_as_much(old, new):
            return True
        return _is_optional(new) >= _is_optional(old) and all(
            any(self.are_same(a, b) for b in _options(new)) for a in _options(old)
        )

    def has_other_result(self) -> bool:
        """A function may return less than it did, and a variable may take more."""
        old, new = self._plain(self._old.type, self._new.type)
        if self._old.kind not in FUNCTIONS:
            return not self.new_accepts(old, new)
        if old in (*_ANYTHING, "void") or not new or self._surface.gives_as_much(self._old, self._new):
            return False
        return _is_optional(new) > _is_optional(old) or not all(
            any(self.are_same(a, b) for a in _options(old)) for b in _options(new)
        )

    def why_generics_break(self) -> str | None:
        old, new = self._generics
        for bound in new.bounds:
            name = bound.partition(":")[0]
            is_on_new_parameter = name in [each.name for each in new.parameters[len(old.parameters) :]]
            if not is_on_new_parameter and not any(self.are_same(earlier, bound) for earlier in old.bounds):
                return f"new bound {bound[:60]}"
        if self._old.kind in FUNCTIONS or {"override", "specialized"} & set(self._old.modifiers):
            return None  # Callers seldom name a function's type parameters.
        if len(new.parameters) < len(old.parameters):
            return f"type parameter {old.parameters[-1].name} removed"
        return next(
            (f"new type parameter {each.name}" for each in new.parameters[len(old.parameters) :] if each.required), None
        )

    def _plain(self, old: str, new: str) -> tuple[str, str]:
        if old == new and self._old.owner == self._new.owner:
            return old, new
        return self._surface.plain_type(old, self._old), self._surface.plain_type(new, self._new)

    def _is_same_name(self, old: str, new: str) -> bool:
        """A path may be spelled more or less fully, and the old name may live on as an alias of the new."""
        one, other = _SEPARATOR.split(old), _SEPARATOR.split(new)
        if one[-len(other) :] == other or other[-len(one) :] == one:
            return True
        for alias, target in ((one, other), (other, one)):
            meaning = (
                self._names.resolve(self._path, tuple(alias)) if self._path in self._names.codebase.files else None
            )
            symbol = meaning.definitions[0].symbol if isinstance(meaning, Found) else None
            if symbol and symbol.is_alias and _SEPARATOR.split(symbol.type)[-1] == target[-1]:
                return True
        return False


def signature_breaks(types: Types, old: Signature, new: Signature) -> Iterator[str]:
    """Each way in which a call that fits the old signature may not fit the new one."""
    old_places, new_places, new_names = by_place(old), by_place(new), by_name(new)
    matched = []
    for parameter in old:
        place = old_places.index(parameter) if parameter in old_places else None
        if parameter.passing in (Passing.REST, Passing.KEYWORDS):
            if not takes(new, parameter.passing):
                yield f"parameter {label_of(parameter)} removed"
            continue
        at_place = new_places[place] if place is not None and place < len(new_places) else None
        if not (now := _counterpart(types, parameter, at_place, old, new)):
            fits_by_place = place is None or (not at_place and takes(new, Passing.REST))
            if not (fits_by_place and (parameter.passing is Passing.BY_PLACE or takes(new, Passing.KEYWORDS))):
                yield f"parameter {label_of(parameter)} removed"
            continue
        matched.append(now)
        if parameter.passing is not Passing.BY_PLACE and parameter.name not in new_names:
            change = "is now positional" if now.name == parameter.name else f"renamed to {now.name}"
            yield f"parameter {parameter.name} {change}"
        elif place is not None and now != at_place:
            yield f"parameter {label_of(parameter)} {'moved' if now in new_places else 'is now keyword-only'}"
        elif now.required and not parameter.required:
            yield f"parameter {label_of(now)} is now required"
        elif types.language.checks_types and not types.new_accepts(
            parameter.type, now.type + "?" * (now.default == "null")
        ):
            yield f"type of {label_of(now)} changed"
    for parameter in new:
        if parameter.required and (parameter not in matched or new.count(parameter) > matched.count(parameter)):
            yield f"new required parameter {label_of(parameter)}"


def _counterpart(
    types: Types, parameter: Parameter, at_place: Parameter | None, old: Signature, new: Signature
) -> Parameter | None:
    """The new parameter of the same name, or else a newly named one in the same place."""
    if (
        parameter.passing is Passing.BY_PLACE
        and at_place
        and at_place.type
        and types.are_same(parameter.type, at_place.type)
    ):
        return at_place
    singles = [each for each in new if each.passing not in (Passing.REST, Passing.KEYWORDS)]
    if parameter.name and (namesake := next((each for each in singles if each.name == parameter.name), None)):
        return namesake
    return at_place if at_place and (not at_place.name or all(each.name != at_place.name for each in old)) else None


def same_text(one: str, other: str) -> bool:
    """Whether two pieces of a signature differ only in layout."""
    return one == other or _bare(one) == _bare(other)


def _bare(text: str) -> str:
    return re.sub(r"(?<!\w)\s+|\s+(?!\w)|[,;](?=\s*[)\]}>])", "", text).replace('"', "'").replace("interface{}", "any")


def _options(text: str) -> list[str]:
    return [option.strip(" ?") for option in _OPTION.split(text) if option.strip()]


def _is_optional(text: str) -> bool:
    return "?" in (text[:1], text[-1:])
