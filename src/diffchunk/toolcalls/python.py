"""A Python script that reads a file, replaces a block and writes it back. It is read with `ast`, never run."""

import ast
import posixpath
import re
import warnings
from dataclasses import dataclass, replace

from diffchunk.cards.model import Change
from diffchunk.toolcalls.model import replacement, written
from diffchunk.toolcalls.programs import Unknown


@dataclass(frozen=True)
class _Path:
    name: str


@dataclass(frozen=True)
class _Handle:
    name: str
    mode: str


@dataclass(frozen=True)
class _Text:
    """A file's content as it was read, and the replacements made since: old, new, and whether only once."""

    name: str
    edits: tuple[tuple[str, str, bool], ...] = ()


_Value = str | int | _Path | _Handle | _Text | None
_HARMLESS = ("print", "len", "repr", "str", "count", "exit", "SystemExit", "ValueError", "RuntimeError", "Exception")


@dataclass(frozen=True)
class PythonEdit:
    changes: list[Change]
    messages: list[str]  # The script prints one of these if it skips the edit or stops.
    may_stop_silently: bool
    checks_after_writing: bool
    first_writing_line: int
    statements: list[ast.stmt]

    def may_raise(self, line: int, error: str) -> bool:
        """Whether this script can be the one whose traceback names this line and ends with this text."""
        here = [node for root in self.statements for node in ast.walk(root) if _spans(node, line)]
        if any(isinstance(node, ast.Raise) for node in here):
            return True
        if error.startswith("AssertionError"):
            return any(isinstance(node, ast.Assert) for node in here)
        if "[Errno" in error and error.endswith("'"):
            return bool(here) and any(posixpath.basename(change.path) in error for change in self.changes)
        # A script that is understood imports only the standard library, and calls little of it.
        is_possible = re.match(r"Unicode|OSError|TypeError|NameError|LookupError|AttributeError|$", error)
        return bool(is_possible) and any(isinstance(node, ast.Call | ast.Name) for node in here)


def _spans(node: ast.AST, line: int) -> bool:
    return isinstance(node, ast.stmt | ast.expr) and node.lineno <= line <= (node.end_lineno or node.lineno)


def edit_in_python(code: str) -> PythonEdit | None:
    """None unless every statement is understood."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
        script = _Script()
        script.run(tree.body)
    except (SyntaxError, ValueError, MemoryError, RecursionError, Unknown):
        return None
    if not script.changes or len(script.changes) != len(script.touched):
        return None
    first = min(script.touched.values())
    return PythonEdit(
        script.changes, script.messages, script.may_stop_silently, script.checks_after_writing, first, tree.body
    )


class _Script:
    def __init__(self) -> None:
        self.messages: list[str] = []
        self.may_stop_silently = False
        self.changes: list[Change] = []
        self._names: dict[str, _Value] = {}
        self.checks_after_writing = False
        self.touched: dict[str, int] = {}  # Each file that was opened for writing has the number of that line.
        self._line = 0

    def run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self._line = statement.lineno
            match statement:
                case ast.Import(names) if all(
                    a.name in ("pathlib", "sys", "re", "os", "io") and not a.asname for a in names
                ):
                    pass
                case ast.ImportFrom("pathlib", [ast.alias("Path", None)]):
                    pass
                case ast.Assign([ast.Name(name)], value) if name not in ("open", "Path", "pathlib", *_HARMLESS):
                    self._names[name] = self._value(value)
                case ast.With([ast.withitem(opened, ast.Name(name))], body):
                    self._names[name] = self._value(opened)
                    self.run(body)
                case ast.If(test, body, other) if _is_harmless(test):
                    self._branches(test, body, other)
                case _ if _stops(statement):
                    raise Unknown
                case _ if _only_reports(statement):
                    pass
                case ast.Expr(value):
                    self._value(value)
                case _:
                    raise Unknown

    def _branches(self, test: ast.expr, body: list[ast.stmt], other: list[ast.stmt]) -> None:
        """One branch may edit. A run that took the other must show it: by failing, or by what it prints."""
        idle = [branch for branch in (body, other) if all(map(_only_reports, branch))]
        edits = [branch for branch in (body, other) if branch not in idle]
        if len(edits) > 1:
            raise Unknown
        for branch in idle:
            nodes = [node for statement in branch for node in ast.walk(statement)]
            stops = [node for node in nodes if _stops(node)]
            said = [n.value.strip() for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
            if (edits or stops) and (message := max(said, key=len, default="")):
                self.messages.append(message)
                self.checks_after_writing |= bool(self.touched)
            elif any(map(_fails, stops)):
                self.may_stop_silently = True
            elif (edits or stops) and not (edits == [body] and _tests_for_block(test, body)):
                raise Unknown
        for branch in edits:
            self.run(branch)

    def _value(self, node: ast.expr) -> _Value:
        match node:
            case ast.Constant(str() | int() as value):
                return value
            case ast.Name(name) if name in self._names:
                return self._names[name]
            case ast.BinOp(left, operator, right):
                match self._value(left), operator, self._value(right):
                    case str(one), ast.Add(), str(other) if len(one) + len(other) < 1 << 22:
                        return one + other
                    case _Path(folder), ast.Div(), str(inner) if not inner.startswith("/") and len(folder) < 4096:
                        return _Path(f"{folder}/{inner}")
            case ast.Call(function, arguments, keywords) if all(
                k.arg in ("encoding", "newline", "mode", "count") for k in keywords
            ):
                # Lazy, since the owner comes first: `open(p, "w").write(open(p).read())` reads an emptied file.
                values = map(self._value, [*arguments, *(k.value for k in keywords if k.arg in ("mode", "count"))])
                match function:
                    case ast.Name(name) | ast.Attribute(ast.Name("pathlib" | "io"), name):
                        return self._call(None, name, list(values))
                    case ast.Attribute(owner, name):
                        return self._call(self._value(owner), name, list(values))
        raise Unknown

    def _call(self, owner: _Value, name: str, values: list[_Value]) -> _Value:
        match owner, name, values:
            case None, "Path", [str(path)]:
                return _Path(path)
            case (None, "open", [str(path) | _Path(path), *mode]) | (_Path(path), "open", [*mode]) if len(mode) < 2:
                return self._open(path, str(mode[0]).replace("t", "") if mode else "r")
            case (_Handle(path, "r"), "read", []) | (_Path(path), "read_text", []) if path not in self.touched:
                return _Text(path)
            case _Text() as text, "replace", [str(old), str(new), *times] if old and times in ([], [1]):
                return replace(text, edits=(*text.edits, (old, new, bool(times))))
            case _Path(path), "write_text", [content]:
                self._write(self._open(path, "w"), content)
            case _Handle(_, "w" | "a") as handle, "write", [content]:
                self._write(handle, content)
            case (_Handle(), "close", []) | (_Text(), "count", [_]):
                pass
            case _:
                raise Unknown
        return None

    def _open(self, path: str, mode: str) -> _Handle:
        if mode not in ("r", "w", "a") or (mode != "r" and path in self.touched):
            raise Unknown
        if mode != "r":
            self.touched[path] = self._line
        return _Handle(path, mode)

    def _write(self, handle: _Handle, content: _Value) -> None:
        if any(change.path == handle.name for change in self.changes):
            raise Unknown
        if isinstance(content, str):
            self.changes.append(written(handle.name, content, "appended" if handle.mode == "a" else "written"))
        elif isinstance(content, _Text) and content.edits and (content.name, "w") == (handle.name, handle.mode):
            hunks = [hunk for old, new, _ in content.edits for hunk in replacement(old, new)]
            note = "" if all(once for *_, once in content.edits) else "It is replaced wherever it occurs."
            self.changes.append(Change(handle.name, "modified", hunks, note=note, counts_are_unsure=True))
        else:
            raise Unknown


def _tests_for_block(test: ast.expr, body: list[ast.stmt]) -> bool:
    """`if old in text:` round a replacement of `old` skips nothing that the bare replacement would do."""
    match test:
        case ast.Compare(block, [ast.In()]):
            return any(ast.dump(block) in ast.dump(statement) for statement in body)
    return False


def _only_reports(statement: ast.stmt) -> bool:
    """It prints, checks or stops the script."""
    return isinstance(statement, ast.Assert | ast.Raise | ast.Pass | ast.Expr) and _is_harmless(statement)


def _stops(node: ast.AST) -> bool:
    match node:
        case ast.Raise() | ast.Expr(ast.Call(ast.Name("exit") | ast.Attribute(_, "exit"))):
            return True
    return False


def _fails(stop: ast.AST) -> bool:
    """Whether the exit status is sure not to be 0."""
    return not re.fullmatch(r"(raise SystemExit|(sys\.)?exit)(\((0|None|False|[a-z_]*)\))?", ast.unparse(stop))


def _is_harmless(root: ast.AST) -> bool:
    for node in ast.walk(root):
        match node:
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), _, keywords) if name in _HARMLESS:
                if any(k.arg == "file" and ast.unparse(k.value) != "sys.stderr" for k in keywords):
                    return False
            case ast.Call(function) if ast.unparse(function) in ("sys.stderr.write", "sys.stdout.write"):
                pass
            case ast.Call() | ast.NamedExpr():
                return False
    return True
