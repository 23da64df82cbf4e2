"""The list of changed symbols, and which of them break callers outside."""

import json

import pytest
from support.programs import diffchunk

from diffchunk import DiffchunkError, estimate_tokens

BODY = "    total = sum(item.price * item.count for item in items)\n    return round(total * rate, 2)\n"
PRICE = f"def price(items, rate):\n{BODY}"
METHOD = "    def total(self):\n        return sum(self.prices)\n"


def changes(navigator, repo, old, new):
    repo.commit(old)
    repo.commit(new)
    rows = navigator.open(repo.range("HEAD")).symbol_changes().symbols
    return [(row.name, row.change, row.breaking) for row in rows if row.name]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"a.py": PRICE}, {"a.py": PRICE.replace("price(", "cost(")}, [("cost", "renamed", "renamed")]),
        ({"a.py": PRICE}, {"a.py": PRICE.replace("2)", "3)")}, [("price", "body", None)]),
        ({"a.py": PRICE}, {"a.py": PRICE.replace("rate):", "rate, tax=0):")}, [("price", "signature", None)]),
        (
            {"a.py": PRICE},
            {"a.py": PRICE.replace("(items, rate", "(items, *, rate")},
            [("price", "signature", "parameter rate is now keyword-only")],
        ),
        ({"a.py": PRICE + "x = 1\n"}, {"a.py": "x = 1\n"}, [("price", "removed", "removed")]),
        ({"_a.py": PRICE + "x = 1\n"}, {"_a.py": "x = 1\n"}, [("price", "removed", None)]),
        (
            {"a.py": PRICE, "b.py": "y = 1\n"},
            {"a.py": "\n", "b.py": "y = 1\n" + PRICE},
            [("price", "moved", "moved, and not re-exported")],
        ),
        (
            {"a.py": PRICE, "b.py": "y = 1\n"},
            {"a.py": "from b import price\n", "b.py": "y = 1\n" + PRICE},
            [("price", "moved", None)],
        ),
        (
            {"p/__init__.py": "from .a import price\n", "p/a.py": PRICE, "p/b.py": "y = 1\n"},
            {"p/__init__.py": "from .b import price\n", "p/a.py": "\n", "p/b.py": "y = 1\n" + PRICE},
            [("price", "moved", None)],
        ),
        (
            {"a.py": f"class Base:\n{METHOD}\nclass Cart(Base):\n    x = 1\n{METHOD}"},
            {"a.py": f"class Base:\n{METHOD}\nclass Cart(Base):\n    x = 1\n"},
            [("Cart.total", "removed", None)],
        ),
        (
            {"a.go": "package a\ntype Store interface {\n\tGet() int\n}\n"},
            {"a.go": "package a\ntype Store interface {\n\tGet() int\n\tPut(v int)\n}\n"},
            [("Store.Put", "added", "method added to an interface")],
        ),
        (
            {"a.go": "package a\nfunc Get(id int) (n int) { return 1 }\n"},
            {"a.go": "package a\nfunc Get(key int) (int, error) { return 1, nil }\n"},
            [("Get", "signature", "return type changed")],
        ),
        (
            {"a.ts": "export function f(a: string) {}\n"},
            {"a.ts": "export function f(a: string | number) {}\n"},
            [("f", "signature", None)],
        ),
        (
            {"a.ts": "export function f(a: string) {}\n"},
            {"a.ts": "export function f(a: number) {}\n"},
            [("f", "signature", "type of a changed")],
        ),
    ],
)
def test_changes_and_breaks(navigator, repo, old, new, expected):
    assert changes(navigator, repo, old, new) == expected


def test_every_file_and_every_change_outside_a_symbol_has_a_row(repo):
    repo.commit({"a.py": "import os\n" + PRICE, "notes.txt": "a\n"})
    repo.commit({"a.py": "import sys\n" + PRICE, "notes.txt": "b\n"})
    found = json.loads(diffchunk("symbols", "HEAD", "--json", cwd=repo.path))
    assert [(row["path"], row["kind"], row["line"]) for row in found["symbols"]] == [
        ("a.py", "other", 1),
        ("notes.txt", "file", 1),
    ]
    assert (found["broken"], found["not_parsed"]) == ([], [])


def test_the_list_costs_at_most_a_tenth_of_the_diff(tools, repo):
    text = "".join(f"class Kind{n}:\n" + "".join(f"    f{m} = {m}\n" for m in range(9)) for n in range(300))
    repo.commit({"a.py": text})
    reply = tools.list_symbol_changes(repo.range("HEAD"))
    assert "3,000 symbol changes" in reply and "Shortened" in reply and "more: offset" not in reply
    assert estimate_tokens(reply) < estimate_tokens(repo.git("show")) / 10


def test_a_diff_file_gives_what_its_hunks_show(tools, repo, saved):
    filler = "".join(f"    field{n} = {n}\n" for n in range(20))
    repo.commit({"a.py": f"class Cart:\n{filler}{METHOD}"})
    repo.commit({"a.py": f"class Cart:\n{filler}{METHOD.replace('(self)', '(self, tax)')}"})
    reply = tools.list_symbol_changes(saved(repo.raw("diff", "HEAD~")))
    assert "Partial" in reply and " 22 signature *Cart.total: +tax; BREAKING: new required parameter tax" in reply


def test_a_definition_is_read_by_its_name(tools, repo):
    repo.commit({"a.py": f"class Cart:\n    @cached\n{METHOD}\nclass Bill:\n{METHOD}", "a.txt": "a\n"})
    source = repo.range("HEAD")
    assert tools.read_file(source, "a.py", symbol="Cart.total").splitlines()[1:] == [
        "2     @cached",
        "3     def total(self):",
        "4         return sum(self.prices)",
    ]
    for path, name, message in [
        ("a.py", "total", "several"),
        ("a.py", "Carts", "Did you mean Cart"),
        ("a.txt", "a", "no parser"),
    ]:
        with pytest.raises(DiffchunkError, match=message):
            tools.read_file(source, path, symbol=name)


def test_function_context_reaches_the_ends_of_all_but_long_functions(tools, repo):
    def function(name, length):
        return f"def {name}():\n" + "".join(f"    {name}_{n} = {n}\n" for n in range(length)) + "\n"

    text = function("other", 9) + function("short", 30) + function("between", 9) + function("long", 300)
    repo.commit({"a.py": text})
    repo.commit({"a.py": text.replace("short_15 = 15", "short_15 = 0").replace("long_150 = 150", "long_150 = 0")})
    reply = tools.get_file_diff(repo.range("HEAD"), "a.py", function_context=True)
    assert all(words in reply for words in ("def short", "short_29", "long_140", "not whole: long"))
    assert not any(words in reply for words in ("other_", "between_", "long_100 "))
    repo.git("checkout", "-q", "HEAD~")
    repo.git("apply", given=reply[reply.index("diff --git") :].encode())
    assert not repo.git("diff", "main")
