"""Code in memory, for tests that need no repository."""

from diffchunk.changes.comparison import CodeComparison
from diffchunk.changes.files import FileChange
from diffchunk.code.codebase import Codebase


class Texts:
    """The files of one side, held in memory."""

    def __init__(self, texts):
        self._texts = texts
        self.files = {path: str(hash(text)) for path, text in texts.items()}

    def read(self, path):
        return self._texts[path].encode()

    def prefetch(self, paths):
        pass


def compared(parsers, files, edited):
    old, new = Codebase(Texts(files), parsers), Codebase(Texts(files | edited), parsers)
    return CodeComparison(old, new, [FileChange(path if path in files else None, path) for path in edited])
