"""The page as a place to review in, in a real Chromium."""

import re

import pytest
from fixtures.repos.builder import lines
from playwright.sync_api import expect
from support.oracle import added_file
from support.pages import MARKUP, card, comment, row
from support.programs import diffchunk

from diffchunk import Revisions, limits
from diffchunk.tools.cards import html_page

MOVED = "def total(cart):\n" + "".join(f"    step_{n} = cart.price_of({n}) * rate\n" for n in range(12))


def record(*arguments):
    return re.search(r"rv-\w+", diffchunk("record", "start", *arguments))[0]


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
    review = record("-C", change.path)
    diffchunk("record", "add", review, "long.txt:50", MARKUP)
    page = show("html", "--review", review)
    page.keyboard.press("p")
    expect(card(page, "user.py").locator(".dc-target")).to_contain_text("broken use")
    page.keyboard.press("n")
    expect(card(page, "long.txt").locator(".dc-add + .dc-target p")).to_have_text(MARKUP)
    expect(page.locator("#findings")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0 and "sprung" not in page.title()


def test_every_line_has_an_address(show, change):
    page = show("html", "-C", change.path)
    long = card(page, "long.txt")
    long.locator(".dc-del i").first.click()
    assert page.url.endswith("#long.txt:old50")
    page.goto(page.url.replace("old50", "90-91"))
    expect(page.locator(".dc-target i + i")).to_have_text(["90", "91"])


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

    page.select_option("#status", "")
    page.select_option("#category", "")
    page = show("html", "-C", change.path, "--exclude", "padding.txt")
    page.keyboard.press("Tab")
    expect(page.locator("#skip")).to_be_focused()
    page.keyboard.press("/")
    for key in ("Escape", "j", "j", "j", "k"):
        page.keyboard.press(key)
    expect(page.locator(".dc-card > summary").nth(1)).to_be_focused()
    page.go_back()
    assert page.url.endswith("page.html")


def test_moved_code_and_repeated_edits(show, repo):
    calls = {f"use_{n}.py": f"value_{n} = client.fetch_all({n}, timeout=30)\n" for n in range(8)}
    repo.commit({"old.py": lines("KEPT = 1  #") + MOVED, **calls})
    repo.write({path: text.replace("fetch_all", "load_all") for path, text in list(calls.items())[1:]})
    repo.write({"z.txt": lines("A large change folds its repeats:", 900)})
    repo.write({"old.py": lines("KEPT = 1  #"), "new.py": MOVED.replace("    step_5 = cart.price_of(5) * rate\n", "")})
    page = show("html", "-C", repo.path)
    expect(page.locator("#findings a", has_text="possible slip")).to_contain_text("use_0.py:1")
    expect(page.locator(".repeat summary")).to_have_text(
        "Edit 1, at 7 places in 7 files: replaces fetch_all with load_all"
    )
    page.click("#expand")
    expect(card(page, "new.py").locator(".dc-moves .dc-del")).to_contain_text("step_5")
    expect(card(page, "new.py").locator("summary").first).to_contain_text("changed in a move")
    expect(card(page, "use_1.py").locator(".dc-add")).to_be_hidden()
    card(page, "use_1.py").locator(".dc-fold button").click()
    expect(card(page, "use_1.py").locator(".dc-add")).to_be_visible()

    card(page, "use_2.py").locator(".dc-fold a").click()
    page.locator(".repeat a", has_text="use_3.py:1").click()
    expect(card(page, "use_3.py").locator(".dc-add.dc-target")).to_be_in_viewport()
    card(page, "new.py").locator(".dc-fold a").first.click()
    expect(card(page, "old.py").locator(".dc-del.dc-target")).to_contain_text("def total")


def test_a_reload_comes_back_to_the_same_place(show, visit, saved):
    files = [added_file(f"{folder}/f{n}", [f"row {row}" for row in range(90)]) for folder in "xy" for n in range(40)]
    page = show("html", saved("".join(files)).path)
    page.fill("#filter", "y/")
    opened = card(page, "y/f7")
    expect(page.locator("#shown")).to_have_text("40 of 80 shown")
    opened.locator(".dc-counts").click()
    expect(opened.locator(".dc-add")).to_have_count(90)
    page.evaluate("scrollTo(0, 900)")
    before = opened.bounding_box()["y"]
    visit()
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
    assert [link.get_attribute("href").split("/")[-1] for link in page.locator(".editor").all()] == [
        "edited:1",
        "new:1",
    ]
    expect(page.locator(".warning-line")).to_contain_text("another version of 1 file")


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


def test_a_file_of_secrets_is_named_and_not_shown(change, tmp_path):
    change.write({".env": "API_TOKEN=hunter2hunter2\n"})
    for options in ([], ["--plain"]):
        diffchunk("html", "-C", change.path, "-o", tmp_path / "page.html", *options)
        page = (tmp_path / "page.html").read_text("utf-8")
        assert 'data-file=".env"' in page and "hunter2" not in page
        assert ('"check": "secretFiles"' in page) == (not options)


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


def test_it_opens_on_findings_and_then_source(show, change, barriers):
    change.write({"a.md": "docs\n", "z.py": "x = 1\n", "locale/de.po": "msgid\n"})
    page = show("html", "-C", change.path)
    paths = [item.get_attribute("data-file") for item in page.locator(".item").all()]
    assert paths == ["user.py", "lib.py", "long.txt", "z.py", "tests/test_new.py", "a.md", "locale/de.po"]
    expect(card(page, "user.py").locator(".thread").first).to_be_in_viewport()
    expect(card(page, "z.py").locator(".dc-add")).to_have_count(1)
    page.set_viewport_size({"width": 1280, "height": 2000})
    assert barriers() == []


def test_findings_stand_at_their_lines_wherever_those_are(show, repo):
    repo.commit({"a.txt": lines("old", 80) + lines("same", 100)})
    repo.write({"a.txt": lines("new", 80) + lines("same", 100)})
    review = record("-C", repo.path)
    for place, text in (("a.txt:2", "inside"), ("a.txt:150-152", "outside"), ("a.txt:70", "late")):
        diffchunk("record", "add", review, place, text)
    page = show("html", "--review", review)
    page.keyboard.press("s")
    expect(page.locator(".dc-split")).to_be_visible()
    expect(page.locator(".remarked:not(.dc-left) > i + i")).to_have_text(["2", "70", "150", "151", "152"])
    expect(page.locator(":has(+ .thread) > i + i")).to_have_text(["2", "70", "152"])
    expect(row(page, "a.txt", 155)).to_be_attached()
    for text in ("late", "inside", "outside"):
        page.locator("#findings a", has_text=text).click()
        expect(page.locator(".dc-target .prose")).to_have_text(text)
        expect(page.locator(".dc-target")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#findings")).to_be_in_viewport()

    repo.write({"a.txt": "first\n" + lines("new", 80) + lines("same", 100)})
    page = show("html", "--since", review)
    expect(page.locator(":has(+ .thread) > i + i")).to_have_text(["3", "71", "153"])


def test_a_tick_far_down_a_card_leads_to_the_next_file(show, saved):
    page = show("html", saved("".join(added_file(f"f{n:02}", ["row"] * (9 if n else 400)) for n in range(60))).path)
    row(page, "f00", 300).scroll_into_view_if_needed()
    page.keyboard.press("v")
    page.keyboard.press("j")
    expect(card(page, "f01").locator("summary")).to_be_focused()
    expect(card(page, "f00").locator(".viewed")).to_be_checked()


def test_all_of_a_long_line_can_be_found(show, repo):
    words = [f"word{n}" for n in range(4000)]
    repo.commit({"a.txt": " ".join(words) + "\n"})
    words[100], words[3900] = "early", "late"
    repo.write({"a.txt": " ".join(words) + "\n"})
    page = show("html", "-C", repo.path)
    expect(page.locator(".dc-add mark:visible")).to_have_text(["early", "late"])
    assert page.locator(".dc-add code").text_content() == " ".join(words)
    assert "word2000" not in page.locator(".dc-add code").inner_text()
    page.fill("#search", "word2000")
    expect(page.locator(".dc-add code")).to_contain_text("word2000", use_inner_text=True)


def test_opened_context_has_colours_and_outlasts_a_reload(show, visit, repo):
    code = "".join(f"name_{n} = {n}\n" for n in range(1, 300))
    repo.commit({"a.py": code, "b.py": code})
    repo.write({name: code.replace("name_1 ", "other ") for name in ("a.py", "b.py")})
    page = show("html", "-C", repo.path)
    card(page, "a.py").get_by_title("All lines").click()
    line = row(page, "a.py", 200)
    line.scroll_into_view_if_needed()
    expect(line.locator("b.n")).to_have_text("200")
    before = line.bounding_box()["y"]
    visit()
    assert line.bounding_box()["y"] == pytest.approx(before, abs=2)
    page.fill("#search", "name_250")
    page.keyboard.press("Enter")
    expect(page.locator(".dc-target code")).to_have_text("name_250 = 250")


def test_a_tick_on_a_rename_lasts_and_a_new_link_counts_once(show, repo):
    repo.commit({"old": lines("moved"), "plain": "1\n", "other": "1\n"})
    repo.git("mv", "old", "new")
    (repo.path / "plain").unlink()
    (repo.path / "plain").symlink_to("other")
    page = show("html", "-C", repo.path)
    expect(page.locator("#heading")).to_contain_text("2 files")
    summary = diffchunk("summary", "-C", repo.path)
    assert "2 files, +1 -1 (1 renamed, 1 modified)" in summary and "3 files" not in summary
    expect(card(page, "plain").locator(".dc-del code, .dc-add code")).to_have_text(["1", "other"])
    card(page, "new").locator(".viewed").check()
    repo.write({"other": "2\n"})
    expect(show("html", "-C", repo.path).locator("#progress")).to_have_text("1 of 3 viewed")


def test_remarks_stay_in_the_browser_and_are_copied_for_an_agent(show, visit, change):
    page = show("html", "-C", change.path)
    comment(row(page, "lib.py", 1), MARKUP, suggestion="def fetch():")
    row(page, "long.txt", 49).locator("i").last.drag_to(row(page, "long.txt", 50).locator("i").last)
    page.get_by_label("Comment", exact=True).fill("A span")
    page.click("#send")
    expect(page.locator("#notice")).to_contain_text("draft")
    page.get_by_role("button", name="Save").click()
    visit()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("#send")
    expect(page.locator("#notice")).to_have_text("Copied 2 findings.")
    assert page.evaluate("navigator.clipboard.readText()") == (
        f"2 open findings on working:\n\nlib.py:1 (warning)\n> def load():\n{MARKUP}\n"
        "Replace these lines with:\n+ def fetch():\n\n"
        f"long.txt:49-50 (warning)\n> {lines('long', 49).splitlines()[-1]}\n> edited\nA span\n"
    )
    assert page.locator("img").count() == 0 and "sprung" not in page.title()
    change.write({"lib.py": "x = 1\n"})
    page = show("html", "-C", change.path)
    expect(card(page, "lib.py").locator(".thread")).to_contain_text("outdated")
    expect(card(page, "long.txt").locator(".remarked")).to_have_count(2)

    # The same edit now stands a line lower, since the base has grown.
    edited = (change.path / "long.txt").read_text()
    change.commit({"long.txt": "top\n" + change.raw("show", "HEAD:long.txt").decode()})
    change.write({"long.txt": "top\n" + edited})
    expect(card(show("html", "-C", change.path), "long.txt").locator(".thread")).to_contain_text("outdated")


def test_the_budget_goes_to_source_first(repo, tools, monkeypatch):
    files = {"a/test_a.py": "import tested\n", "a/de.po": 'msgid "text"\n', "z.py": "import source\n"}
    repo.commit({"kept": ""})
    repo.write({path: text * 100 for path, text in files.items()})
    monkeypatch.setattr(limits, "PAGE_COLOURED_BYTES", 2000)
    page = tools.answer(Revisions(repo.path), lambda call: html_page(call, "", None)).decode()
    assert "<b class=k>import</b> source" in page and "<code>import tested" in page
    assert "leaves out colours for 1 file" in page


def test_remarks_stay_with_their_repository(show, repo):
    repo.commit({"a.py": "x = 1\n"})
    other = repo.clone("other")
    for each in (repo, other):
        each.write({"a.py": "x = 2\n"})
    comment(row(show("html", "-C", repo.path), "a.py", 1), "Why 2?")
    expect(show("html", "-C", other.path).locator(".thread")).to_have_count(0)
    expect(show("html", "-C", repo.path).locator(".thread")).to_contain_text("Why 2?")
