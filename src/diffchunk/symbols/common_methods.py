"""Method names that the languages' own types have. A call of one on an unknown receiver says nothing."""

import collections
import datetime
import io
import pathlib
import re
from functools import cache

from diffchunk.symbols.languages import Language

_PYTHON_TYPES = (str, bytes, list, dict, set, int, float, io.StringIO, pathlib.Path, re.Pattern, re.Match)
_MORE_PYTHON_TYPES = (datetime.datetime, datetime.timedelta, collections.deque, collections.OrderedDict)

# These are compared in lower case, so they serve Go and C# too.
_ANY_LANGUAGE = frozenset(
    """
    abort add all append apply at bind bytes call cancel catch clear clone close commit concat connect contains copy
    count debug delete done each emit empty end entries equal equals err error every exec execute fill filter finally
    find findindex first flat flatmap flush foreach format get gettime has hash header includes index indexof info init
    insert isempty iter join json keys last len length load lock log map marshaljson match max min name new next now
    off on once open parse pipe pop post push put query read reduce remove replace reset resolve reverse run scan
    search send set shift size slice some sort splice split start startswith endswith stop store string substring
    test text then toarray tojson tolowercase tostring touppercase trim type unlock unmarshaljson unshift unwrap update
    value valueof values wait warn write writeheader writestring addeventlistener removeeventlistener arraybuffer
    """.split()  # noqa: SIM905
)


def is_common_method(language: Language, name: str) -> bool:
    if language.family == "python":
        return name in _python_methods() or name.startswith(("__", "assert")) or name in ("execute", "commit", "put")
    return name.lower() in _ANY_LANGUAGE


@cache
def _python_methods() -> frozenset[str]:
    return frozenset(name for kind in (*_PYTHON_TYPES, *_MORE_PYTHON_TYPES) for name in dir(kind))
