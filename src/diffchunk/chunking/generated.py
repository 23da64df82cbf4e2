"""Files that a program wrote, known by their whole names."""

import re

LOCK_FILES = frozenset(
    """
    package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock
    uv.lock poetry.lock pdm.lock pipfile.lock pylock.toml pixi.lock conda-lock.yml
    cargo.lock go.sum go.work.sum gopkg.lock gemfile.lock composer.lock mix.lock rebar.lock
    pubspec.lock podfile.lock package.resolved cartfile.resolved packages.lock.json paket.lock
    gradle.lockfile flake.lock conan.lock stack.yaml.lock cabal.project.freeze renv.lock
    .terraform.lock.hcl chart.lock module.bazel.lock
    """.split()  # noqa: SIM905
)

_ENDINGS = (
    *(".min.js", ".min.mjs", ".min.css", "-min.js", "-min.css"),
    *(".js.map", ".mjs.map", ".cjs.map", ".css.map", ".d.ts.map"),
    *(".pyc", ".pyo", ".tsbuildinfo"),
)
_ANYWHERE = frozenset({"node_modules", "__pycache__", ".next", ".nuxt"})
_BUNDLED = (".js", ".mjs", ".cjs", ".css", ".d.ts", ".map")
# A top-level build/ often holds the scripts that do the building.
_BUILD_SCRIPT = re.compile(r"(\.(sh|bash|ps1|bat|cmake|mk|gradle|ya?ml)|/(makefile|dockerfile[^/]*))$")


def is_generated(path: str) -> bool:
    path = path.lower()
    *folders, name = path.split("/")
    if name in LOCK_FILES or name.endswith(_ENDINGS) or not _ANYWHERE.isdisjoint(folders):
        return True
    if path.startswith(("dist/", "build/", "target/debug/", "target/release/", "target/classes/")):
        return not _BUILD_SCRIPT.search(path)
    return "dist" in folders and name.endswith(_BUNDLED)
