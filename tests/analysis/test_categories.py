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


@pytest.mark.parametrize(
    ("category", "path"), [(name, path) for name, paths in RIGHT.items() for path in paths.split()]
)
def test_category(category, path):
    assert category_of(path, generated=False, binary=False) == category


def test_generated_and_binary():
    assert category_of("a.min.js", generated=True, binary=False) == "generated"
    assert category_of("uv.lock", generated=True, binary=False) == "dependency"
    assert category_of("docs/a.png", generated=False, binary=True) == "binary"
