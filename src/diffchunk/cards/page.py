"""Whole documents: the self-contained page, and the view of the MCP App."""

import base64
import hashlib
from collections import Counter
from dataclasses import dataclass, field

from diffchunk.cards.markup import asset, escape
from diffchunk.text import as_bytes, count, one_line

EAGER_LINES = 3000  # a page with more makes its cards' bodies lazy


@dataclass(frozen=True)
class Item:
    html: str
    anchor: str
    paths: list[str]
    text: str = ""  # what else the filter looks at
    status: str = ""
    category: str = ""
    findings: list[str] = field(default_factory=list)
    identity: str = ""  # It changes with the content, so that a "viewed" tick outlasts only what is the same.
    packed_text: str = ""  # The whole file, for more context: zlib, in base64.
    commit: str = ""
    message: str = ""  # That of its commit, as HTML, if it is the commit's first file.


@dataclass
class _Folder:
    folders: dict[str, "_Folder"] = field(default_factory=dict)
    files: dict[str, list[str]] = field(default_factory=dict)  # anchors by name


def page(title: str, facts: list[str], details: str, warnings: list[str], items: list[Item], panels: str = "") -> str:
    script = "".join(map(asset, ("lines.js", "page.js")))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    summary = ""
    if details:
        summary = f'<details class="panel"><summary>Summary</summary><pre>{escape(details)}</pre></details>'
    choices = _choice("status", [i.status for i in items]) + _choice("category", [i.category for i in items])
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{escape(title)} · diffchunk</title>
<style>{asset("card.css")}{asset("page.css")}</style>
<a id="skip" href="#cards">Skip the tree</a>
<nav aria-label="Files">
<input id="filter" type="search" placeholder="Filter files  ( / )"
  aria-label="Filter the cards; Enter goes to the first">
<input id="search" type="search" placeholder="Search lines  ( f )"
  aria-label="Search all cards; Enter goes to the next hit">
<div class="choices">{choices}</div>
<div id="tree">{_tree(items)}</div>
</nav>
<main id="cards" tabindex="-1">
<header>
<div><h1>{escape(title)}</h1><p>{" · ".join(map(escape, facts))} <span id="shown" role="status"></span></p></div>
<label id="progress"><progress max="{len(items) or 1}" value="0"></progress> <span></span></label>
<button id="split" aria-pressed="false">Side by side</button>
<button id="expand">Expand all</button><button id="collapse">Collapse all</button>
</header>
{_warnings(warnings)}<div class="panels">{_findings(items)}{panels}{summary}</div>
{"".join(map(_item, items))}
<footer>Keys: j and k for files, n and p for findings, v for viewed, s for side by side.</footer>
</main>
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


def _item(item: Item) -> str:
    data = {"find": " ".join([*item.paths, item.text]).lower(), "file": "".join(item.paths[:1]), "commit": item.commit}
    data |= {"status": item.status, "category": item.category, "findings": str(len(item.findings) or "")}
    data["identity"] = item.identity or hashlib.sha256(as_bytes(item.html)).hexdigest()[:16]
    attributes = "".join(f' data-{name}="{escape(value)}"' for name, value in data.items() if value)
    message = f'<pre class="message" data-commit="{escape(item.commit)}">{item.message}</pre>' if item.message else ""
    text = f'<script type="text/plain">{item.packed_text}</script>' if item.packed_text else ""
    return f'{message}<div class="item"{attributes}>{item.html}{text}</div>\n'


def _choice(name: str, values: list[str]) -> str:
    options = "".join(
        f'<option value="{escape(v)}">{escape(v)} ({n})</option>' for v, n in sorted(Counter(values).items())
    )
    return f'<select id="{name}" aria-label="Show one {name}"><option value="">Any {name}</option>{options}</select>'


def _findings(items: list[Item]) -> str:
    rows = [
        f'<p><a href="#{item.anchor}">{escape(one_line(item.paths[0]))}</a> {escape(text)}</p>'
        for item in items
        for text in item.findings
    ]
    title, is_open = count(len(rows), "finding"), " open" if len(rows) <= 10 else ""
    return (
        f'<details class="panel" id="findings"{is_open}><summary>{title}</summary>{"".join(rows)}</details>'
        if rows
        else ""
    )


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
