"""The constructor that a dataclass gets from its fields."""

from diffchunk.code.codebase import Definition
from diffchunk.code.facts import Parameter, Passing, Signature
from diffchunk.code.resolve import Names


def made_constructor(names: Names, owner: Definition) -> Signature | None:
    """It is None if a base that can't be seen may add fields."""
    ancestors = list(names.ancestors(owner))
    if "no_init" in owner.symbol.modifiers or any(not base and "NamedTuple" not in name for name, base in ancestors):
        return None
    fields: dict[str, Parameter | None] = {}
    for each in [*(base for _, base in reversed(ancestors) if base), owner]:
        is_by_name = "kw_only" in each.symbol.modifiers
        for field in names.codebase.members(each) if "dataclass" in each.symbol.modifiers else ():
            is_by_name |= field.type.endswith("KW_ONLY")
            is_declared = field.kind in ("field", "constant") and field.end and field.type
            if is_declared and "ClassVar" not in field.type and not field.type.endswith("KW_ONLY"):
                passing = Passing.BY_NAME if is_by_name or "kw_only" in field.modifiers else Passing.EITHER
                default = field.value if "has_default" in field.modifiers else None
                is_given = "no_init" not in field.modifiers
                fields[field.short_name] = (
                    Parameter(field.short_name, field.type, default, passing) if is_given else None
                )
    return tuple(sorted(filter(None, fields.values()), key=lambda parameter: parameter.passing))
