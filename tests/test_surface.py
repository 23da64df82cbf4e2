"""What was released keeps working, and the public names are where the package says."""

import inspect
from functools import cached_property

import pytest
from support.programs import FIXTURES
from support.surface import surface

import diffchunk


def test_nothing_released_is_gone_or_stricter():
    released, now = set((FIXTURES / "surface.txt").read_text().splitlines()), surface()
    assert {fact for fact in released - now if " requires " not in fact} == set()
    assert {fact for fact in now - released if fact.partition(" requires ")[0] in released} == set()


def test_each_export_is_mapped_and_documented():
    assert sorted([*diffchunk._EXPORTS, "__version__"]) == sorted(diffchunk.__all__)
    for name, home in diffchunk._EXPORTS.items():
        thing = getattr(diffchunk, name)
        if not (inspect.isclass(thing) or inspect.isfunction(thing)):
            continue
        assert thing.__module__ == f"diffchunk.{home}"
        assert thing.__doc__ and not thing.__doc__.startswith(f"{name}("), name
        for member, value in vars(thing).items():
            if not member.startswith("_") and (
                inspect.isfunction(value) or isinstance(value, property | cached_property)
            ):
                assert value.__doc__, f"{name}.{member}"
    with pytest.raises(AttributeError):
        diffchunk.Layout  # noqa: B018
