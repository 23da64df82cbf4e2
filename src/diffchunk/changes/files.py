"""The one list of changed files. Symbols, the digest, reviews and predicted merges all start from it."""

import re
from typing import TYPE_CHECKING, NamedTuple

from diffchunk.analysis.categories import category_of
from diffchunk.chunking.generated import is_generated
from diffchunk.code.language import language_of
from diffchunk.git.model import Delta
from diffchunk.text.plain import decode

if TYPE_CHECKING:
    from diffchunk.git.snapshot import Snapshot

_NEVER_API = ("test", "docs", "migration", "config", "ci")
_EXAMPLES = re.compile(
    r"(?i)(^|/)_?(examples?|samples?|demos?|bench(es|marks?)?|playground|fuzz)/|Benchmarks?\.(java|kt|cs)$"
)
_IN_PACKAGE_NAME = re.compile(r"/(java|kotlin)/(.*/)?")  # There a folder called example is a part of com.example.


class FileChange(NamedTuple):
    """One file of a change. A path is None on the side that lacks the file."""

    old_path: str | None
    path: str | None
    category: str = "source"

    @property
    def name(self) -> str:
        return self.path or self.old_path or ""

    @property
    def is_code(self) -> bool:
        """Generated source, such as a protocol's stubs, counts. Bundles and build output don't."""
        has_parser = language_of(self.name) and language_of(self.old_path or self.name)
        return bool(has_parser) and self.category != "binary" and not is_generated(self.name)


def changes_between(old: "Snapshot", new: "Snapshot") -> list[FileChange]:
    """For two sides that have no diff. Renames are paired as a diff's are."""
    from diffchunk.git.renames import pair_renames  # It loads libgit2, which the server leaves to its workers.

    differing = {path for path, _ in old.entries.items() ^ new.entries.items()}
    deltas = [Delta(path.encode(), old.entries.get(path), new.entries.get(path)) for path in differing]
    changes = []
    for delta in pair_renames(new.engine, deltas)[0]:
        path = decode(delta.path)
        category = category_of(path, generated=is_generated(path), binary=False)
        changes.append(
            FileChange(
                decode(delta.old_path or delta.path) if delta.old else None, path if delta.new else None, category
            )
        )
    return changes


def may_hold_api(path: str, category: str) -> bool:
    """Tests and examples are no part of what a project offers."""
    is_example = _EXAMPLES.search(_IN_PACKAGE_NAME.sub("/", path))
    return not is_example and category not in _NEVER_API
