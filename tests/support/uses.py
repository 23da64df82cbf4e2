"""Checking broken uses against marks in the files."""


def assert_uses(navigator, repo, files, edits, form=str):
    """An edit is a replacement, a file's new text, or None to delete it. Exactly the marked lines must be reported."""
    repo.commit({path: form(text) for path, text in files.items()})
    edited = {path: files[path].replace(*edit) if isinstance(edit, tuple) else edit for path, edit in edits.items()}
    repo.write({path: text if text is None else form(text) for path, text in edited.items()})
    lines = [
        (path, number, line)
        for path, text in (files | edited).items()
        for number, line in enumerate((text or "").split("\n"), 1)
    ]
    broken = navigator.open(repo.range()).symbol_changes().broken
    for mark, uses in (("BROKEN", broken.sure), ("POSSIBLE", broken.possible)):
        expected = {(path, number) for path, number, line in lines if mark in line}
        assert {(use.path, use.line) for use in uses} == expected, (mark, broken)
    return broken
