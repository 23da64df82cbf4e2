"""What a Python package offers."""

from diffchunk.code.meanings import Importer, Module
from diffchunk.code.surface import Surface


class PythonSurface(Surface):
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
                if name not in outline.by_name
            }
        if not path.endswith("__init__.py"):
            return {}
        folder, lines = path.removesuffix("__init__.py"), {}
        for found in imports.values():
            module = self.names.step(Importer(path), found.module)
            is_own = isinstance(module, Module) and module.path.startswith(folder) and module.path != path
            if is_own and found.alias and self.codebase.source(path).count(found.alias.encode()) <= 1:
                lines[found.alias] = found.line
        listed = (
            name for name, module in self.names.stars(path).modules.items() if self.names.defined(module.path, name)
        )
        return {name: line for name, line in (dict.fromkeys(listed, 1) | lines).items() if not name.startswith("_")}
