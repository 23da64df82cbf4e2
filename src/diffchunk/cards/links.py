"""A path is a link only if it lies inside the workspace, with symbolic links resolved."""

import os
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePath
from urllib.parse import quote

from diffchunk.cards.markup import escape
from diffchunk.cards.model import Card
from diffchunk.errors import DiffchunkError
from diffchunk.text.plain import one_line

DEFAULT_EDITOR_URL = "vscode://file{path}:{line}"
_PATH_FIELD = re.compile(r"((?<!/)/)?\{path\}")  # A path brings its own slash.
_BETWEEN_WORDS = re.compile(r"(?<=[/_])(?=[^/_])")
_SOMEWHERE = "\x01"  # This stands for a folder that is not known.


def editor_link(template: str, path: PurePath, line: int) -> str:
    """Only a drive keeps its colon, since editors read any other as the start of a line number."""
    drive = path.drive if path.drive.endswith(":") else ""
    rest = quote(path.as_posix().removeprefix(drive).encode("utf-8", "surrogateescape"))
    url = template.replace("{line}", str(line))
    return _PATH_FIELD.sub(lambda _: f"/{drive}{rest}" if drive else rest, url)


@dataclass(frozen=True)
class Links:
    workspace: str | Path | None
    editor_url: str | None = None
    folder: str | None = None  # what relative paths start from, itself relative to the workspace

    def __post_init__(self) -> None:
        if self.editor_url and "{path}" not in self.editor_url:
            raise DiffchunkError("The editor URL has no {path}.", f"Write it like {DEFAULT_EDITOR_URL}.")

    def for_card(self, card: Card) -> "Links":
        folder = card.folder if card.folder_is_known else _SOMEWHERE
        return self if folder == self.folder else replace(self, folder=folder)

    def resolve(self, path: str) -> tuple[str, Path | None]:
        """How to show the path, and the file to open, if it may be opened."""
        if not self.workspace or not os.path.isabs(self.workspace) or "\0" in f"{self.workspace}{self.folder}{path}":
            return path, None
        if self.folder == _SOMEWHERE and not os.path.isabs(path):
            return path, None
        joined = os.path.join(self.folder or "", path)
        if path.startswith("~") or joined.startswith("~"):
            return path if path.startswith("~") else joined, None
        try:
            root, real_name = self._root, os.path.realpath(os.path.join(self.workspace, joined))
        except UnicodeError:
            return path, None
        real = Path(real_name)
        if real_name == root + os.sep + joined.replace("/", os.sep):  # It is a plain path, as nearly all are.
            return joined.replace(os.sep, "/"), real
        stated = Path(os.path.normpath(os.path.join(self.workspace, joined)))
        if not real.is_relative_to(root):
            return joined, None
        inside = stated != real and stated.is_relative_to(self.workspace) and Path(os.path.realpath(stated)) == real
        return (stated.relative_to(self.workspace) if inside else real.relative_to(root)).as_posix(), real

    @cached_property
    def _root(self) -> str:
        return os.path.realpath(self.workspace or "")

    def html(self, path: str, line: int | None = 1) -> str:
        """With no line, it is no link."""
        shown, real = self.resolve(path)
        folder, slash, name = one_line(shown).rpartition("/")
        text = f'<span class="dc-base">{_breakable(name)}</span>'
        if slash:
            text = f'<span class="dc-dir">{_breakable(folder + slash)}</span>{text}'
        if not real or line is None:
            return f'<span class="dc-path">{text}</span>'
        url = editor_link(self.editor_url or DEFAULT_EDITOR_URL, real, line)
        return f'<a class="dc-path" href="{escape(url)}" data-path="{escape(str(real))}">{text}</a>'


def _breakable(path: str) -> str:
    """A path that is too long for its row breaks between its words."""
    return _BETWEEN_WORDS.sub("<wbr>", escape(path))
