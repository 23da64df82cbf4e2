"""What kind of file a path is, by the conventions of the main ecosystems."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from diffchunk.analysis.manifests import is_manifest
from diffchunk.analysis.testing_paths import is_test
from diffchunk.text.plain import clip, some

CATEGORIES = (
    *("source", "test", "docs", "migration", "dependency", "api"),
    *("config", "ci", "translation", "generated", "binary"),
)


class _Rule(NamedTuple):
    category: str
    folders: frozenset[str]
    endings: tuple[str, ...]
    name: re.Pattern[str]
    path: re.Pattern[str]


def _rule(category: str, folders: str = "", endings: str = "", name: str = "(?!)", path: str = "^(?!)") -> _Rule:
    return _Rule(category, frozenset(folders.split()), tuple(endings.split()), re.compile(name), re.compile(path))


# A language's code, with a region or a variant: de, pt_BR, zh-Hans. Tsonga is left out, since `ts` is TypeScript.
_LOCALE = (
    r"(af|am|ar|az|be|bg|bn|br|bs|ca|cs|cy|da|de|el|en|eo|es|et|eu|fa|fi|fr|fy|ga|gd|gl|gu|he|hi|hr|hu|hy|id|is|it|ja"
    r"|ka|kk|km|kn|ko|ku|ky|lb|lo|lt|lv|mk|ml|mn|mr|ms|my|nb|ne|nl|nn|no|np|oc|pa|pl|ps|pt|ro|ru|si|sk|sl|sq|sr|sv|sw"
    r"|ta|te|tg|th|tk|tr|uk|ur|uz|vi|zh|ast|ckb|dsb|fil|hsb|kab)([-_]([A-Z]{2}|[a-z]{2}|[A-Z][a-z]{3}|\d+|(in)?formal))*"
)
_CODE = (
    r"\.(py|rb|php|go|rs|java|kt|scala|cs|swift|c|cc|cpp|h|hpp|exs?|dart|lua|[cm]?[jt]sx?"
    r"|vue|svelte|erb|haml|slim|twig|s?css)"
)

# In a rule, folders, endings and `name` are in lower case; `path` sees the path as it is.
_VENDORED = _rule("dependency", path=r"^vendor/([\w-]+(\.[\w-]+)+/|modules\.txt$|bundle/|javascript/)|^third[-_]party/")
_CI = _rule(
    "ci",
    folders=".circleci .buildkite .ci .woodpecker .teamcity .azure-pipelines .tekton",
    name=r"(\.gitlab-ci|\.travis|\.?appveyor|\.drone|\.cirrus|\.woodpecker|azure-pipelines.*|bitbucket-pipelines"
    r"|cloudbuild|buildspec)\.ya?ml|jenkinsfile.*",
    path=r"^\.(github|gitea|forgejo)/(workflows|actions|scripts)/|^\.gitlab/ci/|^ci/",
)
# These are for a file that is not a test. The first that fits decides.
_RULES = (
    # A migration is numbered, dated or SQL. The machinery in a folder of that name is source.
    _rule(
        "migration",
        name=r"v\d[\d_.]*__.+\.(sql|java|kt)|.+\.(up|down)\.sql",
        path=r"(?i)(^|/)(\w*migrations?|migrate|evolutions)/(.*/)?"
        r"([mv]?\d[^/]*(/[^/]+)?|version\d[^/]*|[^/]+\.c?sql|[^/]+\.cql)$"
        r"|(^|/)(\w*alembic|\w*migrations?)/versions/(?!__init__)[^/]+\.py$|(^|/)db/changelog/|(^|/)drizzle/\d[^/]+\.sql$",
    ),
    _rule(
        "api",
        endings=".proto .graphql .graphqls .gql .thrift .avsc .wsdl .smithy .raml .capnp",
        name=r"(.*[._-])?(openapi|swagger|asyncapi)([._-].*)?\.(ya?ml|json)",
        path=r"(^|/)(openapi|swagger)/.*\.(ya?ml|json)$",
    ),
    _rule(
        "translation",
        endings=".po .pot .mo .xlf .xliff .strings .stringsdict .xcstrings .arb .ftl .resx",
        name=r"messages(_\w+)?\.properties",
        path=r"(^|/)(_?locales?|i18n|l10n|translations|lang)/(.*/)?(?!\.|[^/]*config\b|project\.json)"
        r"[^/]*\.(json|ya?ml|properties|toml|ini)$"
        # Code is a translation only if it, or its folder, is named for a language.
        rf"|(^|/)(locales?|i18n|l10n|translations|langs?)/{_LOCALE}(\.(php|[jt]s)|/[a-z_-]+\.php|/[\w-]+\.[jt]s)$"
        rf"|(^|/)([Ll]ocali[sz]ations?|[Ll]anguages|messages)/([Cc]ore/)?{_LOCALE}\.(json|ya?ml)$"
        rf"|_{_LOCALE}\.properties$|/values[^/]*/strings\.xml$",
    ),
    _rule(
        "docs",
        endings=".md .markdown .mdx .rst .adoc .asciidoc .rdoc .tex",
        name=r"(readme|changelog|changes|news|history|licen[cs]e|copying|notice|authors|contributing"
        r"|release[-_]?notes)([-_]\w+)?(\.txt)?",
        # Further down, code in a folder of such a name is a part of the program that deals with documents.
        path=rf"(?i)^(docs?|documentation|man)/|/(docs?|documentation|man)/(conf\.py$|(?!.*{_CODE}$))",
    ),
    _rule(
        "config",
        endings=".toml .ini .cfg .conf .yaml .yml .json .jsonc .json5 .properties .env "
        ".tf .tfvars .hcl .plist .cmake .mk .props .targets .sln .slnx .dotsettings .neon .service",
        name=r"\..*|(docker|container)file.*|.*\.dockerfile|(make|just|proc|rake|vagrant|caddy)file|cmakelists\.txt|codeowners"
        r"|manifest\.in|.*\.config|meson\.build|build\.bazel|settings\.gradle(\.kts)?|gradlew(\.bat)?|rust-toolchain"
        r"|(phpunit|phpcs|psalm|androidmanifest)\.xml|(proguard|consumer)[\w-]*\.pro"
        r"|.*\.(ya?ml|json|toml|ini|conf|env|xml|neon)\.(dist|example|sample)",
        # A PHP file with a capital holds a class. Routes, and Rails's initializers, are a part of the program.
        path=r"^(?!(.*/)?src/).*\.config\.[cm]?[jt]s$|^\.(idea|vscode|devcontainer)/"
        r"|^(app/)?[Cc]onfig/(?!routes|functions|helpers)[a-z_-]+\.php$"
        r"|(^|/)config/\w+\.exs$|^config/(?!routes)(environments/)?\w+\.rb$",
    ),
)


def category_of(path: str, *, generated: bool, binary: bool) -> str:
    if is_manifest(path):
        return "dependency"
    if generated or binary:
        return "generated" if generated else "binary"
    for rule in (_VENDORED, _CI):
        if _fits(rule, path):
            return rule.category
    if is_test(path):
        return "test"
    return next((rule.category for rule in _RULES if _fits(rule, path)), "source")


def unknown_category_warnings(declared: Mapping[str, str]) -> list[str]:
    """`declared` holds what the attribute `diffchunk-category` says of each path."""
    unknown = {path: value for path, value in declared.items() if value not in CATEGORIES}
    if not unknown:
        return []
    values = some([repr(clip(value, 40)) for value in dict.fromkeys(unknown.values())])
    return [
        f"In .gitattributes, diffchunk-category is set to {values}, which is no category, so it is ignored for "
        f"{some(list(unknown))}. Use one of {', '.join(CATEGORIES)}."
    ]


def _fits(rule: _Rule, path: str) -> bool:
    *folders, name = path.lower().split("/")
    return (
        name.endswith(rule.endings)
        or not rule.folders.isdisjoint(folders)
        or bool(rule.name.fullmatch(name) or rule.path.search(path))
    )
