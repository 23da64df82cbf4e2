"""The environment variables that a file's code reads by a name that is written out."""

import re

_NAME = rb"[A-Z][A-Z0-9_]+"
_QUOTED = rb"""\s*[@&]?["'`](%s)["'`]""" % _NAME
_NOT_SET = rb"(?!\s*=[^=])"
_READS = re.compile(
    b"|".join([
        # Calls such as getenv(), os.LookupEnv(), option_env!() and a project's own envint(), but not command.env().
        rb"\b(?i:(?!\w*(?:set|put|stub|with|del|clear|remove))(?:\w*(?:_|get|lookup|read|must)|(?<!\.))env(?:ironment)?"
        rb"(?:_?(?:var(?:iable)?|or\w*|bool|int|ulong|str(?:ing)?|list|secret|float))?)!?(?:<\w+>)?\(%s" % _QUOTED,
        rb"(?:os\.environ|\bENV|Deno\.env|(?<!\.)\b[Ee]nv)(?:\.|::)(?:get|fetch|var|var_os|str|bool|int|list|url|key\?)"
        rb"\(%s" % _QUOTED,
        rb"(?:os\.environ|\bENV|\$_ENV|(?:process|meta)\.env|\.environment)\[%s\s*\]%s" % (_QUOTED, _NOT_SET),
        rb"(?:process|meta|Bun)\.env\??\.(%s)\b%s" % (_NAME, _NOT_SET),
        rb"%s\s+(?:not )?in os\.environ" % _QUOTED,
        rb'\benv(?:config)?:"(%s)' % _NAME,
    ])
)  # fmt: skip
_UNPACKED = re.compile(rb"\{([^{}]{1,1000})\}\s*=\s*(?:process|import\.meta)\.env\b")
_IMPORTS_ENVIRON = re.compile(rb"from os import [\w, ]*\benviron\b")
_COMMENT = re.compile(rb"\s*(?:#(?!\[)|//|\*|/\*)")
_MENTION = re.compile(rb"env|Env|ENV")
_REACH = 200  # A read starts and ends within this many bytes of the word.


def variables_read(source: bytes) -> set[str]:
    """Lines that hold only a comment don't count."""
    if _IMPORTS_ENVIRON.search(source):
        source = source.replace(b" environ", b" os.environ").replace(b"(environ", b"(os.environ")
    names = set()
    for mention in _MENTION.finditer(source):
        start = max(source.rfind(b"\n", 0, mention.start()) + 1, mention.start() - _REACH)
        for read in _READS.finditer(source, start, mention.end() + _REACH):
            if read.start() <= mention.start() < read.end() and not _COMMENT.match(source, start):
                names.add(read[read.lastindex or 0])
    for unpacked in _UNPACKED.findall(source) if b".env" in source else ():
        names.update(re.findall(rb"(?:^|,)\s*(%s)\b" % _NAME, unpacked))
    return {name.decode() for name in names}
