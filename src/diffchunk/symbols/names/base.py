"""Following an expression step by step. A family's own class knows its modules."""

import re
from collections import defaultdict
from functools import cached_property
from typing import ClassVar

from diffchunk.symbols.codebase import Codebase, Definition
from diffchunk.symbols.model import (
    CALL,
    FUNCTIONS,
    IMPORTED,
    INSTANCE,
    OUTSIDE_VALUE,
    SUPER,
    TYPES,
    UNKNOWN_VALUE,
    VARIABLES,
    Expression,
    Import,
)
from diffchunk.symbols.names.meanings import (
    UNSEEN,
    Found,
    Importer,
    Instance,
    Meaning,
    Missing,
    Module,
    Opaque,
    Scope,
)
from diffchunk.symbols.signatures import type_name

_DEEPEST = 40
_ALIAS = re.compile(r"[A-Za-z_$][\w$.]*")
_MADE = re.compile(r"(?:new |&)?([A-Za-z_$][\w$.]*)(?:<[^()]*>)?(?:\([^()]*\)|\{[^{}]*\})")
_ABSENT = ("None", "null", "undefined", "nil")


class Names:
    """By itself it serves a language whose imports are not followed: a type is found by its file's name."""

    EMPTY_BASES: ClassVar[frozenset[str]] = frozenset()  # Types from outside that pass on no ordinary member.
    CATCH_ALL: ClassVar[tuple[str, ...]] = ("method_missing", "__call", "__get")

    def __init__(self, codebase: Codebase) -> None:
        self.codebase = codebase
        self._known: dict[tuple[Meaning, str], Meaning] = {}
        self._depth = 0

    def resolve(self, path: str, expression: Expression) -> Meaning:
        """What an expression in a file stands for. It is `Missing` only if its last name is."""
        first, *steps = expression
        meaning: Meaning
        if first in (UNKNOWN_VALUE, OUTSIDE_VALUE):
            meaning = Opaque.UNKNOWN if first == UNKNOWN_VALUE else Opaque.OUTSIDE
        elif first == IMPORTED and (outline := self.codebase.outline(path)):
            meaning = self.imported(path, outline.imports[int(steps.pop(0))])
        else:
            meaning = self.step(Scope(path), first)
        for step in steps:
            meaning = self.step(meaning, step)
        return meaning

    def step(self, holder: Meaning, name: str) -> Meaning:
        if isinstance(holder, Missing):
            return Opaque.OUTSIDE  # What is reported is the name that is missing, and not all that follows it.
        if isinstance(holder, Opaque):
            return holder
        if (holder, name) not in self._known:
            if self._depth > _DEEPEST:
                return Opaque.UNKNOWN
            self._known[holder, name] = Missing(holder, name)  # This ends a cycle of imports.
            self._depth += 1
            self._known[holder, name] = self._step(holder, name)
            self._depth -= 1
        return self._known[holder, name]

    def imported(self, path: str, found: Import) -> Meaning:
        module = self.step(Importer(path), found.module)
        return module if found.name in ("", "*") or isinstance(module, Missing) else self.step(module, found.name)

    def module(self, importer: str, name: str) -> Meaning:
        """The module that a file means by a name in an import."""
        return Opaque.UNKNOWN

    def module_of(self, path: str) -> Module:
        """The module that holds a file's definitions."""
        return Module(path)

    def entries_above(self, path: str) -> list[Module]:
        """The modules through which a file's names are usually passed on, such as a package's `__init__.py`."""
        return []

    def in_scope(self, path: str, name: str) -> Meaning:
        for place in (path, *self._by_stem.get(name, ())[:5]):
            if found := self.defined(place, name):
                return found
        return Opaque.UNKNOWN

    def in_module(self, module: Module, name: str) -> Meaning:
        outline = self.codebase.outline(module.path)
        if outline and name in (outline.exports or ()):
            return Opaque.UNKNOWN
        return self.defined(module.path, name) or Missing(module, name)

    def may_inherit(self, base: str, name: str) -> bool:
        """Whether a type from outside the repository may have a member of this name."""
        return True

    def defined(self, path: str, name: str) -> Found | None:
        outline = self.codebase.outline(path)
        symbols = outline.by_name.get(name) if outline else None
        return Found(tuple(Definition(path, symbol) for symbol in symbols)) if symbols else None

    def own_member(self, owner: Definition, name: str) -> Found | None:
        return self.defined(owner.path, f"{owner.symbol.name}.{name}")

    def bases_of(self, owner: Definition) -> list[tuple[str, Meaning]]:
        names = owner.symbol.bases
        if owner.symbol.kind == "type":
            names = (".".join(named),) if (named := type_name(owner.symbol.type)) else ()
        return [
            (name, self.followed(self.resolve(owner.path, tuple(name.split(".")))))
            for name in names
            if name.rpartition(".")[2] not in self.EMPTY_BASES
        ]

    def derives(self, owner: Definition, ancestor: Definition, depth: int = 0) -> bool:
        bases = [
            base for _, meaning in self.bases_of(owner) if isinstance(meaning, Found) for base in meaning.definitions
        ]
        return ancestor in bases or (depth < 10 and any(self.derives(base, ancestor, depth + 1) for base in bases))

    def followed(self, meaning: Meaning) -> Meaning:
        """A variable stands for what it holds: a value of its type, or the thing that it is another name for."""
        if not isinstance(meaning, Found) or meaning.definitions[0].symbol.kind not in VARIABLES:
            return meaning
        (path, symbol), *others = meaning.definitions
        if declared := type_name(symbol.type):
            return self.resolve(path, (*declared, INSTANCE))
        if others or symbol.type:
            return Opaque.UNKNOWN
        if made := _MADE.fullmatch(symbol.value):
            return self.resolve(path, (*made[1].split("."), CALL))
        if symbol.kind != "field" and _ALIAS.fullmatch(symbol.value) and symbol.value not in _ABSENT:
            return self.resolve(path, tuple(symbol.value.split(".")))
        return Opaque.UNKNOWN

    def _step(self, holder: Scope | Importer | Module | Instance | Found, name: str) -> Meaning:
        if isinstance(holder, Scope):
            return self.in_scope(holder.path, name)
        if isinstance(holder, Importer):
            return self.module(holder.path, name)
        if name in (CALL, INSTANCE, SUPER) and not isinstance(holder, Found):
            return Opaque.UNKNOWN
        if isinstance(holder, Module):
            return self.in_module(holder, name)
        if isinstance(holder, Instance):
            return self._member(holder, (holder.of,), name)
        path, symbol = first = holder.definitions[0]
        if symbol.kind in VARIABLES:
            value = self.followed(holder)
            return Opaque.UNKNOWN if value == holder or isinstance(value, Missing) else self.step(value, name)
        if symbol.kind in FUNCTIONS:
            is_property = "property" in symbol.header or symbol.header.endswith(" get") or symbol.header == "get"
            if (name == CALL) == is_property or not (declared := type_name(symbol.type)):
                return Opaque.UNKNOWN
            if not is_property and len({other.symbol.type for other in holder.definitions}) > 1:
                return Opaque.UNKNOWN
            result = self.resolve(path, (*declared, INSTANCE))
            return self.step(result, name) if is_property else result
        if name in (CALL, INSTANCE, SUPER):
            is_one_type = symbol.kind in TYPES and len(holder.definitions) == 1
            return Instance(first, name == SUPER) if is_one_type else Opaque.UNKNOWN
        return self._member(holder, holder.definitions, name)

    def _member(self, holder: Instance | Found, owners: tuple[Definition, ...], name: str) -> Meaning:
        through_instance, doubt = isinstance(holder, Instance), ""
        for owner in () if isinstance(holder, Instance) and holder.inherited_only else owners:
            if found := self.own_member(owner, name):
                return Found(found.definitions, through_instance)
        for owner in owners:
            if owner.symbol.kind == "type" and not type_name(owner.symbol.type) and owner.language.family != "go":
                return Opaque.UNKNOWN  # The members of a union or the like are not worked out.
            outline = self.codebase.outline(owner.path)
            if not outline or outline.is_open or any(self.own_member(owner, word) for word in self.CATCH_ALL):
                doubt = UNSEEN
            for written, base in self.bases_of(owner):
                is_known = isinstance(base, Found) and base.definitions[0].symbol.kind in TYPES
                inherited = self.step(base, name) if is_known else Opaque.UNKNOWN
                if isinstance(inherited, Found):
                    # An earlier base that can't be seen may have its own.
                    return (
                        Opaque.UNKNOWN if doubt not in ("", UNSEEN) else Found(inherited.definitions, through_instance)
                    )
                if isinstance(inherited, Missing):
                    doubt = doubt or inherited.doubt
                elif is_known:
                    return inherited
                elif self.may_inherit(written, name):
                    doubt = doubt or f"it is inherited from {written}"
        return Missing(holder, name, doubt)

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.codebase.code_files:
            found[path.rpartition("/")[2].partition(".")[0]].append(path)
        return found


def passed_on(meaning: Meaning) -> Meaning:
    """A broken import is reported in its own file, and not in each file that gets the name through that one."""
    return Opaque.UNKNOWN if isinstance(meaning, Missing) else meaning


def folders_above(path: str) -> list[str]:
    """The folders that hold a path, from the nearest to the top. Each ends in a slash, and the top is empty."""
    parts = path.rstrip("/").split("/")[:-1]
    return ["".join(part + "/" for part in parts[:length]) for length in range(len(parts), -1, -1)]
