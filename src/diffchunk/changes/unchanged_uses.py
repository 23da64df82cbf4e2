"""Uses that the change left as they were, and that still have enough arguments, yet now mean something else."""

import re

from diffchunk.changes.comparison import CodeComparison
from diffchunk.changes.model import Alarm
from diffchunk.code.facts import Reference
from diffchunk.code.resolve import Callee
from diffchunk.code.signatures import by_place, label_of, shift
from diffchunk.code.words import main_word


def left_behind(code: CodeComparison, path: str, reference: Reference, old: Callee, new: Callee) -> Alarm | None:
    """`old` and `new` are two versions of what the reference means."""
    if old.signature == new.signature or not code.is_kept(path, reference):
        return None
    name = new.definition.symbol.name
    if reference.arguments:
        moved = shift(old.signature, new.signature, reference.arguments.positional)
        return Alarm(name, f"the call of {name} now passes {moved}", "that is meant") if moved else None
    if reference.takes and shift(old.signature, new.signature, reference.takes):
        return Alarm(name, f"this function no longer has the parameters of {name}", "that is meant")
    known = {each.name for each in old.signature}
    gained = [each for each in new.signature if each.required and each.name not in known]
    needs_more = sum(each.required for each in by_place(new.signature)) > len(by_place(old.signature))
    if not (reference.is_passed and gained and needs_more) or code.is_tolerated(path, old.definition, new.definition):
        return None
    if re.fullmatch(code.new_index.names(new.definition.language).OFFERED, gained[0].name):
        return None
    # What calls it in the end can't be followed. If that was mended, its lines likely name the parameter or its type.
    if code.is_mentioned({gained[0].name, main_word(gained[0].type)}, apart_from=new.definition):
        return None
    return Alarm(name, f"{name} is passed as a value, and now needs {label_of(gained[0])}", "its caller gives that")
