"""What kind of file a path is, by the conventions of the main ecosystems."""

import re
from typing import NamedTuple

from diffchunk.analysis.manifests import is_manifest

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


# The first rule that fits decides. Folders, endings and `name` are in lower case; `path` sees the path as it is.
_RULES = (
    _rule(
        "ci",
        folders=".circleci .buildkite .ci .woodpecker .teamcity .azure-pipelines .tekton",
        name=r"(\.gitlab-ci|\.travis|\.?appveyor|\.drone|\.cirrus|\.woodpecker|azure-pipelines.*|bitbucket-pipelines"
        r"|cloudbuild|buildspec)\.ya?ml|jenkinsfile.*",
        path=r"^\.(github|gitea|forgejo)/(workflows|actions)/|^\.gitlab/ci/|^ci/",
    ),
    _rule(
        "test",
        folders="test tests __tests__ __mocks__ __snapshots__ testdata e2e cypress androidtest",
        endings=".snap .feature .t",
        name=r"test_.*\.\w+|.*[_.](test|spec)\.(?!ya?ml|json|md)\w+|.*\.cy\.\w+|conftest\.py|tests\.(py|rs)|.*_unittest\.\w+",
        path=r"[a-z0-9](Tests?|Spec|IT)\.(java|kt|scala|cs|swift|php|groovy)$|\.Tests?/|^spec/.*\.(rb|js|ts|lua)$|^x?t/",
    ),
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
        path=r"(^|/)(_?locales?|i18n|l10n|translations|lang)/.*\.(json|ya?ml|properties|toml|ini)$|/values[^/]*/strings\.xml$",
    ),
    _rule(
        "docs",
        folders="docs doc documentation man",
        endings=".md .markdown .mdx .rst .adoc .asciidoc .rdoc .tex",
        name=r"(readme|changelog|changes|news|history|licen[cs]e|copying|notice|authors|contributing)"
        r"([-_]\w+)?(\.txt)?",
    ),
    _rule(
        "config",
        endings=".toml .ini .cfg .conf .yaml .yml .json .jsonc .json5 .properties .env "
        ".tf .tfvars .hcl .plist .cmake .mk",
        name=r"\..*|(docker|container)file.*|.*\.dockerfile|(make|just|proc|vagrant)file|cmakelists\.txt|codeowners"
        r"|manifest\.in|.*\.config(\.[cm]?[jt]s)?|meson\.build|build\.bazel",
    ),
)


def category_of(path: str, *, generated: bool, binary: bool) -> str:
    if is_manifest(path):
        return "dependency"
    if generated or binary:
        return "generated" if generated else "binary"
    *folders, name = path.lower().split("/")
    for category, in_folders, endings, whole_name, in_path in _RULES:
        if (
            name.endswith(endings)
            or not in_folders.isdisjoint(folders)
            or whole_name.fullmatch(name)
            or in_path.search(path)
        ):
            return category
    return "source"
