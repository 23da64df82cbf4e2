"""What a Rust crate offers: items on a path of public modules, and those that `pub use` passes on."""

import re
from functools import cache

from diffchunk.code.codebase import Definition
from diffchunk.code.facts import TYPES, Symbol
from diffchunk.code.languages.rust.declarations import FUTURE
from diffchunk.code.resolve import Names, folders_above
from diffchunk.code.surface import Surface

_ROOTS = ("lib.rs", "mod.rs", "main.rs")


class RustSurface(Surface):
    def __init__(self, names: Names) -> None:
        super().__init__(names)
        self._is_reachable = cache(self._find_reachable)
        self._asked: set[tuple[str, str]] = set()

    def offers(self, definition: Definition) -> bool:
        path, symbol = definition
        outline = self.codebase.outline(path)
        if not (_is_public(symbol) and outline) or symbol.local:
            return False
        if symbol.kind == "macro" or self._crate_round(path) is None:
            return symbol.public
        holder = outline.symbols[symbol.parent] if symbol.parent >= 0 else None
        if symbol.owner != (holder.name if holder else ""):  # It is in an `impl`, which may stand in any module.
            return not any(self._is_hidden_type(path, name) for name in (symbol.owner, *symbol.bases))
        if holder and holder.kind != "module":
            return self.offers(Definition(path, holder))
        return self._is_reachable(path, symbol.name)

    def passed_on(self, path: str) -> dict[str, int]:
        outline = self.codebase.outline(path)
        imports = [each for each in outline.imports if each.passed_on and each.lines] if outline else []
        is_public = imports and (self._crate_round(path) is None or self._is_reachable(path, ""))
        return {each.alias: each.line for each in imports if is_public and each.alias not in ("", "_")}

    def is_sealed(self, interface: Definition) -> bool:
        """Outsiders can't name one of its supertraits."""
        return any(self._is_hidden_type(interface.path, name) for name in interface.symbol.bases)

    def implements(self, owner: Definition, interface: str) -> bool:
        """By `derive`, or by an `impl` anywhere in the crate."""
        name, trait = owner.symbol.short_name, interface.rpartition(".")[2]
        impl = re.compile(rf"\bimpl\b[^{{;]*\b{re.escape(trait)}\s+for\s+(\w+::)*{re.escape(name)}\b".encode())
        paths = self.codebase.files_with(self.names.group, [name])[name]
        crate = self._crate_round(owner.path) or ""
        return trait in _derived(owner.symbol) or any(
            impl.search(self.codebase.source(path)) for path in paths if path.startswith(crate)
        )

    def plain_type(self, written: str, symbol: Symbol) -> str:
        """A reference's lifetime may be left out, and a type's own name may be written as Self."""
        written = re.sub(r"&'(?!static)\w+ ", "&", written)
        owner = re.escape(symbol.owner.rpartition(".")[2])
        return re.sub(rf"(?<![\w:]){owner}\b(<('\w+|[A-Z]|, )*>)?(?!<)", "Self", written) if owner else written

    def gives_as_much(self, old: Symbol, new: Symbol) -> bool:
        """An `async fn` may be written as one that returns `impl Future`, with more bounds if it likes."""
        if "async" not in old.modifiers or "async" not in new.modifiers:
            return False
        (before, old_bounds), (after, new_bounds) = map(_awaited, (old, new))
        return self.plain_type(before, old) == self.plain_type(after, new) and old_bounds <= new_bounds

    def why_type_breaks(self, old: Definition, new: Definition) -> str | None:
        if "macro" in new.symbol.modifiers:
            return None
        lost = (trait for trait in _derived(old.symbol) if not self.implements(new, trait))
        return next((f"no longer derives {trait}" for trait in lost), None)

    def why_member_breaks(self, old_owner: Definition, member: Definition) -> str | None:
        path, owner = old_owner
        if "non_exhaustive" in owner.modifiers or not (outline := self.codebase.outline(path)):
            return None
        if owner.kind == "enum" and member.symbol.kind == "class":
            return "variant added to an exhaustive enum"
        fields = [each for each in outline.members(owner) if each.kind == "field"]
        is_built_outside = member.symbol.kind == "field" and fields and all(each.public for each in fields)
        return "field added to a struct that outsiders can build" if is_built_outside else None

    def _find_reachable(self, path: str, name: str) -> bool:
        """Whether outsiders can name an item of a file. An empty name means the file's module."""
        if (path, name) in self._asked:
            return False  # Modules that pass on each other's names are no more public for it.
        self._asked.add((path, name))
        if not name:
            declared = self._declaration_of(path)
            is_root = path.endswith("lib.rs") and folders_above(path)[0] == self._crate_round(path)
            return is_root or bool(
                declared and _is_public(declared.symbol) and self._is_reachable(declared.path, declared.symbol.name)
            )
        module, _, short_name = name.rpartition(".")
        holder = self.names.defined(path, module) if module else None
        if (not holder or _is_public(holder.definitions[0].symbol)) and self._is_reachable(path, module):
            return True
        home = module.rpartition(".")[2] or _module_name(path)
        return self._is_passed_on(path, short_name, home, set())

    def _is_passed_on(self, path: str, name: str, home: str, seen: set[str]) -> bool:
        """Whether a public module says `pub use` of the name, or of all in its module."""
        crate, files = self._crate_round(path) or "", self.codebase.files_with(self.names.group, [name, home])
        for other in dict.fromkeys([*files[name], *files[home]]):
            is_candidate = other.startswith(crate) and other not in seen and b"pub use" in self.codebase.source(other)
            outline = self.codebase.outline(other) if is_candidate else None
            for found in (each for each in (outline.imports if outline else ()) if each.passed_on):
                is_meant = found.name == name or (found.name == "*" and found.module.rpartition("::")[2] == home)
                if is_meant and (
                    self._is_reachable(other, "")
                    or self._is_passed_on(other, name, _module_name(other), seen | {other})
                ):
                    return True
        return False

    def _declaration_of(self, path: str) -> Definition | None:
        """The `mod` line that makes a file a module. One that a macro holds is taken as public."""
        name = _module_name(path)
        folder = folders_above(path)[1 if path.endswith("/mod.rs") else 0]
        for parent in (folder + "lib.rs", folder + "mod.rs", folder.rstrip("/") + ".rs"):
            if found := self.names.defined(parent, name):
                return found.definitions[0]
            if parent in self.codebase.files and b"pub mod %s;" % name.encode() in self.codebase.source(parent):
                return Definition(parent, Symbol(name, "module", 1, 1, 1, -1, True, False, "", None, "", (), "", False))
        return None

    def _is_hidden_type(self, path: str, name: str) -> bool:
        """Whether the crate has a type or a trait of this name, and offers none."""
        crate, found = (
            self._crate_round(path) or "",
            self.codebase.definitions(self.names.group, name.rpartition(".")[2]),
        )
        types = [
            each
            for each in found
            if each.path.startswith(crate) and each.symbol.kind in TYPES and not _is_associated(each.symbol)
        ]
        return bool(types) and not any(map(self.offers, types))

    def _crate_round(self, path: str) -> str | None:
        """The folder of the crate's first file."""
        files = self.codebase.files
        return next((own for own in folders_above(path) if own + "lib.rs" in files or own + "main.rs" in files), None)


def _awaited(function: Symbol) -> tuple[str, set[str]]:
    """What the future of a function gives, and the traits that it promises."""
    future = FUTURE.fullmatch(function.type)
    return (future[1].strip(), set(re.findall(r"\+ ?(\w+)", future[2]))) if future else (function.type, set())


def _is_public(symbol: Symbol) -> bool:
    return "hidden" not in symbol.modifiers and (symbol.public or "pub" in symbol.modifiers)


def _is_associated(symbol: Symbol) -> bool:
    """Whether it is a variant or a type in an `impl`, whose name stands for no type of the crate."""
    return any(word == "override" or word.endswith(" variant") for word in symbol.modifiers)


def _derived(symbol: Symbol) -> list[str]:
    lists = re.findall(r"\bderive\((.*?)\)", " ".join(symbol.decorators))
    return re.findall(r"(\w+)\s*(?:,|$)", ",".join(lists))


def _module_name(path: str) -> str:
    *folders, name = path.split("/")
    return folders[-1] if name in _ROOTS and folders else name.removesuffix(".rs")
