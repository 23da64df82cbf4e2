"""Records as JSON. This is a stored format: a change to it needs a new schema version and a migration."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from diffchunk.git.model import Delta, Layer, Resolved, Version
from diffchunk.records.model import Anchor, Comment, Finding, Pin, Plan, PlannedPart, Position, Recheck

_RESOLVED_FIELDS = ("old", "new", "start", "tip", "ahead", "behind", "message", "since")
_RESOLVED_LISTS = ("warnings", "names", "conflicted")
_OF_A_ROUND = ("anchor", "severity", "recheck")


def pin_text(pin: Pin) -> str:
    return json.dumps(vars(pin) | {"shown": _sides(pin.shown), "whole": _sides(pin.whole)})


def read_pin(text: str, blobs: Mapping[str, bytes]) -> Pin:
    found = json.loads(text)
    sides = {name: _read_sides(found[name], blobs) for name in ("shown", "whole")}
    return Pin(**found | sides | {"notes": tuple(found["notes"])})


def plan_text(plan: Plan) -> str:
    return json.dumps(asdict(plan))


def read_plan(text: str) -> Plan:
    found = json.loads(text)
    return Plan(**found | {"parts": [PlannedPart(**part) for part in found["parts"]]})


def thread_text(finding: Finding) -> str:
    """The part of a finding that all rounds share."""
    return json.dumps({name: value for name, value in asdict(finding).items() if name not in ("id", *_OF_A_ROUND)})


def placement_text(finding: Finding) -> str:
    """The part of a finding that each round has for itself."""
    return json.dumps({name: value for name, value in asdict(finding).items() if name in _OF_A_ROUND})


def read_finding(finding_id: str, thread: str, placement: str) -> Finding:
    found = json.loads(thread) | json.loads(placement)
    recheck = found["recheck"]
    return Finding(
        **found
        | {
            "id": finding_id,
            "anchor": read_anchor(found["anchor"]),
            "suggested_for": tuple(found["suggested_for"]),
            "replies": tuple(Comment(**reply) for reply in found["replies"]),
            "recheck": recheck and Recheck(tuple(recheck["before"]), recheck["deleted"]),
        }
    )


def read_anchor(found: dict[str, Any]) -> Anchor:
    positions = {name: found[name] and Position(**found[name]) for name in ("first", "last")}
    values: dict[str, Any] = found | positions | {"quote": tuple(found["quote"])}
    return Anchor(**values)


def _sides(resolved: Resolved | None) -> dict[str, Any] | None:
    if not resolved:
        return None
    layers = {
        name: [[change.path.hex(), change.old, change.new] for change in getattr(resolved, name).changes]
        for name in ("old_layer", "new_layer")
    }
    return {name: getattr(resolved, name) for name in (*_RESOLVED_FIELDS, *_RESOLVED_LISTS)} | layers


def _read_sides(found: dict[str, Any] | None, blobs: Mapping[str, bytes]) -> Resolved | None:
    if not found:
        return None
    values: dict[str, Any] = {name: found[name] for name in _RESOLVED_FIELDS}
    values |= {name: tuple(found[name]) for name in _RESOLVED_LISTS}
    for name in ("old_layer", "new_layer"):
        changes = (
            Delta(bytes.fromhex(path), old and Version(*old), new and Version(*new)) for path, old, new in found[name]
        )
        values[name] = Layer(tuple(changes), blobs)
    return Resolved(**values)
