"""One small function with branches, cases and a guarded block, written in each of the 13 languages."""

from typing import NamedTuple


class Form(NamedTuple):
    """Each field is a line, or several with `|` between them. `~` indents by one step more."""

    head: str = ""
    function: str = "function {name}(a, b) {{"
    call: str = "{name}({arguments});"
    condition: str = "if (a) {{"
    otherwise: str = "}} else {{"
    attempt: str = "try {{"
    finish: str = "}} finally {{"
    switch: str = "switch (b) {{"
    case: str = "case {value}:"
    case_end: str = "~break;"
    end: str = "}}"
    tail: str = ""


_BARE = "{name}({arguments})"
_LOOPS = {"attempt": "while (a) {{", "finish": "}}|while (b) {{"}
_C = Form(function="void {name}(int a, int b) {{", **_LOOPS)
_JAVA = Form(head="class Holder{number} {{", function="void {name}(boolean a, int b) {{", tail="}}")
FORMS = {
    "py": Form(
        "", "def {name}(a, b):", _BARE, "if a:", "else:", "try:", "finally:", "match b:", "case {value}:", "", ""
    ),
    "js": Form(),
    "ts": Form(function="function {name}(a: boolean, b: number) {{"),
    "go": Form(
        "package p", "func {name}(a bool, b int) {{", _BARE, "if a {{", "}} else {{", "for a {{", "}}|for b > 0 {{",
        "switch b {{", case_end="",
    ),
    "rs": Form(
        "", "fn {name}(a: bool, b: u8) {{", condition="if a {{", attempt="while a {{", finish="}}|loop {{",
        switch="match b {{", case="{value} => {{", case_end="}}",
    ),
    "java": _JAVA,
    "c": _C,
    "cpp": _C,
    "cs": _JAVA._replace(function="void {name}(bool a, int b) {{"),
    "rb": Form("", "def {name}(a, b)", _BARE, "if a", "else", "begin", "ensure", "case b", "when {value}", "", "end"),
    "php": Form(head="<?php", function="function {name}($a, $b) {{"),
    "kt": Form(
        "", "fun {name}(a: Boolean, b: Int) {{", _BARE, switch="when (b) {{", case="{value} -> {{", case_end="}}"
    ),
    "swift": Form(
        "", "func {name}(a: Bool, b: Int) {{", _BARE, "if a {{", "}} else {{", "do {{", "}} catch {{", "switch b {{",
        case_end="",
    ),
}  # fmt: skip


class Body:
    """The statements of a function by their blocks. A statement is a name and its arguments."""

    BLOCKS = ("first", "then", "otherwise", "middle", "attempt", "finish", "case_1", "case_2", "last")

    def __init__(self, number):
        self.name = f"work{number}"
        self.blocks = {
            block: [[f"step{number}_{block}_{n}", [f"old_helper({n})", f"{number}{at}"]] for n in range(2)]
            for at, block in enumerate(self.BLOCKS)
        }
        self.cases = [1, 2]

    def lines(self, ending, indentation="    ", spread=False):
        """With `spread`, the arguments of each call stand on a line of their own."""
        form, lines = FORMS[ending], []

        def put(depth, template, **fields):
            for line in template.format(**fields).split("|") if template else ():
                lines.append(indentation * (depth + line.count("~")) + line.replace("~", ""))

        def block(depth, name):
            for called, arguments in self.blocks[name]:
                listed = ", ".join(arguments)
                put(depth, form.call, name=called, arguments=f"|~~{listed}" if spread else listed)

        put(0, form.function, name=self.name)
        block(1, "first")
        for opening, one, between, other, after in (
            (form.condition, "then", form.otherwise, "otherwise", "middle"),
            (form.attempt, "attempt", form.finish, "finish", None),
        ):
            put(1, opening)
            block(2, one)
            put(1, between)
            block(2, other)
            put(1, form.end)
            if after:
                block(1, after)
        put(1, form.switch)
        for value, name in zip(self.cases, ("case_1", "case_2"), strict=True):
            put(2, form.case, value=value)
            block(3, name)
            put(2, form.case_end)
        put(1, form.end)
        block(1, "last")
        put(0, form.end)
        return lines


def file_of(ending, number, *functions):
    """A file with these functions, each given as its lines."""
    form = FORMS[ending]
    parts = [[form.head.format(number=number)], *functions, [form.tail.format()]]
    return "\n\n".join("\n".join(part) for part in parts if any(part)) + "\n"
