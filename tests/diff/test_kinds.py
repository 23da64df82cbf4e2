"""Kinds of diff combined, as real git and real people make them."""

import subprocess

import pytest
from fixtures.repos.builder import lines
from support.oracle import changed_lines, edit
from support.programs import FIXTURES

from diffchunk import DiffchunkError, DiffFile, Settings

QUOTED = "Fix it\n\nAs in:\n\ndiff --git a/q.c b/q.c\n--- a/q.c\n+++ b/q.c\n@@ -1 +1 @@\n-quoted\n+quoted too\n"


def rows(opened):
    return [(file.path, file.status, file.additions, file.deletions) for file in opened.files()]


@pytest.mark.parametrize(
    "options",
    [
        ["--no-prefix"],
        ["--src-prefix=old/", "--dst-prefix=new/"],
        ["--src-prefix=was:", "--dst-prefix=now:"],
        ["--src-prefix=v1/x/", "--dst-prefix=v2/y/"],
        ["--color=always"],
        ["-U0"],
    ],
)
@pytest.mark.parametrize("reverse", [[], ["-R"]])
def test_names_under_any_prefix(navigator, repo, saved, options, reverse):
    repo.commit(
        {"a b/old name.txt": lines("r"), "b/x y.txt": "1\n", "é\t.txt": "1\n", "a/mode b/s": "", "bin b/é": b"\0"}
    )
    (repo.path / "a/mode b/s").chmod(0o755)
    repo.commit(
        {
            "a b/old name.txt": None,
            "b/new name.txt": lines("r"),
            "b/x y.txt": "2\n",
            "é\t.txt": "2\n",
            "bin b/é": b"\0\1",
        }
    )
    files = navigator.open(saved(repo.raw("diff", *options, *reverse, "HEAD~", "HEAD"))).files()
    renamed = ("a b/old name.txt", "b/new name.txt")[:: 1 if reverse else -1]
    plain = [(path, None) for path in ("a/mode b/s", "b/x y.txt", "bin b/é", "é\t.txt")]
    assert {(file.path, file.old_path) for file in files} == {renamed, *plain}


def test_colour_comes_off_and_the_files_own_codes_stay(navigator, repo, saved):
    repo.commit({"log.txt": "\x1b[32mkept\x1b[0m\n\x1b[31mold\x1b[m\ncrlf\r\n\n\tend"})
    repo.commit(
        {"log.txt": "\x1b[32mkept\x1b[0m\n\x1b[1mnew\x1b[m\n\t\x1b[31mtab\x1b[m  \n \tmixed\r\n  \n\n\n\tend\n"}
    )
    plain = repo.raw("show")
    for data in (
        plain,
        repo.raw("show", "--color=always"),
        repo.raw("show", "--color=always").decode().encode("utf-16"),
    ):
        assert navigator.open(saved(data)).chunk_text(1) == plain.decode()


def test_colour_from_gnu_diff(navigator, tmp_path, saved):
    (tmp_path / "old").write_text("same\x1b[0m\nx\n")
    (tmp_path / "new").write_text("same\x1b[0m\ny\n")
    plain, coloured = (
        subprocess.run(["diff", "-u", f"--color={when}", "old", "new"], cwd=tmp_path, capture_output=True).stdout
        for when in ("never", "always")
    )
    assert navigator.open(saved(coloured)).chunk_text(1) == plain.decode()


@pytest.mark.parametrize(
    "command", [["format-patch", "--stdout", "-2"], ["log", "-p", "-2"], ["log", "-p", "--oneline", "-2"]]
)
def test_a_series_whose_message_quotes_a_diff(tools, repo, saved, command):
    repo.commit({"a.py": "1\n"})
    commits = {repo.commit({"a.py": "2\n"}, QUOTED)[:7], repo.commit({"a.py": "3\n"}, "Second")[:7]}
    source = saved(repo.raw(*command))
    opened = tools.navigator.open(source)
    assert rows(opened) == [("a.py", "modified", 1, 1)] * 2
    assert {file.commit[:7] for file in opened.files()} == commits
    assert not opened.warnings
    assert all("quoted" not in line or line.startswith("> ") for line in opened.chunk_text(1, "annotated").split("\n"))
    assert "Second" in opened.chunk_text(1, "folded")
    both = tools.get_file_diff(source, "a.py")
    assert "+2\n" in both and "+3\n" in both and all(f"commit {commit}" in both for commit in commits)


def test_combined_diff_of_three_parents_in_every_format(navigator, repo, saved):
    base = repo.commit({"m.txt": lines("m", 9)})
    parents = []
    for name in ("one", "two", "three"):
        repo.git("checkout", "-q", base)
        parents += ["-p", repo.commit({"m.txt": lines("m", 9, l5=name)})]
    repo.commit({"m.txt": lines("m", 9, l5="agreed")})
    source = saved(repo.raw("show", repo.git("commit-tree", "HEAD^{tree}", *parents, "-m", "Octopus")))
    opened = navigator.open(source)
    assert rows(opened) == [("m.txt", "modified", 1, 3)]
    assert "   5 +++agreed\n" in opened.chunk_text(1, "compact")
    assert "      -three\n" in opened.chunk_text(1, "annotated")
    assert "\n@@ -4 -4 -4 +4 " in opened.chunk_text(1, "folded")
    assert [(hit.line, hit.sign) for hit in opened.search("^agreed|^one").hits] == [(5, "-"), (5, "+")]
    assert "@@@@ -5 -5 -5 +5 @@@@" in navigator.open(source, Settings(context_lines=0)).chunk_text(1)
    split = navigator.open(source, Settings(max_chunk_lines=7))
    pieces = [navigator.open(saved(split.chunk_text(n), f"{n}.diff")) for n in split.files()[0].chunks]
    assert len(pieces) > 1 and not any(piece.warnings for piece in pieces)
    assert sum(piece.files()[0].deletions for piece in pieces) == 3


def test_binary_payload_is_summarised(navigator):
    opened = navigator.open(DiffFile(FIXTURES / "cases/git_binary_patch.diff"))
    assert "Tcmcb" not in opened.chunk_text(1)
    assert "Binary files /dev/null and b/new.bin differ" in opened.chunk_text(1)
    assert "(added, binary, payload left out: literal of 42 bytes)" in opened.chunk_text(1, "compact")


@pytest.mark.parametrize("counts", ["-1,2 +1,2", "-1,9 +1,9", "-1,4 +1,1", "-1,0 +1,0"])
@pytest.mark.parametrize("header", ["diff --git a/b.txt b/b.txt\n", ""])
def test_wrong_counts_lose_nothing(navigator, saved, counts, header):
    first = f"--- a/a.txt\n+++ b/a.txt\n@@ {counts} @@\n k\n-1\n+2\n\n-3\n+4\n"
    opened = navigator.open(saved(f"{first}{header}--- a/b.txt\n+++ b/b.txt\n@@ -1 +1 @@\n-5\n+6\n"))
    assert rows(opened) == [("a.txt", "modified", 2, 2), ("b.txt", "modified", 1, 1)]
    assert "a.txt: the hunk at line 3" in opened.warnings[0]
    assert sorted(key[3] for key in changed_lines(opened.chunk_text(1))) == list("123456")


def test_a_file_cut_anywhere_but_in_a_hunks_last_line_gets_a_warning(navigator, saved):
    data = (FIXTURES / "cases/dash_plus_lines.diff").read_bytes()
    quiet = [size for size in range(12, len(data)) if not navigator.open(saved(data[:size], f"{size}.diff")).warnings]
    # A last line may lack its LF in a sound diff too, since editors strip it.
    last_lines = [data.index(line) + n for line in (b" q line 6\n", b" q line 20\n") for n in range(1, len(line) + 1)]
    assert quiet == last_lines[:-1]


def test_text_between_hunks(navigator, saved):
    opened = navigator.open(saved(edit("a.txt", "-1\n+2") + "\nand then:\n@@ -9 +9 @@\n-3\n+4\n"))
    assert rows(opened) == [("a.txt", "modified", 1, 1)] * 2
    assert "   9 +4" in opened.chunk_text(1, "annotated") and "interrupts" in opened.warnings[0]


@pytest.mark.parametrize(("option", "name"), [("-c", "context-style"), ("--normal", '"normal"')])
def test_other_styles_say_how_to_make_a_unified_diff(navigator, tmp_path, saved, option, name):
    for side in ("old", "new"):
        (tmp_path / side).mkdir()
        (tmp_path / side / "f").write_text(f"{side}\n")
        (tmp_path / side / "image").write_text(f"\0{side}")
    data = subprocess.run(["diff", option, "old/f", "new/f"], cwd=tmp_path, capture_output=True).stdout
    with pytest.raises(DiffchunkError, match=f"{name} diff.*diff -u"):
        navigator.open(saved(data))
    data = subprocess.run(["diff", "-r", option, "old", "new"], cwd=tmp_path, capture_output=True).stdout
    assert name in navigator.open(saved(data)).warnings[0]


def test_encoding_option(navigator, saved):
    source = saved(edit("a.txt", "-x\n+日本語").encode("shift_jis"))
    assert "encoding" in navigator.open(source).warnings[0]
    opened = navigator.open(source, Settings(encoding="shift_jis"))
    assert "+日本語" in opened.chunk_text(1) and not opened.warnings
    with pytest.raises(DiffchunkError, match="Unknown encoding"):
        Settings(encoding="base64")


def test_hunks_and_lines_larger_than_a_block(navigator, saved):
    body = "\n".join(f"{' -+'[n % 3]}line {n}" for n in range(90_000))
    opened = navigator.open(saved(edit("a.txt", body) + edit("b.txt", "+" + "y" * 700_000)))
    assert rows(opened) == [("a.txt", "modified", 30_000, 30_000), ("b.txt", "modified", 1, 0)]
    assert not opened.warnings
    assert [hit.line for hit in opened.search("^line 89999$").hits] == [60_000]


@pytest.mark.parametrize("case", ["plain", "no_prefix", "format_patch", "diff_ruN", "headerless_multi", "empty_files"])
@pytest.mark.parametrize("ending", [b"\r", b"  \n"])
def test_other_line_ends(navigator, saved, case, ending):
    path = FIXTURES / f"cases/{case}.diff"
    opened = navigator.open(saved(path.read_bytes().replace(b"\n", ending)))
    assert rows(opened) == rows(navigator.open(DiffFile(path))) and not opened.warnings


def test_no_break_spaces_are_named(navigator, saved):
    diff = edit("a", "-1\n+2\n k")
    assert "no-break spaces" in navigator.open(saved(diff.replace("\n ", "\n\xa0"))).warnings[0]
    assert "damaged near line 2" in navigator.open(saved(diff.replace("\n---", "\nold\xa0mode\n---"))).warnings[0]


def test_coloured_folders_and_notices(tools, tmp_path, saved):
    for side, files in {"old": {"a.c": "x\n"}, "new": {"a.c": "x \n", "extra.c": "y\n"}}.items():
        (tmp_path / side).mkdir()
        for name, text in files.items():
            (tmp_path / side / name).write_text(text)

    def made(*options):
        return saved(subprocess.run(["diff", *options, "old", "new"], cwd=tmp_path, capture_output=True).stdout)

    assert rows(tools.navigator.open(made("-ruN", "--color=always"))) == [
        ("a.c", "modified", 1, 1),
        ("extra.c", "added", 1, 0),
    ]
    for options in ("-ru", "-rq"):
        assert "Only in new: extra.c" in tools.summarize_diff(made(options))
        assert tools.get_chunk(made(options), 1).endswith("Only in new: extra.c\n")


def test_git_options_that_change_the_form(navigator, repo, saved):
    repo.commit({"a.py": "  x\r\n  1\r\n"})
    repo.commit({"a.py": "  x\r\n  2\r\n"})
    for options in (["-c", "color.diff.meta=normal", "diff"], ["diff", "--ws-error-highlight=all"]):
        assert (
            navigator.open(saved(repo.raw(*options, "--color", "HEAD^!"))).chunk_text(1)
            == repo.raw("diff", "HEAD^!").decode()
        )
    assert "--word-diff" in navigator.open(saved(repo.raw("show", "--word-diff"))).warnings[0]
    assert "with -p" in navigator.open(saved(repo.raw("show", "--stat"))).warnings[0]
    with pytest.raises(DiffchunkError, match="--graph"):
        navigator.open(saved(repo.raw("log", "-p", "--graph", "-1")))


@pytest.mark.parametrize(
    "command",
    ["log -p --oneline --stat", "log -p --oneline", "format-patch --stdout -p", "format-patch --stdout --shortstat"],
)
def test_each_file_knows_its_commit(navigator, repo, saved, command):
    repo.commit({"a": "1\n"})
    wanted = {
        "a": repo.commit({"a": "2\n"}, 'Fix\n\ncommit 1234567890ab ("x") broke it:\nBinary files a and b differ')[:7]
    }
    repo.commit()
    wanted["b"] = repo.commit({"b": "3\n"})[:7]
    files = navigator.open(saved(repo.raw(*command.split(), "HEAD~3.."))).files()
    assert {file.path: file.commit[:7] for file in files} == wanted


def test_remerge_diff(navigator, repo, saved):
    repo.diverge({"a": "1\n"}, {"a": "2\n"}, {"a": "3\n"})
    repo.run("merge", "side")
    repo.commit({"a": "2\n"})
    opened = navigator.open(saved(repo.raw("show", "--remerge-diff")))
    assert rows(opened) == [("a", "modified", 0, 4)] and not opened.warnings


def test_text_that_goes_with_a_file_is_served_with_it(tools, saved):
    assert "svn:keywords" in tools.get_file_diff(DiffFile(FIXTURES / "cases/svn_diff.diff"), "a.txt")
    source = saved(
        edit("a", " k\n-long\n+after\n k").replace("-long", "-long\nwrapped") + "--- a/b\n+++ b/b\n@@\n-x\n+y\n"
    )
    assert "+after" in tools.get_file_diff(source, "a") and "+y" in tools.get_file_diff(source, "b")


def test_crlf_headers_alone_leave_the_content_as_it_is(navigator, saved):
    opened = navigator.open(saved("--- a\r\n+++ a\r\n@@ -1 +1 @@\r\n-x\n+x\r\n"), Settings(skip_trivial=False))
    assert "LF -> CRLF" in opened.chunk_text(1, "annotated")


def test_a_marker_line_too_long_for_a_reply(tools, saved):
    reply = tools.get_file_diff(saved(edit("a", "+x\n\\ " + "y" * 90_000)), "a")
    assert "+x" in reply and len(reply) < 200
