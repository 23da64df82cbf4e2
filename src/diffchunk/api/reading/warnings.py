"""Warnings that depend on which part of a diff is served."""

from diffchunk.chunking.settings import GIT_CONTEXT
from diffchunk.diff.model import Section
from diffchunk.text.plain import one_line, some


def context_warnings(context_lines: int | None) -> list[str]:
    """The warning for a diff file of which more context is asked than git gives by default."""
    if (context_lines or 0) <= GIT_CONTEXT:
        return []
    return ["A diff file has only the context that it was made with. A repository can give more."]


def warnings_about(sections: list[Section]) -> list[str]:
    warnings = [section.warning for section in sections if section.warning]
    if undecodable := [one_line(section.path) for section in sections if section.undecodable]:
        warnings.append(
            f"Bytes that are not UTF-8 are shown as \\xNN in {some(undecodable, 3)}. "
            "Set the `encoding` option (such as latin-1) to read them."
        )
    return warnings
