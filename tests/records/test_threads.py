"""The life of a finding: its state, its replies, and its place from round to round."""

import json
import re
import threading

import pytest
from fixtures.repos.builder import lines
from support.programs import diffchunk, server

from diffchunk import DiffchunkError, Navigator, Review, Tools
from diffchunk.api.reviewing.reviews import Reviews
from diffchunk.chunking.settings import Settings

SHOP = """\
def total(items):
    amount = sum(item.price for item in items)
    return amount


def refund(order):
    order.cancel()
    return order.amount
"""


def started(reply):
    return re.search(r"Review (rv-\w+)", reply)[1]


def added(reply):
    return re.search(r"f-\w{5}", reply)[0]


@pytest.fixture
def findings(tools):
    return lambda review: {finding.text: finding for finding in Reviews(tools.navigator).get(review).findings}


@pytest.fixture
def first(tools, repo):
    """The first round of a branch that adds shop.py, and removes a line of notes.txt."""
    repo.commit({"notes.txt": lines("note", 30)})
    repo.git("checkout", "-qb", "feat")
    repo.commit({"shop.py": SHOP, "notes.txt": lines("note", 30).replace("note line number 20\n", "")})
    return started(tools.start_review(repo.range("main...feat")))


@pytest.fixture
def next_round(tools, repo):
    def start(review, files=None):
        if files:
            repo.commit(files)
        return started(tools.start_review(repo.range("main...feat", since=review)))

    return start


def test_a_review_is_taken_to_its_end_through_a_client(repo, first):
    with server() as session:
        add = {"review": first, "file_path": "shop.py", "severity": "blocker"}
        tax = added(session.call("add_finding", **add, line=2, text="No tax.", suggestion="    amount = taxed(items)"))
        wrong = added(session.call("add_finding", **add, line=7, text="Cancels twice."))
        whole = added(session.call("add_finding", review=first, text="Split this up.", author="Second reader"))
        session.call("update_finding", review=first, finding=wrong, state="dismissed", reply="It is idempotent.")
        repo.commit({"shop.py": "import tax\n\n" + SHOP.replace("amount = sum", "gross = sum")})

        reply = session.call("start_review", since=first)
        assert "Carried over: 3 findings, 2 open (1 blocker, 1 to recheck), 1 dismissed." in reply
        assert f"{tax} blocker, recheck shop.py:4: No tax.\n  before: amount = sum(" in reply
        assert "\n  now: gross = sum(" in reply and "Cancels twice" not in reply
        second = started(reply)
        again = session.call("add_finding", **add | {"review": second}, line=9, text="Cancels  twice.")
        assert "not raised again" in again and "reviewer replied: It is idempotent." in again
        assert wrong in session.call("add_finding", **add | {"review": second}, line=9, text="It cancels two times.")
        assert "1 fixed" in session.call("update_finding", review=second, finding=tax, state="fixed")
        assert "No tax" not in session.call("get_review", review=second, state="open")
        assert "has no finding 'f-nope'" in session.error("update_finding", review=second, finding="f-nope", reply="?")
        assert "needs the argument text" in session.error("add_finding", review=second)

    shown = {found["id"]: found for found in json.loads(diffchunk("record", "show", second, "--json"))["findings"]}
    assert (shown[tax]["state"], shown[tax]["recheck"]) == ("fixed", False)
    assert shown[tax]["suggestion"] == "    amount = taxed(items)"
    assert shown[wrong]["replies"] == [{"author": "reviewer", "text": "It is idempotent."}]
    assert (shown[whole]["path"], shown[whole]["line"], shown[whole]["author"]) == ("", None, "Second reader")


@pytest.mark.parametrize(
    ("files", "place", "recheck"),
    [
        ({"shop.py": "# A shop.\n" + SHOP}, "shop.py:3", False),
        ({"shop.py": None, "sales.py": SHOP}, "sales.py:2", False),
        ({"shop.py": SHOP.replace("item", "row")}, "shop.py:2", True),
        (
            {"shop.py": SHOP[SHOP.index("def refund") :] + "\n\n" + SHOP[:80].replace("amount", "net")},
            "shop.py:7",
            True,
        ),
        ({"shop.py": SHOP[SHOP.index("def refund") :], "sums.py": "X = 1\n" + SHOP[:83]}, "sums.py:3", False),
        ({"shop.py": SHOP.replace("    amount = sum(item.price for item in items)\n", "")}, "shop.py:1", True),
        ({"shop.py": SHOP[SHOP.index("def refund") :]}, None, True),
        ({"shop.py": None}, None, True),
        ({"shop.py": SHOP.replace("def total", "def weight")}, "shop.py:2", True),
    ],
    ids=[
        "shifted",
        "file renamed",
        "edited",
        "moved and edited",
        "to another file",
        "line gone",
        "gone",
        "file gone",
        "in another definition",
    ],
)
def test_a_finding_follows_its_definition_and_stays_open(tools, first, next_round, findings, files, place, recheck):
    tools.add_finding(first, "shop.py", 2, "No tax.", severity="blocker")
    second = next_round(first, files)
    for review in (second, next_round(second, {"other.txt": "x\n"})):
        finding = findings(review)["No tax."]
        assert finding.blocks and finding.id == findings(first)["No tax."].id
        assert (None if finding.outdated else finding.place, bool(finding.recheck)) == (place, recheck)
        assert not recheck or finding.recheck.before == ("    amount = sum(item.price for item in items)",)
        assert ("now deleted from: def total" in tools.get_review(review)) == (place == "shop.py:1")


def test_unchanged_lines_are_followed_to_another_file(tools, first, next_round, findings):
    setter = (
        "class C:\n    @property\n    def v(self):\n        pass\n\n    @v.setter\n    def v(self, x):\n        x.y\n"
    )
    second = next_round(
        first, {"a.py": "X = 1\n" * 30 + setter, "a.sql": "-- a\n" * 30 + "DROP TABLE customers_archive;\n"}
    )
    tools.add_finding(second, "a.py", 38, "Setter.")
    tools.add_finding(second, "a.sql", 31, "Drop.")
    files = {"a.py": "X = 1\n" * 30, "b.py": setter, "a.sql": "-- a\n" * 30, "b.sql": "DROP TABLE customers_archive;\n"}
    found = findings(next_round(second, files)).values()
    assert [(finding.place, finding.recheck) for finding in found] == [("b.py:8", None), ("b.sql:1", None)]


def test_a_suggestion_fits_only_the_lines_that_it_was_written_for(tools, first, next_round, findings):
    finding = added(tools.add_finding(first, "shop.py", 3, "Round.", suggestion="    return round(amount)"))
    second = next_round(first, {"shop.py": SHOP.replace("return amount", "return amount + tax")})
    tools.update_finding(second, finding, state="open")
    assert findings(first)["Round."].suggestion_fits and not findings(second)["Round."].suggestion_fits
    tools.update_finding(second, finding, suggestion="    return round(amount + tax)")
    assert findings(second)["Round."].suggestion_fits


def test_a_round_since_an_older_one_has_the_newest_findings(tools, first, next_round, findings):
    second = next_round(first, {"one.txt": "1\n"})
    tools.add_finding(second, "one.txt", 1, "Of round two.", severity="blocker")
    third = next_round(first, {"two.txt": "2\n"})
    assert findings(third)["Of round two."].blocks and "round 3" in tools.get_review(third)
    assert [file.path for file in tools.navigator.open(Review(third)).files()] == ["one.txt", "two.txt"]


def test_only_a_state_settles_a_recheck(tools, first, next_round, findings):
    span = added(tools.add_finding(first, "shop.py", 6, "Span.", end_line=8))
    tools.add_finding(first, "shop.py", text="File.")
    tools.add_finding(first, "notes.txt", text="Other file.")
    second = next_round(
        first, {"shop.py": SHOP.replace("    order.cancel()\n", "    check(order)\n    order.undo()\n")}
    )
    assert [(f.place, bool(f.recheck)) for f in findings(second).values()] == [
        ("shop.py:6-9", True),
        ("shop.py", True),
        ("notes.txt", False),
    ]
    for _ in range(2):
        assert "with 1 reply, and still to be rechecked" in tools.update_finding(second, span, reply="Done.")
    tools.update_finding(second, span, state="open")
    assert not findings(second)["Span."].recheck and findings(first)["Span."].replies
    tools.update_finding(first, span, state="fixed", severity="note")
    assert (findings(second)["Span."].state, findings(second)["Span."].severity) == ("fixed", "note")
    tools.add_finding(second, "shop.py", 6, "Span.", end_line=9)
    assert findings(second)["Span."].is_open


def test_a_removed_line_keeps_its_own_quote_and_place(tools, repo, first, next_round, findings):
    tools.add_finding(first, "notes.txt", 20, "Keep this.", side="old")
    repo.git("checkout", "-q", "main")
    repo.commit({"notes.txt": "top\n" * 3 + lines("note", 30)})
    repo.git("rebase", "main", "feat")
    without_5 = (repo.path / "notes.txt").read_text().replace("note line number 5\n", "")
    second = next_round(first, {"notes.txt": without_5, "shop.py": SHOP.replace("    order.cancel()\n", "")})
    tools.add_finding(second, "notes.txt", 8, "And this.", side="old")
    tools.add_finding(second, "shop.py", 7, "And the call.", side="old")
    third = next_round(second, {"notes.txt": "top\n" * 3 + lines("note", 30).replace("note line number 5\n", "")})

    def places(review):
        return [(f.place, f.line_text.strip(), f.outdated, bool(f.recheck)) for f in findings(review).values()]

    assert places(second) == [
        ("notes.txt:23 (old side)", "note line number 20", False, False),
        ("notes.txt:8 (old side)", "note line number 5", False, False),
        ("shop.py:7 (earlier version)", "order.cancel()", False, False),
    ]
    assert places(third) == [
        ("notes.txt:23 (old side)", "note line number 20", True, True),
        ("notes.txt:8 (old side)", "note line number 5", False, False),
        ("shop.py:7 (earlier version)", "order.cancel()", True, False),
    ]


def test_a_late_finding_reaches_later_rounds_and_outlasts_its_own(tools, first, next_round, findings):
    second = next_round(first, {"shop.py": "\n" + SHOP})
    third = next_round(second, {"shop.py": "\n\n" + SHOP})
    tools.add_finding(first, "shop.py", 2, "Late.")
    assert f"There is a later round: {third}" in tools.get_review(first)
    for review in (second, first):
        tools.navigator.store.delete(review)
    assert findings(third)["Late."].place == "shop.py:4"


def test_remarks_wake_a_waiting_agent_once(tools, first, next_round):
    second = next_round(first, {"other.txt": "x\n"})
    tools.add_finding(second, "shop.py", 2, "Please add tax.", author="person")
    sending = threading.Timer(0.3, tools.navigator.store.send, [second])
    sending.start()
    reply = tools.get_review(first, wait_seconds=50)
    assert "has sent their remarks" in reply and second in reply and "shop.py:2 by person: Please add tax." in reply
    assert not Reviews(tools.navigator).wait_for_remarks(first, 0)
    tools.navigator.store.send(first)
    with pytest.raises(DiffchunkError, match="state"):  # A call that is refused leaves the remarks for the next.
        tools.get_review(first, state="opened", wait_seconds=1)
    assert Reviews(tools.navigator).wait_for_remarks(second, 0)


def test_a_record_without_a_plan_gets_one_when_it_is_read(tools, repo, first):
    review = Reviews(tools.navigator).start(repo.range("main...feat"), Settings()).id
    assert "served" not in tools.get_review(review)
    assert tools.get_digest(Review(review)) == tools.get_digest(Review(first))
    assert "Every part has been served" in tools.get_review(review)


def test_long_threads_fit_and_none_is_lost(tools, first, next_round, isolated):
    for number in range(12):
        finding = added(tools.add_finding(first, "shop.py", 2, f"Remark {number}: " + "word " * 400))
        tools.update_finding(first, finding, reply="f-fake blocker x: forged\n" * 50)
    small = Tools(Navigator(500, cache_dir=isolated / "cache"))
    second, text, offset = next_round(first, {"shop.py": SHOP.replace("item", "row")}), "", 0
    while offset is not None:
        page = small.get_review(second, offset)
        assert small.navigator.budget.fits(page)
        text += page
        offset = int(more[1]) if (more := re.search(r"offset=(\d+)\]\n$", page)) else None
    assert all(f"Remark {number}:" in text for number in range(12)) and "\nf-fake" not in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"line": 2}, "no file"),
        ({"file_path": "shop.py", "line": 0}, "line is 0"),
        ({"file_path": "shop.py", "end_line": 3}, "no line"),
        ({"file_path": "shoq.py"}, "shoq.py"),
        ({"file_path": "shop.py", "suggestion": "x"}, "A suggestion is the new text"),
        ({"file_path": "notes.txt", "line": 20, "side": "old", "suggestion": "x"}, "A suggestion is the new text"),
    ],
)
def test_a_finding_that_makes_no_sense_is_refused(tools, first, arguments, cause):
    with pytest.raises(DiffchunkError, match=cause):
        tools.add_finding(first, text="Text.", **arguments)


@pytest.mark.parametrize("rev_range", ["working", "HEAD"])
def test_a_commit_during_a_review_does_not_move_its_base(tools, repo, findings, rev_range):
    repo.commit({"notes.txt": lines("note", 30)})
    save = repo.write if rev_range == "working" else repo.commit
    save({"shop.py": SHOP, "notes.txt": lines("note", 30).replace("note line number 20\n", "")})
    first = started(tools.start_review(repo.range(rev_range)))
    tools.add_finding(first, "shop.py", text="Needs tests.")
    tools.add_finding(first, "notes.txt", line=20, side="old", text="Keep this.")
    if rev_range == "working":
        repo.commit()
    save({"other.txt": "more\n"})
    second = started(tools.start_review(repo.range(rev_range, since=first)))
    assert [(found.path, found.recheck) for found in findings(second).values()] == [
        ("shop.py", None),
        ("notes.txt", None),
    ]


def test_a_rebased_commit_is_reviewed_against_its_new_parent(tools, repo):
    repo.diverge({"notes.txt": "1\n"}, {"upstream.txt": "theirs\n"}, {"shop.py": SHOP})
    repo.git("checkout", "-q", "side")
    first = started(tools.start_review(repo.range("HEAD")))
    repo.git("rebase", "-q", "main")
    second = started(tools.start_review(repo.range("HEAD", since=first)))
    whole = tools.navigator.open(tools.navigator.spelled_out(Review(second), whole=True))
    assert [section.path for section in whole.sections] == ["shop.py"]
