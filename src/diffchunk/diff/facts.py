"""What a heading says about a file besides its name. Chunks, the digest and cards all say it this way."""

from collections.abc import Iterable


def file_facts(status: str, remarks: Iterable[str], *, is_binary: bool = False, commit: str | None = None) -> list[str]:
    """`status` is in the caller's words, and empty for a plain edit. Empty remarks are left out."""
    facts = [status, "binary" if is_binary else "", *remarks, f"commit {commit[:10]}" if commit else ""]
    return list(filter(None, facts))


def in_brackets(facts: list[str]) -> str:
    return f"({', '.join(facts)})" if facts else ""
