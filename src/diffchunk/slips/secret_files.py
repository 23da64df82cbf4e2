"""Added files of the kinds that hold secrets. A slip names the file and its settings, and never a value."""

import re
from collections.abc import Iterable, Iterator

from diffchunk.analysis.testing_paths import is_test
from diffchunk.diff.document import Reader
from diffchunk.diff.model import Section
from diffchunk.diff.ranges import PLUS
from diffchunk.slips.model import SECRET_FILES, Slip
from diffchunk.text.plain import decode, some

# Each of these three is matched against the end of a path in lower case.
_SETTINGS = re.compile(
    r"(^|/)(\.env([._-][\w.-]+)?|[^/]+\.env|\.envrc|\.flaskenv|\.dev\.vars|\.npmrc|\.yarnrc\.yml|\.pypirc|[._]netrc"
    r"|\.git-credentials|\.s3cfg|\.boto|\.my\.cnf|\.dockercfg|\.docker/config\.json|\.kube/config|[^/]*kubeconfig"
    r"|([\w-]*[._-])?(credentials|secrets?)(\.\w+)?\.(json|ya?ml|toml|ini|properties)"
    r"|\.?credentials|\.secrets|(auth|token)\.json|[^/]*(accesskeys|credentials)\.csv|rootkey\.csv"
    r"|client_secret[^/]*\.json|[^/]*service[-_]?account[^/]*\.json|local\.settings\.json"
    r"|(key|keystore|signing)\.properties|[^/]+\.tfvars(\.json)?|[^/]+\.tfstate(\.backup)?)$"
)
_BARE_VALUES = re.compile(
    r"(^|/)(master\.key|config/credentials/\w+\.key|\.vault[-_](token|pass\w*)|\.pgpass|\.htpasswd)$"
)
_KEY_STORES = re.compile(r"\.(p12|pfx|jks|keystore|kdbx)$")
_NOT_REAL = re.compile(
    r"(^|[/._-])(examples?|samples?|templates?|tmpl|tpl|dist|defaults?|schema|fixtures?|dummy|fake|mocks?|demo"
    r"|i18n|locales?|lang|translations|enc|encrypted|sops|gpg|age|vault$)($|[/._-])"
    r"|(^|/)\.env\.(test(ing)?|ci)$|(^|/)debug\.keystore$|trust[^/]*$|\.(md|[cm]?[jt]s|py)$"
)

# A bracket opens more settings, as in JSON on one line, and so it starts no value.
_SETTING = re.compile(
    r"""([A-Za-z_][\w.-]{0,80})["']?\s*[=:]\s*(?:"([^"]*)"|'([^']*)'|((?![{\[])[^\s,;]+(?: [^\s#,;]+)*))"""
)
_NO_PLAIN_VALUES = re.compile(r"kind: (Sealed|External)Secret")
# Their issuers start these keys with a fixed mark.
_ISSUED_KEY = re.compile(r"\b([sr]k_live_|sk-|gh[pousr]_|github_pat_|glpat-|xox[abp]-|AKIA)[\w-]{16,}")
_PLAIN_NAME = re.compile(r"(?:[A-Za-z_.-]|\d{1,2}(?![A-Za-z\d]))+")
_NETRC_PASSWORD = re.compile(r"\b(password)\s+(\S+)")
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^/@\s]+)@")
_CONNECTION_PASSWORD = re.compile(r"""(?i);\s*(?:password|pwd|accountkey|sharedaccesskey)=([^;"']+)""")
_SECRET_NAME = re.compile(
    r"(?i)(secret|token|pass(word|wd|phrase)?|pwd|key|credentials?|auth|salt"
    r"|key[-_]?(base|data)|access_?key_?id|secret[-_]\w+)[-_]?\d*$"
)
_HARMLESS_NAME = re.compile(
    r"(?i)public|publishable|^(vite|react_app|vue_app|gatsby)_|site_?key|anon_key|^key$|ssh_keys?$|certificate|sha\d*$|hash$"
    r"|(?<!key)(?<!key_)ids?$|(name|path|file|arn|ref)$"
)
# A long run with digits and both cases was made by a machine, and is a secret under any name that is not public.
_LONG_RUN = re.compile(r"[A-Za-z0-9]{24,}")
_SORTS_OF_CHARACTER = (str.isdigit, str.islower, str.isupper)
_STAND_IN = re.compile(
    r"(?i)^[<{\[(]|^(\$\w+|%.*%|__\w+__)$|\$[({]|\{\{|^(enc\[|encrypted:|env\(|var\.|![a-z]+\b)|x{4}|\*{3}|\.\.\."
    r"|^(?P<only>.)(?P=only)*$|^[.~]*/[\w./-]+$|\.(json|pem|key|txt|crt)$"
)
_STAND_IN_WORD = re.compile(
    r"(?i)(?<![a-z0-9])(your\w*|change-?(me|this|it)?|replace(me)?|placeholder|example|sample|dummy|fake|todo|here|insecure"
    r"|redacted)(?![a-z0-9])"
)
_STOCK_VALUE = re.compile(
    r"(?i)(secret|password|passwd|pass|token|key|api|my|some|test|testing|dev|development|local|default|admin|root|user"
    r"|postgres|mysql|redis|guest|minio|true|false|null|none|undefined|123\d*|[-_.])+"
)
_LEAST_CHARACTERS = 6
_LINE_BYTES = 4000


def secret_files(reader: Reader, files: list[Section]) -> Iterator[Slip]:
    for file in files:
        is_newly_named = file.status == "renamed" and not may_hold_secrets(file.old_path or "")
        is_new = file.status in ("added", "copied") or is_newly_named
        if is_new and may_hold_secrets(file.path) and (holds := _what_it_holds(reader, file)):
            yield Slip(SECRET_FILES, file.path, None, f"file of secrets: {holds}")


def may_hold_secrets(path: str) -> bool:
    lower = path.lower()
    is_of_a_kind = any(kind.search(lower) for kind in (_SETTINGS, _BARE_VALUES, _KEY_STORES))
    # A local file is one person's own, even if it is for tests.
    return is_of_a_kind and not _NOT_REAL.search(lower) and (lower.endswith(".local") or not is_test(path))


def _what_it_holds(reader: Reader, file: Section) -> str:
    if file.binary:
        return "a key store" if _KEY_STORES.search(file.path.lower()) else "it is binary, so its values were not read"
    return secrets_among(file.path, _added_lines(reader, file))


def secrets_among(path: str, lines: Iterable[str]) -> str:
    """What secrets these lines of a file hold, in words that give no value away. It is empty if they hold none."""
    path = path.lower()
    lines = [line[:_LINE_BYTES].removeprefix("\ufeff").strip() for line in lines]
    lines = [line for line in lines if line and not line.startswith(("#", ";"))]
    if any(map(_NO_PLAIN_VALUES.match, lines)):
        return ""
    if path.endswith(".csv"):
        return "it holds an access key" if any(map(_ISSUED_KEY.search, lines)) else ""
    if _BARE_VALUES.search(path):
        return "it holds a key or a password" if any(_is_real(line.rpartition(":")[2]) for line in lines) else ""
    names = dict.fromkeys(name for line in lines for name in _secrets_in(line, path.endswith("netrc")))
    return f"it sets {some(list(names), 3)}" if names else ""


def _added_lines(reader: Reader, file: Section) -> Iterator[str]:
    for content in reader.content(file):
        for sign, line in zip(content.signs, content.lines, strict=True):
            if sign == PLUS:
                yield decode(line[file.parents : _LINE_BYTES])


def _secrets_in(line: str, is_netrc: bool) -> Iterator[str]:
    """The name of each setting on a line that has a real secret for its value."""
    if any(map(_is_real, _URL_PASSWORD.findall(line))):
        yield "a password in a URL"
    if any(map(_is_real, _CONNECTION_PASSWORD.findall(line))):
        yield "a password in a connection string"
    for name, *values in (_NETRC_PASSWORD if is_netrc else _SETTING).findall(line):
        value = "".join(values)
        if _is_secret(name, value) and _is_real(value):
            # In a value of several lines, what looks like a name may be a part of the secret.
            yield name if _PLAIN_NAME.fullmatch(name) else "a value"


def _is_secret(name: str, value: str) -> bool:
    is_named_so = _SECRET_NAME.search(name) and "://" not in value and (" " not in value or "pass" in name.lower())
    is_random = any(all(any(map(sort, run)) for sort in _SORTS_OF_CHARACTER) for run in _LONG_RUN.findall(value))
    return bool(is_named_so or is_random or _ISSUED_KEY.match(value)) and not _HARMLESS_NAME.search(name)


def _is_real(value: str) -> bool:
    """Whether a value is more than a stand-in, a stock password, or a reference to a value that is kept elsewhere."""
    is_stand_in = _STAND_IN.search(value) or _STAND_IN_WORD.search(value) or _STOCK_VALUE.fullmatch(value[:40])
    return len(value) >= _LEAST_CHARACTERS and not is_stand_in
