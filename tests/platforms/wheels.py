"""Checks that installing needs no compiler: what an installer would choose must have a wheel, on each system.

    python tests/platforms/wheels.py

It needs uv, and a package index.
"""

import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROJECT = Path(__file__).parents[2] / "pyproject.toml"
SYSTEMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "x86_64-pc-windows-msvc",
)
PYTHONS = ("3.11", "3.12", "3.13", "3.14")


def problem(system, python):
    command = ["uv", "pip", "compile", "-q", "--no-header", "--no-annotate"]
    command += ["--python-platform", system, "--python-version", python]
    options = {"capture_output": True, "text": True, "env": os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"}}
    chosen = subprocess.run([*command, PROJECT, "--extra", "cards"], **options)
    if chosen.returncode:
        return chosen.stderr
    wheels_only = ["-", "--only-binary", ":all:", "--no-deps", "--offline"]
    as_wheels = subprocess.run([*command, *wheels_only], input=chosen.stdout, **options)
    return as_wheels.stderr if as_wheels.returncode else ""


if __name__ == "__main__":
    targets = list(itertools.product(SYSTEMS, PYTHONS))
    with ThreadPoolExecutor(5) as pool:
        problems = dict(zip(targets, pool.map(lambda target: problem(*target), targets), strict=True))
    for target, text in problems.items():
        print(*target, text or "wheels only")
    sys.exit(any(problems.values()))
