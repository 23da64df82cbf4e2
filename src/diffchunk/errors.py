"""The one error that users see."""


class DiffchunkError(Exception):
    """Something that the user can mend: a cause and, apart from it, the next step."""

    def __init__(self, cause: str, hint: str = "") -> None:
        super().__init__(cause, hint)
        self.cause = cause
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.cause} {self.hint}".strip()


class SourceChanged(DiffchunkError):
    """The bytes behind an open diff changed or went away. Opening it again mends that."""

    def __init__(
        self,
        cause: str = "The diff changed while it was being read.",
        hint: str = "Wait until it is completely written, then try again.",
    ) -> None:
        super().__init__(cause, hint)


def as_bug(error: Exception, where: str) -> DiffchunkError:
    """Log a programming error with its traceback, and give what to tell the user. `where` names the log."""
    import logging

    logging.getLogger("diffchunk").error("diffchunk failed", exc_info=error)
    return DiffchunkError(
        f"diffchunk failed: {type(error).__name__}: {str(error)[:300]}.",
        f"This is a bug in diffchunk, not a fault of your input. Please report it with the traceback {where}.",
    )


def require_choice(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise DiffchunkError(f"Unknown {what} {value[:60]!r}.", f"Use one of: {', '.join(choices)}.")


def require_at_least(what: str, value: int, least: int) -> None:
    if value < least:
        raise DiffchunkError(f"{what} is {value}.", f"Use {least} or more.")
