"""Whole documents: the page, as one file or live, and the view of the MCP App."""

import base64
import hashlib
import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum

from diffchunk.cards.markup import address_of, asset, escape
from diffchunk.text.plain import as_bytes, one_line

EAGER_LINES = 3000  # A page with more lines packs the bodies of its cards.

_SHARED_SCRIPTS = ("base.js", "lines.js", "places.js", "files.js", "threads.js", "composer.js", "keys.js")


class Mode(Enum):
    """Where a page gets its cards, and where its remarks go."""

    READING = "reading"  # It is one file, and takes no remarks.
    FILE = "file"  # It is one file, and the browser keeps its remarks.
    LIVE = "live"  # A server gives the cards, and a review record keeps the remarks.


@dataclass(frozen=True)
class Item:
    html: str
    anchor: str  # This is its address in the page.
    paths: list[str]
    text: str = ""  # The filter looks at this too.
    status: str = ""
    category: str = ""
    identity: str = ""  # It changes with the content, so that a "viewed" tick outlasts only what is the same.
    context: str = ""  # This is the whole file as packed HTML, with a line for each line.
    commit: str = ""
    message: str = ""  # That of its commit, as HTML, if it is the commit's first file.
    lines: int = 0  # Room is kept for this many until its body is there.
    starts_open: bool = False


@dataclass
class _Folder:
    folders: dict[str, "_Folder"] = field(default_factory=dict)
    files: dict[str, list[str]] = field(default_factory=dict)  # anchors by name


def page(
    title: str,
    facts: list[str],
    description: str,
    warnings: list[str],
    items: list[Item],
    panels: str = "",
    mode: Mode = Mode.READING,
    data: Mapping[str, object] | None = None,
) -> str:
    """`panels` is HTML, and `data` is for the script."""
    is_live = mode is Mode.LIVE
    script = "\n".join(map(asset, (*_SHARED_SCRIPTS, "live.js" if is_live else "offline.js")))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; img-src data:; "
    policy += f"script-src 'sha256-{digest}'" + ("; connect-src 'self'" if is_live else "")
    return asset("page.html").format(
        policy=policy,
        mode=mode.value,
        title=escape(title),
        style="".join(map(asset, ("card.css", "page.css", "threads.css"))),
        choices=_choice("status", [i.status for i in items]) + _choice("category", [i.category for i in items]),
        tree=_tree(items),
        facts=" · ".join(map(escape, facts)),
        send="Send to agent" if is_live else "Copy for agent",
        warnings=warnings_html(warnings),
        description=f'<pre id="description" tabindex="0">{escape(description)}</pre>' if description else "",
        panels=panels,
        items="".join(map(item_html, items)),
        data=json.dumps(data or {}).replace("<", "\\u003c"),
        script=script,
    )


def summary_html(summary: str) -> str:
    return f'<details class="panel"><summary>Summary of the change</summary><pre>{escape(summary)}</pre></details>'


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


def item_html(item: Item) -> str:
    data = {"find": " ".join([*item.paths, item.text]).lower(), "file": address_of("".join(item.paths[:1]))}
    data |= {"status": item.status, "category": item.category, "commit": item.commit}
    data |= {"open": "yes" if item.starts_open else "", "lines": str(item.lines or "")}
    data["identity"] = item.identity or hashlib.sha256(as_bytes(item.html)).hexdigest()[:16]
    attributes = "".join(f' data-{name}="{escape(value)}"' for name, value in data.items() if value)
    message = f'<pre class="message" data-commit="{escape(item.commit)}">{item.message}</pre>' if item.message else ""
    return f'{message}<div class="item"{attributes}>{item.html}{item.context}</div>\n'


def _choice(name: str, values: list[str]) -> str:
    options = "".join(
        f'<option value="{escape(v)}">{escape(v)} ({n})</option>' for v, n in sorted(Counter(values).items())
    )
    return f'<select id="{name}" aria-label="Show one {name}"><option value="">Any {name}</option>{options}</select>'


def warnings_html(warnings: list[str]) -> str:
    return "".join(f'<p class="warning-line">{escape(warning)}</p>' for warning in warnings)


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
