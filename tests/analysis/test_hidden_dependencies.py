"""Changes of a dependency that leave its name, or its version, as it was."""

import json

import pytest

CARGO = '[[package]]\nname = "lib"\nversion = "1.0.0"\nsource = "git+https://example.com/lib#{}"\n'
GO = "module m\n\nrequire example.com/lib v1.0.0\n\n"
CASES = {
    "git revision": ("Cargo.lock", CARGO.replace("{}", "@@"), "aaaaaaa", "bbbbbbb"),
    "alias": ("package.json", '{"dependencies": {"lib": "npm:@@@1.0.0"}}', "left", "right"),
    "bun catalog": ("package.json", '{"workspaces": {"catalog": {"lib": "@@"}}}', "1.1.0", "2.2.0"),
    "pnpm catalog": ("pnpm-workspace.yaml", "catalog:\n  lib: @@\n", "1.1.0", "2.2.0"),
    "bun lock": ("bun.lock", '{"packages": {"lib": ["lib@@@", "", {}, "sha512-x"],},}', "1.1.0", "2.2.0"),
    "pylock": ("pylock.toml", '[[packages]]\nname = "lib"\nversion = "@@"\n', "1.1.0", "2.2.0"),
    "go replace": ("go.mod", GO + "replace example.com/lib => example.com/fork @@\n", "v1.1.0", "v2.2.0"),
    "go exclude": ("go.mod", GO + "exclude example.com/lib @@\n", "v1.1.0", "v1.2.0"),
    "go major": ("go.mod", "module m\n\nrequire example.com/lib/@@\n", "v82 v82.0.0", "v87 v87.0.0"),
    "hatch": ("pyproject.toml", '[tool.hatch.envs.test]\nextra-dependencies = ["lib==@@"]\n', "1.1", "2.2"),
    "pdm": ("pyproject.toml", '[tool.pdm.dev-dependencies]\ntest = ["lib==@@"]\n', "1.1", "2.2"),
    "include-group": ("pyproject.toml", '[dependency-groups]\ndev = [{include-group = "@@"}]\n', "left", "right"),
    "cargo replace": ("Cargo.toml", '[replace]\n"lib:1.0.0" = { path = "@@" }\n', "left", "right"),
    "not understood": ("package.json", '{"scripts": {"postinstall": "@@"}}', "left", "right"),
}


@pytest.mark.parametrize("case", CASES)
def test_both_values_are_shown(tools, repo, case):
    name, text, old, new = CASES[case]
    for value in (old, new):
        repo.commit({name: (value.join(text.rsplit("@@", 1)))})
    reply = tools.list_dependency_changes(repo.range("HEAD"))
    assert old.split()[-1] in reply and new.split()[-1] in reply


def test_go_majors_are_paired_and_sums_left_out(tools, repo):
    for major in (82, 87):
        module = f"example.com/lib/v{major} v{major}.0.0"
        repo.commit({"go.mod": f"module m\n\nrequire {module}\n", "go.sum": f"{module} h1:hash{major}=\n"})
    reply = tools.list_dependency_changes(repo.range("HEAD"))
    assert "changed example.com/lib" in reply and "h1:" not in reply


def test_what_the_hunks_of_a_diff_file_make_certain(tools, repo, saved):
    for packages in ({"kept": "^1.0.0"}, {"fresh": "^3.0.0", "kept": "^2.0.0"}):
        manifest = json.dumps({"dependencies": packages}, indent=2)
        repo.commit({"package.json": manifest, "requirements.txt": f"lib=={len(packages)}\n"})
    reply = tools.list_dependency_changes(saved(repo.raw("diff", "HEAD~")))
    assert "added fresh ^3.0.0" in reply and "changed kept ^1.0.0 → ^2.0.0" in reply
    assert "changed lib ==1 → ==2" in reply and "hunks" in reply


def lock(version, host, **more):
    entry = {"version": version, "resolved": f"https://{host}/lib/-/lib-{version}.tgz", **more}
    return {"package-lock.json": json.dumps({"packages": {"node_modules/lib": entry}}, indent=2)}


def test_a_new_version_does_not_hide_a_new_registry_or_install_script(tools, repo):
    repo.commit(lock("1.0.0", "usual.example"))
    repo.commit(lock("1.0.1", "usual.example"))
    assert "example" not in tools.list_dependency_changes(repo.range("HEAD"))
    repo.commit(lock("1.0.2", "other.example", hasInstallScript=True))
    reply = tools.list_dependency_changes(repo.range("HEAD"))
    assert "other.example" in reply and "hasInstallScript" in reply


def test_a_script_that_only_names_a_new_package_is_shown(tools, repo):
    for manifest in ({}, {"dependencies": {"helper": "1.0.0"}, "scripts": {"postinstall": "helper"}}):
        repo.commit({"package.json": json.dumps({"name": "app", **manifest}, indent=2)})
    assert '"postinstall": "helper"' in tools.list_dependency_changes(repo.range("HEAD"))
