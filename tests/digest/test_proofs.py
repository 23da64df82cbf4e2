"""In all 13 languages, a change of structure that keeps every token is shown, whatever else is folded round it."""

import random
from itertools import pairwise
from pathlib import Path

import pytest
from support.applying import assert_gives_new_side
from support.programs_in_languages import FORMS, Body, file_of

import diffchunk
from diffchunk import Navigator
from diffchunk.digest.model import Fate

NEIGHBOURS = list(pairwise(Body.BLOCKS))


def swap_arguments(chance, body):
    statement = chance.choice(body.blocks[chance.choice(Body.BLOCKS)])
    statement[1].reverse()
    return [statement[0]]


def swap_statements(chance, body):
    (block := body.blocks[chance.choice(Body.BLOCKS)]).reverse()
    return [block[0][0], block[1][0]]


def swap_blocks(one, other):
    def swap(_, body):
        body.blocks[one], body.blocks[other] = body.blocks[other], body.blocks[one]
        return [body.blocks[one][0][0], body.blocks[other][0][0]]

    return swap


def swap_cases(chance, body):
    body.cases.reverse()
    return swap_blocks("case_1", "case_2")(chance, body)


def cross(one, other):
    """A statement goes from the end of a block to the start of the next, or the other way."""

    def move(chance, body):
        if chance.random() < 0.5:
            body.blocks[other].insert(0, statement := body.blocks[one].pop())
        else:
            body.blocks[one].append(statement := body.blocks[other].pop(0))
        return [statement[0]]

    return move


MUTATIONS = [
    None,
    swap_arguments,
    swap_statements,
    swap_blocks("then", "otherwise"),
    swap_cases,
    *(cross(one, other) for one, other in NEIGHBOURS),
]


def changed_files(setting, ending, number, body, before):
    """The files after a change that is folded whole, unless the body has a slip."""
    path, others = f"f{number}.{ending}", [Body(f"{number}9{n}").lines(ending) for n in range(2)]
    old = {path: file_of(ending, number, *others, before)}
    if setting == "moved":
        moved = {f"to/f{number}.{ending}": file_of(ending, f"{number}0", body.lines(ending))}
        return old, {path: file_of(ending, number, *others), **moved}
    lines = body.lines(ending, "  ", spread=True) if setting == "reformatted" else body.lines(ending)
    if setting == "repeated":
        lines = [line.replace("old_helper(", "new_helper(context, ") for line in lines]
    return old, {path: file_of(ending, number, *others, lines)}


@pytest.mark.parametrize("setting", ["alone", "moved", "repeated", "reformatted"])
def test_a_change_of_structure_is_never_folded(repo, isolated, setting):
    chance, old, new, cases = random.Random(setting), {}, {}, []
    for ending in FORMS:
        for mutation in MUTATIONS:
            body = Body(number := len(cases) + 1)
            before = body.lines(ending)
            names = mutation(chance, body) if mutation else []
            files = changed_files(setting, ending, number, body, before)
            old, new = old | files[0], new | files[1]
            cases.append((ending, set(files[1]), names))
    repo.commit(old)
    repo.commit(new)
    view = Navigator(cache_dir=isolated / "cache").open(repo.range("HEAD")).digest
    assert_gives_new_side(view.whole, old, new)
    shown = {file.path for file, runs in view.runs() if any(run.fate is Fate.SHOWN for run in runs)}
    texts = {
        entry.heading.split()[0]: "\n".join(row.text for row in entry.rows) for entry in view.entries() if entry.heading
    }
    for ending, paths, names in cases:
        text = "\n".join(texts.get(path, "") for path in sorted(paths))
        if names:
            assert shown & paths and any(name in text for name in names), (ending, names, text)
        else:
            assert "step" not in text, (ending, text)


def edited_at_random(chance, files):
    """Lines are dropped, copied, swapped, indented and reworded, and blocks go to other files."""
    lines = {path: text.splitlines() for path, text in files.items()}
    for _ in range(6 * len(lines)):
        own, other = (lines[chance.choice(sorted(lines))] for _ in range(2))
        at, size = chance.randrange(len(own)), chance.choice([1, 1, 2, 8, 20])
        taken = own[at : at + size]
        own[at : at + size] = chance.choice(
            [
                [],
                taken * 2,
                taken[::-1],
                ["    " + line for line in taken],
                [line.replace("e", "E", 1) for line in taken],
            ]
        ) or ["pass"]
        if chance.random() < 0.3:
            other[(at := chance.randrange(len(other))) : at] = taken
    return {path: "\n".join(own).replace("self._", "this._") + "\n" for path, own in lines.items()}


@pytest.mark.parametrize("seed", range(3))
def test_the_model_applied_to_the_old_side_gives_the_new(repo, navigator, saved, seed):
    chance = random.Random(seed)
    sources = [
        path for path in sorted(Path(diffchunk.__file__).parent.rglob("*.[pj][ys]")) if path.stat().st_size > 2000
    ]
    old = {f"{n}_{path.name}": path.read_text("utf-8") for n, path in enumerate(chance.sample(sources, 25))}
    old |= {f"plain_{n}.txt": path.read_text("utf-8") for n, path in enumerate(chance.sample(sources, 3))}
    repo.commit(old)
    repo.commit(new := edited_at_random(chance, old))
    for source in (repo.range("HEAD"), saved(repo.raw("diff", "HEAD~"))):
        opened = navigator.open(source)
        assert_gives_new_side(opened.digest.whole, old, new)
        assert opened.digest.totals().total() == sum(file.additions + file.deletions for file in opened.sections)
        assert opened.digest.totals()[Fate.REPEATED] and opened.digest.entries()
