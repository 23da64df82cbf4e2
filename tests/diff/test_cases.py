"""One small input for each kind of diff that tools write, with its right values."""

import json

import pytest
from support.programs import FIXTURES

from diffchunk import DiffFile, Settings

CASES = FIXTURES / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text("utf-8"))
FIELDS = ("path", "old_path", "status", "additions", "deletions", "binary")
EVERYTHING = Settings(skip_trivial=False, skip_generated=False)


def assert_read_right(opened, expected):
    rows = [[getattr(file, field) or None for field in FIELDS] for file in opened.files()]
    assert rows == [[file.get(field) or None for field in FIELDS] for file in expected["files"]]
    assert bool(opened.warnings) == bool(expected.get("warning") or "Only in" in expected["kind"])
    for format in ("raw", "annotated"):
        text = "".join(opened.chunk_text(number + 1, format) for number in range(opened.chunk_count))
        assert [line for line in expected["contains"] if line not in text] == []


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("max_chunk_lines", [1000, 1])
def test_case(navigator, name, max_chunk_lines):
    settings = Settings(max_chunk_lines, skip_trivial=False, skip_generated=False)
    assert_read_right(navigator.open(DiffFile(CASES / f"{name}.diff"), settings), EXPECTED[name])


@pytest.mark.parametrize(
    "name", sorted(set(EXPECTED) - {"utf16le_powershell", "utf8_bom", "latin1_bytes", "crlf_whole_file"})
)
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_case_as_windows_saves_it(navigator, saved, name, encoding):
    clean = navigator.open(DiffFile(CASES / f"{name}.diff"), EVERYTHING)
    text = "\ufeff" + (CASES / f"{name}.diff").read_bytes().decode().replace("\n", "\r\n")
    opened = navigator.open(saved(text.encode(encoding)), EVERYTHING)
    assert_read_right(opened, EXPECTED[name])
    assert opened.chunk_text(1) == clean.chunk_text(1)
