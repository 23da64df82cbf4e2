"""Parameters, receivers and imports in Go."""

from tree_sitter import Node

from diffchunk.code.facts import (
    EFFECT,
    FUNCTIONS,
    NO_RESULT,
    Generics,
    Import,
    Outline,
    Parameter,
    Passing,
    Signature,
    Symbol,
)
from diffchunk.code.languages.go.references import GoReferences
from diffchunk.code.parsing.declarations import Captures, Declarations
from diffchunk.code.parsing.nodes import ancestors, field_text, line_of, own_lines, parts, text


class GoDeclarations(Declarations):
    references: GoReferences

    def signature(self, captured: list[Node]) -> Signature:
        return tuple(
            Parameter(name, self.code(node.child_by_field_name("type")), None, passing)
            for node in parts(captured[0])
            for passing in [Passing.REST if node.type.startswith("variadic") else Passing.BY_PLACE]
            for name in [*map(text, node.children_by_field_name("name"))] or [""]
        )

    def generics(self, nodes: list[Node], outer: Generics | None) -> Generics | None:
        own = (
            self.signature([listed])
            if (listed := nodes[-1].child_by_field_name("type_parameters") if nodes else None)
            else ()
        )
        receiver = field_text(nodes[-1], "receiver").partition("[")[2] if nodes else ""
        names = [name.strip() for name in receiver.rstrip("])").split(",") if name.strip()]
        names += [each.name for each in outer.parameters] if outer else []
        bounds = tuple(f"{each.name}: {each.type}" for each in own if each.type not in ("any", "interface{}"))
        return Generics(tuple(Parameter(each.name) for each in own), bounds, tuple(names)) if own or names else None

    def completed(self, symbol: Symbol, node: Node, captures: Captures) -> Symbol:
        """A function's type is the list of its results without their names."""
        if symbol.kind not in FUNCTIONS:
            return symbol
        result = node.child_by_field_name("result")
        if result and result.type == "parameter_list":
            types = [each.type for each in self.signature([result])]
            symbol = symbol._replace(type=types[0] if len(types) == 1 else f"({', '.join(types)})")
            declared = [
                each.child_by_field_name("type")
                for each in parts(result)
                for _ in each.children_by_field_name("name") or [each]
            ]
            symbol = symbol._replace(also_returns=tuple(self.references.instance_of(each, 0) for each in declared[1:]))
        if symbol.kind == "method":
            symbol = symbol._replace(signature=(Parameter("receiver", passing=Passing.RECEIVER), *symbol.signature))
        return symbol if result else symbol._replace(type=NO_RESULT)

    def read_imports(self, nodes: list[Node], outline: Outline) -> None:
        """An import with no name has no alias here, since only the package itself says what it is called."""
        for node in nodes:
            alias, module = field_text(node, "name"), field_text(node, "path")[1:-1]
            name, alias = ("*", "") if alias == "." else ("", alias)
            statement = next((above for above in ancestors(node) if above.type == "import_declaration"), node)
            form, lines = EFFECT if alias == "_" else "", own_lines(statement, self.source)
            outline.imports.append(Import(line_of(node), module, name, alias, form=form, lines=lines))
        if outline.package == "main":
            outline.symbols = [symbol._replace(public=False) for symbol in outline.symbols]
