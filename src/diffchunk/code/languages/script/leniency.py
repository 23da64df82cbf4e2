"""JavaScript does not count arguments, so a function may gain or lose last parameters and still serve its callers."""

import re

from diffchunk.code.facts import Signature
from diffchunk.text.plain import decode

_TESTS_BEFORE = ("!", "if (", "typeof ")
_TESTS_AFTER = re.compile(r"(\s*=\s*\w+)?\s*(\|\||&&|\?|[!=]==?\s*(undefined|null))")
_THROWS = re.compile(r".*\)\s*\{?\s*throw\b")
_CALLBACK = re.compile(r"^(cb|fn|done|next|on[A-Z].*)$|(?i:callback|handler|listener)")


def takes_old_calls(old: Signature, old_source: bytes, new: Signature, new_source: bytes) -> bool:
    before, after = ([(each.name, each.required) for each in side] for side in (old, new))
    if after[: len(before)] == before:
        return all(_does_without(each.name, decode(new_source)) for each in new[len(old) :] if each.required)
    drops_callback = any(_is_callback(each.name, decode(old_source)) for each in old[len(new) :])
    return before[: len(after)] == after and not drops_callback


def _does_without(parameter: str, source: str) -> bool:
    """Whether a function first asks if the parameter is there, and throws nothing if not."""
    uses = list(re.finditer(rf"(?<![\w$.]){re.escape(parameter)}(?![\w$])", source))[1:]
    if not uses:
        return False
    before, after = source[: uses[0].start()], source[uses[0].end() :]
    is_tested = _TESTS_AFTER.match(after) or (before.endswith(_TESTS_BEFORE) and not after.startswith((".", "[", "(")))
    return bool(is_tested) and not _THROWS.match(after)


def _is_callback(parameter: str, source: str) -> bool:
    """Callers would wait in vain for one that is no longer called."""
    return bool(_CALLBACK.search(parameter)) or f"{parameter}(" in source
