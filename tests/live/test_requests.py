"""What the live page's server answers, and what it refuses."""

import json
import socket
from http.client import HTTPConnection
from urllib.parse import urlencode, urljoin, urlsplit

import pytest
from fixtures.repos.builder import lines
from support.live import opened
from support.oracle import added_file
from support.programs import diffchunk

from diffchunk import Revisions, Settings
from diffchunk.api.reviewing.reviews import Reviews
from diffchunk.live.records import has_changed, left_behind, record_for, start_next_round
from diffchunk.records.model import Anchor, Finding


def ask(url, body=None, **headers):
    """Gives the status and the text. A header that is None is not sent."""
    parts = urlsplit(url)
    headers = {"Host": parts.netloc, "Origin": body is not None and f"http://{parts.netloc}"} | headers
    connection = HTTPConnection(parts.hostname, parts.port)
    connection.request(
        "GET" if body is None else "POST",
        f"{parts.path}?{parts.query}",
        body if body is None or isinstance(body, bytes) else json.dumps(body),
        {name: value for name, value in headers.items() if value},
    )
    with connection.getresponse() as response:
        answer = response.status, response.read().decode()
    connection.close()
    return answer


def start_next_round_of(url):
    """Gives the address of the next round."""
    return urljoin(url, f"../{json.loads(ask(url + 'next', {})[1])['review']}/")


@pytest.fixture
def change(repo, tmp_path):
    (tmp_path / "outside.txt").write_text("PRIVATE\n")
    repo.commit({"a.py": lines("a"), "left_out.txt": "1\n", "unchanged.txt": "PRIVATE\n", ".gitignore": "ignored\n"})
    repo.write({"a.py": lines("a", l12="edited"), "left_out.txt": "PRIVATE\n", "ignored": "PRIVATE\n"})
    (repo.path / "link").symlink_to(tmp_path / "outside.txt")
    return repo


def test_only_its_own_page_is_answered(change):
    with opened("-C", change.path) as process:
        url, remark = process.url, {"text": "x"}
        _, _, host, secret, review, _ = url.split("/")
        assert ask(url)[0] == ask(url, Host=host.replace("127.0.0.1", "localhost"))[0] == 200
        for name, body in (("", None), ("state", None), ("card?address=a.py", None), ("add", remark), ("send", {})):
            for wrong in ("", "x", secret[:-1], secret + "x", "%C3%A9"):
                assert ask(url.replace(secret, wrong) + name, body)[0] == 403
            for other in ("example.test", "127.0.0.1.example.test", "localhost.example.test:80"):
                assert ask(url + name, body, Host=other, Origin=f"http://{other}")[0] == 403
            for origin in ("http://example.test", "null", "http://127.0.0.1:1", f"https://{host}"):
                assert ask(url + name, body, Origin=origin)[0] == 403
        assert ask(url + "add", remark, Origin=None)[0] == 403
        assert ask(url + "send")[0] == 405
        assert secret not in ask(f"http://{host}/")[1]
        assert not json.loads(diffchunk("record", "show", review, "--json"))["findings"]

        other = json.loads(diffchunk("record", "start", "HEAD", "-C", change.path, "--json"))["review"]
        status, text = ask(url.replace(review, other))
        assert status == 400 and "does not show" in text


def test_it_serves_only_the_files_of_its_cards_and_writes_nothing(change, tmp_path):
    before = change.snapshot(times=False)
    with opened("-C", change.path, "--exclude", "left_out.txt") as process:
        url = process.url

        def lines_of(path):
            return ask(url + "lines?" + urlencode({"address": path, "first": 1, "last": 1}))

        assert lines_of("a.py")[0] == 200 and len(json.loads(lines_of("a.py")[1])) == 1
        hidden = ["../outside.txt", str(tmp_path / "outside.txt"), ".git/config", "ignored", "a.py\0"]
        for path in hidden:
            assert ask(url + "add", {"path": path, "first": 1, "last": 1, "text": "x"})[0] == 400
            assert ask(url + "add", {"path": path, "text": "x"})[0] == 400
        for path in (*hidden, "left_out.txt", "unchanged.txt"):
            assert lines_of(path)[0] == ask(url + "card?" + urlencode({"address": path}))[0] == 400
        assert lines_of("link") == (200, "[]")
        assert ask(url + "../../outside.txt")[0] == 404
        assert ask(url + "add", {"path": "left_out.txt", "first": 1, "last": 1, "text": "x"})[0] == 200
        for name in ("", "state", "card?address=link"):
            assert "PRIVATE" not in ask(url + name)[1]
        assert ask(url + "search?query=private") == (200, "[]")

        for name, body, status in (
            ("add", b"{", 400),
            ("add", b'{"text": "\xff"}', 400),
            ("add", {"text": " "}, 400),
            ("add", {"text": "x", "path": "a.py", "first": 999}, 400),
            ("add", {"text": "x" * 1_100_000}, 413),
            ("update", {"id": "f-none", "state": "fixed"}, 400),
            ("lines?address=a.py&first=x&last=1", None, 400),
        ):
            answer = ask(url + name, body)
            assert answer[0] == status and json.loads(answer[1])["error"]
        assert ask(url + "next", {})[0] == ask(url + "send", {})[0] == 200
    assert change.snapshot(times=False) == before


def test_the_lines_of_a_file_of_secrets_are_not_served_in_any_round(change):
    def served(url):
        names = ("", "state", "card?address=.env", "lines?address=.env&first=1&last=99")
        return "".join(ask(url + name)[1] for name in names)

    settings = "API_TOKEN=hunter2hunter2\n" + "".join(f"OPTION_{n}=on\n" for n in range(20))
    change.write({".env": settings})
    with opened("-C", change.path) as process:
        url = process.url
        assert ask(url + "add", {"path": ".env", "first": 1, "last": 1, "text": "Take this out."})[0] == 200
        assert "lines are not shown" in served(url) and "Take this out." in served(url)
        assert "hunter2" not in served(url) and ask(url + "search?query=hunter2") == (200, "[]")
        for later in (settings + "LAST=on\n", settings.replace("hunter2hunter2", "")):
            change.write({".env": later})
            following = start_next_round_of(url)
            assert "Take this out." in served(following) and "hunter2" not in served(following)
            url = following


def test_a_port_that_is_taken(change):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        error = diffchunk("open", "-C", change.path, "--no-browser", "--port", taken.getsockname()[1], status=2)
    assert "Give another --port" in error


def test_a_diff_file_is_reviewed_too(saved):
    with opened(saved(added_file("a.py", ["x = 1"])).path, "--wait") as process:
        assert "x = <b class=n>1" in ask(process.url + "card?address=a.py")[1]
        remark = {"path": "a.py", "first": 1, "last": 1, "text": "Why 1?"}
        added = json.loads(ask(process.url + "add", remark)[1])
        assert ask(process.url + "update", added | {"state": "dismissed"})[0] == 200
        assert json.loads(ask(process.url + "add", remark)[1]) == added  # Saying it again reopens it.
        assert json.loads(ask(process.url + "send", {})[1])["open"] == 1
        assert "Why 1?" in process.stdout.read()


def test_the_same_change_comes_back_to_its_newest_round(change, navigator):
    source = Revisions(change.path)
    first = record_for(navigator, source, Settings())
    assert record_for(navigator, source, Settings()) == first
    assert not has_changed(navigator, navigator.store.get(first))
    change.write({"a.py": "again\n"})
    assert has_changed(navigator, navigator.store.get(first))
    second = start_next_round(navigator, first)
    assert not has_changed(navigator, navigator.store.get(second))
    assert record_for(navigator, source, Settings()) == second
    change.write({"a.py": "another change\n"})
    third = navigator.store.get(record_for(navigator, source, Settings()))
    assert third.id not in (first, second) and not left_behind(navigator, third)
    Reviews(navigator).add_finding(second, Finding(Anchor(), "Add a test."))
    assert f"--since {second}" in left_behind(navigator, third)[0]
    Reviews(navigator).add_finding(third.id, Finding(Anchor(), "Add a test."))
    change.commit()
    change.write({"a.py": "after a commit\n"})
    assert (
        f"--since {third.id}"
        in left_behind(navigator, navigator.store.get(record_for(navigator, source, Settings())))[0]
    )


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_remarks_that_were_read_end_no_later_wait(change, navigator, options):
    review = record_for(navigator, Revisions(change.path), Settings())
    navigator.store.send(review)
    diffchunk("record", "show", review, "--state", "fixed", *options)
    assert navigator.store.sent_and_heard(review) == (1, 0)
    assert ("has sent their remarks" in diffchunk("record", "show", review, *options)) == (not options)
    assert not Reviews(navigator).wait_for_remarks(review, 0)


def test_a_commit_of_the_same_code_is_no_new_round(change, navigator):
    record = navigator.store.get(record_for(navigator, Revisions(change.path), Settings()))
    change.commit({})
    assert not has_changed(navigator, record)
    change.write({"a.py": "again\n"})
    assert has_changed(navigator, record)


def test_a_review_of_a_period_follows_commits_and_not_the_working_tree(repo, navigator):
    repo.commit({"a": "1\n"}, date="2020-01-01T00:00:00")
    repo.commit({"a": "2\n"})
    first = record_for(navigator, Revisions(repo.path, since="2 weeks"), Settings())
    repo.commit({"a": "3\n"})
    assert has_changed(navigator, navigator.store.get(first))
    second = start_next_round(navigator, first)
    repo.write({"a": "not committed\n"})
    assert not has_changed(navigator, navigator.store.get(second))
