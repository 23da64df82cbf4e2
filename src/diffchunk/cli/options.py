"""The options that commands share, and what they add up to."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from diffchunk.api.navigator import Navigator, Source
from diffchunk.chunking.budget import DEFAULT_MAX_TOKENS
from diffchunk.chunking.settings import Settings
from diffchunk.errors import DiffchunkError
from diffchunk.git.files import holds_repository
from diffchunk.git.model import INDEX, Revisions
from diffchunk.records.model import Review
from diffchunk.sources.loading import DiffFile, DiffStream
from diffchunk.tools.catalog import Tools

Function = Callable[..., Any]

repo = click.option("-C", "repo", type=click.Path(), metavar="REPO", help="A folder of the repository. Default: here.")
max_tokens = click.option(
    "--max-tokens",
    type=int,
    default=DEFAULT_MAX_TOKENS,
    envvar="DIFFCHUNK_MAX_TOKENS",
    show_default=True,
    show_envvar=True,
    help="The budget of a reply; 0 for none.",
)
editor_url = click.option(
    "--editor-url",
    envvar="DIFFCHUNK_EDITOR_URL",
    show_envvar=True,
    metavar="URL",
    help="What a card's links open, with {path} and {line}. Default: VS Code.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
pattern = click.option("-p", "--pattern", default="", help="Only these paths: comma-separated gitignore patterns.")

_SOURCE = [
    click.argument("source", required=False, default="", type=click.Path(allow_dash=True, readable=False)),
    repo,
    click.option("--since", default="", help='A period ("2 weeks"), a record\'s id, or with A...B an earlier head.'),
    click.option("--review", default="", metavar="ID", help="The change of a review record, in place of SOURCE."),
    click.option("--include", "--include-patterns", "include_patterns", help="Put only these files in chunks."),
    click.option("--exclude", "--exclude-patterns", "exclude_patterns", help="Leave these files out of chunks."),
    click.option("--skip-trivial/--no-skip-trivial", default=Settings.skip_trivial, help="Skip whitespace-only files."),
    click.option("--skip-generated/--no-skip-generated", default=Settings.skip_generated, help="Skip generated files."),
    click.option("-U", "--context-lines", type=int, help="Unchanged lines round each change."),
    click.option("--max-chunk-lines", default=Settings.max_chunk_lines, show_default=True),
    click.option("--encoding", help="For content that is not UTF-8, such as latin-1."),
    max_tokens,
]


def navigator(max_tokens: int = DEFAULT_MAX_TOKENS, shell: bool = True, **options: Any) -> Navigator:
    return Navigator(max_tokens, shell=shell, **options)


@dataclass(frozen=True)
class Job:
    """What a command that takes SOURCE is to work on."""

    tools: Tools
    source: Source
    repo: str | None


def with_source(command: Function) -> Function:
    """Adds SOURCE and the settings, and hands them to the command as one `Job`."""

    @wraps(command)
    def run(source: str, repo: str | None, since: str, review: str, max_tokens: int, **options: Any) -> Any:
        if review and (source or since):
            raise DiffchunkError("--review stands in place of SOURCE and --since.", "Give one or the other.")
        settings = Settings(**{field.name: options.pop(field.name) for field in fields(Settings)})
        named = Review(review.strip(), repo_path=repo or "") if review else _source(source, repo, since)
        return command(Job(Tools(navigator(max_tokens), settings), named, repo), **options)

    for parameter in reversed(_SOURCE):
        run = parameter(run)
    return run


def _source(text: str, repo: str | None, since: str) -> Source:
    if text != "-" and not _names_a_file(text, repo):
        # Inside a hook, what is staged may be in an index of git's choosing.
        index = os.environ.get("GIT_INDEX_FILE") if text.endswith(INDEX) and text != "unstaged" and not repo else None
        return Revisions(repo or os.curdir, text, since, index and os.path.abspath(index))
    return DiffStream(sys.stdin.buffer, since) if text == "-" else DiffFile(text, since)


def _names_a_file(text: str, repo: str | None) -> bool:
    """No revision starts like a path. Other names are files if they exist, unless -C says that a range is meant."""
    if os.path.isabs(text) or text in (".", "..") or text.startswith(("./", "../", ".\\", "..\\", "~")):
        return True
    if text.startswith(("https://", "http://")):
        return False
    if text.endswith((".diff", ".patch", "/")):
        return True
    if repo or not text:
        return False
    here = Path.cwd()
    in_repository = any(holds_repository(above) or (above / "HEAD").exists() for above in (here, *here.parents))
    if os.path.exists(text) and not os.path.isdir(text):
        return True
    return not in_repository and "." in text and ".." not in text
