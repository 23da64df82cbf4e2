"""Uses that a change leaves behind. A line that must be reported ends in BROKEN or POSSIBLE, and no other may be."""

import json
import subprocess
import sys

import pytest
from support.programs import diffchunk
from support.uses import assert_uses

MAIL = "def notice(user, text):\n    return deliver(user.address, text, retries=3)\n"
CART = "class Cart:\n    def add_item(self, item):\n        self.items.append(item)\n"
SEND = "export function send(to: string, text: string) {\n  return post(to, text, 3);\n}\n"
GO_MOD = "module example.com/shop\n"
STORE = "package store\n\ntype Store struct{ Name string }\n\nfunc Open(path string) *Store { return &Store{} }\n\n"
LOAD = "func (s *Store) LoadAll(limit int) int { return limit }\n"

# The files before, and the replacements that make the change.
CASES = {
    "python rename": (
        {
            "app/__init__.py": "",
            "app/mail.py": MAIL,
            "app/a.py": "from app import mail\nmail.notice(1, 2)  # BROKEN\n",
            "app/b.py": "from .mail import notice as tell  # BROKEN\ntell(1, 2)\n",
            "c.py": "import app.mail as m\ndef f(notice):\n    notice(1)\n    m.notice(1, 2)  # BROKEN\n",
            "d.py": "import other\nother.notice()\n'notice'\n"
            "try:\n    from app.mail import notice\nexcept ImportError:\n    pass\n",
        },
        {"app/mail.py": ("def notice", "def send_notice")},
    ),
    "python arguments through a re-export": (
        {
            "src/app/__init__.py": "from .mail import *\n",
            "src/app/mail.py": MAIL,
            "a.py": "import app\napp.notice(1, text=2)  # BROKEN\napp.notice(1, 2)\napp.notice(*x)\napp.notice()\n",
        },
        {"src/app/mail.py": ("user, text)", "user, body)")},
    ),
    "python methods": (
        {
            "cart.py": CART + "class Big(Cart):\n    def fill(self):\n        self.add_item(1)  # BROKEN\n",
            "a.py": "def f(thing):\n    thing.add_item(1)  # POSSIBLE\n    thing.add_item(1, 2, 3)\n",
        },
        {"cart.py": ("def add_item", "def put_item")},
    ),
    "python: a name that two classes had": (
        {"cart.py": CART, "bag.py": CART.replace("Cart", "Bag"), "a.py": "def f(thing):\n    thing.add_item(1)\n"},
        {"cart.py": ("def add_item", "def put_item")},
    ),
    "python: now inherited": (
        {"a.py": CART + "class Big(Cart):\n    x = 1\n    def add_item(self, thing): pass\nBig().add_item(1)\n"},
        {"a.py": ("    def add_item(self, thing): pass\n", "")},
    ),
    "python constructor": (
        {"a.py": "class A:\n    def __init__(self): pass\n", "b.py": "from a import A\nA()  # BROKEN\n"},
        {"a.py": ("(self)", "(self, size)")},
    ),
    "python import dropped": (
        {"a.py": "import os\nimport re\ndef f():\n    return os.sep  # BROKEN\n"},
        {"a.py": ("import os\nimport re\n", "\n\n")},
    ),
    "python module removed": (
        {"p/__init__.py": "", "p/mail.py": MAIL, "a.py": "from p.mail import notice  # BROKEN\n"},
        {"p/mail.py": None},
    ),
    "python: code inside a string": (
        {
            "mail.py": MAIL,
            "a.py": "import mail\ndef f():\n    return f'{mail.notice(1, 2)}'  # BROKEN\n"
            "def g():\n    # mail.notice(1, 2)\n    return 'mail.notice(1, 2)'\n"
            "def h():\n    return 'a', mail.notice(1, 2), 'b'  # BROKEN\n",
        },
        {"mail.py": ("def notice", "def send_notice")},
    ),
    "typescript: code inside a string": (
        {
            "mail.ts": SEND,
            "a.ts": "import * as m from './mail';\nfunction f() {\n  return `${m.send('a', 'b')}`; // BROKEN\n}\n"
            "function g() {\n  /* m.send('a', 'b') */\n  return 'm.send(1, 2)';\n}\n",
        },
        {"mail.ts": ("text: string)", "text: string, from: string)")},
    ),
    "typescript": (
        {
            "tsconfig.json": '{ // a comment\n"compilerOptions": {"paths": {"@/*": ["./src/*"]},}}',
            "src/mail.ts": SEND,
            "src/index.ts": "export * from './mail.js';\n",
            "src/a.ts": "import { send as s } from '@/index';\ns('a', 'b'); // BROKEN\ns(...x);\n",
            "src/b.tsx": "import * as m from './mail';\nm.send('a', 'b'); // BROKEN\n(send) => send(1);\n",
        },
        {"src/mail.ts": ("text: string)", "text: string, from: string)")},
    ),
    "typescript workspace": (
        {
            "mail/package.json": '{"name": "@shop/mail", "main": "dist/index.js"}',
            "mail/src/index.ts": SEND,
            "web/a.ts": "import { send } from '@shop/mail'; // BROKEN\n",
            "web/b.ts": "import { send } from 'other';\n",
        },
        {"mail/src/index.ts": ("export function", "function")},
    ),
    "commonjs": (
        {
            "m.js": "function go() { return 1; }\nmodule.exports = { go };\n",
            "a.js": "const m = require('./m');\nm.go(); // BROKEN\n",
        },
        {"m.js": ("go", "run")},
    ),
    "go": (
        {
            "go.mod": GO_MOD,
            "store/store.go": STORE + LOAD,
            "store/more.go": "package store\n\nfunc f(s Store) { s.LoadAll(1) } // BROKEN\n",
            "main.go": 'package main\n\nimport db "example.com/shop/store"\n\nfunc main() {\n\ts := db.Open("a")\n'
            "\ts.LoadAll(1) // BROKEN\n\t_ = db.Store{Name: 1}\n}\n",
        },
        {"store/store.go": ("limit int)", "limit, offset int)")},
    ),
    "go field": (
        {"go.mod": GO_MOD, "s/s.go": STORE, "s/t.go": 'package store\n\nvar x = Store{Name: "a"} // BROKEN\n'},
        {"s/s.go": ("Name string", "Size int")},
    ),
    "go field that a new base may have": (
        {
            "go.mod": GO_MOD,
            "s/s.go": 'package store\n\nimport "example.org/base"\n\ntype Store struct {\n\tName string\n}\n',
            "s/t.go": "package store\n\nfunc f(s Store) string { return s.Name } // POSSIBLE\n",
        },
        {"s/s.go": ("\tName string", "\thint string\n\tbase.Named")},
    ),
    "go arguments in one build": (
        {
            "go.mod": GO_MOD,
            "s/lock_linux.go": "package store\n\nfunc lockFile(path string) {}\n",
            "s/lock_windows.go": "package store\n\nfunc lockFile(path string) {}\n",
            "s/all.go": 'package store\n\nfunc f() { lockFile("a") } // BROKEN\n',
            "s/only_linux.go": 'package store\n\nfunc g() { lockFile("a") }\n',
            "s/tagged.go": '//go:build linux\n\npackage store\n\nfunc h() { lockFile("a") }\n',
        },
        {"s/lock_windows.go": ("path string", "path string, wait bool")},
    ),
    "go name gone from one build": (
        {
            "go.mod": GO_MOD,
            "s/fast.go": "//go:build !safe\n\npackage store\n\nfunc lockFile(path string) {}\n",
            "s/safe.go": "//go:build safe\n\npackage store\n\nfunc lockFile(path string) {}\n",
            "s/all.go": 'package store\n\nfunc f() { lockFile("a") } // BROKEN\n',
        },
        {"s/safe.go": ("lockFile", "lockPath")},
    ),
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("form", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["clean", "windows"])
def test_exactly_the_marked_uses_are_reported(navigator, repo, name, form):
    assert_uses(navigator, repo, *CASES[name], form)


def test_generated_code_gets_no_rows_but_can_break_its_callers(repo):
    stubs = "// Code generated by protoc. DO NOT EDIT.\n\n" + STORE
    user = 'package store\n\nvar x = Store{Name: "a"}\n'
    repo.commit({"go.mod": GO_MOD, "s/s.pb.go": stubs, "s/t.go": user, "dist/a.js": SEND})
    repo.write({"s/s.pb.go": stubs.replace("Name string", "Size int"), "dist/a.js": ""})
    for command in ("symbols", "digest"):
        assert "broken: s/t.go:3 Store.Name was removed" in diffchunk(command, "unstaged", cwd=repo.path)
    listed = diffchunk("symbols", "unstaged", cwd=repo.path)
    assert "No symbol change" in listed
    assert "2 other files changed" in listed


def test_code_that_moved_without_its_import(navigator, repo):
    function = "def where(name):\n    return os.path.join(os.getcwd(), 'data', name)\n"
    repo.commit({"a.py": f"import os\n{function}", "b.py": "x = 1\n"})
    repo.commit({"a.py": "import os\n", "b.py": f"x = 1\n{function}"})
    [use] = navigator.open(repo.range("HEAD")).symbol_changes().broken.sure
    assert (use.path, use.line, use.name) == ("b.py", 3, "os")


def test_other_languages_give_possible_uses_and_the_reply_says_so(tools, repo):
    repo.commit(
        {"A.java": "class A { static void sendAll() {} }\n", "B.java": "class B { void f() { A.sendAll(); } }\n"}
    )
    repo.commit({"A.java": "class A { }\n"})
    reply = tools.list_symbol_changes(repo.range("HEAD"))
    assert "No broken use found, 1 possible (only matched by name in Java)" in reply
    assert "possibly broken: B.java:1 A.sendAll was removed" in reply


@pytest.fixture(params=["theirs renames", "ours renames"])
def clean_in_text(request, repo):
    renamed = {"mail.py": MAIL.replace("notice", "send_notice")}
    calls = {"job.py": "import mail\n\nmail.notice(1, 2)\n"}
    repo.diverge({"mail.py": MAIL}, *((calls, renamed) if request.param == "theirs renames" else (renamed, calls)))
    return repo


@pytest.mark.parametrize("engine", ["libgit2", "program"])
def test_a_merge_that_is_clean_in_text(clean_in_text, engine):
    repo = clean_in_text
    if engine == "program":
        repo.git("config", "remote.origin.promisor", "true")
    before = repo.snapshot(times=False)
    found = json.loads(diffchunk("conflicts", "side", "--json", cwd=repo.path, status=1))
    assert found["conflicts"] == []
    assert found["broken"] == [{"path": "job.py", "line": 3, "name": "notice", "reason": "notice is now send_notice"}]
    assert "warn  job.py:3: broken use: after the merge" in diffchunk("review", "main...side", cwd=repo.path)
    assert repo.snapshot(times=False) == before


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_the_hook_catches_it(clean_in_text, how):
    repo = clean_in_text
    diffchunk("hook", "install", cwd=repo.path)
    repo.git("config", "diffchunk.brokenUses", "block")
    done = repo.run("merge", how, "side")
    done = repo.run("commit", "-m", "Merge") if how == "--squash" else done
    assert done.returncode and b"block job.py:3: broken use: notice is now send_notice" in done.stdout + done.stderr


def test_a_change_with_no_code_starts_no_parser(repo):
    repo.diverge({"a.py": MAIL}, {"a.txt": "a\n"}, {"b.txt": "b\n"})
    script = (
        "import sys; from diffchunk.cli import main\n"
        "try: main(['review', 'main...side'])\n"
        "finally: print([name for name in sys.modules if name.endswith(('tree_sitter', 'parsing.pool'))])"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=repo.path, capture_output=True, text=True)
    assert done.stdout.endswith("Passed.\n[]\n")
