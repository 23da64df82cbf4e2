"""Damaged diffs raise nothing but the project's own error. DIFFCHUNK_FUZZ_ROUNDS makes the run longer."""

import os
import random

import pytest
from support.programs import FIXTURES

from diffchunk import DiffchunkError, Navigator, Settings, Tools, estimate_tokens

ROUNDS = int(os.environ.get("DIFFCHUNK_FUZZ_ROUNDS", "150"))
SEEDS = [path.read_bytes() for path in sorted((FIXTURES / "cases").glob("*.diff"))]
SPLINTERS = [
    b"\n",
    b"\r",
    b"\0",
    b"\xff",
    b"\\",
    b'"',
    b"@",
    b" ",
    b"-",
    b"+",
    b"\t",
    b"9" * 30,
    b"\x1b[31m",
    b",0",
    b"x" * 3000,
]


def mutated(rng):
    lines = rng.choice(SEEDS).splitlines(keepends=True)
    for _ in range(rng.randint(1, 6)):
        at = rng.randrange(len(lines) or 1)
        line = b"".join(lines[at : at + 1])
        cut = rng.randint(0, len(line))
        other = rng.choice(SEEDS).splitlines(keepends=True)
        start = rng.randrange(len(other))
        lines[at : at + 1] = rng.choice(
            [
                [],
                [line, line],
                [line[:cut]],
                [line[cut:]],
                [line[:cut], rng.choice(SPLINTERS), line[cut:]],
                other[start : start + 9],
            ]
        )
    data = b"".join(lines)
    return data[: rng.randint(0, len(data))] if rng.random() < 0.2 else data


@pytest.mark.parametrize("seed", range(4))
def test_mutations(saved, isolated, seed, monkeypatch):
    monkeypatch.setattr("diffchunk.sources.store._TICK_NS", 0)  # each round has a navigator of its own
    rng = random.Random(seed)
    served = 0
    for _ in range(ROUNDS):
        budget = rng.choice([200, 400, 8000])
        settings = Settings(rng.choice([1, 9, 1000]), context_lines=rng.choice([None, 0, 1]))
        tools = Tools(Navigator(budget, cache_dir=isolated / "cache"), settings)
        source = saved(mutated(rng))
        try:
            opened = tools.navigator.open(source, settings)
        except DiffchunkError:
            continue
        replies = [
            ask(source)
            for ask in (tools.list_chunks, tools.summarize_diff, tools.list_files, tools.list_dependency_changes)
        ]
        replies += [tools.load_diff(source, settings), tools.search_diff(source, ".")]
        for format in ("raw", "annotated", "compact", "folded"):
            replies += [tools.get_chunk(source, number + 1, True, format) for number in range(opened.chunk_count)]
            replies += [tools.get_file_diff(source, file.path, format) for file in opened.files()]
        assert [reply for reply in replies if len(reply) > 4 * budget or estimate_tokens(reply) > budget] == []
        served += 1
    assert served > ROUNDS / 2
