"""What a Python package offers."""

import re

from diffchunk.code.codebase import Definition
from diffchunk.code.facts import VARIABLES, Outline
from diffchunk.code.meanings import Found, Importer, Module
from diffchunk.code.surface import Surface

_FOR_OWN_USE = re.compile(r"(\w+\.)?(TypeVar|TypeVarTuple|ParamSpec|getLogger)\(").match


class PythonSurface(Surface):
    def offers(self, definition: Definition) -> bool:
        """Where a package has `__all__`, that decides about its private modules, whatever else it imports from them."""
        path, symbol = definition
        outline, top = self.codebase.outline(path), symbol.name.partition(".")[0]
        is_listed = outline and top in (outline.exports or ())
        is_helper = symbol.short_name == "__slots__" or (_FOR_OWN_USE(symbol.value) and not is_listed)
        if symbol.kind in VARIABLES and is_helper:
            return False
        if not symbol.public or not re.search(definition.language.private_path, path):
            return symbol.public
        for entry in self.names.entries_above(path):
            found, listing = self.names.step(entry, top), self.names.names_for_star(entry.path)
            if isinstance(found, Found) and found.definitions[0].path == path and (listing is None or top in listing):
                return True
        return False

    def withdraws(self, old: Definition, old_outline: Outline, new: Definition) -> bool:
        """Python hides nothing that can still be imported. Only a name that leaves `__all__` is withdrawn."""
        listed = self.names.names_for_star(old.path)
        return old.symbol.name in (old_outline.exports or ()) and listed is not None and old.symbol.name not in listed

    def passed_on(self, path: str) -> dict[str, int]:
        """Those are the imported names in `__all__`, or those that a package takes from its own modules."""
        outline = self.codebase.outline(path)
        if not outline or "/_" in "/" + path.removesuffix("__init__.py"):
            return {}
        imports = {each.alias: each for each in outline.imports if each.name and not each.local}
        if outline.exports is not None:
            return {
                name: imports[name].line if name in imports else 1
                for name in outline.exports
                if name not in outline.by_name and (name in imports or not self._is_submodule(path, name))
            }
        if not path.endswith("__init__.py"):
            return {}
        folder, lines = path.removesuffix("__init__.py"), {}
        for found in imports.values():
            module = self.names.step(Importer(path), found.module)
            is_own = isinstance(module, Module) and module.path.startswith(folder) and module.path != path
            source, alias = self.codebase.source(path), found.alias.encode()
            if is_own and alias and (source.count(alias) <= 1 or b"%s as %s" % (alias, alias) in source):
                lines[found.alias] = found.line
        listed = (
            name for name, module in self.names.stars(path).modules.items() if self.names.defined(module.path, name)
        )
        return {name: line for name, line in (dict.fromkeys(listed, 1) | lines).items() if not name.startswith("_")}

    def _is_submodule(self, path: str, name: str) -> bool:
        return isinstance(self.names.step(Module(path), name), Module)
