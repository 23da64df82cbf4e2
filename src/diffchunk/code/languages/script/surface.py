"""What a package of JavaScript or TypeScript offers."""

from functools import cache

from diffchunk.code.codebase import Definition
from diffchunk.code.facts import TYPES, VARIABLES
from diffchunk.code.languages.script.names import ScriptNames
from diffchunk.code.meanings import Found, Meaning, Module
from diffchunk.code.surface import Surface


class ScriptSurface(Surface):
    names: ScriptNames

    def __init__(self, names: ScriptNames) -> None:
        super().__init__(names)
        self._reached = cache(self._find_reached)

    def offers(self, definition: Definition) -> bool:
        """A package with `exports` offers only what those reach. A type may also be reached through a signature."""
        path, symbol = definition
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

    def _find_reached(self, folder: str | None) -> set[Definition | Meaning] | None:
        """The definitions, and the modules that are passed on whole. It is None if everything may be reached."""
        places = self.names.projects.offered(folder) if folder is not None else []
        entries = [self.names.first_at(stems, folder or "") for stems in places]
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
