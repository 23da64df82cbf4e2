"""What a name stands for in one tree. An expression is followed step by step, and each language knows its modules."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import ClassVar, NamedTuple

from diffchunk.code.codebase import Codebase, Definition
from diffchunk.code.facts import (
    CALL,
    ELEMENT,
    FUNCTIONS,
    INSTANCE,
    MANY,
    MODULE,
    OUTSIDE_VALUE,
    RESULTS,
    SUPER,
    TYPES,
    UNKNOWN_VALUE,
    VARIABLES,
    Arguments,
    Expression,
    Import,
    Signature,
)
from diffchunk.code.language import Language, language_for
from diffchunk.code.meanings import Found, Importer, Instance, Many, Meaning, Missing, Module, Opaque, Scope
from diffchunk.code.signatures import bound, misfit
from diffchunk.code.words import main_word

_DEEPEST = 40


class Callee(NamedTuple):
    """What a call runs, and what the caller must give it."""

    definition: Definition
    signature: Signature


class Stars(NamedTuple):
    """What a file gets through imports of all names: the module that has each name, and whether there may be more."""

    modules: dict[str, Module]
    is_open: bool


class Names:
    """By itself it serves a language whose imports are not followed: a type is found by its name."""

    GIVE_ELEMENTS: ClassVar[frozenset[str]] = frozenset()  # The methods of a list whose result may hold its values.
    OFFERED: ClassVar[str] = "(?!)"  # A pattern for the parameters that a callback gets whether or not it takes them.
    BASE_CALLS: ClassVar[tuple[str, ...]] = ()  # The keywords that call the constructor of a base.

    def __init__(self, codebase: Codebase, language: Language) -> None:
        self.codebase, self.group = codebase, language.group
        self._known: dict[tuple[Meaning, str], Meaning] = {}
        self._stars: dict[str, Stars] = {}
        self._answers_to_any_name = cache(self.answers_to_any_name)
        self.bases_of = cache(self._find_bases)
        self._depth = 0

    def resolve(self, path: str, expression: Expression) -> Meaning:
        """What an expression in a file stands for. It is `Missing` only if its last name is."""
        first, *rest = expression
        starts: dict[str, Meaning] = {
            UNKNOWN_VALUE: Opaque.UNKNOWN,
            OUTSIDE_VALUE: Opaque.OUTSIDE,
            MODULE: Importer(path),
        }
        meaning = starts.get(first) or self.step(Scope(path), first)
        for step in rest:
            meaning = self.step(meaning, step)
        return meaning

    def step(self, holder: Meaning, name: str) -> Meaning:
        if isinstance(holder, Missing):
            return Opaque.OUTSIDE  # What is reported is the name that is missing, and not all that follows it.
        if name == MANY:
            return Many(holder)
        if isinstance(holder, Many):
            return holder.of if name == ELEMENT else Opaque.UNKNOWN if name in self.GIVE_ELEMENTS else Opaque.OUTSIDE
        if isinstance(holder, Opaque):
            return Opaque.UNKNOWN if name == ELEMENT else holder
        if (meaning := self._known.get((holder, name))) is None:
            if self._depth > _DEEPEST:
                return Opaque.UNKNOWN
            self._known[holder, name] = Opaque.UNKNOWN  # A name that leads back to itself proves nothing.
            self._depth += 1
            meaning = self._known[holder, name] = self._step(holder, name)
            self._depth -= 1
        return meaning

    def imported(self, path: str, found: Import) -> Meaning:
        module = self.step(Importer(path), found.module)
        return module if found.name in ("", "*") or isinstance(module, Missing) else self.step(module, found.name)

    def callees(self, found: Found) -> list[Callee]:
        """What a call may run. It need fit only one of them, and there are none if that is not known."""
        first = found.definitions[0]
        if first.symbol.kind in TYPES:
            return self.constructors(first) if len(found.definitions) == 1 else []
        if any(symbol.kind not in FUNCTIONS or "property" in symbol.modifiers for _, symbol in found.definitions):
            return []
        return [
            Callee(each, bound(each.symbol.signature) if found.through_instance else each.symbol.signature)
            for each in found.definitions
        ]

    def ancestors(self, owner: Definition) -> Iterator[tuple[str, Definition | None]]:
        """All that a type derives from, the nearest first. A base from outside has only its name."""
        pending, seen = deque([owner]), {owner}
        while pending:
            for written, meaning in self.bases_of(pending.popleft()):
                if not isinstance(meaning, Found):
                    yield written, None
                for base in meaning.definitions if isinstance(meaning, Found) else ():
                    if base not in seen:
                        seen.add(base)
                        pending.append(base)
                        yield written, base

    def derives(self, owner: Definition, ancestor: Definition) -> bool:
        return any(base == ancestor for _, base in self.ancestors(owner))

    def followed(self, meaning: Meaning) -> Meaning:
        """A variable stands for what it holds: a value of its type, or the thing that it is another name for."""
        if not isinstance(meaning, Found) or meaning.definitions[0].symbol.kind not in VARIABLES:
            return meaning
        held = {(path, symbol.holds) for path, symbol in meaning.definitions if symbol.type}
        held = held or {(path, symbol.holds) for path, symbol in meaning.definitions}
        path, expression = held.pop()
        return self.resolve(path, expression) if expression and not held else Opaque.UNKNOWN

    def defined(self, path: str, name: str) -> Found | None:
        outline = self.codebase.outline(path)
        symbols = outline.by_name.get(name) if outline else None
        return Found(tuple(Definition(path, symbol) for symbol in symbols)) if symbols else None

    def source_of(self, definition: Definition) -> bytes:
        lines = self.codebase.source(definition.path).split(b"\n")
        return b"\n".join(lines[definition.symbol.line - 1 : definition.symbol.end])

    def owner_of(self, member: Definition) -> Definition | None:
        """The type that a member belongs to, wherever that is written."""
        name = member.symbol.owner
        found = self.defined(member.path, name) or (name and self.resolve(member.path, tuple(name.split("."))))
        return found.definitions[0] if isinstance(found, Found) and found.definitions[0].symbol.kind in TYPES else None

    def stars(self, path: str) -> Stars:
        """Each module is visited once, so neither a cycle nor a file of many such imports costs more."""
        if path not in self._stars:
            modules: dict[str, Module] = {}
            pending: deque[tuple[str, frozenset[str] | None]] = deque([(path, None)])
            seen, is_open = set(pending), False
            while pending:
                importer, admitted = pending.popleft()
                found = [self.step(Importer(importer), each.module) for each in self.star_imports(importer)]
                self.codebase.load(module.path for module in found if isinstance(module, Module))
                for module in found:
                    if not (isinstance(module, Module) and (outline := self.codebase.outline(module.path))):
                        is_open = True
                        continue
                    listed = self.names_for_star(module.path)
                    passing = listed if admitted is None else admitted if listed is None else listed & admitted
                    if (module.path, passing) not in seen:
                        seen.add((module.path, passing))
                        pending.append((module.path, passing))
                        is_open |= outline.is_open and passing is None
                        for name in self.own_names(module.path):
                            if passing is None or name in passing:
                                modules.setdefault(name, module)
            self._stars[path] = Stars(modules, is_open)
        return self._stars[path]

    # A language overrides what follows.

    def module(self, importer: str, name: str) -> Meaning:
        """The module that a file means by a name in an import."""
        return Opaque.UNKNOWN

    def module_of(self, path: str) -> Module:
        """The module that holds a file's definitions."""
        return Module(path)

    def module_word(self, path: str) -> str:
        """A word that an import of this file must hold."""
        return main_word(path.rpartition("/")[2].partition(".")[0])

    def entries_above(self, path: str) -> list[Module]:
        """The modules through which a file's names are usually passed on, such as a package's `__init__.py`."""
        return []

    def bound_name(self, found: Import) -> str:
        """The name that an import makes usable in its file."""
        return "" if found.passed_on else found.alias

    def own_names(self, path: str) -> Iterable[str]:
        """The names that others can get from a file, apart from those that it gets through `star_imports`."""
        return ()

    def star_imports(self, path: str) -> list[Import]:
        """The imports that add all names of a module to this one, the strongest first."""
        return []

    def names_for_star(self, path: str) -> frozenset[str] | None:
        """The only names that such an import takes from a file, if it lists them."""
        return None

    def in_scope(self, path: str, name: str) -> Meaning:
        if (own := self.defined(path, name)) and not language_for(path).types_are_open:
            return own
        by_name: dict[str, list[Definition]] = defaultdict(list)
        for found in self.codebase.definitions(self.group, name):
            if found.symbol.kind in (*TYPES, "module") and not found.symbol.local:
                by_name[found.symbol.name].append(found)
        # Of several namesakes, that of the nearest folder is meant. Each may have parts in several files.
        nearest = max(by_name.values(), key=lambda own: max(_nearness(path, each.path) for each in own), default=[])
        nearest.sort(key=lambda each: -_nearness(path, each.path))
        is_open = language_for(path).types_are_open
        return Found(tuple(nearest if is_open else nearest[:1])) if nearest else own or Opaque.UNKNOWN

    def in_module(self, module: Module, name: str) -> Meaning:
        return self.defined(module.path, name) or Missing(module, name)

    def own_member(self, owner: Definition, name: str) -> Found | None:
        if not owner.language.types_are_open:
            return self.defined(owner.path, f"{owner.symbol.name}.{name}")
        short_name = owner.symbol.short_name
        found = self.codebase.definitions(self.group, name, near=short_name)
        own = tuple(each for each in found if each.symbol.owner.rpartition(".")[2] == short_name)
        return Found(own) if own else None

    def constructors(self, owner: Definition) -> list[Callee]:
        for name in owner.language.constructors:
            found = self.step(Found((owner,)), name.replace("*", owner.symbol.short_name))
            if isinstance(found, Found):
                return self.callees(replace(found, through_instance=True))
        return []

    def answers_to_any_name(self, owner: Definition) -> bool:
        return False

    def inherits_from(self, owner: Definition, base: Found) -> bool:
        """Whether a type gets the members of a base, and does not merely promise to have them."""
        return True

    def may_inherit(self, base: str, name: str) -> bool:
        """Whether a type from outside the repository may have a member of this name."""
        return True

    def surely_inherits(self, base: str, name: str) -> bool:
        """Whether a type of the language's own library is known to have a member of this name."""
        return False

    def choose_inherited(self, candidates: list[Found]) -> Found | None:
        """Which member counts where several bases have one of the name, if that can be told."""
        return candidates[0]

    def builds(self, path: str, found: Found) -> list[Found]:
        """What a name means in each build that takes this file. A call must fit them all."""
        return [found]

    def misfit(self, callee: Callee, call: Arguments) -> str | None:
        """Why a call does not fit, or None if it may."""
        return misfit(callee.signature, call)

    def tolerates(self, caller: Language, earlier: "Names", old: Definition, new: Definition) -> bool:
        """Whether the calls of a function work as before, though they don't fit its new parameters."""
        return False

    def only_describes(self, definition: Definition) -> bool:
        """Whether it adds types to another definition of its name, and is nothing to call by itself."""
        return False

    def lost_build(self, path: str, before: Found, now: Found) -> Definition | None:
        """An old definition whose build now has none, although other builds do."""
        return None

    def _find_bases(self, owner: Definition) -> list[tuple[str, Meaning]]:
        """Each base as it is written, and what that means. A type that stands for another has it as its base."""
        names = owner.symbol.bases
        if owner.symbol.kind == "type" and owner.symbol.holds and owner.symbol.holds[-1] != MANY:
            names = (".".join(owner.symbol.holds[:-1]),)
        return [
            (name, self.followed(self.resolve(owner.path, tuple(name.split(".")))))
            for name in names
            if name.rpartition(".")[2] not in owner.language.empty_bases
        ]

    def _step(self, holder: Scope | Importer | Module | Instance | Found, name: str) -> Meaning:
        if isinstance(holder, Scope):
            return self.in_scope(holder.path, name)
        if isinstance(holder, Importer):
            return self.module(holder.path, name)
        if name == ELEMENT and isinstance(holder, Instance) and holder.of.symbol.holds:
            return self.step(self.resolve(holder.of.path, holder.of.symbol.holds), name)
        if name in (*RESULTS, INSTANCE, SUPER, ELEMENT) and not isinstance(holder, Found):
            return Opaque.UNKNOWN
        if isinstance(holder, Module):
            return self.in_module(holder, name)
        if isinstance(holder, Instance):
            return self._member(holder, (holder.of,), name)
        path, symbol = first = holder.definitions[0]
        if symbol.kind in VARIABLES:
            value = self.followed(holder)
            return Opaque.UNKNOWN if value == holder or isinstance(value, Missing) else self.step(value, name)
        if name in RESULTS[1:]:
            results = symbol.also_returns[RESULTS.index(name) - 1 :]
            return self.resolve(path, results[0]) if results and len(holder.definitions) == 1 else Opaque.UNKNOWN
        if symbol.kind in FUNCTIONS:
            is_property = "property" in symbol.modifiers
            has_overloads = len({other.symbol.holds for other in holder.definitions}) > 1
            if not symbol.holds or (not is_property and (name != CALL or has_overloads)):
                return Opaque.UNKNOWN
            result = self.resolve(path, symbol.holds)
            return self.step(result, name) if is_property else result
        if name in (CALL, INSTANCE, SUPER, ELEMENT):
            is_one_type = symbol.kind in TYPES and len(holder.definitions) == 1 and name != ELEMENT
            return Instance(first, name == SUPER) if is_one_type else Opaque.UNKNOWN
        return self._member(holder, holder.definitions, name)

    def _member(self, holder: Instance | Found, owners: tuple[Definition, ...], name: str) -> Meaning:
        through_instance, missing = isinstance(holder, Instance), Missing(holder, name)
        for owner in () if isinstance(holder, Instance) and holder.inherited_only else owners:
            if found := self.own_member(owner, name):
                return Found(found.definitions, through_instance)
        inherited: list[Found] = []
        for owner in owners:
            if owner.symbol.kind == "type" and owner.symbol.is_alias and not owner.symbol.holds:
                return Opaque.UNKNOWN  # The members of a union or the like are not worked out.
            outline = self.codebase.outline(owner.path)
            if not outline or outline.is_open or self._answers_to_any_name(owner):
                missing = replace(missing, is_open=True)
            for written, base in self.bases_of(owner):
                if isinstance(base, Found) and not self.inherits_from(owner, base):
                    continue
                is_known = isinstance(base, Found) and base.definitions[0].symbol.kind in TYPES
                if not is_known and owner.symbol.is_alias:
                    return Opaque.UNKNOWN  # Nor are those of a library's type, such as `Pick<User, "id">`.
                meaning = self.step(base, name) if is_known else Missing(holder, name)
                if isinstance(meaning, Found) and not (missing.unseen_base and not inherited):
                    inherited.append(meaning)
                elif not isinstance(meaning, Missing):
                    return Opaque.UNKNOWN  # An earlier base that can't be seen may have its own.
                else:
                    unseen = meaning.unseen_base if is_known else written if self.may_inherit(written, name) else ""
                    missing = Missing(holder, name, missing.is_open or meaning.is_open, missing.unseen_base or unseen)
        if not inherited:
            return missing
        chosen = self.choose_inherited(list(dict.fromkeys(inherited)))
        return Found(chosen.definitions, through_instance) if chosen else Opaque.UNKNOWN


def passed_on(meaning: Meaning) -> Meaning:
    """A broken import is reported in its own file, and not in each file that gets the name through that one."""
    return Opaque.UNKNOWN if isinstance(meaning, Missing) else meaning


def folders_above(path: str) -> list[str]:
    """The folders that hold a path, from the nearest to the top. Each ends in a slash, and the top is empty."""
    parts = path.rstrip("/").split("/")[:-1]
    return ["".join(part + "/" for part in parts[:length]) for length in range(len(parts), -1, -1)]


def _nearness(one: str, other: str) -> int:
    return len(set(one.split("/")) & set(other.split("/"))) + (one == other)
