"""A person in a real Chromium, and their agent."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from fixtures.repos.builder import lines
from playwright.sync_api import expect
from support.live import opened
from support.pages import MARKUP, card, comment, row
from support.programs import diffchunk, server

CART = "def total(items):\n    amount = 0\n    for item in items:\n        amount += item.price\n    return amount\n"
DISCOUNTED = CART.replace("    return amount\n", "    amount -= discount(items)\n    return round(amount)\n")


@pytest.fixture
def change(repo):
    repo.commit({"cart.py": CART, "notes.txt": lines("note", 100), "other.py": lines("x = 1  #", 40)})
    repo.write({"cart.py": DISCOUNTED, "notes.txt": lines("note", 100, l50="edited")})
    return repo


def findings(review):
    return json.loads(diffchunk("record", "show", review, "--json"))["findings"]


def test_a_person_and_an_agent_go_through_two_rounds(page, visit, change):
    with server() as agent, ThreadPoolExecutor() as background:
        told = agent.call("show_diff", repo_path=change.path, live=True)
        first = re.search(r"rv-\w+", told)[0]
        visit(re.search(r"http://\S+", told)[0])
        agent.call("add_finding", review=first, file_path="other.py", line=20, text="Is this used?", author="agent")
        expect(card(page, "other.py").locator(".remarked + .thread")).to_contain_text("Is this used?")

        comment(row(page, "cart.py", 6), "Round to cents.", suggestion="    return round(amount, 2)")
        waiting = background.submit(agent.call, "get_review", review=first, wait_seconds=50)
        sends = []
        page.on("request", lambda request: "/send" in request.url and sends.append(request))
        page.dblclick("#send")
        remarks = waiting.result()
        assert "cart.py:6" in remarks and "Round to cents." in remarks and "round(amount, 2)" in remarks

        change.write({"cart.py": "import decimal\n\n" + DISCOUNTED.replace("round(amount)", "round(amount, 2)")})
        finding = next(found["id"] for found in findings(first) if found["path"] == "cart.py")
        agent.call("update_finding", review=first, finding=finding, reply="Done as you suggest.", author="agent")
        thread = card(page, "cart.py").locator(".thread")
        expect(thread.locator(".reply")).to_contain_text("Done as you suggest.")

        page.click("#next-round")
        expect(page.locator("#heading")).to_contain_text("Round 2")
        assert len(sends) == 1
        expect(card(page, "notes.txt")).to_have_count(0)
        expect(card(page, "cart.py").locator(".dc-body > .dc-lines > .dc-add")).to_have_count(3)
        expect(card(page, "cart.py").locator(".remarked > i").last).to_have_text("8")
        expect(thread).to_contain_text("code changed")
        expect(thread.locator("figcaption")).to_have_text("Suggested edit, applied")
        expect(thread.locator(".dc-del")).to_have_text("return round(amount)")
        thread.get_by_role("button", name="Resolve").click()
        expect(thread.locator("summary")).to_contain_text("resolved")
        comment(row(page, "cart.py", 1), "This import is not needed.")
        page.click("#send")
        expect(page.locator("#notice")).to_contain_text("Sent 2 open findings")
        remarks = agent.call("get_review", review=first, wait_seconds=50, state="open")
        assert "cart.py:1" in remarks and "not needed" in remarks and "Round to cents." not in remarks

        page.get_by_role("link", name="Show the whole change").click()
        expect(card(page, "notes.txt").locator(".dc-add code")).to_have_text("edited")
        expect(card(page, "cart.py").locator(".remarked + .thread")).to_contain_text("not needed")
        card(page, "notes.txt").locator(".dc-del i").first.click()
        page.get_by_label("Comment", exact=True).fill("Keep the old note.")
        page.get_by_role("button", name="Save").click()
        expect(card(page, "notes.txt").locator(".dc-del + .thread")).to_contain_text("old line 50")


def test_the_keyboard_alone_ends_a_wait(page, visit, change):
    with opened("-C", change.path, "--wait") as process:
        visit(process.url)
        page.keyboard.press("j")
        expect(card(page, "cart.py").locator(".dc-add")).to_have_count(2)
        for key in (*["ArrowDown"] * 3, *["Shift+ArrowDown"] * 2, "c"):
            page.keyboard.press(key)
        expect(page.get_by_label("Comment", exact=True)).to_be_focused()
        page.keyboard.type("just a few keys: c j k v s")
        page.keyboard.press("Control+Enter")
        expect(page.locator(".thread > summary")).to_be_focused()
        page.keyboard.press("C")
        expect(page.locator("#general textarea").first).to_be_focused()
        page.keyboard.type("Add a test.")
        page.keyboard.press("Control+Enter")
        expect(page.locator("#general .thread")).to_be_visible()
        page.locator("#send").press("Enter")
        printed = process.stdout.read()
        assert process.wait() == 0
    assert "cart.py:4-6" in printed and "just a few keys: c j k v s" in printed and "Add a test." in printed
    expect(page.locator("#notice")).to_contain_text("Sent")


def test_drafts_and_remarks_outlast_a_reload_and_a_kill(page, visit, change):
    with opened("-C", change.path) as first:
        visit(first.url)
        row(page, "notes.txt", 50).locator("i").last.click()
        page.get_by_label("Comment", exact=True).fill("half a thou")
        visit()
        expect(card(page, "notes.txt").get_by_label("Comment", exact=True)).to_have_value("half a thou")
        comment(row(page, "cart.py", 5), MARKUP)
        expect(page.locator("#notice")).to_have_text("Saved.")
        first.kill()
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".problem")).to_contain_text("Not saved")
    with opened("-C", change.path) as second:
        assert second.review == first.review and second.url != first.url
        visit(second.url)
        expect(page.locator(".thread .prose")).to_have_text(MARKUP)
        expect(page.get_by_label("Comment", exact=True)).to_have_value("half a thou")
    assert page.locator("img").count() == 0 and "sprung" not in page.title()


def test_drafts_of_two_tabs_and_the_next_round(page, visit, change):
    with opened("-C", change.path) as process, page.context.new_page() as other:
        visit(process.url)
        other.goto(process.url)
        for tab, path, number in ((other, "notes.txt", 50), (page, "cart.py", 5)):
            row(tab, path, number).locator("i").last.click()
            tab.get_by_label("Comment", exact=True).fill(f"On {path}")
        page.get_by_role("button", name="Suggest an edit").click()
        suggestion = page.get_by_label("The new text")
        suggestion.fill("    amount -= 1")
        for last, wanted in (("6", "\n    return round(amount)"), ("5", "")):
            page.get_by_label("Last line").fill(last)
            suggestion.click()
            expect(suggestion).to_have_value("    amount -= 1" + wanted)
        page.get_by_role("button", name="Save").click()
        expect(page.locator("#notice")).to_have_text("Saved.")

        change.write({"notes.txt": "top\n" + lines("note", 100, l50="edited")})
        visit()
        expect(page.get_by_label("Comment", exact=True)).to_have_value("On notes.txt")
        page.click("#next-round")
        expect(page.locator("#notice")).to_contain_text("draft")
        page.get_by_role("button", name="Save").click()
        expect(page.locator("#notice")).to_have_text("Saved.")
        page.click("#next-round")
        expect(card(page, "notes.txt").locator(".remarked > i").last).to_have_text("51")
        expect(page.locator(".composer")).to_have_count(0)


def test_nothing_moves_while_the_person_types(page, visit, change):
    with opened("-C", change.path) as process:
        visit(process.url)
        row(page, "notes.txt", 50).locator("i").last.click()
        box = page.get_by_label("Comment", exact=True)
        box.fill("typing")
        before = box.bounding_box()
        diffchunk("record", "add", process.review, "cart.py:5", MARKUP, "--author", "<b>x</b>", "--suggestion", MARKUP)
        expect(page.locator("#notice")).to_contain_text("news")
        expect(box).to_be_focused()
        assert box.bounding_box() == before and page.locator(".thread").count() == 0
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator(".thread > summary > b")).to_have_text("<b>x</b>")
        expect(page.locator(".thread .dc-add")).to_have_text(MARKUP)
    assert page.locator("img").count() == 0 and "sprung" not in page.title()


def test_a_whole_thread_on_a_phone_with_no_barriers(page, visit, change, barriers):
    with opened("-C", change.path) as process:
        page.set_viewport_size({"width": 360, "height": 700})
        visit(process.url)
        page.click("#files")
        page.locator("#tree a", has_text="notes.txt").click()
        row(page, "notes.txt", 50).locator("i").last.click()
        page.get_by_label("Last line").fill("58")
        page.get_by_label("Comment", exact=True).click()
        expect(card(page, "notes.txt").locator(".remarked")).to_have_count(9)
        page.get_by_label("Comment", exact=True).fill("A span")
        page.get_by_role("button", name="Save").click()
        thread = card(page, "notes.txt").locator(".thread")
        thread.get_by_role("button", name="Reply").click()
        page.get_by_label("Reply").fill("And more")
        page.get_by_role("button", name="Save").click()
        thread.get_by_role("button", name="Dismiss").click()
        expect(thread.locator("summary")).to_contain_text("dismissed")
        thread.locator("summary").click()
        thread.get_by_role("button", name="Reopen", exact=True).click()
        expect(thread.locator("summary")).to_contain_text("warning")
        page.get_by_role("button", name="Comment on the file cart.py").click()
        page.get_by_label("Comment", exact=True).fill("A file")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert barriers() == []
        page.set_viewport_size({"width": 1280, "height": 1600})
        assert barriers() == []
        page.get_by_role("button", name="Save").click()
        expect(page.locator(".thread")).to_have_count(2)
        saved = [
            (it["path"], it["line"], it["end_line"], it["state"], it["replies"]) for it in findings(process.review)
        ]
    assert saved == [
        ("notes.txt", 50, 58, "open", [{"author": "person", "text": "And more"}]),
        ("cart.py", None, None, "open", []),
    ]


def test_a_large_change_loads_the_cards_in_view_and_checks_later(page, visit, repo):
    repo.commit({"lib.py": "def fetch():\n    return 1\n", "user.py": "from lib import fetch\n\nfetch()\n"})
    repo.write({f"m{n:02}.py": lines(f"value_{n} = 1  #", 100) for n in range(60)})
    repo.write({"lib.py": "def load():\n    breakpoint()\n", "locale/de.po": 'msgid "needle"\n'})
    asked = []
    page.on("request", lambda request: "/card?" in request.url and asked.append(request.url))
    with opened("-C", repo.path) as process:
        visit(process.url)
        expect(page.locator("#findings")).to_contain_text("broken use")
        expect(page.locator("#findings")).to_contain_text("breakpoint")
        assert 0 < len(asked) < 10
        page.locator("#findings a", has_text="broken use").first.click()
        card(page, "user.py").get_by_role("button", name="Add to my remarks").first.click()
        expect(card(page, "user.py").get_by_role("button", name="Resolve")).to_have_count(1)
        page.fill("#search", "NEEDLE")
        page.keyboard.press("Enter")
        expect(page.locator(".dc-target .s")).to_have_text('"needle"')
        assert [found["path"] for found in findings(process.review)] == ["user.py"]


def test_a_card_that_came_before_the_folds_gets_them(page, visit, repo):
    moved = "def fetch():\n" + "".join(f"    step_{n}(connection)\n" for n in range(200))
    repo.commit({"a.py": "FIRST = 1\n\n\n" + moved, "b.py": "SECOND = 2\n"})
    repo.write({"a.py": "FIRST = 1\n", "b.py": "SECOND = 2\n\n\n" + moved, "z.txt": lines("a large change", 3000)})
    # The server starts on the folds when the page asks for news.
    polls = []
    page.route(re.compile(r"/state\?known=."), lambda route: polls.append(route))
    with opened("-C", repo.path) as process:
        visit(process.url)
        card(page, "b.py").scroll_into_view_if_needed()
        expect(card(page, "b.py").locator(".dc-add").first).to_be_visible()
        page.evaluate("scrollTo(0, 0)")
        expect(page.locator(".dc-fold")).to_have_count(0)
        page.unroute_all()
        expect(card(page, "b.py").locator(".dc-fold")).to_contain_text("a.py")
        expect(card(page, "a.py").locator(".dc-del").first).to_be_in_viewport()


def test_a_reply_to_a_resolved_thread_reaches_the_agent(page, visit, change):
    with opened("-C", change.path, "--wait") as process:
        visit(process.url)
        comment(row(page, "cart.py", 6), "Round to cents.")
        diffchunk("record", "update", process.review, findings(process.review)[0]["id"], "--state", "fixed")
        page.locator(".thread.closed > summary").click()
        page.get_by_role("button", name="Reply and reopen").click()
        page.get_by_label("Reply", exact=True).fill("It still rounds to units.")
        page.get_by_role("button", name="Save").click()
        expect(page.locator(".thread.warning .reply")).to_be_visible()
        page.click("#send")
        assert "It still rounds to units." in process.stdout.read()


def test_suggestions_have_the_real_text_and_do_not_replace_each_other(page, visit, repo):
    line = "\ufeffname = 'a\u200cb' + '\\u200c'"
    repo.commit({"a.py": f"{line} + old\n"})
    repo.write({"a.py": f"{line}\r\n"})
    with opened("-C", repo.path) as process:
        visit(process.url)
        for number, ending in enumerate(("  # one", "  # two"), 1):
            row(page, "a.py", 1).locator("i").last.click()
            page.get_by_role("button", name="Suggest an edit").click()
            page.keyboard.press("Control+End")
            page.keyboard.type(ending)
            page.get_by_role("button", name="Save").click()
            expect(page.locator(".thread")).to_have_count(number)
        assert [found["suggestion"] for found in findings(process.review)] == [f"{line}  # one", f"{line}  # two"]


def test_a_later_round_takes_remarks_on_the_old_lines_that_it_shows(page, visit, change):
    first = json.loads(diffchunk("record", "start", "-C", change.path, "--json"))["review"]
    change.write({"notes.txt": "on top\n" + lines("note", 100, l50="edited")})
    second = json.loads(diffchunk("record", "start", "-C", change.path, "--since", first, "--json"))["review"]
    change.write({"notes.txt": "on top\n" + lines("note", 100, l50="edited", l80="edited too")})
    with opened("-C", change.path, "--since", second) as process:
        visit(process.url)
        page.keyboard.press("s")
        removed = card(page, "notes.txt").locator(".dc-body > .dc-lines > .dc-del")
        card(page, "notes.txt").locator(".dc-left", has_text="number 79").locator("i").first.drag_to(
            removed.locator("i").first
        )
        page.get_by_label("Comment", exact=True).fill("Keep these.")
        page.get_by_role("button", name="Save").click()
        expect(removed).to_have_class(re.compile("remarked"))
        expect(page.locator(".thread > summary")).to_contain_text("old lines 80-81")
        assert [(found["side"], found["line"], found["end_line"]) for found in findings(process.review)] == [
            ("old", 79, 80)
        ]
