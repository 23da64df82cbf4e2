"""Commands that look after the installation: the cache and shell completion."""

import click

from diffchunk import limits
from diffchunk.cli import options
from diffchunk.cli.program import Command, Group, main
from diffchunk.cli.terminal import say
from diffchunk.text.plain import count


@click.group(cls=Group)
def cache() -> None:
    """Look at the cache, or empty it. It also cleans up by itself."""


@cache.command()
def info() -> None:
    """Say where the cache is and how large."""
    store = options.navigator().cache
    entries, size = store.usage()
    say(
        f"{store.home}\n{count(entries, 'item')}, {size / limits.MB:,.1f} MB "
        f"of at most {limits.CACHE_BYTES // limits.MB:,} MB; "
        f"each is kept for {limits.CACHE_SECONDS // 86400} days after its last use"
    )


@cache.command()
def clear() -> None:
    """Remove everything in the cache."""
    store = options.navigator().cache
    before = store.usage()[0]
    store.clear()
    left = store.usage()[0]
    say(f"Removed {count(before - left, 'item')}.")
    if left:
        say(f"{left} could not be removed from {store.folder}.")


@click.command(
    cls=Command,
    examples="""
        eval "$(diffchunk completion bash)"    # in ~/.bashrc; the same for zsh
        diffchunk completion fish > ~/.config/fish/completions/diffchunk.fish
    """,
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a script for tab completion."""
    from click.shell_completion import shell_complete

    shell_complete(main, {}, "diffchunk", "_DIFFCHUNK_COMPLETE", f"{shell}_source")


COMMANDS = [cache, completion]
