"""The manifests of Go modules."""

from collections.abc import Iterator

from diffchunk.analysis.manifests.package import LANGUAGE, Package, Parser


def _go_mod(text: str) -> Iterator[Package]:
    """directive = verb arguments LF | verb "(" LF (arguments LF)* ")" """
    block: list[str] = []
    for number, line in enumerate(text.splitlines(), 1):
        code, _, comment = line.partition("//")
        words = code.replace('"', "").replace("(", " ( ").split()
        if words[-1:] == ["("] or words == [")"]:
            block = words[:-1]
        elif words and words[-1] != ")":
            verb, *rest = block + words
            if verb == "require" and len(rest) == 2:
                yield Package(rest[0], rest[1], direct=not comment.strip().startswith("indirect"))
            elif verb == "replace" and "=>" in rest:
                yield Package(rest[0], " ".join(rest[1:]).removeprefix("=> "), "replace")
            elif verb in ("exclude", "tool") and rest:
                yield Package(rest[0], " ".join(rest[1:]), verb)
            elif verb in ("go", "toolchain") and rest:
                yield Package(verb, rest[0], LANGUAGE)
            elif verb not in ("module", "retract", "godebug", "ignore"):
                raise ValueError(f"line {number} is not a directive")
    if block:
        raise ValueError("a block is not closed")


PARSERS: dict[str, Parser] = {
    "go.mod": _go_mod,
}
