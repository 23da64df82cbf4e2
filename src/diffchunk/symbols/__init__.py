"""Understanding code: outlines of files, the symbols that changed, API breaks, and the uses that a change broke."""
