"""Review records: the plan, findings, and what is still unread."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Annotated, Any

from diffchunk.api.open_diff import FILE_SIDES
from diffchunk.api.reviews import Reviews
from diffchunk.errors import DiffchunkError
from diffchunk.records.exports import FORMATS, exported
from diffchunk.records.model import DEFAULT_SEVERITY, SEVERITIES, Finding, Plan, Record
from diffchunk.text import clip, count, one_line, some, visible
from diffchunk.tools.arguments import Offset
from diffchunk.tools.call import Call, DiffCall
from diffchunk.tools.declaration import Argument
from diffchunk.tools.digest import digest_parts
from diffchunk.tools.fitting import bracketed, split_text

_PLACE = re.compile(r"(.+):L?(\d{1,12})(?:-L?(\d{1,12}))?", re.DOTALL)

_ReviewId = Annotated[str, Argument("From start_review.")]


def start_review(
    call: DiffCall,
    readers: Annotated[int, Argument("How many share the reading.")] = 1,
    max_read_tokens: Annotated[int, Argument("For all readers together; 0: no limit.")] = 0,
) -> str:
    record = _started(call, readers, max_read_tokens)
    plan, spell = record.plan, call.spelling.without_source().call
    everything = list(range(1, len(plan.parts) + 1))
    head = f"Review {record.id}: {count(len(everything), 'part')}, about {count(plan.tokens(everything), 'token')}.\n"
    head += (
        f"Read with {spell('get_digest', review=record.id, part=1)}, then {spell('add_finding', review=record.id)}.\n"
    )
    rows = [f"Left out: {_parts(plan, plan.left_out)}"] if plan.left_out else []
    if record.findings:
        outdated = sum(finding.outdated for finding in record.findings)
        rows.append(f"Carried over: {count(len(record.findings), 'finding')}, of which {outdated} outdated.")
    rows += [f"Reader {number}: {_parts(plan, parts)}" for number, parts in enumerate(plan.readers, 1) if parts]
    if idle := plan.readers.count([]):
        rows.append(f"There is no part for {count(idle, 'reader')}.")
    text = head + "\n".join(rows) + "\n"
    if not call.budget.fits(text):
        more = f"\n[The rest: {spell('get_review', review=record.id)}]\n"
        text = call.budget.less(more).clip(text) + more
    return bracketed(call.notes(call.opened.warnings), call.budget.less(text).at_most(300)) + text


def start_as_json(call: DiffCall, readers: int, max_read_tokens: int) -> object:
    record = _started(call, readers, max_read_tokens)
    return {"review": record.id, **_plan_record(record.plan)}


def _started(call: DiffCall, readers: int, max_read_tokens: int) -> Record:
    return Reviews(call.navigator).start(
        call.source, call.opened.settings, lambda opened: digest_parts(opened, call.budget), readers, max_read_tokens
    )


def add_finding(
    call: Call,
    review: _ReviewId,
    file_path: Annotated[str, Argument()],
    line: Annotated[int, Argument()],
    text: Annotated[str, Argument()],
    side: Annotated[str, Argument("old: a removed line.", FILE_SIDES)] = FILE_SIDES[0],
    end_line: Annotated[int | None, Argument(in_commands=False)] = None,
    severity: Annotated[str, Argument(choices=SEVERITIES)] = DEFAULT_SEVERITY,
) -> str:
    given = Finding(file_path, line, text, severity, side, end_line)
    finding, number, is_new = Reviews(call.navigator).add_finding(review, given)
    reply = f"Finding {number} {'recorded' if is_new else 'was recorded already'} at {one_line(finding.place)}"
    reply += "" if finding.first else ", outside the change's hunks"
    return call.budget.clip(f"{reply}:\n{line} {clip(finding.line_text, 300)}\n")


def parse_place(text: str) -> tuple[str, int, int | None]:
    """place = path ":" line ["-" line]"""
    if not (match := _PLACE.fullmatch(text)):
        raise DiffchunkError(
            f"Can't read {clip(text, 100)!r} as a place.", "Write it like cart.py:12 or cart.py:12-15."
        )
    return match[1], int(match[2]), int(match[3]) if match[3] else None


def get_review(
    call: Call, review: Annotated[str, Argument("Without it, the records are listed.")] = "", offset: Offset = 0
) -> str:
    if not review.strip():
        listed = call.navigator.store.list()
        rows = [
            one_line(f"{r.id} {r.created[:10]} {r.name} in {r.place}, {count(r.findings, 'finding')}") for r in listed
        ]
        return call.page_of(count(len(listed), "review record"), rows, offset)
    record = Reviews(call.navigator).get(review)
    head = f"Review {record.id} of {one_line(record.name)}, started {record.created[:10]}: "
    head += count(len(record.findings), "finding")
    room = call.budget.share(0.4)
    rows = [piece.rstrip("\n") for row in _record_rows(record) for piece in split_text(row, room)]
    return call.page_of(head, rows, offset)


def show_as_text(call: Call, review: str, offset: int, format: str) -> str:
    if format == "text":
        return get_review(call, review, offset)
    if not review.strip():
        raise DiffchunkError("An export is of one record.", "Give its ID. `diffchunk record list` has them.")
    return exported(Reviews(call.navigator).export(review), format)


def show_as_json(call: Call, review: str, format: str) -> object:
    if format != "text":
        raise DiffchunkError("--json and --format are two ways to print a record.", "Give one of them.")
    if not review.strip():
        return {"reviews": [record._asdict() for record in call.navigator.store.list()]}
    record = Reviews(call.navigator).get(review)
    fields = ("path", "line", "end_line", "side", "severity", "text", "line_text", "outdated")
    return {
        "review": record.id,
        **_plan_record(record.plan),
        "unread_parts": record.unread_parts,
        "findings": [{name: getattr(finding, name) for name in fields} for finding in record.findings],
    }


EXPORT_FORMAT = Argument("For posting; see the manual.", ("text", *FORMATS))


def _record_rows(record: Record) -> Iterator[str]:
    plan, unread = record.plan, record.unread_parts
    yield f"Not yet served to anyone: {_parts(plan, unread)}" if unread else "Every part has been served."
    for number, parts in enumerate(plan.readers, 1) if len(plan.readers) > 1 else ():
        if left := [part for part in parts if part in unread]:
            yield f"Reader {number} has left: {_numbers(left)}"
    if left_out := [part for part in plan.left_out if part in unread]:
        yield f"Left out of the plan: {_numbers(left_out)}"
    if record.also_read:
        yield one_line(f"Also looked at: {some(record.also_read)}")
    for number, finding in enumerate(record.findings, 1):
        text = visible(finding.text).replace("\n", "\n  ")
        state = ", outdated" if finding.outdated else ""
        yield f"{number}. {finding.severity}{state} {one_line(finding.place)}: {text}"


def _plan_record(plan: Plan) -> dict[str, Any]:
    readers = [{"parts": parts, "tokens": plan.tokens(parts)} for parts in plan.readers]
    return {"parts": len(plan.parts), "readers": readers, "left_out": plan.left_out}


def _parts(plan: Plan, numbers: list[int]) -> str:
    parts = [plan.parts[number - 1] for number in numbers]
    topics = dict.fromkeys(topic for part in parts for topic in part.about.split(", ") if topic)
    paths = sorted({path for part in parts for path in part.paths})
    files = some([clip(one_line(path), 60) for path in paths], 3) if len(paths) <= 3 else count(len(paths), "file")
    about = "; ".join(filter(None, [count(plan.tokens(numbers), "token"), ", ".join(topics), files]))
    return f"{'part' if len(numbers) == 1 else 'parts'} {_numbers(numbers)} ({about})"


def _numbers(numbers: Iterable[int]) -> str:
    """Such as 1-3, 7."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
