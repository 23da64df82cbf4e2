"""The story of a definition: how it is found, who calls it, what it calls, and how the reply is paged."""

# ruff: noqa: E501 - the sample programs are easier to read with one file to a line

import json
import re

import pytest
from support.programs import diffchunk, server
from support.programs_in_languages import FORMS

from diffchunk import DiffchunkError, Navigator, Tools
from diffchunk.chunking.budget import Budget

CART = """from shop.tax import rate


class Cart:
    def total(self, country):
        if not country:
            raise ValueError
        return self.net() * rate(country)

    def net(self):
        return 1
"""
CHECKOUT = """from shop.cart import Cart


def pay(cart: Cart):
    return cart.total(
        "de",
    )
"""
SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": CART,
    "shop/tax.py": 'def rate(country):\n    """The tax of a country.\n\n    More.\n    """\n    return 1.2\n',
    "shop/checkout.py": CHECKOUT,
    "shop/report.py": "from shop.cart import Cart\n\n\ndef line(cart):\n    return cart.total('fr'), Cart().total('it')\n",
    "shop/summary.py": "def short(cart):\n    return cart.total('es')\n",
    "shop/gift.py": "from shop.cart import Cart\n\n\nclass Gift(Cart):\n    def total(self, country):\n        return 0\n",
    "shop/sale.py": "from shop.cart import Cart\n\n\nclass Sale(Cart):\n    def total(self, country):\n        return 2\n",
    "tests/test_cart.py": "from shop.cart import Cart\n\n\ndef test_total():\n    assert Cart().total('de')\n",
}
UNGUARDED = CART.replace("        if not country:\n            raise ValueError\n", "")


@pytest.fixture
def shop(repo):
    repo.commit(SHOP | {"shop/cart.py": UNGUARDED}, "Start")
    repo.commit({"shop/cart.py": CART}, "Refuse an empty country\n\nIt crashed the invoice.")
    repo.write({"shop/cart.py": UNGUARDED, "shop/checkout.py": CHECKOUT.replace('"de"', "None")})
    return repo


def explained(repo, symbols, *options):
    return json.loads(diffchunk("explain", symbols, "-C", repo.path, "--json", *options))


def test_the_json_has_callers_callees_tests_and_history(shop):
    (found,) = explained(shop, "Cart.total", "--show", "callers,callees,tests,history")["symbols"]
    assert (found["path"], found["line"], found["name"], found["status"]) == (
        "shop/cart.py",
        5,
        "Cart.total",
        "changed",
    )
    assert [(each["path"], each["line"], each["in"], each["sure"], each["changed"]) for each in found["callers"]] == [
        ("shop/report.py", 5, "line", True, False),
        ("shop/summary.py", 2, "short", False, False),
        ("shop/checkout.py", 5, "pay", True, True),
    ]
    assert [(each["name"], each["line"], each["sure"]) for each in found["callees"]] in (
        [("Cart.net", 8, True), ("rate", 1, True)],
        [("rate", 1, True), ("Cart.net", 8, True)],
    )
    assert [(each["path"], each["line"], each["in"]) for each in found["tests"]] == [
        ("tests/test_cart.py", 5, "test_total")
    ]
    assert [(each["id"], each["subject"], each["lines"]) for each in found["history"]] == [
        (shop.git("rev-parse", "HEAD"), "Refuse an empty country", [6, 7])
    ]


def test_a_client_gets_the_whole_story_in_one_call(shop):
    with server() as client:
        reply = client.call("explain_symbol", repo_path=shop.path, symbols=["Cart.total", "shop/tax.py:6"])
        more = client.call("explain_symbol", repo_path=shop.path, symbols="Cart.total", show=["old", "history"])
    for expected in [
        "6         return self.net() * rate(country)",
        "Overridden by:\n  Gift.total shop/gift.py:5 (not changed)",
        "Callers: 3 (2 outside the change, 1 by name alone)",
        "  shop/summary.py\n   in short\n    ?2 return cart.total('es')",
        "5+ return cart.total(None)",
        "shop/tax.py:1 def rate(country) — The tax of a country.",
        "Tests: 1, of which the change touches none",
        "## rate (function, unchanged) shop/tax.py:1",
    ]:
        assert expected in reply
    assert "6-        if not country:" in more
    assert "Refuse an empty country (old 6-7)\n    It crashed the invoice." in more


def test_parallel_code_that_was_not_updated_shows(tools, shop):
    shop.write({"shop/gift.py": SHOP["shop/gift.py"].replace("return 0", "return -1")})
    reply = tools.explain_symbol(shop.range(), "Gift.total")
    assert "Overrides:\n  Cart.total shop/cart.py:5 (changed)" in reply
    assert "Parallel to:\n  Sale.total shop/sale.py:5 (not changed)" in reply
    assert "?5+ return cart.total(None) [names Cart.total]" in reply


@pytest.mark.parametrize(
    "asked",
    ["Cart.total", "Cart::total", "Cart#total", "`Cart.total(a, b)`", "shop.cart.Cart.total", "cart.py:total",
     "shop/cart.py:6", "./shop/cart.py:5-6", "shop\\cart.py:Cart.total", "{root}/shop/cart.py:total"],
)  # fmt: skip
def test_a_definition_answers_to_what_people_type(tools, shop, asked):
    reply = tools.explain_symbol(shop.range(), asked.format(root=shop.path), "definition")
    assert reply.startswith("## Cart.total (method, changed) shop/cart.py:5\n")


def test_an_ambiguous_name_lists_choices_that_can_be_asked_for(tools, shop):
    choices = re.findall(r"^  (\S+) \(method", tools.explain_symbol(shop.range(), "total"), re.MULTILINE)
    assert choices == ["shop/cart.py:Cart.total", "shop/gift.py:Gift.total", "shop/sale.py:Sale.total"]
    assert len(explained(shop, ",".join(choices))["symbols"]) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "No code on either side defines it"),
        (["Basket.net"], "There is only shop/cart.py:Cart.net"),
        (["shop/cart.py"], "It is a file, so add :name or :line. It defines Cart, Cart.total, Cart.net"),
        (["shop/cart.py:1"], "Line 1 of shop/cart.py is in no definition"),
        (["shop/none.py:total"], "Neither side has a file shop/none.py"),
        ([" , "], "Give 1 to 50 symbols"),
        (["Cart", "bodies"], "Unknown show 'bodies'"),
    ],
)
def test_bad_input_says_what_to_do(tools, shop, arguments, message):
    with pytest.raises(DiffchunkError, match=re.escape(message)):
        tools.explain_symbol(shop.range(), *arguments)


def test_one_unknown_name_does_not_cost_the_others(tools, shop):
    reply = tools.explain_symbol(shop.range(), "nowhere,rate", "definition")
    assert "## nowhere: No code" in reply and "## rate (function" in reply


def test_a_diff_file_has_no_code_to_explain(tools, saved):
    with pytest.raises(DiffchunkError, match="a repository is needed"):
        tools.explain_symbol(saved("--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a\n+b\n"), "a")


def test_what_is_removed_or_renamed_has_the_callers_that_were_left_behind(tools, shop):
    shop.write({"shop/tax.py": SHOP["shop/tax.py"].replace("def rate", "def tax_rate")})
    for asked in ("rate", "tax_rate"):
        reply = tools.explain_symbol(shop.range(), asked)
        assert "## tax_rate (function, changed, was shop/tax.py:rate)" in reply
        assert "6 return self.net() * rate(country) [names the old rate]" in reply
    shop.write({"shop/tax.py": None})
    reply = tools.explain_symbol(shop.range(), "rate")
    assert "## rate (function, removed) shop/tax.py:1\n1-def rate(country):" in reply
    assert "Lines that still refer to it: 2" in reply  # One is the import.


def test_a_long_type_is_given_as_an_outline(tools, repo):
    methods = "".join(f"    def step{n}(self):\n        first = {n}\n        return first\n\n" for n in range(30))
    repo.commit({"a.py": "class Long:\n    size = 1\n" + methods})
    repo.write({"a.py": "class Long:\n    size = 1\n" + methods.replace("first = 1\n", "first = -1\n")})
    reply = tools.explain_symbol(repo.range(), "Long", "definition")
    assert "2     size = 1\n3     def step0(self): [2 more lines]\n" in reply
    assert "7     def step1(self): [2 more lines, changed]\n" in reply


@pytest.mark.parametrize("max_tokens", [300, 8000])
def test_thousands_of_callers_are_counted_and_paged_and_share_the_room(repo, isolated, max_tokens):
    total = 5000 if max_tokens == 8000 else 60
    calls = "".join(f"def use{n}():\n    busy({n})\n" for n in range(total))
    repo.commit(
        {"a.py": "def busy(a):\n    pass\ndef quiet():\n    pass\n", "b.py": f"from a import *\n{calls}quiet()\n"}
    )
    tools, seen, offset = Tools(Navigator(cache_dir=isolated / "cache", max_tokens=max_tokens)), [], 0
    both = tools.explain_symbol(repo.range(), "busy,quiet", "callers")
    assert f"Callers: {total:,} " in both and f"{2 * total + 2} quiet()" in both
    while offset is not None:
        reply = tools.explain_symbol(repo.range(), "busy", "callers", offset)
        assert Budget.of(max_tokens).fits(reply)
        seen += map(int, re.findall(r"busy\((\d+)\)", reply))
        offset = int(following[1]) if (following := re.search(r"offset=(\d+)", reply)) else None
    assert seen == list(range(total))


def test_symbols_without_room_are_named(repo, isolated):
    names = [f"function{n}" for n in range(40)]
    repo.commit({"a.py": "".join(f"def {name}():\n    pass\n" for name in names)})
    tools = Tools(Navigator(cache_dir=isolated / "cache", max_tokens=1000))
    reply = tools.explain_symbol(repo.range(), ",".join(names))
    shown = reply.count("## function")
    assert Budget.of(1000).fits(reply)
    assert f"[No room for the last {40 - shown} symbols. Ask again for: function{shown}," in reply


@pytest.mark.parametrize("ending", FORMS)
def test_callers_and_callees_in_each_language(navigator, repo, ending):
    form = FORMS[ending]
    rows = [form.head.format(number=1)]
    for name, called in (("inner", "outside"), ("middle", "inner"), ("outer", "middle")):
        rows += [form.function.format(name=name), "    " + form.call.format(name=called, arguments="1, 2")]
        rows.append(form.end.format())
    repo.commit({f"code.{ending}": "\n".join([*rows, form.tail.format()]).replace("|", "\n") + "\n"})
    ((found, _),) = navigator.open(repo.range()).explain(["middle"])
    assert [use.within.rpartition(".")[2] for use in found.callers] == ["outer"]
    assert [each.name.rpartition(".")[2] for each in found.callees] == ["inner"]
    assert found.callers[0].sure == (ending in ("py", "js", "ts", "go"))


FAMILIES = {
    "a.go": "package a\ntype Shape interface {\n\tArea() int\n}\ntype Box struct{}\nfunc (b Box) Area() int { return 1 }\n"
    "type Disc struct{}\nfunc (d *Disc) Area() int { return 3 }\ntype Land struct{}\nfunc (l Land) Area(a int) {}\n",
    "a.rs": "trait Shape { fn Area(&self); }\nstruct Box;\nstruct Disc;\nstruct Land;\nimpl Shape for Box {\nfn Area(&self) {}\n}\n"
    "impl Shape for Disc {\nfn Area(&self) {}\n}\nimpl Land {\nfn Area(&self) {}\n}\n",
    "A.java": "interface Shape { int Area(); }\nclass Box implements Shape {\npublic int Area() { return 1; }\n}\n"
    "class Disc implements Shape {\npublic int Area() { return 3; }\n}\nclass Land {\nint Area() { return 0; }\n}\n",
    "a.ts": "interface Shape { Area(): number }\nclass Box implements Shape {\nArea() { return 1 }\n}\n"
    "class Disc implements Shape {\nArea() { return 3 }\n}\nclass Land {\nArea() { return 0 }\n}\n",
}  # fmt: skip


@pytest.mark.parametrize("path", FAMILIES)
def test_implementations_of_an_interface_know_each_other(navigator, repo, path):
    repo.commit({path: FAMILIES[path]})
    answers = navigator.open(repo.range()).explain(["Box.Area", "Shape.Area", "Shape"], ["overrides"])
    assert [[(each.kinship, each.name) for each in found.relatives] for found, _ in answers] == [
        [("overrides", "Shape.Area"), ("parallel to", "Disc.Area")],
        [("overridden by", "Box.Area"), ("overridden by", "Disc.Area")],
        [("base of", "Box"), ("base of", "Disc")],
    ]


def test_a_prototype_is_no_second_choice(tools, repo):
    repo.commit({"a.h": "int area(int a);\n", "a.c": "int area(int a) {\n  return a;\n}\n"})
    reply = tools.explain_symbol(repo.range(), "area")
    assert reply.startswith("## area (function, unchanged) a.c:1\nIt is also declared or defined at a.h:1.")


def test_tests_without_a_definition_and_tests_beside_the_code(navigator, repo):
    cases = "import { sum } from './a';\ndescribe('sum', () => {\n  it('adds', () => {\n    sum(1);\n    done(1);\n  });\n});\n"
    rust = "fn part() {}\n#[cfg(test)]\nmod tests {\n    use super::*;\n    fn works() { part(); }\n}\n"
    repo.commit({"a.ts": "export function sum(a) {}\n", "a.test.ts": cases, "lib.rs": rust})
    repo.write({"a.test.ts": cases.replace("done(1)", "done(2)")})
    answers = navigator.open(repo.range()).explain(["sum", "part"])
    assert [[(use.within, use.within_changed) for use in found.tests] for found, _ in answers] == [
        [('"adds"', True)],
        [("tests.works", False)],
    ]


# fmt: off
HARD_CALLS = {
    "a value from a library": ("invite_all", {"a.py": "class P:\n    def invite_all(self): ...\n", "b.py": "from django.shortcuts import get_object_or_404\nfrom a import P\ndef view():\n    p = get_object_or_404(P)\n    p.invite_all()\n    # p.invite_all()\n    print('p.invite_all()')\n"}, [5]),
    "a nested function": ("inner", {"a.py": "def outer():\n    def inner(): ...\n    return inner()\ndef other(inner):\n    return inner()\n"}, [3]),
    "a property that is set": ("P.size", {"a.py": "class P:\n    @property\n    def size(self): ...\ndef grow(p: P):\n    p.size = 2\n"}, [5]),
    "a lambda's body": ("wideType", {"A.java": "class A {\n  static void wideType() {}\n  Runnable r() {\n    return () -> A.wideType();\n  }\n}\n"}, [4]),
    "a receiver with super in its name": ("B.run", {"a.py": "class A:\n    def run(self): ...\nclass B(A):\n    def run(self):\n        super().run()\ndef go(supervisor: A):\n    supervisor.run()\n"}, [7]),
    "a constructor, and not its type": ("A.A", {"A.java": "class A {\n  A(int n) {}\n  void take(A other) {}\n  Object make() {\n    return new A(1);\n  }\n}\n"}, [5]),
    "a constructor in a namespace": ("W::W", {"w.h": "namespace ui {\nclass W {\n public:\n  W(int a);\n  ~W();\n};\n}\n", "m.cpp": '#include "w.h"\nvoid f() {\n  ui::W w(1);\n  auto p = new ui::W(2);\n}\n'}, [3, 4]),
    "a method that is declared apart": ("W::draw", {"w.h": "class W {\n public:\n  void draw(int a);\n};\n", "w.cpp": '#include "w.h"\nvoid W::draw(int a) {}\nvoid f(W w) {\n  w.draw(1);\n}\n'}, [4]),
}
# fmt: on


@pytest.mark.parametrize("case", HARD_CALLS)
def test_calls_that_are_easy_to_get_wrong(navigator, repo, case):
    name, files, lines = HARD_CALLS[case]
    repo.commit(files)
    ((found, _),) = navigator.open(repo.range()).explain([name])
    assert [use.line for use in found.callers] == lines


def test_calls_that_may_be_missed_are_owned_up_to(tools, repo):
    code = (
        "import lib\nclass P:\n    def save(self): ...\n    def __len__(self): ...\ndef f():\n    lib.load(P).save()\n"
    )
    repo.commit({"a.py": code})
    assert "perhaps for something else, at a.py:6." in tools.explain_symbol(repo.range(), "P.save")
    assert "The language calls it without its name" in tools.explain_symbol(repo.range(), "P.__len__")


def test_imports_and_new_calls_still_refer_to_a_removed_function(navigator, repo):
    repo.commit({"a.py": "def old_way(): ...\n", "b.py": "from a import old_way\n", "c.py": "import a\n"})
    repo.write({"a.py": "", "c.py": "import a\na.old_way()\n"})
    ((found, _),) = navigator.open(repo.range()).explain(["old_way"])
    assert [(use.path, use.line) for use in found.callers] == [("b.py", 1), ("c.py", 2)]


def test_losing_an_overload_is_a_change(tools, repo):
    one, two = "  int add(int a) { return a; }\n", "  int add(int a, int b) { return a + b; }\n"
    repo.commit({"J.java": "class J {\n" + one + two + "}\n"})
    repo.write({"J.java": "class J {\n" + one + "}\n"})
    reply = tools.explain_symbol(repo.range(), "J.add", show="old")
    assert "(method, changed)" in reply
    assert "3-  int add(int a, int b)" in reply


def test_a_ruby_name_without_its_mark_leads_to_the_method(tools, repo):
    repo.commit({"a.rb": "class A\n  def ready?\n    true\n  end\nend\n"})
    with pytest.raises(DiffchunkError, match=r"There is only a\.rb:A\.ready\?"):
        tools.explain_symbol(repo.range(), "ready")


def test_a_value_that_a_library_hands_back_is_known_by_its_name(navigator, repo):
    view = "from django.shortcuts import get_object_or_404\nfrom a import Project\ndef view():\n    project = get_object_or_404(Project)\n    project.invite()\n"
    repo.commit({"a.py": "class Project:\n    def invite(self): ...\n", "b.py": view})
    (method, _), (caller, _) = navigator.open(repo.range()).explain(["invite", "view"])
    assert [(use.line, use.sure) for use in method.callers] == [(5, False)]
    assert "Project.invite" in [each.name for each in caller.callees]


def test_a_callee_with_a_prototype_is_listed_once(navigator, repo):
    body = '#include "a.h"\nint area(int a) {\n  return a;\n}\nint twice(int a) {\n  return 2 * area(a);\n}\n'
    repo.commit({"a.h": "int area(int a);\n", "a.c": body})
    ((found, _),) = navigator.open(repo.range()).explain(["twice"])
    assert [(each.path, each.line) for each in found.callees] == [("a.c", 2)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("A.java", "class A {\n  int go() { return 1; }\n  void run() {\n    later(() -> go());\n  }\n}\n"),
        ("a.kt", "fun go() = 1\nfun run(a: Int) {\n  when (a) {\n    1 -> go()\n  }\n}\n"),
    ],
)
def test_an_arrow_joins_a_member_only_where_the_language_says_so(navigator, repo, path, text):
    repo.commit({path: text})
    ((found, _),) = navigator.open(repo.range()).explain(["go"])
    assert [(use.line, use.is_doubtful) for use in found.callers] == [(4, False)]
