"""The digest, part by part."""

from typing import Annotated, Any

from diffchunk.api.checks.slips import slips_and_warnings, slips_in
from diffchunk.api.open_diff import OpenDiff
from diffchunk.api.questions.digest_view import DigestView
from diffchunk.api.reading.pages import require_in_range
from diffchunk.api.reviewing.reviews import Reviews
from diffchunk.chunking.budget import Budget
from diffchunk.digest.model import Fate, Topic
from diffchunk.digest.records import caller_records, import_records, oddity_record, place_records, repeat_record
from diffchunk.digest.text.entries import Entry, Row
from diffchunk.digest.text.notation import FULL_LEGEND, legend_for
from diffchunk.digest.text.parts import Part, cut_into_parts
from diffchunk.errors import DiffchunkError
from diffchunk.records import store
from diffchunk.records.model import Finding
from diffchunk.text.plain import count, one_line, some
from diffchunk.tools.arguments import Category, Pattern
from diffchunk.tools.arguments import Part as PartNumber
from diffchunk.tools.call import DiffCall
from diffchunk.tools.declaration import Argument
from diffchunk.tools.fitting import bracketed
from diffchunk.tools.uses import use_records, use_rows, use_tally

Comments = Annotated[
    bool, Argument("If false, lines that hold only a comment are just counted.", flags=("--comments/--no-comments",))
]

_CLASSES = {
    Fate.SHOWN: "shown",
    Fate.MOVED: "moved unchanged",
    Fate.REPEATED: "in repeated edits",
    Fate.LAYOUT: "layout only",
    Fate.IMPORTS: "in imports",
    Fate.COMMENTS: "in comments",
    Fate.REMOVED: "in removed code",
    Fate.GENERATED: "in generated files",
}
_BEAR_ON_IT = ("include_patterns", "exclude_patterns", "encoding")
_NOTES_SHARE = 0.015
_SLIPS_OF_A_CHECK = 10
_FRAME = "Part 0000 of 0000.\n[Next: --part 0000 --no-comments]\n"
_RECORDED_FRAME = _FRAME.replace(" --no-comments", "")


def get_digest(
    call: DiffCall, part: PartNumber = 1, pattern: Pattern = "", category: Category = "", comments: Comments = True
) -> str:
    call = call.scoped(pattern, category)
    if part == 1:
        call.opened.retry_digest()
    body, last = _recorded_part(call, part) if comments and _is_as_recorded(call) else _fresh_part(call, part, comments)
    kept = "" if comments else f" {call.spelling.argument('comments', False)}"
    following = f"Next: {call.spelling.argument('part', part + 1)}{kept}" if part < last else "End of the digest"
    text = f"Part {part} of {last}.\n{body}[{following}]\n"
    notes = call.notes(call.opened.warnings if part == 1 else [], _BEAR_ON_IT)
    if part == 1 and f" {_CLASSES[Fate.REMOVED]}" in body:
        reader = (
            call.spelling.call("read_file", side="old") if call.opened.resolved else call.spelling.call("get_file_diff")
        )
        notes.insert(0, f"To read removed code: {reader}")
    return bracketed(notes, call.budget.less(text)) + text


def _is_as_recorded(call: DiffCall) -> bool:
    if not call.review or call.opened.scope.arguments():
        return False
    recorded, now = call.navigator.store.pin(call.review).settings, call.opened.settings.changed()
    return all(recorded.get(name) == now.get(name) for name in _BEAR_ON_IT)


def _fresh_part(call: DiffCall, number: int, comments: bool) -> tuple[str, int]:
    """The text, and how many parts there are. In a record, a scope's files count once all of its parts are served."""
    parts = digest_parts(call.opened, call.budget, comments)
    require_in_range("part", number, len(parts))
    if call.review:
        scope = f"{call.opened.scope} {call.opened.settings} {call.budget}{'' if comments else ' no comments'}"
        with call.counting() as reviews:
            served = reviews.note(call.review, store.SCOPED_PART, [f"{scope} {number}"])
            if all(f"{scope} {other}" in served for other in range(1, len(parts) + 1)):
                reviews.note(call.review, store.FILE, (file.path for file in call.opened.included))
    return parts[number - 1].text, len(parts)


def _recorded_part(call: DiffCall, number: int) -> tuple[str, int]:
    """All readers of a record get the same parts, whatever their server's budget or version."""
    assert call.review
    reviews = Reviews(call.navigator)
    plan = reviews.planned(call.review, lambda opened: digest_parts(opened, call.budget)).plan
    require_in_range("part", number, len(plan.parts))
    text = reviews.part(call.review, number)
    if not call.budget.less(_RECORDED_FRAME).fits(text):
        raise DiffchunkError(
            f"This record's parts were cut for a budget of {plan.max_tokens or 'any number of'} tokens, "
            "and this one doesn't fit.",
            "Raise --max-tokens, start a record here, or read it with the pattern *.",
        )
    with call.counting():
        reviews.note(call.review, store.PART, [str(number)])
    return text, len(plan.parts)


def digest_parts(opened: OpenDiff, budget: Budget, comments: bool = True) -> list[Part]:
    """The parts, each with the legend. They depend on the diff, the scope, the budget and the checks' settings."""
    view = _view(opened, comments)
    if budget not in view.parts:
        room = budget.share(1 - _NOTES_SHARE).less(_FRAME)
        legend = FULL_LEGEND if room.share(0.2).fits(FULL_LEGEND) else ""
        entries = [*_overview(opened, view), *view.entries()]
        first_room = room.share(0.93 if opened.warnings else 1).less(legend)
        parts = cut_into_parts(entries, first_room, room.less(legend))
        for part in parts if legend else ():
            part.text = legend_for(part.text) + part.text
        view.parts[budget] = parts
    return view.parts[budget]


def _view(opened: OpenDiff, comments: bool) -> DigestView:
    return opened.digest if comments else opened.digest.without_comments


def _overview(opened: OpenDiff, view: DigestView) -> list[Entry]:
    totals = view.totals()
    classes = ", ".join(f"{totals[fate]:,} {words}" for fate, words in _CLASSES.items() if totals[fate])
    rows = [
        f"{count(len(view.files), 'file')}, {count(totals.total(), 'changed line')}{': ' if classes else ''}{classes}."
    ]
    if opened.resolved and opened.resolved.since:
        rows.append(f"{one_line(opened.resolved.since)}.")
    if tally := use_tally(view.broken):
        rows.append(f"{tally}.")
    if not opened.resolved:
        rows.append("A diff file is compared by lines alone, and its uses are not checked.")
    if unread := [one_line(f"{file.path} ({file.reason})") for file in view.broken.not_parsed]:
        rows.append(f"Not parsed, so compared by lines: {some(unread)}.")
    if missing := [one_line(path) for path in view.whole.unread]:
        rows.append(f"Not searched for old names, since the repository lacks their content: {some(missing)}.")
    slips, warnings = slips_and_warnings(opened)
    return [
        Entry(Topic.TOTALS, "", [], [Row("", row) for row in rows + warnings]),
        Entry(Topic.LEFT_BEHIND, "", [], [Row("", row) for row in _slip_rows(slips)]),
        Entry(Topic.BROKEN, "", [], [Row("", row) for row in use_rows(view.broken)]),
    ]


def _slip_rows(slips: list[Finding]) -> list[str]:
    """Each check gets a few rows, so that a flood from one hides neither the others nor the change."""
    rows = []
    for check in dict.fromkeys(slip.check for slip in slips):
        own = [slip for slip in slips if slip.check == check]
        rows += [one_line(f"{slip.place} {slip.text}") for slip in own[:_SLIPS_OF_A_CHECK]]
        if len(own) > _SLIPS_OF_A_CHECK:
            rows.append(
                f"and {len(own) - _SLIPS_OF_A_CHECK:,} more of {check}: give a pattern, or see `diffchunk review`"
            )
    return rows


def as_json(call: DiffCall, pattern: str, category: str, comments: bool) -> object:
    opened = call.scoped(pattern, category).opened
    view = _view(opened, comments)
    models = {file.index: file for file in view.whole.files}
    files: list[dict[str, Any]] = [
        {
            "path": file.path,
            "old_path": file.old_path,
            "lines": [
                {"side": "new" if run.sign == "+" else "old", "first": run.first, "last": run.last, "class": run.fate}
                | ({"from": run.source} if run.source else {})
                for run in runs
            ],
            "places": place_records(models[index], view.reading),
            "imports": import_records(models[index]),
            "callers": caller_records(models[index]),
        }
        for index, (file, runs) in zip(view.files, view.runs(), strict=True)
    ]
    totals, repeats = view.totals(), view.whole.repeats if view.reading.folds_repeats else []
    return {
        "changed_lines": totals.total(),
        "totals": {fate: totals[fate] for fate in Fate},
        "parts": len(digest_parts(opened, call.budget, comments)),
        "files": files,
        "repeats": [repeat_record(each) for each in repeats if not view.files.keys().isdisjoint(each.files)],
        "exceptions": [
            oddity_record(each) for each in view.whole.oddities if not view.files.keys().isdisjoint(each.files)
        ],
        "left_behind": [
            {"check": slip.check, "path": slip.path, "line": slip.line, "message": slip.text}
            for slip in slips_in(opened)
        ],
        **use_records(view.broken),
        "warnings": opened.warnings,
    }
