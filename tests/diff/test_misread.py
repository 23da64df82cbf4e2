"""Input that looks like something else."""

from email.message import EmailMessage

import pytest
from fixtures.repos.builder import lines
from support.programs import diffchunk

from diffchunk import DiffchunkError

HUNK = "@@ -1 +1 @@\n-a = 1\n+a = 'é'\n"
PATCH = f"diff --git a/f.py b/f.py\n--- a/f.py\n+++ b/f.py\n{HUNK}"


def paths(opened):
    return [file.path for file in opened.files()]


@pytest.mark.parametrize("prefixes", [("src://", "dst://"), ("old-tree/", "new-tree/")])
def test_prefixes_of_added_and_changed_files(navigator, repo, saved, prefixes):
    repo.commit({"d/kept": "1\n"})
    repo.commit({"d/kept": "2\n", "d/new": "3\n"})
    text = repo.raw("diff", f"--src-prefix={prefixes[0]}", f"--dst-prefix={prefixes[1]}", "HEAD~")
    assert paths(navigator.open(saved(text))) == ["d/kept", "d/new"]


def test_a_tab_in_a_name(navigator, saved):
    stamp = "\t2026-01-01 00:00:00.000000000 +0000"
    assert paths(navigator.open(saved(f"--- a/x\ty{stamp}\n+++ b/x\ty{stamp}\n{HUNK}"))) == ["x\ty"]


@pytest.mark.parametrize("transfer", ["quoted-printable", "base64"])
def test_encoded_mail(navigator, saved, transfer):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "dev@example.com", "[PATCH] Change"
    mail.set_content(f"Why.\n---\n{PATCH}", cte=transfer)
    assert HUNK in navigator.open(saved(mail.as_bytes())).chunk_text(1)


@pytest.mark.parametrize("notice", ["Nur in b: extra.py.", "Seulement dans b: extra.py"])
def test_a_translated_notice_is_a_warning(navigator, saved, notice):
    opened = navigator.open(saved(f"diff -ru a/f b/f\n--- a/f\n+++ b/f\n{HUNK}{notice}\n"))
    assert opened.warnings and notice in opened.chunk_text(1)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (f"Change 1 by dev\n\nDifferences ...\n\n==== //depot/f#2 (text) ====\n\n{HUNK}", "p4"),
        ("@  abc dev\n│  Change\n" + "".join(f"│  {line}\n" for line in PATCH.splitlines()), "--no-graph"),
    ],
    ids=["p4", "jj"],
)
def test_other_tools_are_told_how_to_make_a_plain_diff(navigator, saved, text, advice):
    with pytest.raises(DiffchunkError, match=advice):
        navigator.open(saved(text))


def test_an_ed_script_is_a_warning(navigator, saved):
    assert navigator.open(saved("Index: f\n" + "=" * 67 + "\n1c\nb\n.\n")).warnings


def test_a_range_is_not_garbled_by_an_encoding_that_is_unlike_ascii(repo):
    repo.commit({"a": "text\n"})
    repo.commit({"a": "other\n", "wide": "é\n".encode("utf-16")})
    text = diffchunk("chunk", "1", "HEAD", "-C", repo.path, "--encoding", "utf-16")
    assert "-text\n+other\n" in text and "+é\n" in text


def test_a_renamed_file_of_long_lines(navigator, repo):
    text = " ".join(f"word{n}" for n in range(900))
    repo.commit({"old.md": f"{text} one\n"})
    repo.commit({"old.md": None, "new.md": f"{text} two\n"})
    assert [file.old_path for file in navigator.open(repo.range("HEAD")).files()] == ["old.md"]


def test_a_heading_is_never_a_function_that_has_closed(navigator, repo):
    for last in ("1", "2"):
        body = lines("  step();  //")
        repo.commit(
            {"a.test.js": f"function helper() {{\n}}\n\ntest('adds', () => {{\n{body}  expect({last});\n}});\n"}
        )
    assert "helper" not in navigator.open(repo.range("HEAD")).chunk_text(1)


def test_folded_tells_long_lines_apart(navigator, repo):
    wide = "x" * 50_000
    repo.commit({"a": f"{wide}old\n", "b": f"{wide}old\n"})
    repo.commit({"a": f"{wide}one\n", "b": f"{wide}two\n"})
    opened = navigator.open(repo.range("HEAD"))
    assert not any("same edit" in opened.chunk_text(n + 1, "folded") for n in range(opened.chunk_count))
