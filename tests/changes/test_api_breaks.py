"""What breaks callers outside the repository, by each language's own rules."""

import pytest
from support.texts import compared

from diffchunk.changes.rows import symbol_changes

GO = "package hut\n\n"
DATACLASS = "from dataclasses import dataclass\n\n@dataclass\nclass Box:\n    width: int\n"
BODY = "(items):\n    total = sum(item.price * item.count for item in items)\n    return round(total, 2)\n"
TWO = "export function old(a) {}\nexport function keep() {}\n"
CALLBACK = "export function f(back: (ops: { a: 1, size: 2 }) => void) {}\n"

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
    "a dropped re-export under its own name": (
        {"p/a.py": "def old(): ...\n", "p/__init__.py": "from .a import old as old\nx = 1\n"},
        ("from .a import old as old\n", ""),
        "no longer exported",
    ),
    "a submodule that leaves __all__": ({"p/a.py": "", "p/__init__.py": "__all__ = ['a']\n"}, ("'a'", ""), None),
    "a private module that a package only uses": (
        {"p/__init__.py": "from ._a import f\n__all__ = []\n", "p/_a.py": "def f(a): ...\n"},
        ("(a)", "()"),
        None,
    ),
    "a second file of one subpath": (
        {"package.json": '{"exports": {"require": "./a.js", "import": "./b.mjs"}}', "a.js": TWO, "b.mjs": TWO},
        ("old(a)", "old(a, b)"),
        "new required",
    ),
    "a header beside the sources": ({"include/a.h": "\n", "src/b.h": "int f(int a);\n"}, ("int a", ""), None),
    "a header of a project without include": ({"src/b.h": "int f(int a);\n"}, ("int a", ""), "parameter a removed"),
    "a member that is like one of another type": (
        {
            "src/lib.rs": "pub mod a;\npub mod b;\n",
            "src/b.rs": "use crate::a::A;\nimpl A {\n    pub fn size(&self) -> u8 { 1 }\n}\n",
            "src/a.rs": "pub struct A;\nstruct B;\nimpl A {\n    pub fn size(&self) -> u8 { 1 }\n}\n",
        },
        ("impl A", "impl B"),
        None,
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
    "a method of an object that exports don't reach": (
        {"package.json": '{"exports": "./index.js"}', "index.js": TWO, "inner.js": "export const o = { f(a) {} };\n"},
        ("f(a)", "f(a, b)"),
        None,
    ),
    "a method of an exported object": (
        {"a.js": "export const o = { f(a) {} };\n"},
        ("f(a)", "f(a, b)"),
        "new required",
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
# The same for cases of one file: its path, its text, the replacement and the reason.
IN_ONE_FILE = {
    "a type that a macro now defines": (
        "src/lib.rs",
        "pub enum E {\n    A(u8),\n}\nimpl Display for E {\n    fn fmt(&self) {}\n}\n",
        "define! {\n    pub enum E { A }\n}\n",
        None,
    ),
    "a type that a macro no longer defines": ("src/lib.rs", "define! {\n    pub struct E;\n}\n", "\n", "removed"),
    "an impl of a private trait": (
        "src/lib.rs",
        "trait Own {}\nimpl<F> Own for F {\n    fn f(&self) {}\n}\n",
        ("<F>", "<F: Sync>"),
        None,
    ),
    "a lost derive": ("src/lib.rs", "#[derive(Debug, Clone)]\npub struct S;\n", (", Clone", ""), "no longer derives"),
    "a derive that is now written out": (
        "src/lib.rs",
        "#[derive(Clone)]\npub struct S;\n",
        "pub struct S;\nimpl Clone for S {\n    fn clone(&self) -> Self { S }\n}\n",
        None,
    ),
    "an impl that is now derived": (
        "src/lib.rs",
        "pub struct S;\nimpl Default for S {\n    fn default() -> Self { S }\n}\n",
        "#[derive(Default)]\npub struct S;\n",
        None,
    ),
    "Self for the type's name": (
        "a.rs",
        "pub struct S;\nimpl S {\n    pub fn f() -> S { S }\n}\n",
        ("> S", "> Self"),
        None,
    ),
    "a receiver that is now mutable": (
        "a.rs",
        "pub struct S;\nimpl S {\n    pub fn f(&self) {}\n}\n",
        ("&", "&mut "),
        "now taking &mut self",
    ),
    "a receiver that is only read": (
        "a.rs",
        "pub struct S;\nimpl S {\n    pub fn f(&mut self) {}\n}\n",
        ("&mut ", "&"),
        None,
    ),
    "an elided lifetime": (
        "a.rs",
        "pub fn f<'a>(a: &'a str) -> &'a str { a }\n",
        "pub fn f(a: &str) -> &str { a }\n",
        None,
    ),
    "a tuple struct's field": ("a.rs", "pub struct S(pub u8);\n", ("u8", "u16"), "type changed"),
    "a tuple struct's private field": ("a.rs", "pub struct S(u8);\n", ("u8", "u16"), None),
    "a unit variant that gets a field": ("a.rs", "pub enum M {\n    A,\n}\n", ("A", "A(u8)"), "now a tuple variant"),
    "a looser bound": ("a.rs", "pub fn f<T: Send + Sync>(a: T) {}\n", (" + Sync", ""), None),
    "a kept alias in Rust": ("src/lib.rs", "pub struct Old;\n", "pub struct New;\npub type Old = New;\n", None),
    "a kept name in Rust": ("src/lib.rs", "pub fn old() {}\n", "pub fn new() {}\npub use self::new as old;\n", None),
    "pub(crate)": ("src/lib.rs", "pub fn f() {}\n", ("pub", "pub(crate)"), "no longer public"),
    "a trait's method with a default": ("a.rs", "pub trait T {\n}\n", ("}", "    fn f() {}\n}"), None),
    "a static that says nothing": (
        "U.java",
        "public class U {\n  public static enum E { A }\n}\n",
        ("static ", ""),
        None,
    ),
    "an abstract that says nothing": (
        "U.java",
        "public interface U {\n  void f();\n}\n",
        ("void", "abstract void"),
        None,
    ),
    "a static method that is now final": (
        "U.java",
        "public class U {\n  public static void f() {}\n}\n",
        ("void", "final void"),
        None,
    ),
    "final where outsiders can't derive": (
        "U.java",
        "public class U {\n  private U() {}\n}\n",
        ("class", "final class"),
        None,
    ),
    "a first constructor that is private": (
        "U.java",
        "public class U {\n}\n",
        ("}", "  private U() {}\n}"),
        "ends the",
    ),
    "a last constructor beside another": (
        "U.java",
        "public class U {\n  public U() {}\n  private U(int a) {}\n}\n",
        ("  public U() {}\n", ""),
        "removed",
    ),
    "a new enum constructor": ("U.java", "public enum U {\n  A;\n}\n", ("A;", "A(1);\n  U(int a) {}"), None),
    "a tighter bound in Java": ("U.java", "public class U<T> { }\n", ("<T>", "<T extends Number>"), "new bound"),
    "a default method": ("U.java", "public interface U {\n}\n", ("}", "  default void f() {}\n}"), None),
    "a benchmark": ("ParseBenchmark.java", "public class ParseBenchmark { }\n", ("class", "final class"), None),
    "an overload that takes the old calls": (
        "U.cs",
        "public class U {\n  public void F(int a, int b = 1) {}\n}\n",
        ("int b = 1) {}", "int b) {}\n  public void F(int a, int b = 1, int c = 2) {}"),
        None,
    ),
    "a readonly struct": ("U.cs", "public struct U { }\n", ("struct", "readonly struct"), None),
    "a lost setter": (
        "U.cs",
        "public class U {\n  public int N { get; set; }\n}\n",
        ("set", "private set"),
        "no longer settable",
    ),
    "a primary constructor in C#": ("U.cs", "public class U { }\n", ("U", "U(int n)"), "new required parameter n"),
    "a constructor that is now primary": (
        "U.cs",
        "public class U {\n  public U(int n) {}\n}\n",
        "public class U(int n) {\n}\n",
        None,
    ),
    "a namespace without braces": (
        "U.cs",
        "namespace A {\n  public class U { }\n}\n",
        "namespace A;\npublic class U { }\n",
        None,
    ),
    "another namespace": ("U.cs", "namespace A;\npublic class U { }\n", ("A;", "B;"), "now in B"),
    "another package": ("U.java", "package a;\npublic class U { }\n", ("a;", "b;"), "now in b"),
    "a first constructor in Kotlin": ("a.kt", "class U\n", ("U", "U(val n: Int)"), "new required parameter n"),
    "an internal constructor": ("a.kt", "class U internal constructor(a: Int)\n", ("Int", "Int, b: Int"), None),
    "a sealed interface in Kotlin": ("a.kt", "sealed interface U {\n}\n", ("}", "    fun f()\n}"), None),
    "a kept alias in Kotlin": ("a.kt", "class Old\n", "class New\ntypealias Old = New\n", None),
    "a where clause in Kotlin": ("a.kt", "fun <T> f(a: T) {}\n", (" {}", " where T : Any {}"), "new bound"),
    "a where clause in Swift": (
        "a.swift",
        "public func f<T>(a: T) {}\n",
        (" {}", " where T: Hashable {}"),
        "new bound",
    ),
    "a case's new value": ("a.swift", "public enum M {\n    case a(Int)\n}\n", ("Int", "Int, Int"), "type changed"),
    "a conformance that goes into an extension": (
        "a.swift",
        "public struct S: Hashable {\n}\n",
        "public struct S {\n}\nextension S: Hashable {\n}\n",
        None,
    ),
    "a first init of a struct": ("a.swift", "public struct S {\n}\n", ("}", "    public init(a: Int) {}\n}"), None),
    "final in PHP": ("U.php", "<?php\nclass U { }\n", ("class", "final class"), "now final"),
    "final in C++": ("u.h", "class U { };\n", ("U", "U final"), "now final"),
    "an include guard": ("u.h", "#ifndef U_H_\n#define U_H_\nint f();\n#endif\n", "#pragma once\nint f();\n", None),
    "a class with an export macro": (
        "u.h",
        "class SHOP_EXPORT U {\n  int own(int a);\n public:\n  int f();\n};\n",
        ("int a", ""),
        None,
    ),
    "a pure virtual method": ("u.h", "class U {\n public:\n};\n", ("};", "  virtual int f() = 0;\n};"), "new abstract"),
    "private among class methods": (
        "a.rb",
        "class U\n  class << self\n    private\n    def own\n    end\n  end\n  def f(a)\n  end\nend\n",
        ("(a)", ""),
        "parameter a removed",
    ),
    "a private class method": (
        "a.rb",
        "class U\n  class << self\n    private\n    def own(a)\n    end\n  end\nend\n",
        ("(a)", ""),
        None,
    ),
    "a method that is made private by name": (
        "a.rb",
        "class U\n  def f(a)\n  end\n  private :f\nend\n",
        ("(a)", ""),
        None,
    ),
    "a renamed type parameter in Go": ("a.go", GO + "func F[T any](a T) {}\n", GO + "func F[E any](a E) {}\n", None),
    "a tighter bound in Go": ("a.go", GO + "func F[T any](a T) {}\n", ("any", "comparable"), "new bound"),
    "a looser bound in Go": ("a.go", GO + "func F[T comparable](a T) {}\n", ("comparable", "any"), None),
    "a command in Go": ("a.go", "package main\n\nfunc F(a int) {}\n", ("a int", ""), None),
    "a dataclass's fields in another order": (
        "a.py",
        DATACLASS,
        ("    width", "    depth: int = 0\n    width"),
        "parameter width",
    ),
    "an interface that becomes an intersection": (
        "index.ts",
        "export interface A {\n  size: number;\n}\n",
        "export type A = {\n  size: number;\n} & B;\n",
        None,
    ),
    "an async function as a future": (
        "lib.rs",
        "pub async fn get() -> Vec<u8> {}\n",
        "pub fn get() -> impl Future<Output = Vec<u8>> + Send {}\n",
        None,
    ),
    "a future of something else": (
        "lib.rs",
        "pub async fn get() -> u8 {}\n",
        "pub fn get() -> impl Future<Output = u16> {}\n",
        "return type changed",
    ),
    "a future that promises less": (
        "lib.rs",
        "pub fn get() -> impl Future<Output = ()> + Send {}\n",
        (" + Send", ""),
        "return type changed",
    ),
    "a reference that may be null": ("A.cs", "public class A { public List<A> F() {} }", ("<A>", "<A?>?"), None),
    "a number that may be null": ("A.cs", "public class A { public int F() {} }", ("int", "int?"), "return type"),
    "a struct that may be null": ("A.cs", "public struct A { public A F() {} }", ("A F", "A? F"), "return type"),
    "a kept alias in Python": ("a.py", "def old" + BODY, "def new" + BODY + "old = new\n", None),
    "a type variable": ("a.py", "T = TypeVar('T')\nx = 1\n", "x = 1\n", None),
    "a first __all__": ("a.py", "def f(): ...\n", "__all__ = []\ndef f(): ...\n", None),
    "a name that leaves __all__": ("a.py", "__all__ = ['f']\ndef f(): ...\n", ("'f'", ""), "no longer public"),
    "a first overload": ("a.py", "def f(a, b): ...\n", "@overload\ndef f(a): ...\ndef f(a, b=1): ...\n", None),
    "another base from outside": (
        "a.py",
        "class M(type): ...\n",
        ("type", "ABCMeta"),
        "no longer derives from type, un",
    ),
    "a member with an underscore": ("a.js", "export class A {\n  _f() {}\n}\n", ("_f() {}", ""), None),
    "a callback's parameter with another name": ("a.ts", CALLBACK, ("(ops", "(changes"), None),
    "a callback's object with another key": ("a.ts", CALLBACK, ("size", "count"), "type of back changed"),
    "a list that is only read": ("a.ts", "export function f(a: string[]) {}\n", ("a: ", "a: readonly "), None),
    "a list that is now written": ("a.ts", "export function f(a: readonly A[]) {}\n", ("readonly ", ""), "type of a"),
    "an annotation in a type": ("U.java", "public class U { public A.B f() {} }\n", ("A.B", "A.@Nullable B"), None),
    "a static field of an interface": ("U.cs", "public interface U {\n}\n", ("}", "static int A = 1;\n}"), None),
    "a property with a default": ("U.cs", "public interface U {\n}\n", ("}", "int A { get { return 1; } }\n}"), None),
    "a property of an interface": ("U.cs", "public interface U {\n}\n", ("}", "int A { get; }\n}"), "required field"),
    "a private overload": (
        "U.cs",
        "public class U {\n  public void F(int a) {}\n}\n",
        "public class U {\n  void F(long a) {}\n  public void F(int a, int b = 0) {}\n}\n",
        None,
    ),
    "a function with an export macro": ("u.h", "size_t f(int a);\n", "UV_EXTERN size_t f(int a);\n", None),
    "a type in capitals": ("u.h", "ULONG_PTR f(int a);\n", ("ULONG_PTR", "LONG_PTR"), "return type changed"),
    "a copy that becomes a constant reference": ("u.h", "void f(Text a);\n", ("Text", "const Text&"), None),
    "a copy that becomes a reference": ("u.h", "void f(Text a);\n", ("Text", "Text&"), "type of a changed"),
    "a pointer that is only read": ("u.h", "void f(char *a);\n", ("char", "const char"), None),
    "a pointer that is now written": ("u.h", "void f(const char *a);\n", ("const ", ""), "type of a changed"),
    "a namespace of details": ("u.h", "namespace detail {\nvoid f(int a);\n}\n", ("int a", ""), None),
    "a wider specialization": (
        "u.h",
        "template <typename T>\nstruct Of<List<T>> {};\n",
        "template <typename T, typename A>\nstruct Of<List<T, A>> {};\n",
        None,
    ),
    "what stands in a macro": ("u.h", "#define F(a) \\\n  /* A note. */ \\\n  int f(int a);\n", ("int a", ""), None),
    "a library's helper in Ruby": ("a.rb", "class U\n  extend Forwardable\nend\n", "class U\nend\n", None),
    "an alias that is written out": ("a.rb", "class U\n  alias f g\nend\n", ("alias f g", "def f\n  end"), None),
    "a reopened class of Ruby's": ("a.rb", "class String\n  def f\n  end\nend\n", "\n", None),
    "a long spelling in Swift": ("a.swift", "public func f(a: [T]) {}\n", ("[T]", "Array<T>"), None),
}
CASES |= {name: ({path: text}, edit, reason) for name, (path, text, edit, reason) in IN_ONE_FILE.items()}


@pytest.mark.parametrize("name", CASES)
def test_api_break(parsers, name):
    files, edit, expected = CASES[name]
    path, text = list(files.items())[-1]
    edited = {path: edit if isinstance(edit, str) else text.replace(*edit)}
    reasons = [row.breaking for row in symbol_changes(compared(parsers, files, edited)) if row.breaking]
    assert [reason[: len(expected or reason)] for reason in reasons[:1]] == ([expected] if expected else [])


def test_nothing_moves_into_an_example(navigator, repo):
    repo.commit({"a.py": "x = 1\ndef price" + BODY})
    repo.commit({"a.py": "x = 1\n", "examples/b.py": "def price" + BODY})
    rows = navigator.open(repo.range("HEAD")).symbol_changes().symbols
    assert [(row.change, row.breaking) for row in rows if row.name] == [("removed", "removed"), ("added", None)]
