"""Which heading of the digest a file stands under."""

import re
from collections import defaultdict

from diffchunk.digest.files import File
from diffchunk.digest.model import Fate, Kind, Topic
from diffchunk.digest.sites import Site

_ASSERTION = re.compile(rb"(?i)assert|expect|\brequire\.|\bshould\b|\bt\.(error|fatal)|verify|raises")
_SWITCHED_OFF = re.compile(rb"(?i)\bskip|xfail|\bx(it|describe)\b|@(disabled|ignore)|#\[ignore|\.only\b|\.todo\b")
_TOPICS = {"test": Topic.TESTS, "docs": Topic.DOCS, "translation": Topic.TRANSLATIONS}


def topic_of(file: File, sites: list[Site]) -> Topic:
    sites = [site for site in sites if site.fate in (Fate.SHOWN, Fate.REMOVED)]
    edits = [site for site in sites if site.kind is not Kind.ARRIVED or (site.move and site.move.nesting)]
    if sites and not edits:
        return Topic.MOVED
    if file.category == "test" and _is_weakened(sites):
        return Topic.WEAKENED_TESTS
    if file.category in _TOPICS:
        return _TOPICS[file.category]
    if file.category != "source":
        return Topic.CONFIGURATION
    is_all_new = edits and all(site.kind is Kind.ADDED and site.is_whole_code for site in edits)
    return Topic.NEW_SOURCE if is_all_new else Topic.EDITS


def _is_weakened(sites: list[Site]) -> bool:
    """Whether a test went, an existing one has fewer assertions, or one is switched off."""
    balance: dict[object, int] = defaultdict(int)
    for site in sites:
        if not (site.kind is Kind.ADDED and site.is_whole_code):
            old, new = site.old.text(site.olds), site.new.text(site.news)
            if _SWITCHED_OFF.search(new) and not _SWITCHED_OFF.search(old):
                return True
            place = site.unit or site.home() or site.new.heading(site.position)
            balance[place] += len(_ASSERTION.findall(new)) - len(_ASSERTION.findall(old))
    return min(balance.values(), default=0) < 0
