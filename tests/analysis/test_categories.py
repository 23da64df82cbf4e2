import pytest

from diffchunk.analysis.categories import category_of

RIGHT = {
    "source": "src/app.py django/db/migrations/executor.py app/migrations/__init__.py contest/latest.go "
    "Latest.java a/spec.py",
    "test": "tests/a.py a/test_b.py a_test.go a.spec.ts src/FooTest.java tests/migrations/0001_x.py spec/a/b_spec.rb",
    "docs": "README README.md docs/a/b.txt LICENSE-MIT",
    "migration": "a/migrations/0002_x.py db/migrate/20240101_add.rb alembic/versions/ab12_x.py sql/V2__add.sql "
    "prisma/migrations/2024_init/migration.sql db/1_x.up.sql Data/Migrations/20240101_Init.cs",
    "dependency": "package.json a/yarn.lock requirements-dev.txt requirements/a.txt go.mod Gemfile a/b.csproj pom.xml",
    "api": "api/openapi.yaml a.proto schema.graphql docs/swagger.json",
    "config": "Dockerfile .gitignore tsconfig.json vite.config.ts deploy/main.tf Makefile",
    "ci": ".github/workflows/test.yml .gitlab-ci.yml Jenkinsfile .circleci/config.yml",
    "translation": "locale/de/django.po src/locales/fr.json res/values-de/strings.xml",
}
BY_KIND = {
    "test": "testing/python/collect.py apptest/integration/data.txt integration_test/run.sh _lua-tests/all.lua "
    "gem/spec/spec_helper.rb gem/spec/lib/a_spec.rb gem/spec/views/a.erb spec/fixtures/a.eml fixtures/rules.v4 "
    "lib/src/jvmTest/java/Helper.java app/src/testDemo/a.properties crate/src/test_helpers/mod.rs setupTests.ts "
    "polls/tests.py shop/test/test_cart.py Shop.UnitTests/Helper.cs src/test/resources/demo/src/main/A.java "
    "src/Shop/Tests/CartTest.php a/__fixtures__/b.js tests/test/helper.py",
    "translation": "lang/de/auth.php resources/lang/pt_BR/auth.php lang/de_informal/auth.php src/locales/zh-Hans.ts "
    "js/i18n/de.js Server/Localization/Core/de.json src/main/resources/Labels_de.properties",
    "config": "config/app.php app/Config/cache.php config/runtime.exs config/environments/production.rb Rakefile "
    "settings.gradle.kts phpunit.xml.dist Shop.sln packages/i18n/tsconfig.json .idea/vcs.xml",
    "dependency": "vendor/example.com/lib/a.go vendor/example.com/lib/README.md third_party/zlib/a.c",
    "docs": "docs/conf.py packages/a/docs/conf.py packages/a/docs/guide.txt RELEASE-NOTES.txt",
}
LOOKS_LIKE_SOMETHING_ELSE = """
    django/test/client.py django/test/testcases.py numpy/testing/_private/utils.py numpy/ma/testutils.py
    src/jinja2/tests.py testing/fake.go app/tool/unittest/run.go src/ab-tests/split.ts packages/test-utils/src/mount.ts
    src/Framework/Testing/UnitTest.php lib/rack/test/cookie_jar.rb lib/sinatra/test_helpers.rb app/models/lab_test.rb
    src/jvmMain/kotlin/poet/TypeSpec.kt src/main/java/org/junit/test/RunTest.java Sources/Kit/TargetSpec.swift
    Packaging/PackageSpec.cs pkg/spec/schema.go pkg/container_spec.go
    src/main/java/org/apache/commons/lang/Range.java src/lang/ts.ts src/lang/parser.php src/i18n/index.ts
    django/conf/locale/de/formats.py src/Lang/Loader.php
    internal/config/parser.go src/config/load.ts app/Config/Loader.php config/routes.rb config/initializers/patch.rb
    src/app/app.config.ts src/doc/Document.ts app/docs/page.tsx app/views/docs/index.html.erb vendor/models.py
"""


@pytest.mark.parametrize(
    ("category", "path"), [(name, path) for name, paths in RIGHT.items() for path in paths.split()]
)
def test_category(category, path):
    assert category_of(path, generated=False, binary=False) == category


@pytest.mark.parametrize(
    ("category", "path"), [(name, path) for name, paths in BY_KIND.items() for path in paths.split()]
)
def test_conventions(category, path):
    assert category_of(path, generated=False, binary=False) == category


@pytest.mark.parametrize("path", LOOKS_LIKE_SOMETHING_ELSE.split())
def test_what_ships_is_source(path):
    assert category_of(path, generated=False, binary=False) == "source"


def categories(opened):
    return {file.path: file.category for file in opened.files()}


@pytest.mark.parametrize("as_windows", [False, True])
def test_an_attribute_overrules_the_path(navigator, tools, repo, as_windows):
    rules = (
        "checks/** diffchunk-category=test\nchecks/run.py -diffchunk-category\ndocs/*.py diffchunk-category=source\n"
    )
    paths = ("checks/a.py", "checks/run.py", "docs/z.py")
    repo.commit({".gitattributes": "\ufeff" + rules.replace("\n", "\r\n") if as_windows else rules})
    repo.commit(dict.fromkeys(paths, "value = 1\n"))
    repo.commit({path: f"value = {path!r}\n" for path in paths})
    source = repo.range("HEAD")
    opened = navigator.open(source)
    assert categories(opened) == {"checks/a.py": "test", "checks/run.py": "source", "docs/z.py": "source"}
    assert not opened.warnings
    assert [file.path for file in opened.scoped(category="test").files()] == ["checks/a.py"]
    digest = tools.get_digest(source)
    assert digest.index("docs/z.py") < digest.index("checks/a.py")


def test_the_attribute_decides_what_is_skipped_as_generated(navigator, repo):
    repo.commit({".gitattributes": "stubs.py diffchunk-category=generated\ndist/* diffchunk-category=source\n"})
    repo.commit({"stubs.py": "a = 1\n", "dist/own.js": "a = 1\n"})
    files = navigator.open(repo.range("HEAD")).files()
    assert [(file.category, file.skipped) for file in files] == [("source", None), ("generated", "generated")]


def test_an_uncommitted_edit_of_the_attribute_is_followed(navigator, repo):
    repo.commit({"a.py": "a = 1\n"})
    for category in ("test", "docs"):
        repo.write({"a.py": "a = 2\n", ".gitattributes": f"a.py diffchunk-category={category}\n"})
        assert categories(navigator.open(repo.range()))["a.py"] == category


@pytest.mark.parametrize(
    ("attribute", "shown"), [("diffchunk-category=tests", "'tests'"), ("diffchunk-category", "''")]
)
def test_an_unknown_category_is_named_and_ignored(navigator, tools, repo, attribute, shown):
    repo.commit({".gitattributes": f"*.py {attribute}\n"})
    repo.commit({"a.py": "a = 1\n"})
    assert categories(navigator.open(repo.range("HEAD"))) == {"a.py": "source"}
    for tool in (tools.summarize_diff, tools.list_files, tools.get_digest):
        reply = tool(repo.range("HEAD"))
        assert f"set to {shown}, which is no category" in reply and "source, test, docs" in reply


def test_generated_and_binary():
    assert category_of("a.min.js", generated=True, binary=False) == "generated"
    assert category_of("uv.lock", generated=True, binary=False) == "dependency"
    assert category_of("docs/a.png", generated=False, binary=True) == "binary"
