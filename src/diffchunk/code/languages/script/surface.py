"""What a package of JavaScript or TypeScript offers."""

import re
from functools import cache

from diffchunk.code.codebase import Definition
from diffchunk.code.facts import TYPES, VARIABLES, Symbol
from diffchunk.code.languages.script.names import ScriptNames
from diffchunk.code.meanings import Found, Meaning, Module
from diffchunk.code.surface import Surface

_BRACKET_OR_LABEL = re.compile(r"[({\[]|[)}\]]|(?<![\w$])[\w$]+(?=\??:)")
_READONLY_LIST = re.compile(r"\breadonly (?=[^:;,|]+\[\]|\[)|\bReadonly(?=(Array|Map|Set)<)")


class ScriptSurface(Surface):
    names: ScriptNames

    def __init__(self, names: ScriptNames) -> None:
        super().__init__(names)
        self._reached = cache(self._find_reached)

    def offers(self, definition: Definition) -> bool:
        """A package with `exports` offers only what those reach. A type may also be reached through a signature."""
        path, symbol = definition
        if symbol.owner and symbol.short_name.startswith("_") and not definition.language.checks_types:
            return False  # That is how JavaScript marks a private member.
        holder = self.names.defined(path, symbol.owner)
        if symbol.public and holder and holder.definitions[0].symbol.kind in VARIABLES:
            return self.offers(holder.definitions[0])
        if not symbol.public or symbol.owner or symbol.kind in TYPES:
            return symbol.public
        reached = self._reached(self.names.projects.package_round(path))
        return reached is None or definition in reached or Module(path) in reached

    def passed_on(self, path: str) -> dict[str, int]:
        outline, folder = self.codebase.outline(path), self.names.projects.package_round(path)
        if not outline or folder is None:
            return {}
        places = self.names.projects.offered(folder) or [self.names.projects.entries(folder, "")]
        if Module(path) not in (self.names.first_at(stems, folder) for stems in places):
            return {}
        lines = {each.alias: each.line for each in outline.imports}
        names = [*self.names.stars(path).modules, *self.names.own_names(path)]
        return {
            name: lines.get(name, 1)
            for name in names
            if name and (outline.exports or {}).get(name) not in outline.by_name
        }

    def plain_type(self, written: str, symbol: Symbol) -> str:
        """The parameters of a function type may have any names, unlike the members of an object type."""
        brackets: list[str] = []

        def without_label(found: re.Match[str]) -> str:
            if found[0] in "({[":
                brackets.append(found[0])
            elif found[0] in ")}]":
                del brackets[-1:]
            elif brackets[-1:] == ["("] and written[: found.start()].rstrip(" .").endswith(("(", ",")):
                return "_"
            return found[0]

        return _BRACKET_OR_LABEL.sub(without_label, written)

    def takes_as_much(self, old: str, new: str) -> bool:
        """A collection that will only be read takes an ordinary one."""
        return _READONLY_LIST.sub("", new) == old

    def _find_reached(self, folder: str | None) -> set[Definition | Meaning] | None:
        """The definitions, and the modules that are passed on whole. It is None if everything may be reached."""
        places = self.names.projects.offered(folder) if folder is not None else []
        entries: list[Meaning | None] = []
        for stems in places:  # A subpath may have one file for `import`, one for `require` and one for types.
            found = dict.fromkeys(self.names.first_at([stem], folder or "") for stem in stems)
            entries += [*filter(None, found)] or [None]
        reached: set[Definition | Meaning] = set()
        for entry in entries:
            if not isinstance(entry, Module) or not (outline := self.codebase.outline(entry.path)) or outline.is_open:
                return None
            for name in [*self.names.own_names(entry.path), *self.names.stars(entry.path).modules]:
                meaning = self.names.step(entry, name)
                reached.update(meaning.definitions if isinstance(meaning, Found) else [meaning])
                if isinstance(meaning, Module) and self.names.star_imports(meaning.path):
                    return None
        return reached if entries else None
