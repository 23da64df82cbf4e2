"""The `diffchunk` program, and how each of its commands ends."""

import os
import signal
import sys
from typing import Any

import click

from diffchunk.cli.terminal import ProgressBar, complain
from diffchunk.errors import DiffchunkError, as_bug
from diffchunk.version import __version__
from diffchunk.work import progress
from diffchunk.work.workers import tune_interpreter

FINDINGS, ERROR, INTERRUPTED = 1, 2, 130
HELP = {"help_option_names": ["-h", "--help"], "max_content_width": 100}


class _Literal(click.Command):
    """On Windows, click would replace a pattern such as `*.py` with the files of the current folder."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        return super().main(*args, windows_expand_args=False, **kwargs)


class Command(_Literal):
    def __init__(self, *args: Any, examples: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        lines = "".join(f"\n  {line.strip()}" for line in examples.strip().splitlines())
        self.epilog = f"\b\nExamples:{lines}" if lines else self.epilog

    def invoke(self, ctx: click.Context) -> Any:
        if sys.platform != "win32" and signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # Otherwise the exit status of git or a reviewer is lost.
        tune_interpreter()
        try:
            with ProgressBar() as bar, progress.listening(bar.update):
                return super().invoke(ctx)
        except DiffchunkError as error:
            complain(error)
            sys.exit(ERROR)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        except OSError as error:
            complain(
                DiffchunkError(f"{error.strerror}: {error.filename or os.curdir}.", "Check the path and the disk.")
            )
            sys.exit(ERROR)
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except Exception as error:  # Python's own exit status would be 1, which means findings.
            complain(as_bug(error, "above"))
            sys.exit(ERROR)


class Group(_Literal, click.Group):
    command_class = Command


@click.group(
    cls=Group,
    context_settings=HELP,
    epilog="""\b
Examples:
  diffchunk digest main...HEAD      what to read of this branch
  diffchunk summary main...HEAD     its size and its risks
  diffchunk pr 123                  fetch a pull request, with its threads
  diffchunk open                    comment on uncommitted work in the browser
  diffchunk chunk 1 change.diff     the first chunk of a diff file
  git diff | diffchunk files -      from standard input
  diffchunk review main...HEAD      checks before a merge

Exit status: 0 fine, 1 findings (conflicts, a failed review), 2 an error.""",
)
@click.version_option(__version__, message="diffchunk %(version)s")
def main() -> None:
    """Review a change of any size.

    SOURCE is a diff file, - for standard input, or a range: A...B, A..B, a commit, staged, unstaged
    or working (the default).
    """
