"""The declaration of every tool. docs/architecture.md says how to add one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from diffchunk.api.navigator import Navigator, Source
from diffchunk.api.open_diff import OpenDiff
from diffchunk.chunking.settings import Settings
from diffchunk.text.spelling import FOR_AGENTS, Spelling
from diffchunk.tools import (
    cards,
    chunks,
    dependencies,
    digest,
    explain,
    files,
    findings,
    history,
    loading,
    merges,
    records,
    search,
    summary,
    symbols,
)
from diffchunk.tools.call import Call, DiffCall
from diffchunk.tools.declaration import Command, Needs, Parameter, Positional
from diffchunk.tools.hints import ShellSpelling
from diffchunk.tools.methods import TOOLS, diff_tool, other_tool

__all__ = ["TOOLS", "Tools"]

T = TypeVar("T")

_CHANGED = "The diff changed and was reloaded: chunk numbers may have moved."


@dataclass(frozen=True)
class Tools:
    """The tools, as methods. Every reply fits the navigator's budget.

    `settings` apply to every call, in place of those from `load_diff`. `notices` join the warnings of each reply.
    """

    navigator: Navigator
    settings: Settings | None = None
    editor_url: str | None = None
    notices: tuple[str, ...] = ()

    def spelling(self, source: Source | None = None) -> Spelling:
        """How replies about this source name the next call."""
        if not self.navigator.shell:
            return FOR_AGENTS
        return ShellSpelling(TOOLS, source, self.settings or Settings(), self.navigator.max_tokens)

    def call(self, source: Source | None = None) -> Call:
        """A call for a tool that opens no diff."""
        return Call(self.navigator, self.navigator.budget, self.spelling(source), list(self.notices), self.editor_url)

    def answer(
        self, source: Source, reply: Callable[[DiffCall], T], settings: Settings | None = None, *, writes: bool = False
    ) -> T:
        """Open the diff, and answer with `reply`. Unless that writes, it is run again if the diff changes meanwhile."""
        settings = settings or self.settings

        def on_opened(opened: OpenDiff, changed: bool) -> T:
            shared = self.call(source)
            if changed:
                shared.notices.insert(0, _CHANGED)
            return reply(DiffCall(**vars(shared), source=source, opened=opened, own_settings=settings is not None))

        return self.navigator.use(source, on_opened, settings, repeatable=not writes)

    on_diff = answer  # Programs may call it by either name.

    summarize_diff = diff_tool(
        summary.summarize_diff,
        "Start here for a large change: totals, folders, categories, rule files, and the cost of a full read.",
        Command(
            "summary",
            'diffchunk summary\ndiffchunk summary main...HEAD\ndiffchunk summary --since "2 weeks"',
            json=summary.as_json,
        ),
    )
    get_digest = diff_tool(
        digest.get_digest,
        "The best way to read a whole change: edits by word, moved code against its origin, repeats once, broken uses.",
        Command(
            "digest",
            "diffchunk digest main...HEAD\ndiffchunk digest v1..v2 --max-tokens 0\ndiffchunk digest x.diff --part 2",
            json=digest.as_json,
        ),
        offers_review=True,
    )
    explain_symbol = diff_tool(
        explain.explain_symbol,
        "Give definitions, changed or not, with their callers, overrides, callees and tests. Ask for several at once.",
        Command(
            "explain",
            "diffchunk explain Cart.total main...HEAD\ndiffchunk explain shop/cart.py:41,checkout --show old,history",
            words=(Positional("SYMBOLS", ("symbols",)),),
            json=explain.as_json,
        ),
    )
    list_files = diff_tool(
        files.list_files,
        "List changed files with status, +/-, category and chunks. A category finds migrations or tests.",
        Command(
            "files",
            "diffchunk files v1..v2 --category migration\ndiffchunk files change.diff --status deleted --sort size",
            json=files.list_as_json,
        ),
    )
    search_diff = diff_tool(
        search.search_diff,
        "Search the changed lines, or every file of the revision, with a regular expression.",
        Command(
            "search",
            "diffchunk search 'TODO|FIXME' --side added\ndiffchunk search 'send_mail' main...HEAD --scope tree",
            words=(Positional("QUERY", ("query",)),),
            json=search.as_json,
        ),
    )
    read_file = diff_tool(
        files.read_file,
        "Read any file, changed or not, as the revision under review has it.",
        Command(
            "read",
            "diffchunk read src/app.py main...feature --lines 100-150\ndiffchunk read cart.py --symbol Cart.total",
            words=(Positional("PATH", ("file_path",)),),
            json=files.read_as_json,
        ),
        offers_review=True,
    )
    list_symbol_changes = diff_tool(
        symbols.list_symbol_changes,
        "List changed functions and types, API breaks, and uses anywhere in the tree that the change broke.",
        Command(
            "symbols",
            "diffchunk symbols main...HEAD\ndiffchunk symbols v1..v2 --only breaking",
            json=symbols.as_json,
        ),
    )
    list_dependency_changes = diff_tool(
        dependencies.list_dependency_changes,
        "List changed packages in manifests and lock files, minimum runtime first.",
        Command("deps", "diffchunk deps main...HEAD", json=dependencies.as_json),
    )
    list_commits = diff_tool(
        history.list_commits,
        "List or search the commits of a range or a period.",
        Command(
            "commits",
            'diffchunk commits --since "2 weeks"\ndiffchunk commits v1..v2 -p src/ --query "(?i)breaking" --bodies',
            json=history.as_json,
        ),
    )
    find_conflicts = other_tool(
        merges.find_conflicts,
        Needs.REPOSITORY,
        "Say whether two branches would conflict, in text or in code. Merges in memory and changes nothing.",
        Command(
            "conflicts",
            "diffchunk conflicts\ndiffchunk conflicts origin/main\ndiffchunk conflicts main feature --json",
            words=(Positional("OURS", ("ours",)), Positional("THEIRS", ("theirs",))),
            text=merges.as_text,
            json=merges.as_json,
        ),
    )
    start_review = diff_tool(
        records.start_review,
        "Pin a change in a record that outlasts this session, and deal its digest to readers. Gives the id and a plan.",
        Command(
            "record start",
            "diffchunk record start main...HEAD --readers 3\ndiffchunk record start --since rv-k3f9x2",
            json=records.start_as_json,
        ),
        writes=True,
    )
    add_finding = other_tool(
        findings.add_finding,
        Needs.NOTHING,
        "Record a finding on lines, a file (no line) or the change (no file). Check the line that the reply quotes.",
        Command(
            "record add",
            "diffchunk record add rv-k3f9x2 src/cart.py:12-14 'The total ignores tax.' --severity blocker\n"
            "diffchunk record add rv-k3f9x2 src/cart.py 'This file has no tests.'\n"
            "diffchunk record add rv-k3f9x2 . 'This is two changes in one.'",
            words=(
                Positional("ID", ("review",)),
                Positional("PLACE", ("file_path", "line", "end_line"), findings.parse_place),
                Positional("TEXT", ("text",)),
            ),
        ),
        writes=True,
    )
    update_finding = other_tool(
        findings.update_finding,
        Needs.NOTHING,
        "Reply to a finding, or say that it is fixed, dismissed or still open.",
        Command(
            "record update",
            "diffchunk record update rv-k3f9x2 f-7hq2m --state fixed\n"
            "diffchunk record update rv-k3f9x2 f-7hq2m --state dismissed --reply 'The caller adds the tax.'",
            words=(Positional("ID", ("review",)), Positional("FINDING", ("finding",))),
        ),
        writes=True,
    )
    get_review = other_tool(
        records.get_review,
        Needs.NOTHING,
        "Give a record's findings and what nobody has read yet, or list the records.",
        Command(
            "record show",
            "diffchunk record list\ndiffchunk record show rv-k3f9x2 --format github",
            words=(Positional("ID", ("review",)),),
            text=records.show_as_text,
            json=records.show_as_json,
            options=(Parameter("format", str, "text", records.EXPORT_FORMAT),),
            other_names=("record list",),
        ),
    )
    list_chunks = diff_tool(
        chunks.list_chunks,
        "List the chunks of a diff with their files and token counts.",
        Command(
            "list",
            "diffchunk list change.diff\ndiffchunk list -C ~/django v4.2..v5.2 --json",
            text=chunks.list_as_text,
            json=chunks.list_as_json,
        ),
        lenient=True,
    )
    get_chunk = diff_tool(
        chunks.get_chunk,
        "Read one chunk of the diff. The reply names the next.",
        Command(
            "chunk",
            "diffchunk chunk 3 change.diff\ndiffchunk chunk 1 main...HEAD --format annotated",
            words=(Positional("NUMBER", ("chunk_number",)),),
            prints_diff=True,
        ),
        offers_review=True,
        lenient=True,
    )
    get_file_diff = diff_tool(
        files.get_file_diff,
        "Read one file's changes, even if it was skipped.",
        Command(
            "file",
            "diffchunk file src/app.py main...HEAD -U 20\ndiffchunk file uv.lock --max-tokens 0",
            words=(Positional("PATH", ("file_path",)),),
            prints_diff=True,
        ),
        offers_review=True,
        lenient=True,
    )
    find_chunks_for_files = diff_tool(
        chunks.find_chunks_for_files,
        "Give the numbers of the chunks that hold matching files.",
        Command(
            "find",
            "diffchunk find '*.{js,ts}' change.diff",
            words=(Positional("PATTERN", ("pattern",)),),
            text=chunks.find_as_text,
            json=chunks.find_as_json,
        ),
        lenient=True,
    )
    load_diff = diff_tool(
        loading.load_diff,
        "Optional: set chunk size, filters, context or encoding for all readers of this diff.",
        lenient=True,
    )
    show_diff = diff_tool(
        cards.show_diff,
        "Show a change to the person as diff cards. You get only a short text back.",
        offers_review=True,
        has_view=True,
    )

    def current(self) -> str:
        """The `diffchunk://current` resource, which lists the diffs that are open."""
        return loading.open_diffs(self.navigator.loaded(), self.navigator.budget)
