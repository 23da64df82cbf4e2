"""Through the SDK's client, over stdio."""

import asyncio
import json

import pytest
from fixtures.repos.builder import lines
from mcp import MCPError
from support.oracle import edit
from support.programs import FIXTURES, server

PLAIN = FIXTURES / "cases/plain.diff"


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_calls_of_0_2_0(mode):
    source = {"absolute_file_path": PLAIN}
    with server(mode=mode) as session:
        assert json.loads(session.ask("read_resource", "diffchunk://current").contents[0].text)["loaded"] is False
        nulls = dict.fromkeys(["include_patterns", "exclude_patterns", "context_lines", "repo_path"])
        totals = {"chunks": 1, "files": 4, "total_lines": 40, "file_path": str(PLAIN)}
        assert json.loads(session.call("load_diff", **source, **nulls)) == totals | {"files_excluded": 0, "skipped": {}}
        (entry,) = json.loads(session.call("list_chunks", **source))["chunks"]
        assert entry["file_details"][0] == {"path": "gone.txt", "lines": 7}
        assert {*entry} == {
            "chunk",
            "files",
            "file_details",
            "lines",
            "token_count",
            "summary",
            "parent_file",
            "sub_chunk_index",
        }
        heading = "=== Chunk 1 of 1 ===\nFiles: gone.txt, new.txt, src/app.py, src/util.py\nLines: 40\n"
        assert session.call("get_chunk", **source, chunk_number=1).startswith(heading)
        assert session.call("get_chunk", **source, chunk_number="1", include_context="false") == PLAIN.read_text()
        assert session.call("find_chunks_for_files", **source, pattern="*.PY") == "[1]"
        assert session.call("get_file_diff", **source, file_path="*app.py").startswith("diff --git a/src/app.py")
        assert "no such argument: range" in session.call("list_chunks", **source, range="x")
        current = json.loads(session.ask("read_resource", "diffchunk://current").contents[0].text)
        assert current == {"loaded": True, "total_sessions": 1, "sessions": [totals]}


def test_catalog_and_prompts():
    with server() as session:
        listed = session.ask("list_tools")
        text = listed.model_dump_json(by_alias=True, exclude_none=True)
        assert len(listed.tools) == 20 and len(text) < 18_000
        assert not any(word in text for word in ("anyOf", "$ref", '"null"', "outputSchema"))
        writers = [tool.name for tool in listed.tools if not tool.annotations.read_only_hint]
        assert writers == ["start_review", "add_finding", "update_finding"]
        assert "summarize_diff" in session.client.instructions
        prompts = session.ask("list_prompts").prompts
        assert len(prompts) == 4
        for prompt in prompts:
            assert (
                'repo_path="/r"' in session.ask("get_prompt", prompt.name, {"repo_path": "/r"}).messages[0].content.text
            )
        with pytest.raises(MCPError, match="Unknown prompt"):
            session.ask("get_prompt", "review_all", {})


def test_the_project_is_the_default_repository(repo, tmp_path, monkeypatch):
    repo.diverge({"sub/a": "1\n"}, {"b": "2\n"}, {"c": "3\n"})
    repo.git("branch", "-m", "main", "stable")
    clone = repo.clone("clone")
    monkeypatch.chdir(repo.path / "sub")
    with server() as session:
        assert session.call("list_files", rev_range="side~..side").startswith(f"[Repository: {repo.path}]\n1 file")
        assert f"Repository: {repo.path}" in session.call("find_conflicts", theirs="side")
        assert f"Repository: {repo.path}" in json.loads(session.call("list_chunks"))["warnings"]
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(clone.path))
    with server() as session:
        text = session.ask("get_prompt", "review_branch", {}).messages[0].content.text
        assert f'repo_path="{clone.path}", rev_range="stable...HEAD"' in text
    with server("--root", repo.path) as session:
        assert "outside the folders" in session.error("list_files")


def test_bad_input_gets_one_clear_error_and_the_server_lives(repo, tmp_path, saved, monkeypatch):
    monkeypatch.chdir(tmp_path)
    repo.commit({"a": "1\n"})
    plain = {"absolute_file_path": PLAIN}
    cases = [
        ("list_chunks", {"absolute_file_path": tmp_path / "absent"}, "File not found"),
        ("list_chunks", {"absolute_file_path": tmp_path}, "is a folder"),
        ("list_chunks", {"absolute_file_path": saved("SECRET=1\n").path}, "not a diff"),
        ("list_chunks", {"absolute_file_path": "x.diff"}, "absolute path"),
        ("list_chunks", {"absolute_file_path": "/a\0b"}, "no file name"),
        ("list_chunks", {"absolute_file_path": "/" + "x" * 90_000}, "can't be read"),
        ("list_chunks", {"repo_path": repo.path, "rev_range": "mian"}, "Did you mean main?"),
        ("list_chunks", {"repo_path": tmp_path}, "not inside a git repository"),
        ("list_chunks", {"repo_path": "."}, "absolute path"),
        ("list_chunks", plain | {"repo_path": repo.path}, "Both"),
        ("list_chunks", plain | {"rev_range": "HEAD"}, "don't apply"),
        ("list_chunks", {}, "No diff is named"),
        ("get_chunk", plain | {"chunk_number": 0}, "Use a number from 1 to"),
        ("get_chunk", plain | {"chunk_number": "first"}, "whole number"),
        ("get_chunk", plain, "needs the argument chunk_number"),
        ("get_chunk", plain | {"chunk_number": 1, "format": "html"}, "raw, annotated, compact, folded"),
        ("get_file_diff", plain | {"file_path": "*.py"}, "matches 2 files"),
        ("get_file_diff", plain | {"file_path": "src/ap.py"}, "Did you mean src/app.py"),
        ("get_file_diff", plain | {"file_path": "new.txt", "part": 2}, "no part 2"),
        ("load_diff", plain | {"max_chunk_lines": 0}, "1 or more"),
        ("list_commits", plain, "only for a repository"),
        ("find_conflicts", {"repo_path": repo.path}, "no upstream"),
        ("list_files", plain | {"kind": "test"}, "no such argument: kind. It takes absolute_file_path,"),
    ]
    with server("--max-tokens", 300) as session:
        for tool, arguments, message in cases:
            error = session.error(tool, **arguments)
            assert message in error and "SECRET" not in error and len(error) <= 1200
        with pytest.raises(MCPError, match="Unknown tool") as unknown:
            session.call("nothing")
        assert unknown.value.code == -32602
        assert "4 files" in session.call("summarize_diff", **plain)


def test_every_tool_on_a_repository_at_once(repo, isolated):
    repo.diverge(
        {"a.py": lines("a")}, {"a.py": lines("a", l2="x")}, {"a.py": lines("a", l2="y"), "requirements.txt": "flask\n"}
    )
    (isolated / "link").symlink_to(repo.path)
    source = {"repo_path": "~/link", "rev_range": "main...side"}
    calls = [
        ("summarize_diff", {}, "2 files"),
        ("list_files", {"category": "dependency"}, "requirements.txt added"),
        ("search_diff", {"query": "^y"}, "a.py:2 + #1 y"),
        ("list_dependency_changes", {}, "added flask *"),
        ("list_commits", {}, "Theirs"),
        ("get_chunk", {"chunk_number": 1, "format": "annotated"}, "   2 +y"),
        ("get_file_diff", {"file_path": "a.py", "context_lines": 30}, "a line number 20"),
        ("show_diff", {}, ".html"),
        ("read_file", {"file_path": "a.py", "lines": 2}, "2 y"),
        ("find_conflicts", {"theirs": "side", "rev_range": None}, "a.py: content"),
    ] * 3

    async def at_once(client):
        return await asyncio.gather(*(client.call_tool(tool, source | more) for tool, more, _ in calls))

    with server("--root", repo.path) as session:
        results = session.portal.call(at_once, session.client)
        assert [
            want for (_, _, want), result in zip(calls, results, strict=True) if want not in result.content[0].text
        ] == []
        assert "outside" in session.error("list_chunks", absolute_file_path=PLAIN)


def test_nothing_is_imported_from_the_folder_that_it_runs_in(repo, monkeypatch):
    repo.commit({"pygit2.py": "raise SystemExit('imported')", "diffchunk/__init__.py": "raise SystemExit('imported')"})
    monkeypatch.chdir(repo.path)
    with server() as session:
        assert "2 files" in session.call("summarize_diff", repo_path=repo.path, rev_range="HEAD")


def test_budget_from_the_environment(saved, monkeypatch):
    monkeypatch.setenv("DIFFCHUNK_MAX_TOKENS", "500")
    source = saved(edit("a", "\n".join(["+some words"] * 400)))
    with server() as session:
        assert json.loads(session.call("load_diff", absolute_file_path=source.path))["chunks"] > 4
