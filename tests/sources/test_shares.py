"""A diff that is indexed in shares, on several cores, is the same as one that is indexed in one go."""

import random

import pytest
from support.oracle import added_file, changed_lines, edit
from support.programs import FIXTURES

from diffchunk import DiffchunkError, Navigator, Settings
from diffchunk.diff import scan
from diffchunk.sources import shares


def sound_diff(rng):
    files = [added_file(f"new{n}.py", [f"é {rng.random()}" for _ in range(rng.choice([3, 900]))]) for n in range(20)]
    files += [edit(f"old{n}.py", f" a\n-b{n}\n+c\n d") for n in range(40)] + [edit("yarn.lock", "-a\n+b")]
    return "".join(rng.sample(files, len(files))).encode()


def all_about(navigator, source, settings=None):
    try:
        opened = navigator.open(source, settings)
    except DiffchunkError as error:
        return str(error)
    texts = [opened.chunk_text(number) for number in range(1, opened.chunk_count + 1)]
    return opened.files(), opened.warnings, round(opened.total_tokens, -2), opened.diff.checksum, texts


@pytest.fixture
def in_shares(monkeypatch):
    def start():
        monkeypatch.setattr(shares, "SHARE_BYTES", 3000)
        monkeypatch.setattr(shares, "LEAST_SHARES", 2)

    return start


@pytest.mark.parametrize("workers", [False, True])
@pytest.mark.parametrize("settings", [Settings(), Settings(max_chunk_lines=50, skip_generated=False, context_lines=0)])
def test_a_sound_diff_is_never_scanned_whole(saved, in_shares, monkeypatch, workers, settings):
    source = saved(sound_diff(random.Random(1)))
    *expected, texts = all_about(Navigator(), source, settings)
    in_shares()
    monkeypatch.setattr(shares, "scan", lambda file, size, span: scan.scan(file, size, span))
    with Navigator(workers=workers) as navigator:
        *found, own_texts = all_about(navigator, source, settings)
    assert found == expected
    assert changed_lines("".join(own_texts)) == changed_lines("".join(texts))  # A hunk may be split a line apart.


def test_any_other_text_in_the_middle_gives_what_one_scan_would(saved, in_shares):
    rng = random.Random(2)
    head, tail = (sound_diff(rng)[-30_000:].partition(b"\ndiff --git ")[2] for _ in range(2))
    cases = [path.read_bytes() for path in sorted((FIXTURES / "cases").glob("*.diff")) if path.stat().st_size < 20_000]
    sources = [
        saved(b"diff --git " + head + case[: rng.choice([None, len(case) // 2])] + b"diff --git " + tail, f"{n}.diff")
        for n, case in enumerate(cases)
    ]
    expected = [all_about(Navigator(), source) for source in sources]
    in_shares()
    assert [all_about(Navigator(), source) for source in sources] == expected
