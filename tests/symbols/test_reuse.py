"""An outline that takes over definitions from another version is the one that parsing would give."""

import random
from pathlib import Path

import pytest

import diffchunk
from diffchunk.symbols.languages import language_of
from diffchunk.symbols.reuse import kept_from
from diffchunk.symbols.worker import parsed_like, parsed_whole

METHODS = "".join(
    f'  // Step {n}.\n  public void step{n}(int a) {{\n    log("step {n}", a, a);\n  }}\n\n' for n in range(6)
)
SOURCES = {
    "a.py": (Path(diffchunk.__file__).parent / "symbols/units.py").read_text("utf-8"),
    "A.java": f"public class A {{\n{METHODS}  static class B {{\n{METHODS}  }}\n}}\n",
    "a.ts": "export class A {\n" + METHODS.replace("void ", "").replace("int a", "a: number") + "}\n",
    "a.h": "class A {\n public:\n"
    + METHODS.replace("public ", "")
    + " private:\n"
    + METHODS.replace("public ", "")
    + "};\n",
}
SPLINTERS = [
    '"""',
    "/*",
    "*/",
    "@cached",
    "# note",
    "// note",
    "class Other:",
    "class C {",
    "}",
    "private:",
    "    more = 1",
    "",
]


def edited(text, rng):
    lines = text.split("\n")
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randrange(len(lines)), rng.randrange(len(lines))
        lines[at : at + 1] = rng.choice([[], [rng.choice(SPLINTERS), lines[at]], [lines[at], lines[other]]])
    return "\n".join(lines).encode()


@pytest.mark.parametrize("path", SOURCES)
def test_edits_anywhere(path):
    rng, language = random.Random(path), language_of(path)
    earlier, reused = parsed_whole(language, SOURCES[path].encode())[1], 0
    for _ in range(300):
        source = edited(SOURCES[path], rng)
        if outline := parsed_like(language, source, earlier):
            assert outline == parsed_whole(language, source)[1].outline, source.decode()
            reused += bool(kept_from(earlier, source))
    assert reused > 30


def test_a_definition_at_the_end_may_have_grown():
    language, text = language_of("a.py"), b"import os\n\nclass A:\n    name = 'a class with one field, at first'\n"
    outline = parsed_like(language, text + b"    more = 1\n", parsed_whole(language, text)[1])
    assert [(symbol.name, symbol.end) for symbol in outline.symbols] == [("A", 5), ("A.name", 4), ("A.more", 5)]
