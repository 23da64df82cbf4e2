from pathlib import PurePosixPath, PureWindowsPath

import pytest

from diffchunk.cards.links import DEFAULT_EDITOR_URL, editor_link


@pytest.mark.parametrize(
    ("path", "link"),
    [
        (PurePosixPath("/w/a:1#b?.py"), "vscode://file/w/a%3A1%23b%3F.py:7"),
        (PurePosixPath("/w/{line} é\\1"), "vscode://file/w/%7Bline%7D%20%C3%A9%5C1:7"),
        (PureWindowsPath(r"C:\My work\a#.py"), "vscode://file/C:/My%20work/a%23.py:7"),
        (PureWindowsPath(r"\\host\share\a.py"), "vscode://file//host/share/a.py:7"),
    ],
)
def test_editor_link(path, link):
    assert editor_link(DEFAULT_EDITOR_URL, path, 7) == link
    assert editor_link("vscode://file/{path}:{line}", path, 7) == link
