"""Definitions with their callers, callees, overrides, tests and history."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from typing import Annotated, Any

from diffchunk.errors import DiffchunkError, require_at_least, require_choice
from diffchunk.explain.model import USUAL_ASPECTS, Aspect, Explanation, Line, Origin, Status, Unanswered, Use
from diffchunk.text.plain import clip, count, number_runs, one_line, some
from diffchunk.tools.arguments import Offset
from diffchunk.tools.call import DiffCall
from diffchunk.tools.declaration import Argument
from diffchunk.tools.fitting import LISTING_SHARE
from diffchunk.tools.sharing import Group, Listing, Row, shared

_Symbols = Annotated[str, Argument("Comma-separated: Cart.total, cart.py:total or cart.py:41.", takes_list=True)]
_Show = Annotated[str, Argument("Also: old, history (of removed lines).", takes_list=True)]

_USUAL = ",".join(USUAL_ASPECTS)
_FIRST_ROWS = {Aspect.OVERRIDES: 10, Aspect.CALLERS: 15, Aspect.CALLEES: 15, Aspect.TESTS: 6, Aspect.HISTORY: 8}
_FIRST_CHOICES = 20
_LONGEST_LINE = 500
_FRAMES_SHARE = 0.6
_LEGEND = "[? = matched by name alone. Uses in strings, templates and other languages are not seen.]\n"


def explain_symbol(call: DiffCall, symbols: _Symbols, show: _Show = _USUAL, offset: Offset = 0) -> str:
    require_at_least("offset", offset, 0)
    aspects = _aspects(show)
    answers = call.opened.explain(_names(symbols), aspects)
    if not any(answer.explanation or (answer.unanswered and answer.unanswered.choices) for answer in answers):
        reasons = [f"{clip(each.asked, 100)}: {each.reason}" for _, each in answers if each]
        raise DiffchunkError(call.budget.share(0.8).clip(one_line(" ".join(reasons))))
    groups = []
    for explanation, unanswered in answers:
        if explanation:
            groups.append(_group(call, explanation, aspects, offset))
        elif unanswered:
            groups.append(_choices(call, unanswered, offset))
    head = call.preamble(call.opened.source_warnings, only=["encoding"])
    legend = _LEGEND if {Aspect.CALLERS, Aspect.CALLEES, Aspect.TESTS, Aspect.OVERRIDES} & set(aspects) else ""
    room = call.budget.share(LISTING_SHARE).less(head + legend)
    kept, left_out = _those_with_room(call, groups, [answer.asked for answer in answers])
    text = head + shared(kept, room.less(left_out)) + left_out + legend
    if not call.budget.fits(text):
        raise DiffchunkError("The budget has no room for this.", "Ask for one symbol, and show one thing at a time.")
    return text


def as_json(call: DiffCall, symbols: str, show: str) -> object:
    answers = call.opened.explain(_names(symbols), _aspects(show))
    unanswered = [
        {"asked": each.asked, "reason": each.reason, "choices": [choice._asdict() for choice in each.choices]}
        for _, each in answers
        if each
    ]
    found = [_record(each) for each, _ in answers if each]
    return {"symbols": found, "unanswered": unanswered, "warnings": call.opened.source_warnings}


def _names(symbols: str) -> list[str]:
    """A comma inside parentheses, as in a pasted signature, parts nothing."""
    names = (name.strip(" `\t") for name in re.split(r"[,\n]", re.sub(r"\([^()]*\)(?=`?\s*(?:,|$))", "", symbols)))
    return list(dict.fromkeys(filter(None, names)))


def _aspects(show: str) -> list[Aspect]:
    words = show.replace(",", " ").split() or list(USUAL_ASPECTS)
    for word in words:
        require_choice("show", word, tuple(Aspect))
    return [aspect for aspect in Aspect if aspect in words]


def _those_with_room(call: DiffCall, groups: list[Group], names: list[str]) -> tuple[list[Group], str]:
    """The first groups, as long as their titles leave room for rows, and a note that names the others."""
    room, kept = call.budget.share(_FRAMES_SHARE).less(groups[0].text()), 1
    while kept < len(groups) and room.fits(groups[kept].text()):
        room, kept = room.less(groups[kept].text()), kept + 1
    if kept == len(groups):
        return groups, ""
    rest = call.budget.share(0.15).clip(one_line(",".join(names[kept:])))
    return groups[:kept], f"[No room for the last {count(len(names) - kept, 'symbol')}. Ask again for: {rest}]\n"


def _choices(call: DiffCall, unanswered: Unanswered, offset: int) -> Group:
    def footer(left: int, next_offset: int) -> str:
        return f"[{left:,} more: {call.spelling.call('explain_symbol', symbols=unanswered.asked, offset=next_offset)}]"

    rows = [
        Row(one_line(f"  {each.path}:{each.name} ({each.kind}, line {each.line}, {each.status})"))
        for each in unanswered.choices
    ]
    most = None if offset or call.budget.is_unlimited else _FIRST_CHOICES
    head = one_line(f"## {clip(unanswered.asked, 100)}: {unanswered.reason}")
    return Group(head, [Listing("", rows, footer, offset, most)])


def _group(call: DiffCall, found: Explanation, aspects: list[Aspect], offset: int) -> Group:
    """With several aspects, the first page has only the start of each list."""
    is_first_look = len(aspects) > 1 and not offset and not call.budget.is_unlimited
    if Aspect.CALLERS in aspects and not offset:
        aspects = [aspect for aspect in Aspect if aspect in aspects or aspect is Aspect.OVERRIDES]
    listings = []
    for aspect in aspects:

        def footer(left: int, next_offset: int, aspect: Aspect = aspect) -> str:
            following = call.spelling.call("explain_symbol", symbols=found.asked, show=aspect, offset=next_offset)
            return one_line(f"[{left:,} more: {following}]")

        title, rows = _listed(found, aspect, aspects)
        is_beside_callers = aspect is Aspect.OVERRIDES and len(aspects) > 1 and not call.budget.is_unlimited
        most = _FIRST_ROWS.get(aspect) if is_first_look or is_beside_callers else None
        appetite = 3 if aspect in (Aspect.DEFINITION, Aspect.OLD) else 1
        listings.append(Listing(title, rows, footer, offset, most, appetite))
    was = f"{found.old_path}:{found.old_name}"
    moved = f", was {was}" if found.old_path and was != f"{found.path}:{found.name}" else ""
    head = f"## {found.name} ({found.kind}, {found.status}{moved}) {found.path}:{found.line}"
    return Group("\n".join(map(one_line, [head, *found.notes])), listings)


def _listed(found: Explanation, aspect: Aspect, aspects: list[Aspect]) -> tuple[str, list[Row]]:
    """The title and the rows of one aspect."""
    is_removed = found.status is Status.REMOVED
    match aspect:
        case Aspect.DEFINITION if is_removed:
            return "", [] if Aspect.OLD in aspects else _code(found.old, "-")
        case Aspect.DEFINITION:
            return "", _code(found.definition, "+")
        case Aspect.OLD if found.status in (Status.ADDED, Status.UNCHANGED) and Aspect.DEFINITION in aspects:
            return "", []
        case Aspect.OLD:
            return "Old version:" if found.old else "Old version: none.", _code(found.old, "-")
        case Aspect.OVERRIDES:
            return "Overrides: none found." if aspects == [aspect] and not found.relatives else "", _relatives(found)
        case Aspect.CALLERS:
            return _callers_title(found.callers, is_removed), list(map(_caller, found.callers))
        case Aspect.CALLEES if is_removed:
            return "", _callees(found)
        case Aspect.CALLEES:
            return "Calls:" if found.callees else "Calls: nothing found here.", _callees(found)
        case Aspect.TESTS:
            return _tests_title(found.tests), list(_tests(found.tests))
        case Aspect.HISTORY:
            title = (
                "Last to touch the lines that it loses:" if found.history else "History: it loses no committed line."
            )
            return title, list(map(_origin, found.history))


def _code(lines: list[Line], sign: str) -> list[Row]:
    rows = []
    for number, text, changed, left_out, left_out_changed in lines:
        cut = f" [{len(text) - _LONGEST_LINE:,} more characters]" if len(text) > _LONGEST_LINE else ""
        body = f" [{count(left_out, 'more line')}{', changed' if left_out_changed else ''}]" if left_out else ""
        rows.append(Row(f"{number}{sign if changed else ' '}{text[:_LONGEST_LINE]}{cut}{body}"))
    return rows


def _relatives(found: Explanation) -> list[Row]:
    rows = []
    for each in found.relatives:
        state = "changed" if each.changed else "not changed"
        text = f"  {_doubt(each.sure)}{each.name} {each.path}:{each.line} ({state}) {each.signature}"
        rows.append(Row(one_line(text), (f"{each.kinship.capitalize()}:",)))
    return rows


def _callers_title(callers: list[Use], is_removed: bool) -> str:
    word = "Lines that still refer to it" if is_removed else "Callers"
    if not callers:
        return f"{word}: none found outside tests."
    outside, unsure = sum(not use.changed for use in callers), sum(not use.sure for use in callers)
    by_name = f", {unsure:,} by name alone" if unsure else ""
    return f"{word}: {len(callers):,} ({outside:,} outside the change{by_name})"


def _caller(use: Use) -> Row:
    through = f" [names {use.through}]" if use.through else ""
    text = f"    {_doubt(use.sure)}{use.line}{'+' if use.changed else ''} {use.text}{through}"
    return Row(one_line(text), (one_line(f"  {use.path}"), one_line(f"   in {use.within or 'no definition'}")))


def _callees(found: Explanation) -> list[Row]:
    rows = []
    for each in found.callees:
        owner = each.name.rpartition(".")[0]
        place = f"line {each.line}" if each.path == found.path else f"{each.path}:{each.line}"
        text = f"  {_doubt(each.sure)}{place}{f' {owner}:' if owner else ''} {each.signature}"
        rows.append(Row(one_line(text + _changed(each.changed) + (f" — {each.summary}" if each.summary else ""))))
    return rows


def _tests_title(tests: list[Use]) -> str:
    functions = {
        (use.path, use.within): use.within_changed for use in sorted(tests, key=lambda use: use.within_changed)
    }
    if not functions:
        return "Tests: none found that names it."
    return f"Tests: {len(functions):,}, of which the change touches {sum(functions.values()) or 'none'}"


def _tests(tests: list[Use]) -> Iterator[Row]:
    """A row has up to four tests of one file. Those that the change touches come first."""
    firsts: dict[tuple[str, str], Use] = {}
    for use in sorted(tests, key=lambda use: (use.is_doubtful, not use.within_changed)):
        firsts.setdefault((use.path, use.within), use)
    for path, uses in groupby(firsts.values(), key=lambda use: use.path):
        names = [
            f"{_doubt(use.sure)}{_short_name(use.within)}:{use.line}{_changed(use.within_changed)}" for use in uses
        ]
        for start in range(0, len(names), 4):
            yield Row(one_line("    " + ", ".join(names[start : start + 4])), (one_line(f"  {path}"),))


def _short_name(test: str) -> str:
    return test if test.startswith('"') else test.rpartition(".")[2]


def _origin(origin: Origin) -> Row:
    lines = some(number_runs(origin.lines))
    lacking = "; the clone lacks what came before" if origin.is_boundary else ""
    text = f"  {origin.id[:8]} {origin.date} {clip(origin.author, 40)}: {clip(origin.subject, 160)}"
    body = clip(" ".join(origin.body.split()), 300)
    return Row(one_line(f"{text} (old {lines}{lacking})") + (f"\n    {one_line(body)}" if body else ""))


def _changed(is_changed: bool) -> str:
    return " (changed)" if is_changed else ""


def _doubt(is_sure: bool) -> str:
    return "" if is_sure else "?"


def _record(found: Explanation) -> dict[str, Any]:
    def use_record(use: Use) -> dict[str, Any]:
        return {"path": use.path, "line": use.line, "in": use.within, "text": use.text, "sure": use.sure}

    record = asdict(found)
    del record["is_partial"]
    record["overrides"] = record.pop("relatives")
    return record | {
        "definition": [line._asdict() for line in found.definition],
        "old": [line._asdict() for line in found.old],
        "callers": [use_record(use) | {"changed": use.changed, "through": use.through} for use in found.callers],
        "tests": [use_record(use) | {"changed": use.within_changed} for use in found.tests],
    }
