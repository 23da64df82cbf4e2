"""Findings as Markdown: a whole report, and the comments that the hosts' formats are made of."""

from diffchunk import limits
from diffchunk.records.exports import markers
from diffchunk.records.exports.model import Export, gravest_first, replacement, suggestion_label
from diffchunk.records.model import DEFAULT_AUTHOR, Comment, Finding
from diffchunk.text.markdown import as_text, code_span, fenced
from diffchunk.text.plain import clip, count, one_line, visible

COMMENT_CHARACTERS = 60_000  # GitHub takes 65,536, which leaves room for a last sentence and the marker.
_REMARK_CHARACTERS = 4_000
_QUOTE_CHARACTERS = 300
_MOST_WITH_SUGGESTION = 40_000  # A finding must fit into a summary beside the remarks.


def as_markdown(export: Export) -> str:
    blocks = ["## diffchunk review", f"**{export.tally}.**", *(as_text(visible(each)) for each in export.remarks)]
    for finding in gravest_first(export.open):
        quote = visible(finding.line_text[:_QUOTE_CHARACTERS])
        blocks += [f"{_label(finding)} {place(finding)}", *([fenced(quote)] if quote.strip() else [])]
        blocks += [as_text(visible(finding.text)), *suggested(finding), *map(reply, finding.replies)]
    return "\n\n".join(blocks) + "\n"


def comment(finding: Finding, suggestion_tag: str = "", *, with_place: bool = False) -> str:
    """A finding as a comment of its own. `suggestion_tag` is what the host wants on the fence of a suggestion."""
    return markers.marked(_finding(finding, suggestion_tag, with_place), markers.finding_keys(finding))


def summary(export: Export, findings: list[Finding]) -> str:
    """The comment on the whole change, with as many as fit of the findings that get no comment of their own."""
    blocks = [f"**{export.tally}.**"]
    if earlier := len(export.open) - len(export.new):
        blocks.append(f"Raised earlier, and not repeated here: {count(earlier, 'open finding')}.")
    if remarks := "\n\n".join(export.remarks):
        blocks.append(prose(remarks, _REMARK_CHARACTERS))
    all_keys = [markers.key(markers.SUMMARY, markers.short_hash(export.head, export.tally, export.remarks))]
    size = sum(map(len, blocks))
    for done, finding in enumerate(gravest_first(findings)):
        item, its_keys = _finding(finding, "", with_place=True), markers.finding_keys(finding)
        size += len(" ".join([item, *its_keys])) + 2
        if size > COMMENT_CHARACTERS:
            blocks.append(
                f"{count(len(findings) - done, 'more finding')} did not fit here. The Markdown format has all."
            )
            break
        blocks.append(item)
        all_keys += its_keys
    return markers.marked("\n\n".join(blocks), all_keys)


def reply(said: Comment) -> str:
    return prose(said.text) if said.author == DEFAULT_AUTHOR else f"{_name(said.author)} wrote:\n\n{prose(said.text)}"


def place(finding: Finding) -> str:
    return code_span(clip(one_line(finding.place), 1000)) if finding.path else f"on {finding.place}"


def prose(text: str, most: int = limits.FINDING_CHARACTERS) -> str:
    """Users' text, cut to a length that fits a comment even when escaping makes it several times as long."""
    text = visible(text.replace("\r\n", "\n"))
    return as_text(text[:most]) + ("\n\nThe rest did not fit here. The Markdown format has all." if text[most:] else "")


def suggested(finding: Finding, tag: str = "") -> list[str]:
    """The blocks that show a finding's suggestion. With a tag, the host offers to apply it."""
    if finding.suggestion is None:
        return []
    if tag and (text := replacement(finding)) is not None:
        return [fenced(text, tag)]
    if not finding.suggestion:
        return [f"{suggestion_label(finding)}: remove these lines."]
    return [f"{suggestion_label(finding)}:", fenced(visible(finding.suggestion))]


def with_suggestion(text: str, finding: Finding, tag: str = "") -> str:
    """A comment's text and then the suggestion, which is never cut short."""
    whole = "\n\n".join([text, *suggested(finding, tag)])
    fits = finding.suggestion is None or len(whole) <= _MOST_WITH_SUGGESTION
    return whole if fits else f"{text}\n\nThe suggestion did not fit here. The Markdown format has it."


def _finding(finding: Finding, suggestion_tag: str, with_place: bool) -> str:
    heading = _label(finding) + (f" {place(finding)}" if with_place else "")
    return with_suggestion(f"{heading}\n\n{prose(finding.text)}", finding, suggestion_tag)


def _label(finding: Finding) -> str:
    notes = [f"by {_name(finding.author)}"] if finding.author != DEFAULT_AUTHOR else []
    notes += ["outdated"] if finding.outdated else []
    notes += ["to be rechecked"] if finding.recheck else []
    return f"**{finding.severity}**" + (f" ({', '.join(notes)})" if notes else "")


def _name(author: str) -> str:
    return code_span(clip(one_line(author), 100) or "?")
