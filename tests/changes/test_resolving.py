"""Names are resolved as each language does it. A line ends in BROKEN or POSSIBLE if it must be reported so."""

import json

import pytest
from support.programs import diffchunk
from support.uses import assert_uses

OLD = "export function old(a) {\n  return a;\n}\nexport const keep = 1;\n"
GONE = "export const keep = 1;\n"
LIB = {"packages/lib/package.json": '{"name": "lib", "version": "2.1.0"}', "packages/lib/index.js": OLD}
WORKSPACE = {"package.json": '{"workspaces": ["packages/*"]}', **LIB}
GO_LIB = "package lib\n\nfunc Old(a int) {}\n\nfunc Keep() {}\n"
GO_USE = 'package main\n\nimport "example.com/hut/lib"\n\nfunc main() { lib.Old(1) }'
GO_GONE = {"a/lib/a.go": ("func Old(a int) {}", "")}
GO_HUT = {"a/go.mod": "module example.com/hut\n", "a/lib/a.go": GO_LIB}
ORDER = "from dataclasses import dataclass, field\n@dataclass\nclass Order:\n    number: int\n"
CART = "class Cart:\n    size = 0\n    def add_item(self, item):\n        self.items.append(item)\n"
RENAMED = {"cart.py": ("def add_item", "def put_item")}
TYPED_CART = (
    "export class Cart {\n  itemCount = 0;\n  constructor() { this.itemCount = 1; }\n  addItem(a: number) {}\n}\n"
)
GO_CART = "package hut\n\ntype Cart struct{ itemCount int }\n\nfunc (c *Cart) Add(a int) {}\n"
GO_MOD = {"go.mod": "module example.com/hut\n"}


def user(line, mark="BROKEN"):
    return f"{line} // {mark}\n" if mark else f"{line}\n"


def needs(version):
    return json.dumps({"dependencies": {"lib": version}})


CASES = {
    "a pinned release and a linked one": (
        WORKSPACE
        | {"examples/e/package.json": needs("^2.0.0"), "examples/e/u.js": user("import { old } from 'lib';", "")}
        | {"packages/a/package.json": needs("1.0.0"), "packages/a/u.js": user("import { old } from 'lib';", "")}
        | {"packages/b/package.json": needs("^2.0.0"), "packages/b/u.js": user("import { old } from 'lib';")}
        | {"other/package.json": needs("file:../packages/lib"), "other/u.js": user("import { old } from 'lib';")},
        {"packages/lib/index.js": GONE},
    ),
    "two packages of one name": (
        LIB | {"copy/package.json": '{"name": "lib"}', "copy/index.js": OLD, "u.js": "import { old } from 'lib';\n"},
        {"packages/lib/index.js": GONE},
    ),
    "platform suffixes": (
        {"a.ts": OLD, "u.ts": "import { old } from './a';\n"},
        {"a.ts": None, "a.ios.ts": OLD + "// one\n" * 9, "a.android.ts": OLD + "// two\n" * 9},
    ),
    "rootDirs": (
        {
            "tsconfig.json": '{"compilerOptions": {"rootDirs": ["src", "made"]}}',
            "made/a.ts": OLD,
            "src/u.ts": user("import { old } from './a';"),
        },
        {"made/a.ts": GONE},
    ),
    "a referenced tsconfig that extends another": (
        {
            "tsconfig.json": '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}',
            "tsconfig.app.json": '{"extends": "./base", "include": ["src/**/*"]}',
            "base.json": '{/* note */ "compilerOptions": {"paths": {"@app/*": ["./src/*"],}}}',
            "src/a.ts": OLD,
            "src/u.ts": user("import { old } from '@app/a';"),
        },
        {"src/a.ts": GONE},
    ),
    "imports and exports with patterns": (
        {
            "p/package.json": '{"name": "lib", "imports": {"#*": "./src/*"}, "exports": {"./*": "./src/*.js"}}',
            "p/src/x/a.js": OLD,
            "p/u.js": user("import { old } from '#x/a.js';"),
            "u.js": user("import { old } from 'lib/x/a';"),
        },
        {"p/src/x/a.js": GONE},
    ),
    "dynamic imports and destructuring": (
        {
            "a.ts": OLD,
            "u.ts": "import * as A from './a';\nconst { old } = A; // BROKEN\nasync function f() {\n"
            "  const m = await import('./a');\n  m.old(1); // BROKEN\n"
            "  const { old: mine } = await import('./a'); // BROKEN\n"
            "  import('./a').then(({ old }) => 1); // BROKEN\n  require('./a').old(1); // BROKEN\n}\n",
        },
        {"a.ts": GONE},
    ),
    "exports that are assigned in another way": (
        {"a.js": "function old(a) {}\nexports.old = old;\n", "u.js": "const { old } = require('./a');\nold(1);\n"},
        {"a.js": ("exports.old = old", "Object.assign(module.exports, { old })")},
    ),
    "a default export, and one under another name": (
        {
            "a.ts": "export default function send(a: number) {}\n",
            "index.ts": "export { default as post } from './a';\n",
            "u.ts": "import go from './a';\ngo(1); // BROKEN\n",
            "v.ts": "import { post } from '.';\npost(1); // BROKEN\n",
        },
        {"a.ts": ("a: number", "a: number, b: number")},
    ),
    "scripts in Vue and Svelte files": (
        {
            "a.ts": OLD,
            "U.vue": "<template>\nold</template>\n<script>\nimport { old } from './a'; // BROKEN\n</script>\n",
            "U.svelte": "<script>\nimport { old } from './a'; // BROKEN\n</script>\n",
        },
        {"a.ts": GONE},
    ),
    "a name that leaves __all__": (
        {
            "hut/__init__.py": "from .a import *\n",
            "hut/a.py": "__all__ = ['old', 'keep']\ndef old(): ...\ndef keep(): ...\n",
            "u.py": "from hut import old  # BROKEN\nfrom hut.a import old as fine\n",
        },
        {"hut/a.py": ("'old', ", "")},
    ),
    "a cycle of star imports": (
        {"p/a.py": "def helper():\n    return compute(1, 2, 3)\n", "use.py": "from p.a import helper\n"},
        {
            "p/a.py": "from p.c import *\nfrom p.b import *\n",
            "p/b.py": "from p.a import *\n",
            "p/c.py": "def helper():\n    return compute(1, 2, 3)\n",
            "use.py": "from p.a import helper\nfrom p.b import helper as h\n",
        },
    ),
    "a name that with or global binds": (
        {"res.py": "one = two = 1\n", "use.py": "from res import one, two\n"},
        {"res.py": "with open('a') as one:\n    pass\ndef f():\n    global two\n    two = 2\n"},
    ),
    "a Python project that pins a release": (
        {
            "hut/__init__.py": "def old(): ...\n",
            "demo/requirements.txt": "hut==1.0\n",
            "demo/u.py": "from hut import old\n",
        },
        {"hut/__init__.py": ""},
    ),
    "a lambda as a default": (
        {"lib.py": "def merge(items): ...\n", "use.py": "from lib import merge\nmerge([1])\n"},
        {"lib.py": ("items", "items, pick=lambda a, b: a")},
    ),
    "a dataclass gains a field": (
        {
            "m.py": ORDER + "@dataclass\nclass Rush(Order):\n    fee: int = 0\n",
            "u.py": "from m import *\nOrder(1)  # BROKEN\nRush(1)  # BROKEN\nOrder(*a)\n",
        },
        {"m.py": ("number: int\n", "number: int\n    currency: str\n")},
    ),
    "a dataclass gains fields that need no argument": (
        {"m.py": ORDER, "u.py": "from m import Order\nOrder(1)\n"},
        {
            "m.py": ORDER
            + "    a: list = field(default_factory=list)\n    b: int = field(init=False)\n    c: ClassVar[int]\n"
        },
    ),
    "receivers whose type is plain": (
        {
            "cart.py": CART + "def make() -> 'Cart': ...\n",
            "u.py": "from cart import *\nclass Shop:\n    def __init__(self, cart: Cart | None):\n"
            "        self.cart = cart\n"
            "    def f(self, other):\n        self.cart.add_item(1)  # BROKEN\n        make().add_item(1)  # BROKEN\n"
            "        own = Cart()\n        own.add_item(1)  # BROKEN\n        other.add_item(1)  # POSSIBLE\n",
            "free.py": "def add_item(item): ...\n",
        },
        RENAMED,
    ),
    "a receiver that is named like one of two classes": (
        {
            "cart.py": CART,
            "bag.py": CART.replace("Cart", "Bag"),
            "u.py": "def f(cart, bag):\n    cart.add_item(1)  # POSSIBLE\n    bag.add_item(1)\n",
        },
        RENAMED,
    ),
    "a later base that overrides": (
        {
            "m.py": "class Base:\n    def run_all(self): ...\nclass A(Base): ...\n"
            "class B(Base):\n    def run_all(self): ...  # POSSIBLE\nclass C(A, B): ...\nC().run_all()\n"
        },
        {"m.py": ("class Base:\n    def run_all(self)", "class Base:\n    def run_all(self, how)")},
    ),
    "a member that went with a base": (
        {"cart.py": CART + "class Big(Cart): ...\n", "u.py": "from cart import Big\nBig().add_item(1)  # BROKEN\n"},
        {"cart.py": ("Big(Cart)", "Big")},
    ),
    "a method of a test's fake": (
        {"tests/test_a.py": CART, "client.py": "def f(response):\n    response.add_item(1)\n"},
        {"tests/test_a.py": "class Cart:\n    size = 0\n"},
    ),
    "two Go modules of one path": (
        GO_HUT | {"b/go.mod": "module example.com/hut\n", "b/lib/a.go": GO_LIB, "b/m.go": GO_USE},
        GO_GONE,
    ),
    "Go modules that are pinned, replaced and in a workspace": (
        GO_HUT
        | {"b/go.mod": "module b\nrequire example.com/hut v1.0.0\n", "b/m.go": GO_USE}
        | {"c/go.mod": "module c\nreplace example.com/hut => ../a\n", "c/m.go": user(GO_USE)}
        | {"d/go.mod": "module d\n", "go.work": "use (\n\t./a\n\t./d\n)\n", "d/m.go": user(GO_USE)},
        GO_GONE,
    ),
    "a Go type whose name holds a keyword of another language": (
        {
            "a.go": "package p\n\ntype propertySet struct{}\n\nfunc (s *propertySet) All(limit int) {}\n",
            "u.go": "package p\n\nfunc f(p *propertySet) { p.All(1) } // BROKEN\n",
        },
        {"a.go": ("limit int", "limit, offset int")},
    ),
    "Rust: the standard library's name, and the crate's own": (
        {
            "src/job.rs": "pub struct Command { size: u8 }\npub fn keep() {}\n",
            "src/a.rs": "use std::process::Command;\nfn f() { Command::new(1); }\n",
            "src/b.rs": "use crate::job::Command; // POSSIBLE\nfn f(c: Command) {} // POSSIBLE\n",
        },
        {"src/job.rs": "pub fn keep() {}\n"},
    ),
    "Rust: a type that a macro now defines": (
        {"src/a.rs": "pub struct Refusal;\nfn f(r: Refusal) {}\n"},
        {"src/a.rs": ("pub struct Refusal;", "rejection! { pub struct Refusal; }")},
    ),
    "Java: the receiver's declared type, and arity": (
        {
            "Cart.java": "class Cart { void put(int a) {} }\n",
            "Bag.java": "class Bag { void put(int a) {} }\n",
            "U.java": "class U {\n  Cart c;\n  void f(Bag b) {\n    c.put(1); // POSSIBLE\n    b.put(1);\n  }\n}\n",
        },
        {"Cart.java": ("int a", "int a, int b")},
    ),
    "Python: the values of a list, a class that is passed, and a variable that starts as None": (
        {
            "cart.py": CART,
            "u.py": "from cart import Cart\ndef f(carts: list[Cart], kind: type[Cart]):\n    for each in carts:\n"
            "        each.add_item(1)  # BROKEN\n    carts[0].add_item(1)  # BROKEN\n    kind().add_item(1)  # BROKEN\n"
            "    last = None\n    last = Cart()\n    last.add_item(1)  # BROKEN\n",
        },
        RENAMED,
    ),
    "Python: quoted types and patterns": (
        {
            "cart.py": CART + "def f(a: list['Cart']):  # BROKEN\n    pass\ndef g(a: Literal['Cart']):\n    pass\n",
            "u.py": "import cart\nmatch 1:\n    case cart.Cart():  # BROKEN\n        pass\n",
        },
        {"cart.py": ("class Cart", "class Basket")},
    ),
    "Python: a decorator is a call": (
        {"a.py": "def logged(f, level=1):\n    return f\n@logged  # BROKEN\ndef g():\n    pass\n"},
        {"a.py": ("level=1", "level")},
    ),
    "Python: a parameter that may be injected": (
        {"a.py": "from wiring import inject\n@inject\ndef f(a):\n    pass\nf(1)  # POSSIBLE\n"},
        {"a.py": ("f(a)", "f(a, database)")},
    ),
    "Python: a field that is now set in another way, and one that only another class sets": (
        {
            "a.py": "class A:\n    def __init__(self):\n        self.a = self.z = 1\n        self.b = 1\n"
            "        self.c = 1\n        self.d = 1\n"
        },
        {
            "a.py": "class A:\n    def start(self):\n        self.a = 1\n        with open('f') as self.b:\n"
            "            for self.c in self.b:\n                print(self.a, self.b, self.c)\n"
            "        print(self.d)  # BROKEN\nclass B:\n    def start(self):\n        self.d = 1\n"
        },
    ),
    "Python: type parameters in place of a TypeVar": (
        {"a.py": "from typing import TypeVar\nT = TypeVar('T')\n"},
        {
            "a.py": "def f[T](a: T) -> T:\n    return a\nclass B[T: int]:\n    def g(self, a: T):\n        pass\n"
            "type L[T] = list[T]\ndef h(a: list[T]):  # BROKEN\n    pass\n"
        },
    ),
    "Python: names that a pattern or a comprehension sets": (
        {"a.py": "x = 1\ny = 2\nz = 3\n"},
        {
            "a.py": "def f(v):\n    [(x := each) for each in v]\n    match v:\n        case P(k=y) as z:\n"
            "            return x, y, z\n"
        },
    ),
    "TypeScript: an assignment does not make a field": (
        {
            "c.ts": TYPED_CART.replace("= 1; }", "= 1; } // BROKEN"),
            "u.ts": "import { Cart } from './c';\nfunction f(): Cart {\n  let cart = new Cart();\n"
            "  cart.itemCount = 2; // BROKEN\n  const { itemCount } = cart; // BROKEN\n  console.log(itemCount);\n"
            "  return { itemCount }; // BROKEN\n}\nconst all: Cart[] = [{ itemCount: 1 }]; // BROKEN\n"
            "const other = { itemCount: 1 };\n",
        },
        {"c.ts": ("  itemCount = 0;\n", "")},
    ),
    "TypeScript: the values of a list, and a bound": (
        {
            "c.ts": TYPED_CART,
            "mock.ts": "export const mock = { addItem: 1 };\n",
            "u.ts": "import { Cart } from './c';\nfunction f<T extends Cart>(carts: readonly Cart[], one: T) {\n"
            "  for (const each of carts) each.addItem(1); // BROKEN\n  carts[0].addItem(1); // BROKEN\n"
            "  carts.forEach((each) => each.addItem(1)); // BROKEN\n  one.addItem(1); // BROKEN\n"
            "  carts.find(Boolean).addItem(1); // POSSIBLE\n}\n",
        },
        {"c.ts": ("addItem", "putItem")},
    ),
    "TypeScript: a call of super": (
        {
            "c.ts": TYPED_CART,
            "u.ts": "import { Cart } from './c';\nclass B extends Cart {\n  constructor() { super(); } // BROKEN\n}\n",
        },
        {"c.ts": ("constructor()", "constructor(a: number)")},
    ),
    "TypeScript: an import in a type": (
        {"c.ts": TYPED_CART, "u.ts": user("export let a: import('./c').Cart;")},
        {"c.ts": ("class Cart", "class Basket")},
    ),
    "TypeScript: names that are now global": (
        {"u.ts": "import { location } from './router';\nexport type Money = number;\nlet a: Money = location;\n"},
        {"u.ts": "export let a: Money = location;\n", "globals.d.ts": "type Money = number;\n"},
    ),
    "TypeScript: a value that was narrowed is not sure": (
        {"c.ts": "export interface A {\n  kind: 1;\n  itemCount: number;\n}\n"},
        {
            "c.ts": "export interface A {\n  kind: 1;\n}\ntype Full = A & { itemCount: number };\n"
            "export const f = (a: A) => isFull(a) && a.itemCount; // POSSIBLE\n"
        },
    ),
    "TypeScript: an index signature": (
        {"c.ts": "export interface A { itemCount: number }\nexport const f = (a: A) => a.itemCount; // POSSIBLE\n"},
        {"c.ts": ("itemCount: number", "[key: string]: number")},
    ),
    "TypeScript: labels, deep patterns and import aliases": (
        {
            "c.ts": "export const x = 1, y = 2, z = 3;\ntype A = N.A;\n",
            "u.ts": "import { y, z } from './c';\n",
        },
        {"c.ts": "type T = [x: number];\nexport const { y = 1, a: { z } } = f();\nimport A = N.A;\nlet a: A = z;\n"},
    ),
    "a package that is now asked for as a release": (
        WORKSPACE | {"packages/b/package.json": needs("^2.0.0"), "packages/b/u.js": "import { old } from 'lib';\n"},
        {"packages/b/package.json": needs("^3.0.0"), "packages/lib/index.js": GONE},
    ),
    "Go: the values of a slice or a map, and a type switch": (
        GO_MOD
        | {
            "a.go": GO_CART,
            "u.go": "package hut\n\ntype Carts []*Cart\n\nfunc f(all Carts, named map[string]Cart, v any) {\n"
            '\tfor _, each := range all { each.Add(1) } // BROKEN\n\tnamed["a"].Add(1) // BROKEN\n'
            "\tswitch one := v.(type) {\n\tcase *Cart:\n\t\tone.Add(1) // BROKEN\n"
            "\tcase error:\n\t\tone.Add(1)\n\t}\n}\n",
        },
        {"a.go": (") Add", ") Put")},
    ),
    "Go: a struct with no name has its own fields": (
        GO_MOD
        | {
            "a.go": GO_CART,
            "u.go": "package hut\n\nfunc f() {\n\tall := []struct{ itemCount int }{{itemCount: 1}}\n"
            "\tprintln(all[0].itemCount)\n}\n",
        },
        {"a.go": (" itemCount int ", "")},
    ),
    "Go: calls with type arguments, or of a built-in's result": (
        GO_MOD
        | {
            "a.go": "package hut\n\nfunc F[T any](a T) {}\n",
            "u.go": 'package hut\n\nfunc g() {\n\tF[int](1) // BROKEN\n\tF(len("a")) // BROKEN\n\tF(two())\n}\n',
        },
        {"a.go": ("a T", "a, b T")},
    ),
    "Go: type parameters and built-ins in place of definitions": (
        GO_MOD | {"a.go": "package hut\n\ntype T int\n\nfunc print(a int) {}\n"},
        {"a.go": "package hut\n\ntype L[T any] struct{ v T }\n\nfunc (l *L[T]) F(a T) { print(1) }\n"},
    ),
    "Python: members that a metaclass, a decorator or a loop may make": (
        {
            "a.py": "class A:\n    def make_it(self): ...\nclass B:\n    def to_json(self): ...\n"
            "class C:\n    item_count = 1\n",
            "u.py": "import a\na.A.make_it  # POSSIBLE\na.B().to_json()  # POSSIBLE\na.C().item_count  # POSSIBLE\n",
        },
        {
            "a.py": "class A(metaclass=Maker):\n    pass\n@serial\nclass B:\n    pass\nclass C:\n"
            "    def load(self, key, value):\n        setattr(self, key, value)\n"
        },
    ),
    "Python: what every class and module has": (
        {
            "a.py": "__path__ = []\nclass A:\n    def __init__(self, a=1): ...\n    def __eq__(self, other): ...\n"
            "class B(A):\n    def __init__(self):\n        super().__init__()\n        super().__init__(2)  # BROKEN\n"
            "        super().__eq__(__path__)\n"
        },
        {
            "a.py": (
                "__path__ = []\nclass A:\n    def __init__(self, a=1): ...\n    def __eq__(self, other):",
                "class A:",
            )
        },
    ),
    "Python: a default sees its class, and a body does not": (
        {"a.py": "LIMIT = 1\nclass A:\n    pass\n"},
        {
            "a.py": "class A:\n    LIMIT = 1\n    b = [each for each in LIMIT]\n    def f(self, a=LIMIT):\n"
            "        return LIMIT  # BROKEN\n"
        },
    ),
    "Python: a field that was narrowed is not sure": (
        {
            "cart.py": CART
            + "class Shop:\n    cart: Cart\n    def f(self):\n        if isinstance(self.cart, Other):\n"
            "            self.cart.add_item(1)  # POSSIBLE\n"
        },
        RENAMED,
    ),
    "TypeScript: keys in patterns, and a component's props": (
        {
            "c.tsx": "export interface Props { itemCount: number }\n"
            "export const A: React.FC<Props> = ({ itemCount = 1 }) => itemCount; // BROKEN\n"
            "export const f = (all: Props[]) => all.map(({ itemCount: n }) => n); // BROKEN\n"
            "export const g = ({ inner: { itemCount } }: Outer) => 1; // BROKEN\ninterface Outer { inner: Props }\n"
        },
        {"c.tsx": ("itemCount: number", "size: number")},
    ),
    "TypeScript: names that an enum or `infer` makes, and a parameter that may be void": (
        {"c.ts": "const One = 1;\ntype U = 1;\nexport function f(a: number) {}\n"},
        {
            "c.ts": "enum E { One = 1, Two = One }\ntype T<A> = A extends (a: infer U) => void ? U : never;\n"
            "export function f(a: number, b: string|void) {}\nf(1);\n"
        },
    ),
    "TypeScript: a field that a parameter makes, and a declared `this`": (
        {"c.ts": "export class A {\n  one = 1;\n  two = 2;\n}\n"},
        {"c.ts": "export class A {\n  constructor(override one = 1) {}\n  f(this: B) { this.two; }\n}\nnew A().one;\n"},
    ),
    "TypeScript: declaration files and augmented modules": (
        {
            "c.d.ts": "export type B = 1;\nexport interface A { itemCount: number }\n",
            "u.ts": "import { A, B } from './c';\nexport const f = (a: A) => a.itemCount; // POSSIBLE\n",
        },
        {
            "c.d.ts": "type B = 1;\nexport interface A {}\n",
            "p.ts": "declare module './c' { interface A extends Z {} }\n",
        },
    ),
    "JavaScript: fields that are now set in another way": (
        {"c.js": "export class A { one = 1; }\nexport class B { two = 2; }\n"},
        {
            "c.js": "export class A { f() { this.one ??= 1; } }\nexport class B { f(o) { Object.assign(this, o); } }\n"
            "new A().one;\nnew B().two; // POSSIBLE\n"
        },
    ),
    "Go: a package whose path does not give its name": (
        GO_MOD | {"a.go": 'package hut\n\nimport "example.org/redis"\n\nvar a = redis.Nil // POSSIBLE\n'},
        {"a.go": ("org/redis", "org/key-store")},
    ),
    "Go: a file whose name starts with an underscore is not built": (
        GO_HUT | {"a/lib/_template.go": GO_LIB, "a/main.go": user(GO_USE)},
        GO_GONE,
    ),
    "TypeScript: a static method and an ordinary one of the same name": (
        {"c.ts": "class P {\n  static run(a: 1) {}\n  run(b: 1) {}\n}\nP.run(1);\nnew P().run(1); // BROKEN\n"},
        {"c.ts": ("b: 1", "b: 1, c: 1")},
    ),
    "Python: a module's hook serves neither its own code nor its classes": (
        {"cart.py": CART + "LIMIT = 1\ndef __getattr__(name): ...\nCart().add_item(1)  # BROKEN\nLIMIT  # BROKEN\n"},
        {"cart.py": (CART[CART.index("    def") :] + "LIMIT = 1\n", "")},
    ),
    "TypeScript: a method that calls a function of its own name": (
        {"c.ts": "function run(a: 1) {}\nclass P {\n  run() { run(1); } // BROKEN\n}\n"},
        {"c.ts": ("a: 1", "a: 1, b: 1")},
    ),
    "Go: an embedded type is a field": (
        GO_MOD
        | {
            "a.go": "package hut\n\ntype Base struct{}\ntype A struct{ Base }\n",
            "u.go": "package hut\n\nvar a = A{Base: Base{}} // BROKEN\n\n"
            "func f(all ...A) { _ = all[0].Base } // BROKEN\n",
        },
        {"a.go": ("{ Base }", "{}")},
    ),
    "Ruby: a method that a macro now makes, and one that is gone": (
        {
            "a.rb": "class Cart\n  def total_price\n  end\n  def item_count\n    2 + 2\n  end\n  def f\n"
            "    total_price\n    item_count # POSSIBLE\n  end\nend\n"
        },
        {"a.rb": ("  def total_price\n  end\n  def item_count\n    2 + 2\n  end\n", "  delegate :total_price\n")},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_resolving(navigator, repo, name):
    assert_uses(navigator, repo, *CASES[name])


def test_an_import_that_cannot_be_followed_is_named(tools, repo):
    repo.commit({"src/a.ts": OLD, "src/u.ts": "import { old } from '$lib/a';\n"})
    repo.commit({"src/a.ts": GONE})
    assert "not checked: imports that could not be followed, at src/u.ts:1" in tools.list_symbol_changes(
        repo.range("HEAD")
    )


def test_every_front_has_the_same_list_of_files(repo):
    moved = "import { keep } from './util';\n" + "".join(f"export const value{n} = keep + {n};\n" for n in range(6))
    repo.diverge(
        {"src/util.ts": GONE, "src/a.ts": moved}, {"b.txt": "b\n"}, {"src/a.ts": None, "src/deep/a.ts": moved + "//\n"}
    )
    for command, status in (("symbols", 0), ("digest", 0), ("review", 0), ("conflicts", 1)):
        source = "side" if command == "conflicts" else "side~..side"
        assert "./util can't be found" in diffchunk(command, source, cwd=repo.path, status=status)


def test_definitions_that_are_nested_too_deeply_are_named(tools, repo):
    for value in (1, 2):
        repo.commit({"A.java": "class C {\n" * 1100 + f"int x = {value};\n" + "}\n" * 1100})
    assert "A.java (it is nested too deeply)" in tools.get_digest(repo.range("HEAD"))
