"""The row that points from a changed definition to its callers."""

from diffchunk.digest.model import Caller, Callers, FileDigest
from diffchunk.digest.text.entries import Row
from diffchunk.text.plain import one_line


def with_callers(rows: list[Row], file: FileDigest, *, only_signatures: bool) -> list[Row]:
    """Each such row ends the rows of its definition."""
    rows = list(rows)
    for callers in file.callers:
        if callers.has_new_signature or not only_signatures:
            own = [at for at, row in enumerate(rows) if row.place.partition(" (")[0] == callers.name]
            text = _text(callers, file.path, 2 if only_signatures else len(callers.first))
            if own:
                rows.insert(own[-1] + 1, Row(rows[own[-1]].place, text))
            elif callers.has_new_signature:
                rows.append(Row(callers.name, text))
    return rows


def _text(callers: Callers, home: str, most: int) -> str:
    named = ", ".join(_named(caller, home) for caller in callers.first[:most])
    left = callers.total - len(callers.first[:most])
    rest = f" and {left:,}{'+' * callers.may_be_more} more" if left else " and maybe more" * callers.may_be_more
    return one_line(f"(callers outside the change: {named}{rest})")


def _named(caller: Caller, home: str) -> str:
    place = f"line {caller.line}" if caller.path == home else f"{caller.path}:{caller.line}"
    return f"{caller.within} {place}".strip() + ("" if caller.is_sure else " by name")
