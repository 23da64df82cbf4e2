"""Which dependency changes bear most on someone who uses the project."""

import re
from enum import IntEnum

from diffchunk.analysis.manifests.package import LANGUAGE
from diffchunk.analysis.testing_paths import is_test

_ASIDE = re.compile(
    r"(?i)(^|/)_?((\w+[-_.])?(examples?|samples?|demos?|bench(es|marks?)?|docs?)|playground|fuzz|website|test-[\w-]+)/"
)
_FOR_DEVELOPERS = re.compile(r"(?i)(\b|_)(dev|development|tests?|testing|docs?|lint|ci|build)(\b|_)")
# Python and Bundler let a project name its groups freely, so it is those of a running program that are listed.
_RUNTIME_GROUP = re.compile(
    r"|workspace|peer|optional|extra .*|catalog.*|override|patch|replace|conflict|production|default|parent|property"
    r"|runtime|provided|managed( (import|runtime|provided))?|cfg\(.*\)|\w+(-\w+){2,3}"
)


class Need(IntEnum):
    """What a change is needed for, with the most pressing first."""

    LANGUAGE = 0
    RUNNING = 1
    DEVELOPING = 2
    LOCKED = 3
    INDIRECT = 4


def need_of(manifest: str, group: str, *, direct: bool, locked: bool) -> Need:
    if not direct:
        return Need.INDIRECT
    if locked:
        return Need.LOCKED
    if group == LANGUAGE:
        return Need.LANGUAGE
    is_for_developers = manifest.endswith((".txt", ".in")) and _FOR_DEVELOPERS.search(manifest)
    return Need.RUNNING if _RUNTIME_GROUP.fullmatch(group) and not is_for_developers else Need.DEVELOPING


def is_aside(manifest: str) -> bool:
    """Whether a manifest is that of an example, a test, a benchmark or the documentation."""
    return bool(_ASIDE.search(manifest)) or is_test(manifest)
