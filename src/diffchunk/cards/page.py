"""Whole documents: the self-contained page, and the view of the MCP App."""

import base64
import hashlib
from dataclasses import dataclass, field

from diffchunk.cards.markup import asset, escape
from diffchunk.text import one_line

EAGER_LINES = 3000  # a page with more makes its cards' bodies lazy


@dataclass(frozen=True)
class Item:
    html: str
    anchor: str
    paths: list[str]
    text: str = ""  # what else the filter looks at


@dataclass
class _Folder:
    folders: dict[str, "_Folder"] = field(default_factory=dict)
    files: dict[str, list[str]] = field(default_factory=dict)  # anchors by name


def page(title: str, facts: list[str], details: str, warnings: list[str], items: list[Item]) -> str:
    script = asset("page.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    cards = "".join(
        f'<div class="item" data-find="{escape(" ".join([*i.paths, i.text]).lower())}">{i.html}</div>\n' for i in items
    )
    summary = (
        f'<details class="overview"><summary>Summary</summary><pre>{escape(details)}</pre></details>' if details else ""
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{escape(title)} · diffchunk</title>
<style>{asset("card.css")}{asset("page.css")}</style>
<nav aria-label="Files">
<input id="filter" type="search" placeholder="Filter  ( / )" aria-label="Filter the cards; Enter goes to the first">
<div id="tree">{_tree(items)}</div>
</nav>
<main>
<header>
<div><h1>{escape(title)}</h1><p>{" · ".join(map(escape, facts))} <span id="shown" role="status"></span></p></div>
<button id="expand">Expand all</button><button id="collapse">Collapse all</button>
</header>
{_warnings(warnings)}{summary}
{cards}</main>
<script>{script}</script>
</html>
"""


def app_view() -> str:
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>diffchunk</title>
<style>{asset("card.css")}{asset("app.css")}</style>
<div id="cards"><p class="dc-note">Loading the diff…</p></div>
<p id="status" role="status"></p>
<script>{asset("app.js")}</script>
</html>
"""


def _warnings(warnings: list[str]) -> str:
    return "".join(f'<p class="warning">{escape(warning)}</p>' for warning in warnings)


def _tree(items: list[Item]) -> str:
    root = _Folder()
    for item in items:
        for path in item.paths:
            *names, name = one_line(path).strip("/").split("/", 30)
            folder = root
            for step in names:
                folder = folder.folders.setdefault(step, _Folder())
            folder.files.setdefault(name, []).append(item.anchor)
    return _branch(root, opened=len(items) <= 300)


def _branch(folder: _Folder, opened: bool) -> str:
    out = []
    for name, inner in sorted(folder.folders.items()):
        while len(inner.folders) == 1 and not inner.files:  # a/b/c as one row
            ((step, inner),) = inner.folders.items()
            name += "/" + step
        state = " open" if opened or len(folder.folders) <= 3 else ""
        out.append(f"<details{state}><summary>{escape(name)}</summary>{_branch(inner, opened)}</details>")
    for name, anchors in sorted(folder.files.items()):
        for number, anchor in enumerate(anchors, 1):
            label = f"{name} ({number})" if len(anchors) > 1 else name
            out.append(f'<a href="#{anchor}">{escape(label)}</a>')
    return "".join(out)
