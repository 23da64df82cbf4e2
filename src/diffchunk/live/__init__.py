"""The local server of the live page: a thin front on `api/` and `cards/`."""
