"""What someone needs to know before an upgrade: the runtime, the order of the rows, and that no line is lost."""

import json

import pytest

from diffchunk import Navigator, Tools


def pom(body):
    return f'<?xml version="1.0"?>\n<project xmlns="http://maven.apache.org/POM/4.0.0">\n{body}\n</project>\n'


def dependency(version, more=""):
    fields = f"<groupId>org.x</groupId>\n<artifactId>lib</artifactId>\n<version>{version}</version>\n{more}"
    return f"<dependencies>\n<dependency>\n{fields}\n</dependency>\n</dependencies>"


def msbuild(items="", properties=""):
    return f"<Project>\n<PropertyGroup>\n{properties}\n</PropertyGroup>\n<ItemGroup>\n{items}\n</ItemGroup>\n</Project>"


def pretty(value, indent=4):
    return json.dumps(value, indent=indent)


GEM_LOCK = "GEM\n  remote: https://gems.example/\n  specs:\n    lib (@@)\n    lib (@@-java)\n\nDEPENDENCIES\n  lib\n"
NUGET_LOCK = {"dependencies": {"net8.0": {"Lib": {"type": "Direct", "resolved": "@@"}, "own": {"type": "Project"}}}}
COMPILER = "<artifactId>maven-compiler-plugin</artifactId><configuration>\n<release>@@</release>\n</configuration>"
# A file, its text with @@ for the version, and the name and the group of the one change.
CASES = [
    ("composer.json", pretty({"require": {"x/lib": "@@"}, "require-dev": []}), "x/lib", ""),
    ("composer.lock", pretty({"packages-dev": [{"name": "x/lib", "version": "@@"}]}), "x/lib", "dev"),
    ("Gemfile", "gem 'lib', '@@'\n# gem 'old'\n", "lib", ""),
    ("Gemfile", "gemspec\ngem 'lib', '@@'\n", "lib", "development"),
    ("Gemfile", 'group :test do\n  if a\n  end\n  gem("lib",\n    "@@")\nend\ngem "b"\n', "lib", "test"),
    ("Gemfile", "gem 'lib', '@@', groups: %i[test ci]\n", "lib", "ci test"),
    ("a.gemspec", "s.add_runtime_dependency(%q<lib>.freeze, '@@')\n", "lib", ""),
    ("a.gemspec", "spec.add_development_dependency 'lib', '@@'\n", "lib", "development"),
    ("Gemfile.lock", GEM_LOCK, "lib", ""),
    ("pom.xml", pom(dependency("@@", "<scope>test</scope>")), "org.x:lib", "test"),
    ("pom.xml", pom("<properties>\n<a>${b}</a>\n<b>@@</b>\n</properties>" + dependency("${a}")), "org.x:lib", ""),
    ("pom.xml", pom("<properties>\n<lib.version>@@</lib.version>\n</properties>"), "lib.version", "property"),
    ("pom.xml", pom(f"<profiles><profile><id>p</id>{dependency('@@')}</profile></profiles>"), "org.x:lib", "profile p"),
    ("libs.versions.toml", '[versions]\nv = "@@"\n[libraries]\na = {module = "x:lib", version.ref = "v"}', "x:lib", ""),
    ("test.versions.toml", '[libraries]\na = "x:lib:@@"\n', "x:lib", ""),
    ("libs.versions.toml", '[plugins]\na = { id = "x.lib", version = "@@" }\n', "x.lib", "plugin"),
    ("A.csproj", msbuild('<PackageReference Include="Lib" Version="@@" PrivateAssets="All" />'), "Lib", "build"),
    ("A.fsproj", msbuild('<PackageReference Include="Lib">\n<Version>@@</Version>\n</PackageReference>'), "Lib", ""),
    ("Directory.Packages.props", msbuild('<PackageVersion Include="Lib" Version="$(V)" />', "<V>@@</V>"), "Lib", ""),
    ("packages.lock.json", pretty(NUGET_LOCK, 2), "Lib", ""),
    ("Cargo.toml", '[workspace.package]\nrust-version = "@@"\n', "rust-version", "language"),
    ("pyproject.toml", '[project]\nrequires-python = "@@"\n', "requires-python", "language"),
    ("pyproject.toml", '[tool.poetry.dependencies]\npython = "@@"\n', "python", "language"),
    ("go.mod", "module m\ngo @@\n", "go", "language"),
    ("package.json", pretty({"engines": {"node": "@@"}}), "node", "language"),
    ("composer.json", pretty({"require": {"php": "@@"}}), "php", "language"),
    ("a.gemspec", "s.required_ruby_version = '@@'\n", "ruby", "language"),
    ("pom.xml", pom("<properties>\n<java.version>@@</java.version>\n</properties>"), "java.version", "language"),
    (
        "pom.xml",
        pom(f"<build><plugins><plugin>{COMPILER}</plugin></plugins></build>"),
        "maven.compiler.release",
        "language",
    ),
    ("libs.versions.toml", '[versions]\nminSdk = "@@"\n', "minSdk", "language"),
    ("A.csproj", msbuild(properties="<TargetFrameworks>@@</TargetFrameworks>"), "TargetFramework", "language"),
]


@pytest.mark.parametrize(("path", "text", "name", "group"), CASES)
@pytest.mark.parametrize("as_windows", [False, True])
def test_one_change_and_no_other_line(navigator, repo, path, text, name, group, as_windows):
    repo.commit({path: text.replace("@@", "1.9")})
    text = text.replace("@@", "1.10")
    repo.commit({path: "\ufeff" + text.replace("\n", "\r\n") if as_windows else text})
    (manifest,) = navigator.open(repo.range("HEAD")).manifests
    assert [(c.name, c.old, c.new, c.group) for c in manifest.changes] == [(name, "1.9", "1.10", group)]
    assert not manifest.lines


def reply_to(tools, repo, path, old, new):
    repo.commit({path: old})
    repo.commit({path: new})
    return tools.list_dependency_changes(repo.range("HEAD"))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pom.xml", "<project><dependencies></project>"),
        ("pom.xml", '<!DOCTYPE p [<!ENTITY a "b">]><project>&a;</project>'),
        ("A.csproj", "<html/>"),
        ("composer.json", '{"require": "php"}'),
        ("composer.lock", '{"packages": [{"name": "a", "version": 1}]}'),
        ("Gemfile.lock", "GEM\n<<<<<<< HEAD\n"),
        ("libs.versions.toml", "[libraries]\na = 1\n"),
        ("packages.lock.json", "[]"),
    ],
)
def test_a_malformed_file_has_its_lines_shown(tools, repo, path, text):
    reply = reply_to(tools, repo, path, "", text)
    assert f"{path}: not parsed (the new side " in reply and f"{path}: +{text.splitlines()[-1]}" in reply


def test_properties_that_name_each_other_come_to_an_end(tools, repo):
    text = pom("<properties><a>${a}${a}${b}</a><b>${a}</b></properties>" + dependency("${a}"))
    assert "added org.x:lib ${a}" in reply_to(tools, repo, "pom.xml", pom(""), text)


CARGO = '[package]\nversion = "{0}"\n[features]\nfast = ["lib/{1}"]\n[dependencies]\nlib = "{0}"\n'
FEATURES = '[features]\ndefault = [\n  "a",\n{}]\nfull = [\n  "b",\n{}]\n'


def composer_lock(version, host, stability):
    entry = {"name": "x/lib", "version": version, "dist": {"url": f"https://{host}/{version}.zip"}}
    return pretty({"packages": [entry], "minimum-stability": stability})


@pytest.mark.parametrize(
    ("path", "old", "new", "shown"),
    [
        ("Cargo.toml", CARGO.format("1.0", "simd"), CARGO.format("2.0", "gpu"), '+fast = ["lib/gpu"]'),
        ("Cargo.toml", CARGO.format("1.0", "simd"), CARGO.format("2.0", "simd"), '+version = "2.0"'),
        ("Cargo.toml", FEATURES.format('  "tls",\n', ""), FEATURES.format("", '  "tls",\n'), '-"tls"  (under default'),
        ("Gemfile", "gem 'a', '1'\n", "source 'https://a.example'\ngem 'a', '2'\n", "+source 'https://a.example'"),
        ("pom.xml", pom(dependency("1")), pom(dependency("1", "<optional>true</optional>")), "1 → 1 optional=true"),
        ("composer.lock", composer_lock("1", "a.example", "dev"), composer_lock("2", "b.example", "dev"), "b.example"),
        ("composer.lock", composer_lock("1", "a.example", "dev"), composer_lock("2", "a.example", "beta"), "beta"),
    ],
)
def test_what_changes_beside_a_package_is_shown(tools, repo, path, old, new, shown):
    assert shown in reply_to(tools, repo, path, old, new)


@pytest.fixture
def workspace(repo):
    """A change to a library, to a second crate and to many examples."""
    repo.commit({"README.md": "a\n"})
    for version in ("1", "2"):
        files = {f"examples/e{n}/Cargo.toml": f'[dependencies]\nnew-{n}-{version} = "1"\n' for n in range(80)}
        files["web-extra/Cargo.toml"] = f'[dependencies]\nextra = "{version}"\n'
        files["web/Cargo.toml"] = (
            f'[package]\nrust-version = "1.{version}"\n[dependencies]\nrouter = "{version}"\n'
            f'[dev-dependencies]\nchecker = "{version}"\n'
        )
        repo.commit(files)
    return repo.range("HEAD")


def test_the_runtime_comes_first_and_examples_last(tools, workspace):
    rows = tools.list_dependency_changes(workspace).splitlines()
    assert [row.split()[1] for row in rows[1:6]] == ["rust-version", "router", "extra", "checker", "new-0-2"]
    assert "more: offset=" in rows[-1]


def test_a_pattern_narrows_the_files(tools, workspace):
    reply = tools.list_dependency_changes(workspace, pattern="web-extra/")
    assert reply.splitlines()[1:] == ["changed extra 1 → 2 (web-extra/Cargo.toml)"]
    assert "No changed dependency file matches" in tools.list_dependency_changes(workspace, pattern="*.md")


def test_no_limit_gives_every_row(workspace):
    assert len(Tools(Navigator(max_tokens=0)).list_dependency_changes(workspace).splitlines()) == 1 + 4 + 160


def test_a_change_that_many_files_share_has_one_row(tools, repo):
    for framework in ("net8.0", "net9.0"):
        text = msbuild(properties=f"<TargetFramework>{framework}</TargetFramework>")
        repo.commit({f"P{n}/P.csproj": text for n in range(5)})
    rows = tools.list_dependency_changes(repo.range("HEAD")).splitlines()[1:]
    assert rows == ["changed TargetFramework net8.0 → net9.0 (P0/P.csproj and 4 more files, language)"]
    assert "P4/P.csproj" in Tools(Navigator(max_tokens=0)).list_dependency_changes(repo.range("HEAD"))


def test_composer_in_a_diff_file(tools, repo, saved):
    for version in ("^1.0", "^2.0"):
        repo.commit({"composer.json": pretty({"require": {"php": version}, "require-dev": {"x/lib": version}})})
    reply = tools.list_dependency_changes(saved(repo.raw("diff", "HEAD~")))
    assert "changed x/lib ^1.0 → ^2.0 (composer.json, dev, read from the hunks)" in reply
    assert 'composer.json: +"php": "^2.0"' in reply
