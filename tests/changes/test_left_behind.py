"""Breaks that counting arguments does not show. A line ends in BROKEN or POSSIBLE if it must be reported so."""

import pytest
from support.uses import assert_uses

SEND = "def send(text, retries=3):\n    return text\n"
SHIFTED = {"m.py": ("(text,", "(user, text,")}
TAKES = "from m import send\n"
BASE = "from abc import abstractmethod\nclass Base:\n    @abstractmethod\n    def draw(self, pen): ...\n"
HEIR = "from base import Base\nclass Dot(Base):{}\n    def draw(self, pen): ...{}\n"
SHAPE = "export interface Shape {\n  draw(pen: Pen, at: number): void;\n}\n"
DOT = "import { Shape } from './shape';\nexport class Dot implements Shape {%s\n  draw(pen: Pen) {}%s\n}\n"
GO = {
    "go.mod": "module example.com/hut\n",
    "shape.go": "package hut\n\ntype Shape interface {\n\tDraw(pen int)\n\tArea() int\n}\n",
}
GO_DOT = "package hut\n\ntype Dot struct{}%s\n\nfunc (Dot) Draw(pen int) {}%s\n\nfunc (Dot) Area() int { return 0 }\n"
GO_PAIR = "package hut\n\nfunc pair() (n, m int, d *Dot) { return }\n\nfunc join(a, b int, d *Dot) {}\n\n"
OVERLOADS = "from typing import overload\n@overload\ndef get(a: int): ...\n@overload\ndef get(a: str): ...\n"
CART = "class Cart:\n    size = 0\n    def add_item(self, item): ...\n"
LOADS = "from lib import load\ndef f():\n    cart = load({})\n    cart.add_item(1){}\n"
API = "export const api = {\n  load(id) { return get(id); },\n  save: (item) => put(item),\n};\n"
MARK = " // POSSIBLE"

LENIENT = "import { send } from './m.js';\nsend('a', 1);%s\nqueue(send);%s\n"
SENDS = "export function send(text, to) {\n  to.write(text);\n}\n"
GO_USE = """package hut

func size() int { return 1 }

func use() {
\tn := size() // BROKEN
\tvar m = size() // BROKEN
\tn, m = size(), 1 // BROKEN
\tsize()
}
"""


def with_third_parameter(first_line, mark):
    files = {"m.js": SENDS, "a.js": LENIENT % (mark, mark)}
    return files, {"m.js": ("to) {", "to, extra) {\n  " + first_line)}


def without_header(condition, mark):
    header = f"{condition}\ntypedef struct {{ int fd; }} poll_item;\n#endif\nint keep(void);\n"
    files = {"a.h": header, "a.c": '#include "a.h"\nvoid f(poll_item *p) {}' + mark}
    return files, {"a.h": "int keep(void);\n"}


CASES = {
    "a last parameter that gets a fallback": with_third_parameter("extra = extra || {};", ""),
    "a last parameter that is asked for first": with_third_parameter("if (extra !== undefined) extra.run();", ""),
    "a last parameter that is needed": with_third_parameter("if (!extra.ready) return;", MARK),
    "a last parameter whose absence is an error": with_third_parameter("if (!extra) throw new Error();", MARK),
    "a last parameter that is dropped": (
        {"m.js": SENDS, "a.js": LENIENT % ("", "")},
        {"m.js": "export function send(text) {}\n"},
    ),
    "a callback that is dropped": (
        {"m.js": SENDS.replace("to.write", "to"), "a.js": LENIENT % (MARK, "")},
        {"m.js": "export async function send(text) {}\n"},
    ),
    "a method that gets an optional last parameter": (
        {
            "m.js": "export class Cart {\n  addItem(item) {}\n}\n",
            "a.js": "export function f(cart) {\n  cart.addItem(1);\n}\n",
        },
        {"m.js": ("(item) {}", "(item, options) { return options?.quiet; }")},
    ),
    "a handler that starts to take its event": (
        {"m.ts": "export function close() {}\n", "a.ts": "import { close } from './m';\non('click', close);\n"},
        {"m.ts": ("()", "(event: Event)")},
    ),
    "exports that move behind a spread": (
        {"m.js": "exports.one = () => 1;\nexports.two = () => 2;\n", "a.js": "const { one, two } = require('./m');\n"},
        {
            "m.js": "const b = require('./b');\nmodule.exports = { ...b, ...require('./c') };\n",
            "b.js": "exports.one = () => 1;\n",
            "c.js": "exports.two = () => 2;\n",
        },
    ),
    "a Go function that also gives an error": (
        GO | {"use.go": GO_USE},
        {"use.go": ("int { return 1 }", "(int, error) { return 1, nil }")},
    ),
    "a Go function that gives nothing any more": (GO | {"use.go": GO_USE}, {"use.go": ("int { return 1 }", "{}")}),
    "a Go type that is said to have an interface of common methods": (
        {
            "go.mod": GO["go.mod"],
            "store.go": "package hut\n\ntype Store interface {\n\tClose()\n}\n",
            "disk.go": "package hut\ntype Disk struct{} // POSSIBLE\nfunc (Disk) Close() {}\nvar _ Store = Disk{}\n",
            "pipe.go": "package hut\n\ntype Pipe struct{}\n\nfunc (Pipe) Close() {}\n",
        },
        {"store.go": ("Close()", "Close()\n\tFlush()")},
    ),
    "a Go interface that spells its types in another way": (
        {
            "go.mod": GO["go.mod"],
            "a.go": "package hut\ntype ID = string\ntype Store interface{ LoadUser(string, []uint8, func(n int)) }\n",
            "b.go": "package hut\ntype Disk struct{}\nfunc (Disk) LoadUser(id string, b []uint8, f func(n int)) {}\n",
        },
        {"a.go": ("string, []uint8, func(n int)", "ID, []byte, func(count int)")},
    ),
    "a Go interface that becomes generic": (
        GO | {"dot.go": GO_DOT % ("", "")},
        {"shape.go": ("Shape interface {\n\tDraw(pen int)", "Shape[P any] interface {\n\tDraw(pen P)")},
    ),
    "a function whose arguments are passed beside it": (
        {"m.py": SEND, "a.py": TAKES + "Thread(\n    target=send,\n    args=('a', 1),\n)\n"},
        {"m.py": ("(text, retries=3)", "(text, retries, user)"), "a.py": ("'a', 1", "'a', 1, me")},
    ),
    "an interface that is now worked out by a library": (
        {
            "m.ts": "export interface User { fullName: string }\n",
            "a.ts": "import { User } from './m';\nexport const f = (user: User) => user.fullName;\n",
        },
        {"m.ts": "import { z } from 'zod';\nexport type User = z.infer<typeof schema>;\n"},
    ),
    "the last blank variable of a Go package": (
        GO | {"a.go": "package hut\nvar _ Shape = nil\nfunc f(n int) {\n\t_ = n\n\tn, _ = 1, 2\n}\n"},
        {"a.go": ("var _ Shape = nil\n", "")},
    ),
    "a Go struct that becomes an interface": (
        GO | {"a.go": "package hut\ntype Pen struct{}\ntype Box struct{ pen *Pen }\nfunc (Box) Ink() {}\n"},
        {"a.go": "package hut\ntype Pen interface{ Ink(n int) }\ntype Box struct{ pen Pen }\nfunc (Box) Ink() {}\n"},
    ),
    "a Go method whose type is renamed": (
        GO | {"dot.go": GO_DOT % ("", ""), "a.go": "package hut\nfunc f() { dot := <-all; dot.Draw(1) }\n"},
        {"dot.go": ("Dot", "Spot")},
    ),
    "a copy of a system's type for one compiler": without_header("#if defined(__MINGW32__)", ""),
    "a type for one feature": without_header("#ifdef WITH_POLL", MARK),
    "arguments that slide to other parameters": (
        {"m.py": SEND, "a.py": TAKES + "send('a', 1)  # POSSIBLE\nsend('a')  # BROKEN\nsend(\n    'b', 1)\n"},
        SHIFTED | {"a.py": ("    'b', 1", "    me, 'b', 1")},
    ),
    "parameters that change places": (
        {
            "m.ts": "export function cut(from: number, to: number) {}\n",
            "a.ts": "import { cut } from './m';\ncut(1, 2); // POSSIBLE\n",
        },
        {"m.ts": ("from: number, to:", "to: number, from:")},
    ),
    "a parameter that takes another's name": (
        {"m.py": "def put(s, name): ...\nput(1, 2)\n"},
        {"m.py": ("(s, name)", "(name, value)")},
    ),
    "arguments that slide on an object of unknown type": (
        {"cart.py": CART.replace("item)", "item, n=1)"), "a.py": "def f(cart):\n    cart.add_item(1, 2)  # POSSIBLE\n"},
        {"cart.py": ("self, item", "self, user, item")},
    ),
    "a function that is passed": (
        {"m.py": "def send(text): ...\n", "a.py": TAKES + "map(send, [])  # POSSIBLE\nsend.__doc__\n"},
        {"m.py": ("(text", "(text, user")},
    ),
    "a function that is passed to code that was mended": (
        {"m.py": "def send(text): ...\n", "a.py": TAKES + "def run(f):\n    f(1)\nrun(send)\n"},
        {"m.py": ("(text", "(text, user"), "a.py": ("f(1)", "f(1, user)")},
    ),
    "an override that was left as it was": (
        {"base.py": BASE, "dot.py": HEIR.format("", "  # POSSIBLE")},
        {"base.py": ("pen)", "pen, at)")},
    ),
    "an override that asks for more": (
        {"base.py": BASE, "dot.py": HEIR.format("", "  # POSSIBLE")},
        {"dot.py": ("pen)", "pen, at)")},
    ),
    "an override that was mended": (
        {"base.py": BASE, "dot.py": HEIR.format("", "")},
        {"base.py": ("pen)", "at, pen)"), "dot.py": ("pen)", "at, pen)")},
    ),
    "an abstract method that is renamed": (
        {"base.py": BASE, "dot.py": HEIR.format("  # POSSIBLE", "")},
        {"base.py": ("draw", "paint")},
    ),
    "an implementation that may ignore a new last parameter": (
        {"shape.ts": SHAPE, "dot.ts": DOT % ("", "")},
        {"shape.ts": ("number)", "number, z: number)")},
    ),
    "an implementation whose parameters slide": (
        {"shape.ts": SHAPE, "dot.ts": DOT % ("", MARK)},
        {"shape.ts": ("(pen", "(z: number, pen")},
    ),
    "a class gets no method from its interface": (
        {"shape.ts": SHAPE, "dot.ts": DOT % (MARK, "") + "new Dot().draw(pen); // BROKEN\n"},
        {"dot.ts": ("  draw(", "  paint(")},
    ),
    "a Go type that loses a method": (GO | {"dot.go": GO_DOT % (MARK, "")}, {"dot.go": ("Draw", "Paint")}),
    "a Go interface that grows": (GO | {"dot.go": GO_DOT % (MARK, "")}, {"shape.go": ("}", "\tMove()\n}")}),
    "a Go interface with another type": (GO | {"dot.go": GO_DOT % ("", MARK)}, {"shape.go": ("pen int", "pen Pen")}),
    "a Go type that is only a part of others": (
        GO | {"dot.go": GO_DOT % ("", "") + "type Big struct{ Dot }\n"},
        {"shape.go": ("}", "\tMove()\n}")},
    ),
    "a Go type that never had all methods": (
        GO | {"dot.go": (GO_DOT % ("", "")).replace("Area", "Width")},
        {"dot.go": ("Draw", "Paint")},
    ),
    "a later result in Go": (
        {"dot.go": GO_DOT % ("", ""), "a.go": GO_PAIR + "func f() {\n\t_, _, d := pair()\n\td.Area() // BROKEN\n}\n"},
        {"dot.go": ("Area", "Width")},
    ),
    "results that are passed on in Go": (
        {"a.go": GO_PAIR + "func f() {\n\tjoin(pair()) // POSSIBLE\n}\n"},
        {"a.go": ("join(a,", "join(z, a,")},
    ),
    "a name that stays in __all__": (
        {"m.py": "__all__ = [\n    'send',  # POSSIBLE\n]\n" + SEND},
        {"m.py": (SEND, "")},
    ),
    "a module that stays in __all__": (
        {"p/__init__.py": "from . import m\n__all__ = ['m']\n", "p/m.py": SEND},
        {"p/__init__.py": ("from . import m", "")},
    ),
    "overloads without their function": (
        {"m.py": OVERLOADS + "def get(a): return a\n", "a.py": "from m import get\nget(1)  # POSSIBLE\n"},
        {"m.py": OVERLOADS},
    ),
    "a namespace without its class": (
        {"a.ts": "class A {}\nnamespace A { export type B = 1; }\nnew A(); // POSSIBLE\nexport {};\n"},
        {"a.ts": ("class A {}", "")},
    ),
    "a variable that a test patches": (
        {"m.py": "WIDTH = 1\nprint(WIDTH)  # POSSIBLE\n", "a.py": "import m\nm.WIDTH = 2\n"},
        {"m.py": ("WIDTH = 1", "")},
    ),
    "a value that a library hands back": (
        {
            "cart.py": CART,
            "a.py": "from cart import Cart\n" + LOADS.format("Cart", "  # POSSIBLE"),
            "b.py": LOADS.format("", ""),
        },
        {"cart.py": ("add_item", "put_item")},
    ),
    "a relative import from a package's entry, further down": (
        {"p/__init__.py": "from os import sep\n", "p/q/__init__.py": "", "p/q/a.py": "from .. import sep  # BROKEN\n"},
        {"p/__init__.py": "x = 1\n"},
    ),
    "a subclass among very many that has the method": (
        {
            "cart.py": CART,
            "kinds.py": "from cart import Cart\n" + "".join(f"class K{n}(Cart): pass\n" for n in range(600)),
            "last.py": "from kinds import K599\nclass Last(K599):\n    def add_item(self, item): ...\n",
            "a.py": "from cart import Cart\ndef f(cart: Cart):\n    cart.add_item(1)  # POSSIBLE\n",
        },
        {"cart.py": "class Cart:\n    size = 0\n"},
    ),
    "a method of an object that is renamed": (
        {"api.js": API, "a.js": "import { api } from './api';\napi.load(1); // POSSIBLE\napi.save(1);\n"},
        {"api.js": ("load(", "fetchOne(")},
    ),
    "a function in an object that needs more": (
        {"api.ts": API, "a.ts": "import { api } from './api';\napi.load(1);\napi.save(1); // POSSIBLE\n"},
        {"api.ts": ("(item)", "(item, user)")},
    ),
    "a method of an object that is now defined apart": (
        {"api.js": API, "a.js": "import { api } from './api';\napi.load(1);\n"},
        {"api.js": "function load(id) {}\nexport const api = { load };\n"},
    ),
    "a use below functions that have nothing to do with it": (
        {
            "m.py": SEND,
            "a.py": TAKES + "def f():\n    a = 1\n    return a\ndef g(): return 2\ndef h():\n    send(1)  # BROKEN\n",
            "m.ts": "export function cut(a: number) {}\n",
            "a.ts": "import { cut } from './m';\nconst f = () =>\n  [\n1];\nfunction g() {\n}\ncut(1); // BROKEN\n",
        },
        SHIFTED | {"m.ts": ("(a", "(z: string, a")},
    ),
    "an object that implements an interface": (
        {
            "shape.ts": SHAPE,
            "a.ts": "import { Shape } from './shape';\nconst a: Shape & { n: number } = {\n  n: 1,\n"
            "  draw: (pen) => {}, // POSSIBLE\n};\nconst b: Shape = { draw() {} };\n",
        },
        {"shape.ts": ("(pen", "(z: number, pen")},
    ),
    "a key that moves to the other part of an intersection": (
        {"shape.ts": SHAPE, "a.ts": "import { Shape } from './shape';\nconst a: Shape & {} = { draw() {} };\n"},
        {"shape.ts": "export interface Shape {}\n", "a.ts": ("& {}", "& { draw(): void }")},
    ),
    "a value whose class is asked for": (
        {
            "cart.py": "class Cart:\n    size = 0\n    def get(self): ...\n",
            "a.py": "def f(x):\n    if isinstance(x, Cart):\n        x.get()  # POSSIBLE\n    else:\n        x.get()\n",
        },
        {"cart.py": "class Cart:\n    size = 0\n"},
    ),
    "a file that Go does not build": (
        {"a.go": "package hut\n\nfunc old() {}\n", "_b.go": "package hut\n\nfunc f() { old() }\n"},
        {"a.go": "package hut\n"},
    ),
    "an optional call of a callback": (
        {
            "shape.ts": SHAPE,
            "a.ts": "import { Shape } from './shape';\nconst f = (s: Partial<Shape>) => s.draw?.(p, 1); // BROKEN\n",
        },
        {"shape.ts": ("draw", "paint")},
    ),
    "an object that is now made by a function": (
        {"api.js": API, "a.js": "import { api } from './api';\napi.load(1);\n"},
        {"api.js": "export const api = make();\n"},
    ),
    "a keyword as a method's name in Swift": (
        {
            "a.swift": "class Bag {\n  func each(f: F) {}\n}\n",
            "b.swift": "func f(b: Bag) {\n  b.each { } // POSSIBLE\n}\n",
        },
        {"a.swift": ("each", "visit")},
    ),
    "a Kotlin class on one line": (
        {"A.kt": "class Bag { fun addAll(a: Int) = 1 }\n", "B.kt": "fun f(b: Bag) {\n  b.addAll(1) // POSSIBLE\n}\n"},
        {"A.kt": ("a: Int", "a: Int, b: Int")},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_left_behind(navigator, repo, name):
    assert_uses(navigator, repo, *CASES[name])
