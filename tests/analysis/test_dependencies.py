import json

import pytest

from diffchunk import estimate_tokens


def package_lock(packages):
    entries = {f"node_modules/{name}": {"version": version} for name, version in packages.items()}
    return json.dumps({"lockfileVersion": 3, "packages": {"": {"dependencies": {"up": "*"}}} | entries})


def toml_lock(source):
    return lambda packages: "".join(
        f'[[package]]\nname = "{n}"\nversion = "{v}"\n{source}\n' for n, v in packages.items()
    )


def each(head, row, tail=""):
    return lambda packages: head + "".join(row.format(name, version) for name, version in packages.items()) + tail


WRITERS = [
    ("package.json", lambda packages: json.dumps({"devDependencies": packages})),
    ("package-lock.json", package_lock),
    ("package-lock.json", lambda p: json.dumps({"dependencies": {n: {"version": v} for n, v in p.items()}})),
    (
        "yarn.lock",
        each("# yarn lockfile v1\n\n", '"{0}@^1", {0}@~1:\n  version "{1}"\n  dependencies:\n    version "9"\n\n'),
    ),
    ("yarn.lock", each("__metadata:\n  version: 8\n", '"{0}@npm:^1":\n  version: {1}\n  resolution: "{0}@npm:{1}"\n')),
    ("pnpm-lock.yaml", each("lockfileVersion: '9.0'\npackages:\n", "  {}@{}:\n    resolution: {{integrity: x}}\n")),
    ("pnpm-lock.yaml", each("lockfileVersion: '6.0'\npackages:\n", "  /{}@{}(react@18.0.0):\n    dev: false\n")),
    ("pnpm-lock.yaml", each("lockfileVersion: 5.4\npackages:\n", "  /{}/{}_react@18.0.0:\n    dev: false\n")),
    ("pyproject.toml", each("[project]\ndependencies = [", '"{} == {}",', "]")),
    ("pyproject.toml", each("[dependency-groups]\ndev = [{include-group = 'x'},", '"{} == {}",', "]")),
    ("pyproject.toml", each("[tool.poetry.group.test.dependencies]\n", '{} = {{version = "{}"}}\n')),
    ("requirements/dev.txt", each("-r base.txt\n# pins\n", "{}=={} \\\n  --hash=sha256:ab  # via x\n")),
    ("uv.lock", toml_lock('source = { registry = "r" }')),
    ("poetry.lock", toml_lock("")),
    ("Cargo.lock", toml_lock('source = "registry+r"')),
    ("Cargo.toml", each("[target.'cfg(unix)'.dependencies]\n", '{} = "{}"\n')),
    ("go.mod", each("module m\n\ngo 1.22\n\nrequire (\n", "\t{} {} // indirect\n", ")\n")),
]


@pytest.mark.parametrize(("name", "write"), WRITERS)
@pytest.mark.parametrize("as_windows", [False, True])
def test_both_sides_are_parsed(navigator, repo, name, write, as_windows):
    repo.commit({f"app/{name}": write({"gone": "1.0", "same": "2.0", "up": "1.9"})})
    text = write({"new": "3.0", "same": "2.0", "up": "1.10"})
    repo.write({f"app/{name}": "\ufeff" + text.replace("\n", "\r\n") if as_windows else text})
    (manifest,) = navigator.open(repo.range()).manifests
    changes = [(c.name, c.old and c.old.lstrip("="), c.new and c.new.lstrip("=")) for c in manifest.changes]
    assert changes == [("gone", "1.0", None), ("new", None, "3.0"), ("up", "1.9", "1.10")]


def test_direct_ones_come_first_and_a_large_lock_file_is_paged(tools, repo):
    repo.commit({"package.json": "{}", "package-lock.json": package_lock({"up": "1"})})
    locked = {f"@scope/indirect-{n}": "1.0.0" for n in range(900)}
    repo.commit(
        {"package.json": '{"dependencies": {"zod": "^3"}}', "package-lock.json": package_lock(locked | {"up": "2"})}
    )
    reply = tools.list_dependency_changes(repo.range("HEAD"))
    assert reply.split("\n")[1:4] == [
        "added zod ^3 (package.json)",
        "package-lock.json: 900 added, 1 changed",
        "changed up 1 → 2 (package-lock.json)",
    ]
    assert estimate_tokens(reply) < 1250
    rows = reply.split("\n")[1:-2]
    while "offset=" in reply:
        reply = tools.list_dependency_changes(repo.range("HEAD"), int(reply.rpartition("offset=")[2][:-2]))
        rows += [row for row in reply.split("\n")[1:-1] if "offset=" not in row]
    assert len(set(rows)) == len(rows) == 903


def test_no_manifest_is_passed_over(tools, repo, saved):
    repo.commit({"package.json": "{}", "Podfile": "", "Cargo.toml": "", "go.mod": "module a\n", "uv.lock": ""})
    files = {
        "package.json": "{,}",
        "Podfile": "pod 'Kit'\n",
        "Cargo.toml": "dependencies = 1",
        "go.mod": "module b\n",
    }
    repo.commit(files | {"uv.lock": "<<<<<<< HEAD\n"})
    reply = tools.list_dependency_changes(repo.range("HEAD"))
    for row in (
        "package.json: not parsed (the new side is malformed: ",
        "uv.lock: not parsed (the new side is malformed: ",
        "Cargo.toml: not parsed (the new side does not have the structure",
        "Podfile: not parsed (no parser",
        "Podfile: +pod 'Kit'",
        "go.mod: no package changed",
    ):
        assert row in reply
    reply = tools.list_dependency_changes(saved(repo.raw("show")))
    assert "5 not parsed" in reply and "go.mod: +module b" in reply
