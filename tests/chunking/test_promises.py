"""Nothing is lost and every reply fits, for random edits and random budgets."""

import json
import random
import re
from collections import Counter

import pytest
from fixtures.repos.histories import random_step
from support.oracle import added_file, changed_lines, edit

from diffchunk import Navigator, Settings, Tools, estimate_tokens

RULE = "=" * 50 + "\n"
CUT = re.compile(r" \[line cut: (\d+) more bytes, [^]]*\]$")


def checked(budget):
    def check(reply):
        assert len(reply) <= 4 * budget and estimate_tokens(reply) <= budget
        return reply

    return check


@pytest.mark.parametrize("seed", range(30))
def test_every_changed_line_is_served_once_within_budget(repo, saved, isolated, seed):
    rng, files = random.Random(seed), {}
    for _ in range(2):
        repo.commit(random_step(rng, files, long_lines=True))
    diff = repo.raw("-c", "core.quotePath=false", "diff", "HEAD~", "HEAD")
    budget = rng.choice([rng.randint(500, 1000), rng.randint(1000, 9000)])
    fits, source = checked(budget), saved(diff)
    settings = Settings(rng.choice([12, 40, 1000]), skip_trivial=False, context_lines=rng.choice([None, None, 0, 1]))
    tools = Tools(Navigator(budget, cache_dir=isolated / "cache"))
    fits(tools.load_diff(source, settings))

    entries, offset = [], 0
    while offset is not None:
        page = json.loads(fits(tools.list_chunks(source, offset)))
        entries += page["chunks"]
        offset = page.get("next_offset")
    assert [entry["chunk"] for entry in entries] == list(range(1, page["total_chunks"] + 1))

    served, numbered = Counter(), {"annotated": Counter(), "compact": Counter()}
    for entry in entries:
        raw = fits(tools.get_chunk(source, entry["chunk"])).partition(RULE)[2]
        assert raw.count("\n") == entry["lines"] <= settings.max_chunk_lines
        repo.raw("apply", "--numstat", "--unidiff-zero", given=raw.encode())  # git parses it by itself
        served += changed_lines(raw)
        fits(tools.get_chunk(source, entry["chunk"], format="folded"))
        for format, seen in numbered.items():
            text = fits(tools.get_chunk(source, entry["chunk"], format=format))
            seen.update((int(number), line) for number, line in re.findall(r"^ *(\d+) \+(.*)$", text, re.MULTILINE))

    wanted = {key[:3]: key[3] for key in changed_lines(diff.decode())}
    assert Counter(key[:3] for key in served.elements()) == Counter(list(wanted))
    for *place, text in served:
        whole, cut = wanted[tuple(place)], CUT.search(text)
        start = CUT.sub("", text)
        assert whole.startswith(start) and len(whole.encode()) - len(start.encode()) == (int(cut[1]) if cut else 0)
    for seen in numbered.values():
        assert seen == Counter((number, text) for sign, _, number, text in served.elements() if sign == "+")


@pytest.mark.parametrize("budget", [200, 400, 8000])
@pytest.mark.parametrize("unit", ["x9é値 ", "a"])
def test_a_long_line_can_be_read_in_full(saved, isolated, budget, unit):
    line = unit * (budget * 9)
    source = saved(edit("a.txt", "\n".join(["+before"] * 300 + [f"+{line}", "+after"])))
    tools, fits = Tools(Navigator(budget, cache_dir=isolated / "cache")), checked(budget)
    chunks = [fits(tools.get_chunk(source, n + 1)) for n in range(tools.navigator.open(source).chunk_count)]
    total = int(re.search(r"Part 1 of (\d+)", tools.get_file_diff(source, "a.txt"))[1])
    parts = [fits(tools.get_file_diff(source, "a.txt", part=n + 1)) for n in range(total)]
    assert sum(text.count(unit[-1] if len(unit) == 1 else "値") for text in parts) >= budget * 9
    if budget > 200:
        first = int(re.search(r"line cut: \d+ more bytes, see get_file_diff\(part=(\d+)\)", "".join(chunks))[1])
        start = CUT.sub("", parts[first - 1].split("\n")[-3])[1:]
        assert start + "".join(text.split("\n")[1] for text in parts[first:-1]) == line
    assert "+after" in parts[-1]


@pytest.mark.parametrize("budget", [200, 300, 1000])
def test_long_names_and_many_warnings_fit_small_budgets(saved, isolated, budget):
    paths = [f"{'とても長い/' * 40}{n}.txt" for n in range(30)]
    diff = "".join(added_file(path, [f"text {n} \udcff"]) for n, path in enumerate(paths)).replace("+1,1 @@", "+1,2 @@")
    source = saved(diff.encode("utf-8", "surrogateescape"))
    tools, fits = Tools(Navigator(budget, cache_dir=isolated / "cache")), checked(budget)
    json.loads(fits(tools.load_diff(source, Settings(exclude_patterns="x," * 900))))
    assert json.loads(fits(tools.list_chunks(source)))["chunks"]
    json.loads(fits(tools.current()))
    for reply in (tools.summarize_diff(source), tools.list_files(source), tools.search_diff(source, "text")):
        fits(reply)
    fits("".join(tools.find_chunks_for_files(source, "*")))
    for read in (
        lambda part: tools.get_chunk(source, 1, part=part),
        lambda part: tools.get_file_diff(source, paths[0], part=part),
    ):
        texts = [fits(read(1))]
        while "next: part=" in texts[-1]:
            texts.append(fits(read(len(texts) + 1)))
        assert "+text 0" in "".join(texts)


def test_annotated_drops_repeated_context_where_that_would_not_fit(saved, isolated):
    body = "\n".join([*[" " + "long context " * 40] * 3, *["-a", "+b"] * 30])
    tools = Tools(Navigator(850, cache_dir=isolated / "cache"))
    reply = checked(850)(tools.get_chunk(saved(edit("a.txt", body)), 1, format="annotated"))
    assert reply.count("long context " * 40) == 3 and reply.count("    -a\n") == 30 and "to fit" in reply


def test_files_stay_whole_and_split_files_say_so(tools, saved):
    source = saved(
        added_file("a", ["1"] * 5) + added_file("b", ["2"] * 5) + added_file("big", ["3"] * 40) + added_file("c", ["4"])
    )
    tools.load_diff(source, Settings(max_chunk_lines=25))
    entries = json.loads(tools.list_chunks(source))["chunks"]
    split = [(["big"], "big", part) for part in range(1, len(entries) - 1)]
    assert [(e["files"], e["parent_file"], e["sub_chunk_index"]) for e in entries] == [
        (["a", "b"], None, None),
        *split,
        (["c"], None, None),
    ]


def test_no_budget(saved, isolated):
    tools = Tools(Navigator(0, cache_dir=isolated / "cache"))
    diff = added_file("a.txt", ["x" * 200_000])
    assert tools.get_chunk(saved(diff), 1, include_context=False) == diff
