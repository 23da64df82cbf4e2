"""A request through its rounds, with the real gh and glab and a stand-in for the host."""

import shutil

import pytest
from fixtures.code_hosts import MockGitHub, MockGitLab, Note, Refusal
from fixtures.repos.builder import lines

from diffchunk.api.reviewing.reviews import Reviews
from diffchunk.records.model import Anchor, Comment, Finding


@pytest.fixture(params=[MockGitHub, MockGitLab])
def host(request, project, tmp_path, monkeypatch):
    if not shutil.which(request.param.program):
        pytest.skip(f"{request.param.program} is not installed")
    mock = request.param(project.remote)
    (tmp_path / "login").mkdir()
    for name, value in mock.log_in(tmp_path / "login").items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv(mock.host_variable, mock.hostname)  # This saves each run a look at the program's settings.
    project.move_to(f"https://{mock.hostname}/shop/app.git")
    project.push(mock.head_ref)
    yield mock
    mock.close()


@pytest.fixture
def reviews(navigator):
    return Reviews(navigator)


def test_three_rounds(project, host, pr, reviews, navigator):
    def add(anchor, text, **more):
        return reviews.add_finding(review, Finding(anchor, text, **more))[0].id

    def finding(its_id):
        return next(each for each in reviews.get(review).findings if each.id == its_id)

    def assert_nothing_is_posted():
        writes = host.writes
        assert not any(pr("--post")["posted"].values()) and host.writes == writes
        assert len(host.bodies) == len(set(host.bodies))

    host.add_thread("ann", "Why this rate, @bob?", "a.txt", 30)
    host.comments.append(Note("bob", "It ships on Monday."))
    review = pr(name=host.page)["review"]
    assert [file.path for file in navigator.open(project.clone.range(host.page)).sections] == ["a.txt"]
    record = reviews.get(review)
    assert record.description.startswith("Add tax\n\nIt adds tax.") and "It ships on Monday." in record.description
    (anns,) = record.findings
    assert (anns.author, anns.place, anns.line_text) == ("ann", "a.txt:30", "rate = 1")

    blocker = add(Anchor("a.txt", 4, 5), "The `tax` is zero.", severity="blocker", suggestion="a\ntax = 1")
    wrong = add(Anchor("a.txt", 30, side="old"), "Why is this gone?")
    add(Anchor("a.txt", 29, side="old"), "An unchanged line.")
    general = add(Anchor(), "There is no test.")
    reviews.update_finding(review, add(Anchor("a.txt", 6), "Never mind."), state="dismissed")
    reviews.update_finding(review, anns.id, reply=Comment("It is the law.\n/close"))
    host.fail(after_writes=0, keeps=True)
    assert "502" in pr("--post", status=2)
    host.fail(after_writes=1 if host.program == "glab" else 0, keeps=False)
    pr("--post", status=2)
    pr("--post")
    assert_nothing_is_posted()
    for text in ("is zero", "Why is this gone", "An unchanged line", "There is no test", "It is the law.\n`/close`"):
        assert sum(text in body for body in host.bodies) == 1
    assert f"```{host.suggestion_tag}\na\ntax = 1\n```" in host.thread_with("is zero").notes[0].body
    assert host.thread_with("An unchanged line").place and "Never mind" not in "".join(host.bodies)

    # The author rebases, mends the blocker's line, and answers.
    project.author.git("checkout", "-q", "main")
    project.author.commit({"b.txt": lines("b", l1="main")})
    project.author.git("rebase", "main", "side")
    project.author.commit({"a.txt": lines("a", 40, l5="tax = 2", l30="rate = 1")}, "Mend")
    project.push(host.head_ref)
    host.thread_with("Why is this gone").notes += [Note("bob", f"It was dead, point {n}.") for n in range(4)]
    host.thread_with("Why this rate").is_resolved = True
    second = pr()
    review = second["review"]
    assert (second["round"], second["brought"]) == (2, {"threads": 0, "replies": 4, "resolved": 1, "reopened": 0})
    assert finding(blocker).recheck and finding(anns.id).state == "fixed" and len(finding(wrong).replies) == 4
    reviews.update_finding(review, blocker, state="fixed", reply=Comment("Thanks."))
    reviews.update_finding(review, wrong, state="dismissed")
    reviews.update_finding(review, general, severity="blocker")
    add(Anchor("a.txt", 5), "Two is high.")
    host.fail(after_writes=3 if host.program == "glab" else 2, keeps=True)
    pr("--post", status=2)
    pr("--post")
    assert_nothing_is_posted()
    assert [note.body.split("\n")[0] for note in host.thread_with("is zero").notes] == ["**blocker**", "Thanks."]
    assert host.thread_with("is zero").is_resolved and host.thread_with("Why is this gone").is_resolved
    assert finding(wrong).state == "dismissed" and sum("Updated: **blocker**" in body for body in host.bodies) == 1

    # A colleague opens a thread again, and the author adds the test.
    project.author.commit({"test.txt": "test\n"}, "Test")
    project.push(host.head_ref)
    host.thread_with("is zero").is_resolved = False
    third = pr("--post")
    review = third["review"]
    assert third["round"] == 3 and finding(blocker).is_open and not any(third["posted"].values())
    reviews.update_finding(review, general, state="fixed")
    reviews.update_finding(review, anns.id, state="open")
    posted = pr("--post")["posted"]
    assert posted["replies"] + posted["resolved"] == posted["reopened"] == 1
    assert not host.thread_with("Why this rate").is_resolved
    assert_nothing_is_posted()
    assert len(reviews.get(review).findings) == 7


def test_lines_that_the_host_refuses_and_a_record_that_is_lost(project, host, pr, reviews, navigator):
    project.author.git("branch", "parent", "main")
    project.author.git("push", "-q", project.remote.path, "parent")
    project.remote.git("branch", "-f", "main", host.head_ref)
    host.base_branch, host.refuses_lines = "parent", True
    for expected in (1, 0):
        review = pr()["review"]
        reviews.add_finding(review, Finding(Anchor("a.txt", 5), "The tax is zero."))
        assert pr("--post")["posted"]["findings"] == expected
        navigator.store.delete(review)
    assert sum("`a.txt:5`\n\nThe tax is zero." in body for body in host.bodies) == 1


def test_our_own_comments_stay_ours_when_they_are_edited(host, pr, reviews):
    review = pr()["review"]
    reviews.add_finding(review, Finding(Anchor("a.txt", 5), "The tax is zero."))
    pr("--post")
    (summary,), (first,) = host.comments, host.threads[0].notes
    host.threads[0].notes += [Note("me", f"{quote}{first.body.splitlines()[-1]}\n\nMore.") for quote in ("> ", "")]
    for note in (summary, first):
        note.body += "\r\n\r\nEdit: see the wiki."
    assert not any(pr("--post")["posted"].values())
    record = reviews.get(review)
    assert [len(finding.replies) for finding in record.findings] == [2] and "Comment by" not in record.description


def test_a_thread_that_the_host_will_not_change_holds_up_no_other(host, pr, diffchunk, reviews):
    for text in ("One", "Two", "Three", "Four"):
        host.add_thread("ann", text, "a.txt", 5)
    review = pr()["review"]
    for finding in (findings := reviews.get(review).findings):
        reviews.update_finding(review, finding.id, state="fixed", reply=Comment("Done."))
    one, two, three, _ = host.threads
    one.refuses = {"reply": Refusal(403, headers={"X-RateLimit-Remaining": "0"})}
    assert "403" in pr("--post", status=2) and not host.writes
    one.refuses, two.refuses, three.refuses = (
        {"resolve": Refusal(403)},
        {"resolve": host.forbidden},
        {"reply": Refusal(404)},
    )
    found = pr("--post")
    assert [(len(each.notes), each.is_resolved) for each in host.threads] == [
        (2, False),
        (2, False),
        (1, False),
        (2, True),
    ]
    assert found["posted"]["refused"] == 3 and f"{findings[0].id} (a.txt:5)" in found["warnings"][0]
    two.refuses = three.refuses = {}
    assert "Posted: 1 reply, 2 resolved.\nThe host refused to change 1 thread." in diffchunk("pr", 7, "--post")
    assert [finding.state for finding in reviews.get(review).findings] == ["fixed"] * 4


def test_another_record_goes_on_with_what_the_first_posted(host, pr, reviews, navigator):
    findings = [
        Finding(Anchor("a.txt", 5), "Ask @bob if `tax_` <= 0.\n\nIt is *zero*.", "blocker", suggestion="tax = 1"),
        Finding(Anchor("a.txt", 17), "Outside the hunks."),
        Finding(Anchor("a.txt"), "A long file."),
        Finding(Anchor(), "There is no test.", "blocker"),
    ]
    first = pr()["review"]
    for finding in findings:
        reviews.add_finding(first, finding)
    pr("--post")
    navigator.store.delete(first)
    host.thread_with("Ask").notes.append(Note("bob", "It is not."))
    second = pr()["review"]
    ids = [reviews.add_finding(second, finding)[0].id for finding in findings]
    assert not any(pr("--post")["posted"].values())
    for its_id in ids:
        reviews.update_finding(second, its_id, state="fixed", reply=Comment("Fine now."))
    pr("--post")
    assert not any(pr("--post")["posted"].values())
    assert host.thread_with("Ask").notes[-1].body.startswith("Fine now.")
    assert all(thread.is_resolved for thread in host.threads)
    everything = "".join(host.bodies)
    assert everything.count("Fine now.") == everything.count("now **fixed**") + len(host.threads) == 4
    assert "About on" not in everything
    record = reviews.get(second)
    assert sorted(finding.id for finding in record.findings) == sorted(ids) and "Comment by" not in record.description
    assert "It is not." in [reply.text for finding in record.findings for reply in finding.replies]


def test_a_finding_that_cannot_be_read_back_still_finds_its_thread(host, pr, reviews, navigator):
    finding = Finding(Anchor("a.txt", 5), "See:\n```python\ntax = 0\n```")
    first = pr()["review"]
    reviews.add_finding(first, finding)
    pr("--post")
    navigator.store.delete(first)
    second = pr()["review"]
    reviews.update_finding(second, reviews.add_finding(second, finding)[0].id, state="fixed", reply=Comment("Fine."))
    pr("--post")
    assert not any(pr("--post")["posted"].values())
    assert [(len(thread.notes), thread.is_resolved) for thread in host.threads] == [(2, True)]
    assert not any(each.is_open for each in reviews.get(second).findings)


def test_a_thread_on_a_removed_line_in_a_later_round(project, host, pr, reviews):
    pr()
    project.author.commit({"a.txt": "first\n" + lines("a", 40, l5="tax = 0", l30="rate = 1")})
    project.push(host.head_ref)
    host.add_thread("ann", "Why?", "a.txt", 5, side="old")
    (finding,) = reviews.get(pr()["review"]).findings
    assert (finding.place, finding.line_text) == ("a.txt:5 (old side)", "a line number 5")


def test_a_server_that_the_user_logged_in_to_is_asked(host, pr, monkeypatch):
    monkeypatch.delenv(host.host_variable)
    assert pr()["brought"]


def test_a_server_that_the_user_did_not_name_is_not_asked(project, host, pr):
    project.move_to("https://other.localhost/shop/app.git")
    assert f"{host.program} does not know other.localhost" in pr()["warnings"][0]
    assert "auth login" in pr("--post", status=2)
    project.move_to(f"https://{host.hostname}/shop/app.git")
    assert "was fetched from other.localhost before" in pr(status=2)
