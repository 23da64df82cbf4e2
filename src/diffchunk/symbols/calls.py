"""Whether a call fits what it calls."""

from diffchunk.symbols.model import FUNCTIONS, Arguments
from diffchunk.symbols.names.meanings import Found
from diffchunk.symbols.signatures import misfit, signature_of


def why_it_misfits(callee: Found, arguments: Arguments) -> str | None:
    """None if the call may fit one of the definitions."""
    reasons = []
    for definition in callee.definitions:
        symbol, language = definition.symbol, definition.language
        if symbol.kind not in FUNCTIONS or "property" in symbol.header or symbol.header.endswith(("get", "set")):
            return None
        signature = signature_of(language, symbol.parameters or "")
        if symbol.kind == "method" and language.family == "go" and not callee.through_instance:
            return None  # Called on its type, it takes the receiver first.
        if symbol.kind == "method" and language.family == "python" and "staticmethod" not in symbol.header:
            is_bound = callee.through_instance or "classmethod" in symbol.header
            signature = signature.bound() if is_bound else signature
        reasons.append(misfit(signature, arguments))
    return None if None in reasons else reasons[0]
