"""Which heading of the digest a file stands under."""

import re
from collections import defaultdict

from diffchunk.digest.files import File
from diffchunk.digest.model import Topic
from diffchunk.digest.sites import Kind, Site

_ASSERTION = re.compile(rb"(?i)assert|expect|\brequire\.|\bshould\b|\bt\.(error|fatal)|verify|raises")
_SWITCHED_OFF = re.compile(rb"(?i)\bskip|xfail|\bx(it|describe)\b|@(disabled|ignore)|#\[ignore|\.only\b|\.todo\b")
_TOPICS = {"test": Topic.TESTS, "docs": Topic.DOCS, "translation": Topic.TRANSLATIONS}


def topic_of(file: File, sites: list[Site]) -> Topic:
    kinds = {site.kind for site in sites if site.olds or site.news}
    if kinds == {Kind.MOVED}:
        return Topic.MOVED
    if file.category == "test" and _is_weakened(sites):
        return Topic.WEAKENED_TESTS
    if file.category in _TOPICS:
        return _TOPICS[file.category]
    if file.category != "source":
        return Topic.CONFIGURATION
    return Topic.NEW_SOURCE if kinds and kinds <= {Kind.NEW_CODE, Kind.MOVED} else Topic.EDITS


def _is_weakened(sites: list[Site]) -> bool:
    """Whether a test went, an existing one has fewer assertions, or one is switched off."""
    balance: dict[str, int] = defaultdict(int)
    for site in sites:
        if site.kind is Kind.MOVED:
            continue
        old, new = b"\n".join(map(site.old.line, site.olds)), b"\n".join(map(site.new.line, site.news))
        if site.kind is not Kind.NEW_CODE:
            if _SWITCHED_OFF.search(new) and not _SWITCHED_OFF.search(old):
                return True
            place = site.new.place(site.position - (0 if site.news else 1))
            balance[place] += len(_ASSERTION.findall(new)) - len(_ASSERTION.findall(old))
    return min(balance.values(), default=0) < 0
