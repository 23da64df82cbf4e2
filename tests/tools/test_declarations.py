"""One declaration and one function make a tool, a command and a method."""

from typing import Annotated

import click
import pytest
from click.testing import CliRunner
from support.oracle import edit

from diffchunk import Navigator, SourceChanged, Tools
from diffchunk.cli import main
from diffchunk.cli.tools import add_tool_commands
from diffchunk.server.app import _listed
from diffchunk.server.arguments import run_tool
from diffchunk.tools.catalog import TOOLS
from diffchunk.tools.declaration import Argument, Command
from diffchunk.tools.methods import diff_tool


@pytest.fixture
def declare():
    before = dict(TOOLS)
    TOOLS.clear()
    yield lambda reply, *more, **traits: type("More", (Tools,), {reply.__name__: diff_tool(reply, *more, **traits)})
    TOOLS.clear()
    TOOLS.update(before)


def test_a_new_tool_reaches_every_front(declare, navigator, saved):
    def count_files(call, times: Annotated[int, Argument("A factor.")] = 1):
        return f"{len(call.opened.sections) * times} {call.spelling.call('count_files', times=3)}"

    more = declare(count_files, "Count.", Command("count", "diffchunk count", json=lambda call, times: [times]))
    source, tool = saved(edit("a", "+x")), TOOLS["count_files"]
    assert more(navigator).count_files(source=source, times=2) == "2 count_files(times=3)"
    assert run_tool(more(navigator), tool, {"absolute_file_path": str(source.path), "times": "4"}, False)[0] == "4"
    assert _listed(tool).input_schema["properties"]["times"] == {
        "type": "integer",
        "description": "A factor.",
        "default": 1,
    }
    add_tool_commands(group := click.Group())
    run = CliRunner().invoke
    assert run(group, ["count", str(source.path)]).output == f"1 `diffchunk count {source.path} --times 3`\n"
    assert run(group, ["count", str(source.path), "--times", "5", "--json"]).output == "[5]\n"


@pytest.mark.parametrize(("writes", "runs"), [(False, 3), (True, 1)])
def test_a_tool_that_writes_is_not_retried_or_marked_read_only(declare, navigator, saved, writes, runs):
    calls = []

    def act(call):
        calls.append(call)
        raise SourceChanged

    with pytest.raises(SourceChanged):
        declare(act, "Act.", writes=writes)(navigator).act(saved(edit("a", "+x")))
    assert len(calls) == runs and _listed(TOOLS["act"]).annotations.read_only_hint is not writes


def test_a_programming_error_is_reported_as_one(repo, monkeypatch, caplog):
    repo.commit({"a": "1\n"})
    monkeypatch.setattr("diffchunk.git.revisions.resolve", lambda *_: {}["oops"])
    result = CliRunner().invoke(main, ["summary", "HEAD", "-C", str(repo.path)])
    assert result.exit_code == 2 and "This is a bug" in result.output and "fsck" not in result.output
    assert "Traceback" in caplog.text and "KeyError: 'oops'" in caplog.text


def test_a_worker_hands_over_its_traceback(repo, isolated):
    with Navigator(cache_dir=isolated / "cache", workers=True) as navigator, pytest.raises(RuntimeError) as error:
        navigator.conflicts(repo.path, ours=7)
    assert "revisions.py" in error.value.__notes__[0]
