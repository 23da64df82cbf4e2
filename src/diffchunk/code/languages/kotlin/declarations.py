"""Parameters in Kotlin, whose grammar has a parameter's modifiers and its default beside it."""

from tree_sitter import Node

from diffchunk.code.facts import Parameter, Passing, Signature, Symbol
from diffchunk.code.languages.kotlin.references import extended_type
from diffchunk.code.parsing.declarations import Captures, Declarations, with_modifiers
from diffchunk.code.parsing.nodes import after, parts, text


class KotlinDeclarations(Declarations):
    def signature(self, captured: list[Node]) -> Signature:
        parameters: list[Parameter] = []
        is_rest = False
        for node in parts(captured[0]):
            if node.type in ("parameter", "class_parameter"):
                name, *declared = [each for each in parts(node) if each.type != "modifiers"]
                is_rest |= "vararg" in text(node).partition(":")[0].split()
                default, passing = self.code(*after(node, "=")) or None, Passing.REST if is_rest else self.passing
                parameters.append(Parameter(text(name), self.code(*declared[:1]), default, passing))
            elif node.type != "parameter_modifiers" and parameters:
                parameters[-1] = parameters[-1]._replace(default=self.code(node))
            is_rest = node.type == "parameter_modifiers" and "vararg" in text(node).split()
        return tuple(parameters)

    def completed(self, symbol: Symbol, node: Node, captures: Captures) -> Symbol:
        constructor = next((each for each in node.children if each.type == "primary_constructor"), None)
        if constructor and {"private", "internal"} & set(text(constructor.child(0)).split()):
            symbol = with_modifiers(symbol, "without a public constructor")
        if not (extended := extended_type(node)):
            return symbol
        return with_modifiers(symbol, "extension")._replace(bases=(self.references.type_name(extended),))
