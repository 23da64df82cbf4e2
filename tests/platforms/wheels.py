"""Checks that installing needs no compiler: what an installer would choose must have a wheel, on each system.

    python tests/platforms/wheels.py

It needs uv, and a package index.
"""

import itertools
import os
import subprocess
import sys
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
    as_wheels = subprocess.run([*command, "-", "--only-binary", ":all:"], input=chosen.stdout, **options)
    return as_wheels.stderr if as_wheels.returncode else ""


if __name__ == "__main__":
    problems = {target: problem(*target) for target in itertools.product(SYSTEMS, PYTHONS)}
    for target, text in problems.items():
        print(*target, text or "wheels only")
    sys.exit(any(problems.values()))
