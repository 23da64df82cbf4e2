"""What breaks callers outside the repository, by each language's own rules. All cases stand in one change."""

import pytest
from fixtures.repos.builder import Repo

from diffchunk import Navigator

GO = "package hut\n\n"
DATACLASS = "from dataclasses import dataclass\n\n@dataclass\nclass Box:\n    width: int\n"
BODY = "(items):\n    total = sum(item.price * item.count for item in items)\n    return round(total, 2)\n"
TWO = "export function old(a) {}\nexport function keep() {}\n"

# The files, the replacement in the last of them, and the start of the reason if it is a break.
CASES = {
    "a dropped re-export": (
        {"package.json": '{"main": "index.ts"}', "a.ts": TWO, "index.ts": "export { old, keep } from './a';\n"},
        ("old, ", ""),
        "no longer exported",
    ),
    "a dropped re-export in Python": (
        {"p/a.py": "def old(): ...\n", "p/__init__.py": "from .a import old\nx = 1\n"},
        ("from .a import old\n", ""),
        "no longer exported",
    ),
    "a dropped pub use": (
        {"src/a.rs": "pub fn old() {}\n", "src/lib.rs": "mod a;\npub use a::old;\n"},
        ("pub use a::old;", ""),
        "no longer exported",
    ),
    "a module that exports don't reach": (
        {"package.json": '{"exports": "./index.js"}', "index.js": "export const a = 1;\n", "inner.js": TWO},
        ("export function old(a) {}", ""),
        None,
    ),
    "an embedded interface": (
        {"a.go": GO + "type Door interface {\n\tOpen()\n}\n"},
        ("}", "\tio.Closer\n}"),
        "an interface that grows",
    ),
    "an embedded interface that adds nothing": (
        {"a.go": GO + "type Opener interface {\n\tOpen()\n}\n\ntype Door interface {\n\tOpen()\n\tShut()\n}\n"},
        ("\tOpen()\n\tShut()", "\tOpener\n\tShut()"),
        None,
    ),
    "an extended interface": (
        {"A.java": "interface B { void b(); }\npublic interface A { void a(); }\n"},
        ("A {", "A extends B {"),
        "an interface that grows",
    ),
    "a method of a hidden type that is given out": (
        {"a.go": GO + "type s struct{}\n\nfunc (s) Size() int { return 0 }\n\nfunc New() *s { return nil }\n"},
        ("Size() int", "Size() error"),
        "return type changed",
    ),
    "a method of a hidden type": (
        {"a.go": GO + "type s struct{}\n\nfunc (s) Size() int { return 0 }\n"},
        (" int", " error"),
        None,
    ),
    "an internal package": ({"internal/a.go": GO + "func F(a int) {}\n"}, ("a int", ""), None),
    "an internal package in Java": (
        {"a/internal/U.java": "public class U { public void f(int a) {} }\n"},
        ("int a", ""),
        None,
    ),
    "a kept alias": (
        {"a.go": GO + "type Old struct{ N int }\n\nfunc (o Old) Get() int { return o.N }\n\nfunc F(o Old) {}\n"},
        GO
        + "type New struct{ N int }\n\ntype Old = New\n\nfunc (o New) Get() int { return o.N }\n\nfunc F(o New) {}\n",
        None,
    ),
    "a sealed interface in Go": ({"a.go": GO + "type Door interface {\n\tseal()\n}\n"}, ("}", "\tOpen()\n}"), None),
    "a sealed interface in Java": ({"A.java": "public sealed interface A permits B { }\n"}, ("{", "{ void a();"), None),
    "a sealed trait": (
        {"src/lib.rs": "mod private { pub trait Sealed {} }\npub trait Door: private::Sealed {\n}\n"},
        ("\n}", "\n    fn shut(&self);\n}"),
        None,
    ),
    "a first constructor": (
        {"U.java": "public class U {\n}\n"},
        ("}", "  public U(int n) {}\n}"),
        "ends the constructor",
    ),
    "a first constructor, and one that takes nothing": (
        {"U.cs": "public class U {\n}\n"},
        ("}", "  public U(int n) {}\n  public U() {}\n}"),
        None,
    ),
    "a variant of another kind": (
        {"src/lib.rs": "pub enum M {\n    A(u8),\n}\n"},
        ("(u8)", " { n: u8 }"),
        "now a struct variant",
    ),
    "a new variant": ({"src/lib.rs": "pub enum M {\n    A,\n}\n"}, ("}", "    B,\n}"), "variant added"),
    "a new variant of an open enum": (
        {"src/lib.rs": "#[non_exhaustive]\npub enum M {\n    A,\n}\n"},
        ("}", "    B,\n}"),
        None,
    ),
    "a private module": ({"src/lib.rs": "mod inner;\n", "src/inner.rs": "pub fn f(a: u8) {}\n"}, ("a: u8", ""), None),
    "a private module that is passed on": (
        {"src/lib.rs": "mod inner;\npub use inner::*;\n", "src/inner.rs": "pub fn f(a: u8) {}\n"},
        ("a: u8", ""),
        "parameter a removed",
    ),
    "a dataclass's new field": (
        {"a.py": DATACLASS},
        ("int\n", "int\n    depth: int\n"),
        "new required parameter depth",
    ),
    "a dataclass's optional field": ({"a.py": DATACLASS}, ("int\n", "int\n    depth: int = 0\n"), None),
    "a dataclass that takes only keywords": (
        {"a.py": DATACLASS},
        ("@dataclass", "@dataclass(kw_only=True)"),
        "parameter width is now",
    ),
    "a tighter bound": ({"a.ts": "export function f<T>(a: T) {}\n"}, ("<T>", "<T extends object>"), "new bound"),
    "a where clause": ({"a.rs": "pub fn f<T>(a: T) {}\n"}, (" {}", " where T: Send {}"), "new bound T: Send"),
    "a bound that goes into a where clause": (
        {"a.rs": "pub fn f<T: Send>(a: T) {}\n"},
        "pub fn f<T>(a: T) where T: Send {}\n",
        None,
    ),
    "a bound on an impl": (
        {"a.rs": "pub struct S<T>(T);\nimpl<T> S<T> {\n    pub fn f() {}\n}\n"},
        ("impl<T>", "impl<T: Send>"),
        "new bound",
    ),
    "a constraint in C#": ({"A.cs": "public class A<T> { }\n"}, (" {", " where T : new() {"), "new bound"),
    "a renamed type parameter": (
        {"U.java": "public class U<T> { public <V> T a(V l) {} }\n"},
        "public class U<E> { public <W> E a(W l) {} }\n",
        None,
    ),
    "a defaulted type parameter": ({"a.rs": "pub struct S<T>(T);\n"}, ("<T>", "<T, U = ()>"), None),
    "a new type parameter": ({"a.ts": "export class S<T> {}\n"}, ("<T>", "<T, U>"), "new type parameter U"),
    "final": ({"U.java": "public class U { }\n"}, ("class", "final class"), "now final"),
    "final in a final class": (
        {"U.java": "public final class U { public void f() {} }\n"},
        ("void", "final void"),
        None,
    ),
    "sealed": ({"U.cs": "public class U { }\n"}, ("class", "sealed class"), "now sealed"),
    "no longer open": ({"a.kt": "open class U\n"}, ("open ", ""), "no longer open"),
    "an override that is now inherited": (
        {"U.java": "public class U extends Base {\n  @Override\n  public int size() { return 1; }\n}\n"},
        "public class U extends Base {\n}\n",
        None,
    ),
    "a reopened module": (
        {"a.rb": "module Shop\n  def self.open_up\n  end\nend\n", "b.rb": "x = 1\nmodule Shop\nend\n"},
        ("module Shop\nend\n", ""),
        None,
    ),
    "an example": ({"examples/a.py": "def price" + BODY}, ("items):", "):"), None),
    "a package that is called example": (
        {"src/main/java/com/example/U.java": "public class U { }\n"},
        ("class", "final class"),
        "now final",
    ),
}


@pytest.fixture(scope="module")
def reasons(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("breaks") / "repo")
    identity = ("-c", "user.name=Dev", "-c", "user.email=dev@example.com")
    repo.write(
        {f"c{at}/{path}": text for at, (files, _, _) in enumerate(CASES.values()) for path, text in files.items()}
    )
    repo.git("add", "-A")
    repo.git(*identity, "commit", "-qm", "Before")
    for at, (files, edit, _) in enumerate(CASES.values()):
        path, text = list(files.items())[-1]
        repo.write({f"c{at}/{path}": edit if isinstance(edit, str) else text.replace(*edit)})
    rows = Navigator(cache_dir=repo.path.parent / "cache").open(repo.range()).symbol_changes().symbols
    return {
        name: [row.breaking for row in rows if row.path.startswith(f"c{at}/") and row.breaking]
        for at, name in enumerate(CASES)
    }


@pytest.mark.parametrize("name", CASES)
def test_api_break(reasons, name):
    expected = CASES[name][2]
    assert [reason[: len(expected or reason)] for reason in reasons[name][:1]] == ([expected] if expected else [])


def test_nothing_moves_into_an_example(navigator, repo):
    repo.commit({"a.py": "x = 1\ndef price" + BODY})
    repo.commit({"a.py": "x = 1\n", "examples/b.py": "def price" + BODY})
    rows = navigator.open(repo.range("HEAD")).symbol_changes().symbols
    assert [(row.change, row.breaking) for row in rows if row.name] == [("removed", "removed"), ("added", None)]
