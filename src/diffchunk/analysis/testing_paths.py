"""Which paths are those of tests, their helpers and their data.

Where a path could be either, it is not a test: a reviewer may pass over tests, and must not pass over what ships.
"""

import re

_FOLDER = re.compile(
    r"_?tests?|__(tests?|mocks|snapshots|fixtures|testfixtures)__|e2e|cypress|androidtest"
    r"|(?!a[-_]?b[-_]).+[-_.]tests|.+\.test|.+\.(unit|integration|functional)tests?"
    r"|(?!unittest$)(acceptance|api|app|e2e|functional|integration|regression|smoke|system|ui|unit)[-_]?tests?"
    r"|test[-_]?(data|files|fixtures|resources|helpers?|utils?|support)"
)
_AT_THE_TOP = re.compile(r"(x?t|fixtures)/|testing/(?!.*\.go$)|spec/.*\.(js|ts|lua|cr)$")
_IN_SPEC_FOLDER = re.compile(r"(^|/)spec/((fixtures|factories|support)/|.*\.(rb|erb|erubis|haml|hamlit|slim)$)")
_TEST_SOURCE_SET = re.compile(r"(^|/)src/(test[A-Z]\w*|[a-z]\w*Test([A-Z]\w*)?)/")  # Such as src/jvmTest in Gradle.
_NAME = re.compile(
    r"test_.*\.\w+|.*[_.]test\.(?!ya?ml|json|md)\w+|.*\.spec\.(?!ya?ml|json|md)\w+|.*_spec\.(rb|lua|cr|[jt]sx?)"
    r"|.*\.cy\.\w+|conftest\.py|tests\.(py|rs)|.*_unittest\.\w+|.*\.(snap|feature|t)"
    r"|(setup[-_]?tests|test[-_.]?(helpers?|utils?|setup))\.(?!py)\w+"
)
_CLASS_NAME = re.compile(
    r"[a-z0-9]((Tests?|IT)\.(java|kt|scala|cs|swift|php|groovy)|Spec\.(kt|scala|swift|php|groovy))$"
)

# From each of these places on, a path names something that ships, whatever it is called.
_SHIPPED = re.compile(
    r"(^|/)(src/(main|[a-z]\w*Main)/"  # Maven's and Gradle's source sets.
    r"|(lib|app)/(?!(.*/)?(spec|test)/(.*_(spec|test)|(.*/)?test_\w+)\.rb$).*\.rb$"  # A gem, or a Rails application.
    r"|(src|app)/(?!(.*/)?[Tt]ests?/).*\.php$"
    r"|packages/test[-_]?(helpers?|utils?)/(?!.*(\.test\.|\.spec\.|tests?(__)?/)))"
    r"|^Sources/.*(?<!Tests)\.swift$"
    r"|^src/\w+/tests\.py$"  # Such as jinja2.tests.
    r"|^(src/)?(?!src/|test)\w+/test/(?!test[_A-Z]|tests\.py|conftest)\w+(?<!_test)\.py$"  # Such as django.test.client.
)


def is_test(path: str) -> bool:
    name = path.rpartition("/")[2]
    if shipped := _SHIPPED.search(path):
        return _is_in_test_folder(f"{path[: shipped.start()]}/{name}")
    return _is_in_test_folder(path) or bool(_NAME.fullmatch(name.lower()) or _CLASS_NAME.search(name))


def _is_in_test_folder(path: str) -> bool:
    return any(map(_FOLDER.fullmatch, path.lower().split("/")[:-1])) or bool(
        _AT_THE_TOP.match(path) or _IN_SPEC_FOLDER.search(path) or _TEST_SOURCE_SET.search(path)
    )
