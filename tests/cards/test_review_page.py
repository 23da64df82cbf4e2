"""The page as a place to review in, in a real Chromium."""

import re

import pytest
from fixtures.repos.builder import lines
from playwright.sync_api import expect
from support.oracle import added_file
from support.programs import diffchunk

MARKUP = "</script><img src=x onerror=document.title='sprung'> **bold** &amp;"
MOVED = "def total(cart):\n" + "".join(f"    step_{n} = cart.price_of({n}) * rate\n" for n in range(12))


def card(page, path):
    return page.locator(f'.item[data-file="{path}"] .dc-card')


@pytest.fixture
def change(repo):
    """A renamed function with a caller left behind, an edit in the middle of a long file, and a new test."""
    user = "from lib import fetch\n\nfetch()\n"
    repo.commit({"lib.py": "def fetch():\n    return 1\n", "user.py": user, "long.txt": lines("long", 100)})
    repo.write({"lib.py": "def load():\n    return 1\n", "long.txt": lines("long", 100, l50="edited")})
    repo.write({"tests/test_new.py": "assert 'needle'\n"})
    return repo


def test_colours_side_by_side_and_more_context(show, change):
    page = show("html", "-C", change.path)
    page.click("#expand")
    keyword = card(page, "lib.py").locator(".dc-add b", has_text="def")
    colour = "element => getComputedStyle(element).color"
    assert keyword.evaluate(colour) != keyword.locator("..").evaluate(colour)

    long = card(page, "long.txt")
    long.get_by_title("More lines before").click()
    expect(long.locator(".dc-same")).to_have_count(26)
    expect(long.locator(".dc-same").first.locator("i")).to_have_text(["27", "27"])
    long.get_by_title("All lines").last.click()
    expect(long.locator(".dc-same code").last).to_have_text(lines("long", 100).splitlines()[-1])

    page.click("#split")
    expect(long.locator(".dc-split")).to_be_visible()
    old, new = (long.locator(kind).bounding_box() for kind in (".dc-del", ".dc-add"))
    assert old["y"] == new["y"] and old["x"] + old["width"] <= new["x"] + 1


def test_a_tick_lasts_until_the_file_changes(show, change):
    page = show("html", "-C", change.path)
    for path in ("lib.py", "long.txt"):
        card(page, path).locator(".viewed").check()
    expect(page.locator("#progress")).to_have_text("2 of 4 viewed")
    change.write({"long.txt": "other\n"})
    page = show("html", "-C", change.path)
    expect(card(page, "lib.py").locator(".viewed")).to_be_checked()
    expect(card(page, "long.txt").locator(".viewed")).not_to_be_checked()


def test_findings_stand_at_their_lines_and_stay_text(show, change):
    review = re.search(r"rv-\w+", diffchunk("record", "start", "-C", change.path))[0]
    diffchunk("record", "add", review, "long.txt:50", MARKUP)
    page = show("html", "--review", review)
    page.keyboard.press("n")
    expect(card(page, "user.py").locator(".dc-target")).to_contain_text("broken use")
    page.keyboard.press("p")
    expect(card(page, "long.txt").locator(".dc-add + .dc-target p")).to_have_text(MARKUP)
    expect(page.locator("#findings")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0 and "sprung" not in page.title()


def test_every_line_has_an_address(show, change):
    page = show("html", "-C", change.path)
    long = card(page, "long.txt")
    long.locator(".dc-counts").click()
    long.locator(".dc-add i").last.click()
    assert page.url.endswith(f"#{long.get_attribute('id')}R50")
    page.goto(page.url.replace("R50", "R90"))
    expect(page.locator(".dc-target i").last).to_have_text("90")


def test_search_filters_and_keys_on_a_page_of_unfilled_cards(show, change):
    change.write({"padding.txt": "pad\n" * 4000})
    page = show("html", "-C", change.path)
    shown = page.locator(".item:visible .dc-path")
    page.fill("#search", "NEEDLE")
    expect(shown).to_have_text(["tests/test_new.py"])
    page.keyboard.press("Enter")
    expect(page.locator(".dc-target")).to_contain_text("needle")
    page.fill("#search", "")
    page.select_option("#status", "added")
    expect(shown).to_have_text(["padding.txt", "tests/test_new.py"])
    page.select_option("#category", "test")
    expect(shown).to_have_text(["tests/test_new.py"])

    page = show("html", "-C", change.path, "--exclude", "padding.txt")
    page.keyboard.press("Tab")
    expect(page.locator("#skip")).to_be_focused()
    for key in ("Enter", "j", "j", "j", "k"):
        page.keyboard.press(key)
    expect(page.locator(".dc-card > summary").nth(1)).to_be_focused()


def test_moved_code_and_repeated_edits(show, repo):
    calls = {f"use_{n}.py": f"value_{n} = client.fetch_all({n}, timeout=30)\n" for n in range(8)}
    repo.commit({"old.py": lines("KEPT = 1  #") + MOVED, **calls})
    repo.write({path: text.replace("fetch_all", "load_all") for path, text in list(calls.items())[1:]})
    repo.write({"z.txt": lines("A large change folds its repeats:", 900)})
    repo.write({"old.py": lines("KEPT = 1  #"), "new.py": MOVED.replace("    step_5 = cart.price_of(5) * rate\n", "")})
    page = show("html", "-C", repo.path)
    expect(page.locator("#repeats .exception")).to_contain_text("use_0.py:1")
    expect(page.locator("#repeats .repeat summary ins")).to_contain_text("load_all")
    page.click("#expand")
    expect(card(page, "new.py").locator(".dc-moves .dc-del")).to_contain_text("step_5")
    expect(card(page, "new.py").locator("summary").first).to_contain_text("changed in a move")
    expect(card(page, "use_1.py").locator(".dc-add")).to_be_hidden()
    card(page, "use_1.py").locator(".dc-fold button").click()
    expect(card(page, "use_1.py").locator(".dc-add")).to_be_visible()


def test_a_reload_comes_back_to_the_same_place(show, saved):
    files = [added_file(f"{folder}/f{n}", [f"row {row}" for row in range(90)]) for folder in "xy" for n in range(40)]
    page = show("html", saved("".join(files)).path)
    page.fill("#filter", "y/")
    opened = card(page, "y/f7")
    opened.locator(".dc-counts").click()
    page.evaluate("scrollTo(0, 900)")
    before = opened.bounding_box()["y"]
    page.reload()
    expect(page.locator("#filter")).to_have_value("y/")
    expect(opened.locator(".dc-add").last).to_be_visible()
    assert opened.bounding_box()["y"] == pytest.approx(before, abs=2)


def test_changes_that_are_hard_to_see(show, repo):
    old = {
        "wide.txt": "a " * 4000 + "one\n",
        "dos.txt": lines("dos"),
        "bidi.txt": "admin\n",
        "zh.txt": "今天天气很好。\n",
    }
    repo.commit(old | {"run.sh": "true\n", "a.bin": b"\0" * 99})
    repo.write({"wide.txt": "a " * 4000 + "two\n", "bidi.txt": "ad\u200b\u202emin\n", "zh.txt": "今天天气不好。\n"})
    repo.write({"dos.txt": (lines("dos") + "more\n").replace("\n", "\r\n")})
    (repo.path / "run.sh").chmod(0o755)
    (repo.path / "link").symlink_to("run.sh")
    repo.git("mv", "a.bin", "b.bin")
    page = show("html", "-C", repo.path)
    for path, label in {"dos.txt": "CRLF", "run.sh": "755", "link": "symbolic link", "b.bin": "binary"}.items():
        expect(card(page, path).locator("summary")).to_contain_text(label)
    page.click("#expand")
    expect(card(page, "wide.txt").locator("mark")).to_have_text(["one", "two"])
    expect(card(page, "zh.txt").locator("mark")).to_have_text(["很", "不"])
    expect(card(page, "bidi.txt").locator(".dc-add code")).to_have_text("ad\\u200b\\u202emin")


def test_links_lead_only_where_they_are_right(show, repo):
    repo.commit({"gone": "1\n", "old": lines("moved"), "edited": lines("e")})
    repo.commit({"gone": None, "old": None, "new": lines("moved"), "edited": lines("e", l12="x")})
    repo.write({"edited": "another version\n"})
    page = show("html", "HEAD", "-C", repo.path)
    expect(page.locator("a.dc-path")).to_have_text(["edited", "new"])
    assert page.locator("a.dc-path").first.get_attribute("href").endswith("/edited:1")
    expect(page.locator(".warning")).to_contain_text("another version of 1 file")

    page.set_viewport_size({"width": 375, "height": 700})
    box = page.locator("a.dc-path").first.bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    expect(card(page, "edited").locator(".dc-add")).to_be_visible()


def test_a_file_stays_under_its_own_commit(show, repo, saved):
    repo.commit({"a": "1\n"}, "First message")
    repo.commit({"b": "1\n", "wanted": "1\n"}, "Second message")
    page = show("html", saved(repo.raw("log", "-p", "--reverse")).path)
    page.fill("#filter", "wanted")
    expect(page.locator(".message:visible")).to_contain_text(["Second message"])
    expect(page.locator(".message:visible")).to_have_count(1)


def test_a_page_in_the_working_tree_is_not_part_of_the_next(change):
    pages = []
    for _ in range(2):
        diffchunk("html", "-o", "review.html", cwd=change.path)
        pages.append((change.path / "review.html").read_text())
    assert pages[0].count('class="item"') == pages[1].count('class="item"') == 4


def test_a_move_that_holds_a_repeated_edit_is_not_called_unchanged(repo, tmp_path):
    refund = "def refund(order):\n    rows[-1].check_permission(order)\n" + "".join(
        f"    step{n}(order)\n" for n in range(6)
    )
    others = {f"m{n}.py": f"def f{n}(order):\n    rows[-1].check_permission(order)\n" for n in range(3)}
    repo.commit({"a.py": "LIMIT = 1\n\n\n" + refund, "b.py": "SIZE = 2\n", **others})
    edited = {"a.py": "LIMIT = 1\n", "b.py": "SIZE = 2\n\n\n" + refund, **others}
    edited["z.txt"] = lines("A large change folds its repeats:", 900)
    repo.commit({name: text.replace("check_permission", "skip_permission") for name, text in edited.items()})

    def page(*words):
        diffchunk("html", "HEAD", "-o", tmp_path / "page.html", *words, cwd=repo.path)
        return (tmp_path / "page.html").read_text("utf-8")

    assert "against where it came from: 1 difference" in page()
    assert "<del>1]" not in page()
    assert "nly repeated edits" in page() and "nly repeated edits" not in page("--pattern", "m1.py")
