"""The cards in a real Chromium."""

import json
import subprocess
from pathlib import Path

import pytest
from fixtures.repos.builder import lines
from mcp.client.extension import advertise
from playwright.sync_api import expect
from support.oracle import added_file
from support.programs import server

from diffchunk.cards.diffs import APP_BYTES
from diffchunk.cards.page import app_view

BRIDGE = Path(__file__).parent / "bridge"
MARKUP = "\"'></script><!--<img src=x onerror=document.title='sprung'>&amp;"
APPS = advertise("io.modelcontextprotocol/ui", {"mimeTypes": ["text/html;profile=mcp-app"]})


@pytest.fixture
def change(repo):
    repo.commit({"src/app.py": lines("app", l12="retries = 3 if slow else 1"), "docs/a b#.md": "1\n"})
    repo.write({"src/app.py": lines("app", l12="retries = 5 if slow else 2"), "docs/a b#.md": "2\n"})
    return repo


def test_open_filter_and_follow(show, change):
    page = show("html", "-C", change.path)
    card = page.locator(".dc-card", has_text="src/app.py")
    expect(card.locator("summary")).to_have_text("src/app.py +1 -1")
    expect(card.locator(".dc-add mark")).to_have_text(["5", "2"])
    expect(card.locator(".dc-add i")).to_have_text(["", "12"])
    expect(card.locator(".dc-same")).to_have_count(6)
    hrefs = [link.get_attribute("href") for link in page.locator(".editor").all()]
    assert hrefs == [f"vscode://file{change.path}/src/app.py:12", f"vscode://file{change.path}/docs/a%20b%23.md:1"]

    page.keyboard.press("/")
    page.keyboard.type("DOCS")
    expect(card).to_be_hidden()
    expect(page.locator("#tree a:visible")).to_have_text(["a b#.md"])
    page.keyboard.press("Enter")
    expect(page.locator(".dc-card:visible > summary")).to_be_focused()
    page.locator("#tree a:visible").click()
    expect(page.locator(".dc-add:visible")).to_have_text("12")

    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.add(card.evaluate("card => getComputedStyle(card).backgroundColor"))
    assert len(colours) == 2


def test_excluded_files_are_not_in_the_page(show, change):
    assert "retries" not in show("html", "-C", change.path, "--exclude", "*.py").content()


@pytest.mark.parametrize("padding", [0, 5000])
def test_markup_in_a_diff_stays_text(show, saved, tmp_path, padding):
    diff = (
        f"commit abcdef1\n\n    {MARKUP}\n\n" + added_file(f"x{MARKUP}", [MARKUP]) + added_file("z", ["pad"] * padding)
    )
    page = show("html", saved(diff).path, "--workspace", tmp_path, "--editor-url", "zed://file/{path}")
    page.click("#expand")
    expect(page.locator(".dc-add code").first).to_have_text(MARKUP)
    expect(page.locator(".dc-path").first).to_have_text(f"x{MARKUP}")
    expect(page.locator(".message")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0 and "sprung" not in page.title()
    assert page.locator(".editor").last.get_attribute("href") == f"zed://file{tmp_path}/z"


def test_links_stay_in_the_workspace_and_commands_stay_text(show, saved, tmp_path):
    workspace = tmp_path / "work"
    workspace.mkdir()
    (workspace / "out").symlink_to(tmp_path)
    linked = {"a": "a", f"{workspace}/b": "b", "d/../c": "c"}
    plain = ["/etc/hosts", "~/a", "../a", "out/a", "out/../a", f"{workspace}2/a"]
    calls = [("write", {"file_path": path, "content": MARKUP}) for path in [*linked, *plain]]
    calls += [
        ("bash", {"command": "touch a", "workdir": str(tmp_path)}),
        ("bash", {"command": f"rm -rf $X # {MARKUP}"}),
    ]
    log = [
        {"type": "tool/call", "data": {"callId": "1", "name": name, "arguments": arguments}}
        for name, arguments in calls
    ]

    def cards(records):
        return show("cards", saved("\n".join(map(json.dumps, records))).path)

    page = cards([{"type": "session", "cwd": str(workspace)}, *log])
    expect(page.locator(".item:has(.editor) .dc-path")).to_have_text(list(linked.values()))
    expect(page.locator(".item:not(:has(.editor)) .dc-path")).to_have_text([*plain, f"{tmp_path}/a"])
    page.click("#expand")
    expect(page.locator("pre.dc-command").last).to_have_text(f"rm -rf $X # {MARKUP}")
    expect(page.locator(".dc-risk").first).to_have_text("⚠ rm -rf")
    expect(page.locator(".dc-card", has_text="bash edit")).to_contain_text("what the command intends")
    assert page.locator("img").count() == 0
    assert cards(log).locator("a[data-path]").count() == 0


@pytest.mark.skipif(not (BRIDGE / "node_modules").exists(), reason="needs `npm install` in tests/cards/bridge")
def test_the_app_in_the_real_bridge(page, change):
    with server(extensions=[APPS]) as session:
        tool = next(tool for tool in session.ask("list_tools").tools if tool.name == "show_diff")
        view = session.ask("read_resource", tool.meta["ui"]["resourceUri"]).contents[0]
        result = session.result("show_diff", repo_path=change.path)
    assert view.mime_type == "text/html;profile=mcp-app"
    assert result.content[0].text == "2 files, +2 -2. The person sees them as cards."
    host = subprocess.check_output([BRIDGE / "node_modules/.bin/esbuild", "--bundle", BRIDGE / "host.js"], text=True)
    page.add_script_tag(content=host)
    page.evaluate(
        "([view, result]) => host(view, result)", [view.text, result.model_dump(by_alias=True, exclude_none=True)]
    )
    frame = page.frame_locator("iframe")
    frame.locator(".dc-counts").last.click()
    expect(frame.locator(".dc-add mark").last).to_be_visible()
    frame.locator("a.dc-path").last.click()
    expect(frame.locator("#status")).to_contain_text(f"{change.path}/src/app.py")
    assert page.evaluate("opened") == [f"vscode://file{change.path}/src/app.py:12"]
    expect(frame.locator("html")).to_have_css("color-scheme", "dark")
    page.wait_for_function("height > 200")


def test_the_app_is_bounded_and_other_hosts_get_a_page(page, saved):
    source = saved("".join(added_file(f"f{n}", ["some text"] * 40) for n in range(1500))).path
    with server(extensions=[APPS]) as session:
        result = session.result("show_diff", absolute_file_path=source)
    assert len(result.meta["diffchunk/cards"]) <= APP_BYTES and "more files" in result.meta["diffchunk/cards"]
    with server() as session:
        result = session.result("show_diff", absolute_file_path=source, pattern="f14*")
    assert "diffchunk/cards" not in (result.meta or {}) and len(result.content[0].text) < 300
    page.goto(Path(result.content[0].text.split()[-1]).as_uri())
    expect(page.locator(".dc-card")).to_have_count(111)


def test_the_app_has_no_dead_ends(saved):
    source = saved(added_file("large", ["x" * 400] * 1600) + added_file("small", ["y"])).path
    with server(extensions=[APPS]) as session:
        both, alone = (
            session.result("show_diff", absolute_file_path=source, pattern=pattern).meta["diffchunk/cards"]
            for pattern in ("*", "large")
        )
    assert both.count('class="dc-card') == 2 and "The full page is" in both
    assert "xxx" in alone and "The full page is" in alone


def test_the_app_says_that_its_call_was_cancelled(page):
    page.set_content(app_view())
    page.evaluate("postMessage({jsonrpc: '2.0', method: 'ui/notifications/tool-cancelled', params: {}}, '*')")
    expect(page.locator("#cards")).to_have_text("The call was cancelled.")
