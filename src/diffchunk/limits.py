"""Limits, all well above real use. docs/limits.md states them."""

from diffchunk.errors import DiffchunkError

MB = 1 << 20

DIFF_BYTES = 2048 * MB
LINE_BYTES = 256 * MB
PREAMBLE_BYTES = 64 * MB
WORKING_FILE_BYTES = 256 * MB
READ_BYTES = 64 * MB  # This is for a file that is read whole: a manifest, or one that is shown or searched.
COPIED_BYTES = 512 * MB  # A review record or a replay keeps a copy of at most this much.
FINDING_CHARACTERS = 10_000
WAIT_SECONDS = 50  # A call waits this long for a person's remarks. Clients give up on a call after 60.
HOST_FILE_LINES = 20_000  # A code host hides the diff of a file that is past this limit or the next.
HOST_FILE_BYTES = 500_000
READERS = 100
PARSE_BYTES = 2 * MB
PARSE_SECONDS = 10
FUNCTION_LINES = 100  # A longer function is not given whole as context.
EXPLAINED_SYMBOLS = 50
SYMBOL_CHARACTERS = 1000
SEARCH_CONTEXT_LINES = 50
LOG_BYTES = 1024 * MB
PAGE_LINES = 1_000_000
PAGE_COLOURED_BYTES = 8 * MB  # Hunks get this much, and context as much again. In the live page, each file does.
PAGE_FILE_BYTES = 1 * MB  # A larger file has no more context on a page.
PAGE_CONTEXT_BYTES = 32 * MB
PATTERN_CHARACTERS = 10_000
OPEN_DIFFS = 8
CACHE_BYTES = 4096 * MB
CACHE_SECONDS = 7 * 24 * 3600
RENAME_BYTES = 128 * MB


def check_diff_size(size: int) -> None:
    if size > DIFF_BYTES:
        raise DiffchunkError(
            f"The diff is larger than the limit of {DIFF_BYTES // MB:,} MB.",
            "Use a narrower range, or make one diff for each folder.",
        )
