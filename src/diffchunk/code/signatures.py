"""Whether a call fits a signature."""

from diffchunk.code.facts import Arguments, Parameter, Passing, Signature
from diffchunk.text.plain import clip, count


def by_place(signature: Signature) -> list[Parameter]:
    return [each for each in signature if each.passing in (Passing.BY_PLACE, Passing.EITHER, Passing.RECEIVER)]


def by_name(signature: Signature) -> dict[str, Parameter]:
    return {each.name: each for each in signature if each.passing in (Passing.EITHER, Passing.BY_NAME)}


def takes(signature: Signature, passing: Passing) -> bool:
    return any(parameter.passing is passing for parameter in signature)


def bound(signature: Signature) -> Signature:
    """What is left to give when a method is called on an object."""
    return signature[1:] if signature and signature[0].passing is Passing.RECEIVER else signature


def misfit(signature: Signature, call: Arguments) -> str | None:
    """Why the call's arguments don't fit, or None if they may."""
    places, names = by_place(signature), by_name(signature)
    if call.positional > len(places) and not takes(signature, Passing.REST):
        return f"passes {count(call.positional, 'argument')}, but it now takes {len(places)}"
    for keyword in call.keywords:
        if keyword not in names and not takes(signature, Passing.KEYWORDS):
            return f"passes {keyword}=, which it no longer takes"
        if names.get(keyword) in places[: call.positional]:
            return f"now passes {keyword} twice"
    left = [*places[call.positional :], *(each for each in names.values() if each.passing is Passing.BY_NAME)]
    missing = [each for each in left if each.required and each.name not in call.keywords]
    return f"does not pass the required {label_of(missing[0])}" if missing and not call.spread else None


def shift(old: Signature, new: Signature, given: int) -> str | None:
    """How one of the first `given` arguments now goes to another parameter, although its own is still there."""
    before, after = by_place(old), [*by_place(new), *(each for each in new if each.passing is Passing.REST)]
    old_names, new_names = ({each.name for each in signature} - {"", "_"} for signature in (old, new))
    if old_names != new_names and [each.type for each in before] == [each.type for each in after]:
        return None  # Parameters were renamed, and one took the name of another.
    for was, now in zip(before[:given], after, strict=False):
        if was.name != now.name and was.name in new_names and Passing.RECEIVER not in (was.passing, now.passing):
            return f"its {label_of(was)} as {label_of(now)}"
    return None


def may_stop_fitting(old: Signature, new: Signature) -> bool:
    """Whether some call fits the old signature and not the new. Types play no part."""
    if old == new:
        return False
    before, after = (
        [(p.name if p.passing in (Passing.EITHER, Passing.BY_NAME) else "", p.passing, p.required) for p in signature]
        for signature in (old, new)
    )
    needs_more = any(required for _, _, required in after[len(before) :])
    return needs_more or after[: len(before)] != before or bool(shift(old, new, len(old)))


def label_of(parameter: Parameter) -> str:
    return clip(parameter.name or parameter.type or "...", 30)
