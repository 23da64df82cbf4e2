"""Dealing the parts of a digest to readers. Each gets a run of them, since related code stands together."""

from itertools import accumulate, pairwise

from diffchunk.records.model import Plan, PlannedPart


def make_plan(parts: list[PlannedPart], readers: int, max_read_tokens: int, max_tokens: int) -> Plan:
    """`max_read_tokens` is for all readers together, and 0 means no limit. The last parts are left out first."""
    ends = list(accumulate((part.tokens for part in parts), initial=0))
    fitting = sum(not max_read_tokens or end <= max_read_tokens for end in ends) - 1
    busy = min(readers, fitting)
    cuts = [0]
    for reader in range(1, busy + 1):
        share = ends[fitting] * reader / busy
        choices = range(cuts[-1] + 1, fitting - (busy - reader) + 1)
        cuts.append(min((abs(ends[cut] - share), cut) for cut in choices)[1])
    dealt = [list(range(start + 1, end + 1)) for start, end in pairwise(cuts)]
    idle: list[list[int]] = [[] for _ in range(readers - busy)]
    return Plan(max_tokens, parts, dealt + idle, list(range(fitting + 1, len(parts) + 1)))
