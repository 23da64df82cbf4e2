"""Each guard against a false alarm, by itself. A line ends in BROKEN or POSSIBLE if it must be reported so."""

import pytest
from support.uses import assert_uses

MAIL = "def notice(user, text):\n    return deliver(user.address, text, retries=3)\n"
CART = "class Cart:\n    size = 0\n    def add_item(self, item):\n        self.items.append(item)\n"
NO_METHOD = (CART[CART.index("    def") :], "")
TYPED = "from cart import Cart\ndef f(cart: Cart):\n"
SEND = "export function send(to, text) {\n  return post(to, text, 3);\n}\nexport const other = 1;\n"
NO_SEND = (SEND[: SEND.index("export const")], "")
SPLIT = {
    "package.json": "{}",
    "send.js": None,
    "core/send.js": SEND,
    "core/package.json": '{"name": "lib", "version": "5.0.0"}',
    "app/package.json": '{"dependencies": {"lib": "^5.0.0"}}',
}

POLYFILLS = "import { fetch, BigInt, Exclude, WeakMap } from 'polyfills';"

CASES = {
    "a name that a module's hook gives": (
        {"m.py": "old = 1\ngone = [2]\n", "a.py": "import m\nm.old\nm.gone  # POSSIBLE\n"},
        {"m.py": "def __getattr__(name):\n    if name == 'old':\n        return 1\n"},
    ),
    "a moved example that depends on a release": (
        {
            "tsconfig.json": '{"compilerOptions": {"paths": {"lib": ["./send.js"]}}}',
            "send.js": SEND,
            "app/package.json": '{"dependencies": {"lib": "^5.0.0"}}',
            "app/a.js": "import { send } from 'lib';\n",
        },
        {"app/a.js": None, "app/a.ts": "import { send } from 'lib';\n", "app/tsconfig.json": "{}"},
    ),
    "an import that may fail": (
        {"m.py": MAIL, "a.py": "try:\n    from m import notice\nexcept ImportError:\n    pass\n"},
        {"m.py": (MAIL, "")},
    ),
    "a failure that is expected": (
        {"m.py": MAIL, "a.py": "import m\nwith raises(TypeError):\n    m.notice(1, 2)\nm.notice(1, 2)  # BROKEN\n"},
        {"m.py": ("user, text)", "user)")},
    ),
    "a name that is asked for first": (
        {"m.py": MAIL, "a.py": "import m\nif hasattr(m, 'notice'):\n    m.notice(1, 2)\n"},
        {"m.py": (MAIL, "")},
    ),
    "a name that is asked for earlier in the function": (
        {"m.py": MAIL, "a.py": "import m\ndef f():\n    has = hasattr(m, 'notice')\n    if has:\n        m.notice\n"},
        {"m.py": (MAIL, "")},
    ),
    "a constructor that now comes from a library": (
        {
            "m.py": "class A:\n    def __init__(self, n): ...\n"
            "class B(A, lib.C):\n    def f(self):\n        super().__init__(1)\n"
        },
        {"m.py": ("B(A, ", "B(")},
    ),
    "a parameter that is taken out of the rest": (
        {"m.py": "def run(*args): ...\nrun(1, 2)\n"},
        {"m.py": ("(*args", "(first, *args")},
    ),
    "a package that moves, and is then a dependency": (
        {"package.json": '{"name": "lib"}', "send.js": SEND, "app/a.js": "import 'lib/send'; // POSSIBLE\n"},
        SPLIT,
    ),
    "a package that moves within Lerna's workspace": (
        {"package.json": '{"name": "lib"}', "send.js": SEND, "app/a.js": "import 'lib/send';\n"},
        SPLIT | {"lerna.json": '{"packages": ["app", "core"]}'},
    ),
    "a library's module that was reopened": (
        {"a.rb": "module Mini::Spec::Words\n  X = 1\nend\n", "b.rb": "extend Mini::Spec::Words\n"},
        {"a.rb": "y = 1\n"},
    ),
    "an empty array in Ruby": (
        {"a.rb": "class A\n  def [](key)\n    1\n  end\n  def all\n    return []\n  end\nend\n"},
        {"a.rb": ("  def [](key)\n    1\n  end\n", "")},
    ),
    "a package whose entry is now built from lib": (
        {"package.json": '{"workspaces": ["*"]}', "a/package.json": '{"name": "a", "main": "lib/index.js"}'}
        | {"a/lib/index.js": SEND, "b/use.js": "import { send } from 'a';\n"},
        {"a/package.json": ("lib/", "dist/"), "a/lib/index.js": None, "a/lib/index.ts": "export const send = 1;\n"},
    ),
    "a call from JavaScript into TypeScript": (
        {"m.ts": SEND, "a.js": "import { send } from './m';\nsend(1, 2); // POSSIBLE\n"},
        {"m.ts": ("(to, text) ", "(to, text, strict) ")},
    ),
    "an import with an assertion": (
        {"a.mjs": "const data = load();\nprint(data);\nexport {};\n"},
        {"a.mjs": ("const data = load();", 'import data from "./data.json"  assert { type: "json" }')},
    ),
    "a module that makes names": (
        {"m.py": MAIL + "def __getattr__(name): ...\n", "a.py": "from m import notice  # POSSIBLE\n"},
        {"m.py": (MAIL, "")},
    ),
    "a module that puts a lazy one in its place": (
        {
            "m.py": MAIL + "class Lazy:\n    def __getattr__(self, name): ...\nsys.modules['m'] = Lazy('send')\n",
            "a.py": "from m import notice  # POSSIBLE\n",
        },
        {"m.py": (MAIL, "")},
    ),
    "a name that a loop binds": (
        {"m.py": "limit = 1\nprint(limit)\n"},
        {"m.py": ("limit = 1", "for limit in (1, 2): pass")},
    ),
    "a name that is built in too": (
        {"m.py": "from io import open\nopen('a')\n"},
        {"m.py": ("from io import open", "")},
    ),
    "a subclass that has the method": (
        {"cart.py": CART + CART.replace("Cart:", "Big(Cart):"), "a.py": TYPED + "    cart.add_item(1)  # POSSIBLE\n"},
        {"cart.py": (CART, "class Cart:\n    size = 0\n")},
    ),
    "a member that is set from outside": (
        {"cart.py": CART, "b.py": "thing.add_item = print\n", "a.py": TYPED + "    cart.add_item(1)  # POSSIBLE\n"},
        {"cart.py": NO_METHOD},
    ),
    "a class that makes members": (
        {"cart.py": CART + "    def __getattr__(self, n): ...\n", "a.py": TYPED + "    cart.add_item(1)  # POSSIBLE\n"},
        {"cart.py": NO_METHOD},
    ),
    "a base from a library": (
        {"cart.py": CART.replace("Cart:", "Cart(lib.Base):"), "a.py": TYPED + "    cart.add_item(1)  # POSSIBLE\n"},
        {"cart.py": NO_METHOD},
    ),
    "a method that a standard base has too": (
        {
            "cart.py": "import io\nclass Cart(io.RawIOBase):\n    size = 0\n    def readline(self, trim=0): ...\n",
            "a.py": TYPED + "    cart.readline()\n    cart.readline(trim=1)  # POSSIBLE\n",
            "b.py": "from cart import Cart\ndef f(cart):\n    cart.readline()\n",
        },
        {"cart.py": ("    def readline(self, trim=0): ...\n", "")},
    ),
    "an override in PHP": (
        {
            "Base.php": "<?php\nclass Base extends Lib {\n  function tearDown() { parent::tearDown(); }\n}\n",
            "A.php": "<?php\nclass A extends Base {\n  function end() { $this->tearDown(); }\n}\n",
        },
        {"Base.php": ("  function tearDown() { parent::tearDown(); }\n", "")},
    ),
    "a method that went to an interface of the receiver's name": (
        {
            "BaseHandler.php": "<?php\nclass BaseHandler {\n  function pushStep($a) { return 1; }\n}\n",
            "HandlerInterface.php": "<?php\ninterface HandlerInterface {\n  function pushStep($a);\n}\n",
            "a.php": "<?php\n$handler->pushStep(1);\n",
        },
        {"BaseHandler.php": ("  function pushStep($a) { return 1; }\n", "")},
    ),
    "an import of one word that is a removed class's name": (
        {
            "Error.php": "<?php\nnamespace Shop;\nclass Error {}\n",
            "a.php": "<?php\nnamespace Web;\nuse Error;\nnew Error();\n",
        },
        {"Error.php": None},
    ),
    "a stub on one object": (
        {"a.rb": "def server.start_all; end\ndef stop_all; end\n", "b.rb": "start_all()\nstop_all() # POSSIBLE\n"},
        {"a.rb": "LIMIT = 1\n"},
    ),
    "a macro that is undefined": (
        {"a.c": "#define TWICE(x) x\nint a = TWICE(1); // POSSIBLE\n#undef TWICE\n"},
        {"a.c": ("#define TWICE(x) x", "")},
    ),
    "an override of a library's method": (
        {
            "cart.py": "class Cart(lib.Base):\n    size = 0\n    def save_all(self):\n        super().save_all()\n",
            "a.py": TYPED + "    cart.save_all()\n",
        },
        {"cart.py": ("    def save_all(self):\n        super().save_all()\n", "")},
    ),
    "a new decorator": (
        {"m.py": MAIL, "a.py": "import m\nm.notice(1, 2)  # POSSIBLE\n"},
        {"m.py": ("def notice(", "@inject\ndef notice(session, ")},
    ),
    "a call that never fitted": (
        {"m.py": MAIL, "a.py": "import m\nm.notice(1, 2, 3, 4)\n"},
        {"m.py": ("user, text)", "user)")},
    ),
    "a method that the language's own types have": (
        {"cart.py": CART.replace("add_item", "append"), "a.py": "def f(thing):\n    thing.append(1)\n"},
        {"cart.py": ("def append", "def put_item")},
    ),
    "a receiver from a library": (
        {"cart.py": CART, "a.py": "import json\njson.JSONDecoder().add_item(1)\n"},
        {"cart.py": NO_METHOD},
    ),
    "an error that TypeScript is told to expect": (
        {
            "m.ts": SEND,
            "a.ts": "import * as m from './m';\n// @ts-expect-error\nm.send(1, 2);\nm.send(1, 2); // BROKEN\n",
        },
        {"m.ts": NO_SEND},
    ),
    "a global that a plain script makes": (
        {
            "a.js": "var app = make();\nconst lib = require('lib');\napp.start();\n",
            "b.js": "'use strict';\nvar app = make(); // BROKEN\nconst lib = require('lib');\n",
            "c.js": "var app = make(); // BROKEN\nexport const a = 1;\n",
        },
        dict.fromkeys(("a.js", "b.js", "c.js"), ("var ", "")),
    ),
    "a name that a script probes": (
        {"m.js": SEND, "a.js": "import * as m from './m';\nif (typeof m.send) m.send?.(1, 2);\n"},
        {"m.js": NO_SEND},
    ),
    "arguments in JavaScript": (
        {"m.js": SEND, "a.js": "import { send } from './m';\nsend(1, 2); // POSSIBLE\n"},
        {"m.js": ("(to, text)", "(to, text, from)")},
    ),
    "a name that the runtime has too": (
        {"a.ts": POLYFILLS + "\nexport const a: Exclude<1, 2> = fetch(new WeakMap(), BigInt(1));\n"},
        {"a.ts": (POLYFILLS, "")},
    ),
    "a name that now comes from a library": (
        {
            "Mailer.java": "class Mailer { void f() {} }\nclass Other {}\n",
            "A.java": "class A {\n  Mailer m;\n}\n",
            "B.java": "class B {\n  Mailer m; // POSSIBLE\n}\n",
        },
        {"Mailer.java": ("class Mailer { void f() {} }", ""), "A.java": ("class A", "import lib.Mailer; class A")},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_guard(navigator, repo, name):
    assert_uses(navigator, repo, *CASES[name])


def test_a_package_that_joins_another_module_is_not_called_removed(navigator, repo):
    files = {
        "go.mod": "module example.test/shop\n",
        "demo/data/data.go": "package data\n\nconst Limit = 1\n",
        "demo/main.go": 'package main\n\nimport "example.test/shop/demo/data" // POSSIBLE\n\nvar x = data.Limit\n',
    }
    edits = {"demo/go.mod": "module demo\n", "demo/data/data.go": None, "demo/data/all.go": files["demo/data/data.go"]}
    (use,) = assert_uses(navigator, repo, files, edits).possible
    assert use.reason.startswith("example.test/shop/demo/data no longer leads to demo/data/")
