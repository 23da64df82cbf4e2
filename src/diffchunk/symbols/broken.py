"""Uses in the new tree that the change broke.

A false alarm costs more than a miss. So a use is reported only if the old tree shows that it would have worked there,
and it is "possible" in place of sure wherever something that can't be seen might make it work.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from diffchunk import progress
from diffchunk.symbols.calls import why_it_misfits
from diffchunk.symbols.codebase import Codebase, Definition, load
from diffchunk.symbols.common_methods import is_common_method
from diffchunk.symbols.comparison import CodeComparison, definition_of
from diffchunk.symbols.languages import Language, language_of
from diffchunk.symbols.model import FUNCTIONS, IMPORTED, TYPES, BrokenUse, BrokenUses, Import, Use
from diffchunk.symbols.names import is_resolved
from diffchunk.symbols.names.go import is_in_every_build
from diffchunk.symbols.names.meanings import (
    UNSEEN,
    Found,
    Importer,
    Instance,
    Meaning,
    Missing,
    Module,
    Opaque,
    Scope,
)
from diffchunk.symbols.suspects import Suspect, Suspects, is_plain_word
from diffchunk.symbols.units import Unit


class _Alarm(NamedTuple):
    name: str
    reason: str
    doubt: str = ""


def broken_uses(code: CodeComparison, only: Collection[str] | None = None) -> BrokenUses:
    return UseCheck(code, only).result()


class UseCheck:
    """The parsers start on it at once, and go on while the caller does other work.

    With `only`, just the uses in those files are looked at.
    """

    def __init__(self, code: CodeComparison, only: Collection[str] | None = None) -> None:
        self._code = code = code.with_generated_source()
        self._suspects = suspects = Suspects(code)
        self._wanted = suspects.wanted(only) if suspects.by_name else {}
        in_code = {path: suspects.in_code(path, names) for path, names in self._wanted.items()}
        self._uses = code.new.uses(in_code, suspects.members())

    def result(self) -> BrokenUses:
        code = self._code
        sure, possible = set(), set()
        judge_of = cache(lambda language: _Judge(code, self._suspects, language))
        for done, (path, found) in enumerate(self._uses):
            progress.report("Checking uses", done, len(self._wanted))
            judge = judge_of(code.new.code_files[path])
            for line, (name, reason, doubt) in judge.alarms(path, self._wanted[path], found):
                if doubt:
                    possible.add(BrokenUse(path, line, name, f"{reason}, unless {doubt}"))
                else:
                    sure.add(BrokenUse(path, line, name, reason))
        languages = {file.language for file in code.files}
        resolved = sorted(language.name for language in languages if is_resolved(language))
        by_name = sorted(language.name for language in languages if not is_resolved(language))
        return BrokenUses(sorted(sure), sorted(possible), code.not_parsed(), resolved, by_name)


class _Judge:
    """Judges the uses in the files of one language."""

    def __init__(self, code: CodeComparison, suspects: Suspects, language: Language) -> None:
        self._code, self._suspects, self._language = code, suspects, language
        self._old, self._new = code.old_names.of(language), code.new_names.of(language)
        self._definitions = cache(self._find_definitions)
        self._is_assigned = cache(self._find_assignment)

    def alarms(self, path: str, names: set[str], uses: list[Use]) -> Iterator[tuple[int, _Alarm]]:
        if not is_resolved(self._language):
            yield from ((use.line, alarm) for use in uses if (alarm := self._by_name(path, use.expression[-1])))
            return
        outline = self._code.new.outline(path)
        for found in outline.imports if outline else ():
            is_suspect = found.name in names or not names.isdisjoint(re.split(r"[^\w$]", found.module))
            if (is_suspect or self._code.old_path(path) != path) and (alarm := self._import(path, found)):
                yield found.line, alarm
        yield from ((use.line, alarm) for use in uses if (alarm := self._use(path, use)))

    def _import(self, path: str, found: Import) -> _Alarm | None:
        meaning = self._new.imported(path, found)
        return self._missing(meaning, found.line) if isinstance(meaning, Missing) and not found.guarded else None

    def _use(self, path: str, use: Use) -> _Alarm | None:
        meaning = self._new.resolve(path, use.expression)
        if isinstance(meaning, Missing):
            # If a module is gone or a name has an alias, the import alone needs mending.
            return self._missing(meaning, use.line) if meaning.name == use.expression[-1] else None
        if isinstance(meaning, Found) and (alarm := self._gone_from_one_build(use, meaning)):
            return alarm
        if not use.arguments:
            return None
        if isinstance(meaning, Found):
            alarms = (self._call(use, callee) for callee in self._callees(path, meaning))
            return next(filter(None, alarms), None)
        is_member = len(use.expression) > 1 and use.expression[0] != IMPORTED
        if is_member and self._new.resolve(path, use.expression[:-1]) is not Opaque.OUTSIDE:
            return self._call_on_unknown(path, use) if meaning is Opaque.UNKNOWN else None
        return None

    def _callees(self, path: str, meaning: Found) -> list[Found]:
        """A call need fit only one overload. Go has none, but has a definition for each build, and it must fit all."""
        if self._language.family == "go" and is_in_every_build(path, self._code.new.source(path)):
            return [replace(meaning, definitions=(definition,)) for definition in meaning.definitions]
        return [meaning]

    def _gone_from_one_build(self, use: Use, meaning: Found) -> _Alarm | None:
        """Go defines a name once for each build constraint, so the others don't make up for one that is gone."""
        path, symbol = meaning.definitions[0]
        for unit in self._suspect(use.expression[-1]).units if self._language.family == "go" else ():
            is_gone = not unit.twin or unit.twin.symbol.name != symbol.name
            if (
                is_gone
                and unit.symbol.name == symbol.name
                and self._new.module_of(unit.file.path) == self._new.module_of(path)
            ):
                sources = [self._code.new.source(p) for p in (unit.file.path, path) if p in self._code.new.files]
                is_as_before = all(found.path not in self._code.categories for found in meaning.definitions)
                if is_as_before and sum(b"//go:build" in source for source in sources) == 2:
                    return _Alarm(
                        symbol.name, f"{self._fate(unit, meaning)}, for the builds that take {unit.file.path}"
                    )
        return None

    def _missing(self, missing: Missing, line: int) -> _Alarm | None:
        name, holder = missing.name, missing.holder
        earlier = (self._old.step(old_holder, name) for old_holder in self._earlier_holders(holder, line))
        before = next((meaning for meaning in earlier if not isinstance(meaning, Missing)), None)
        if before is None or (before is Opaque.UNKNOWN and not isinstance(holder, Scope | Module)):
            return self._misplaced(missing)
        if isinstance(holder, Importer):
            return self._missing_module(missing, before)
        unit = self._code.unit(self._code.old, before.definitions[0]) if isinstance(before, Found) else None
        doubt = _remaining_doubt(missing, unit)
        if isinstance(holder, Instance | Found) and self._language.family != "go":
            doubt = doubt or self._other_source(holder, name)
        if isinstance(holder, Scope) and self._code.new.may_bind_unseen(holder.path, name):
            return None
        if doubt and isinstance(before, Found) and (not unit or b"super()." + name.encode() in b"".join(unit.lines)):
            return None  # It is still there but can't be parsed, or it only overrode another.
        if unit and (reason := self._fate(unit, holder)):
            return _Alarm(unit.symbol.name, reason, doubt)
        if isinstance(holder, Scope):
            return _Alarm(name, f"{name} is not imported or defined here any more", doubt)
        place = holder.path if isinstance(holder, Module) else _type_of(holder).symbol.name
        return _Alarm(name, f"{place} no longer has {name}", doubt)

    def _missing_module(self, missing: Missing, before: Meaning) -> _Alarm | None:
        if not isinstance(before, Module):
            return None
        now = self._code.new_path(before.path)
        if before.path in self._code.new.files and now == before.path:
            return _Alarm(missing.name, f"{missing.name} can't be found from this file's new place", missing.doubt)
        if now != before.path:
            return _Alarm(missing.name, f"the module {before.path} is now {now}")
        is_one_file = self._language.family == "python" and "__init__" not in before.path
        doubt = "" if is_one_file and "." not in missing.name else missing.doubt
        return _Alarm(missing.name, f"the module {before.path} was removed", doubt)

    def _misplaced(self, missing: Missing) -> _Alarm | None:
        """A name that moved is now imported from a module that does not have it."""
        moved = [unit.twin for unit in self._suspect(missing.name).units if unit.twin and not unit.symbol.owner]
        if not (moved and isinstance(missing.holder, Module)) or missing.doubt:
            return None
        if moved[0].symbol.name != missing.name:
            return _Alarm(missing.name, f"{missing.name} is now {moved[0].symbol.name}")
        return _Alarm(missing.name, f"{missing.name} is in {moved[0].file.path}, not in {missing.holder.path}")

    def _earlier_holders(self, holder: Meaning, line: int) -> Iterator[Meaning]:
        """What a holder of names was on the old side. For code that moved, that is also the file it came from."""
        if isinstance(holder, Scope | Importer | Module):
            old_path = self._code.old_path(holder.path)
            if (
                isinstance(holder, Importer)
                or old_path in self._code.old.files
                or old_path.endswith("/")
                or not old_path
            ):
                yield replace(holder, path=old_path)
            elif self._language.family == "go":
                yield self._old.module_of(old_path)
            if isinstance(holder, Scope) and (origin := self._code.origin(holder.path, line)):
                yield Scope(origin)
        elif isinstance(holder, Instance | Found) and (owner := self._code.earlier(_type_of(holder))):
            yield replace(holder, of=owner) if isinstance(holder, Instance) else Found((owner,))

    def _fate(self, old: Unit, holder: Meaning) -> str | None:
        name, new = old.symbol.name, old.twin
        if not new:
            return f"{name} was removed"
        place = f" in {new.file.path}" if new.file.path != self._code.new_path(old.file.path) else ""
        if new.symbol.short_name != old.symbol.short_name or (new.symbol.name != name and not new.in_place):
            return f"{name} is now {new.symbol.name}{place}"
        if isinstance(holder, Module) and old.symbol.public and not new.symbol.public:
            return f"{name} is no longer exported"
        return f"{name} is now{place}" if place and not old.symbol.owner else None

    def _other_source(self, holder: Instance | Found, name: str) -> str:
        """In a dynamic language, an object can get a member in more ways than from its class."""
        owner = _type_of(holder)
        for other in self._definitions(self._code.new, name):
            found = self._new.defined(other.path, other.symbol.owner)
            if found and self._new.derives(found.definitions[0], owner):
                return f"it is a {other.symbol.owner}"
        return "it is set from outside its class" if self._is_assigned(name) and not self._language.checks_types else ""

    def _call(self, use: Use, meaning: Found) -> _Alarm | None:
        assert use.arguments
        now = meaning
        if meaning.definitions[0].symbol.kind in TYPES:
            made = [self._new.step(meaning, name) for name in self._language.constructors]
            if not (made and isinstance(made[0], Found)):
                return None
            now = Found(made[0].definitions, through_instance=True)
        earlier = [self._code.earlier(definition) for definition in now.definitions]
        before = Found(tuple(filter(None, earlier)), now.through_instance)
        return self._misfit(use, before, now) if before.definitions and before != now else None

    def _misfit(self, use: Use, before: Found, now: Found, doubt: str = "") -> _Alarm | None:
        assert use.arguments
        reason = why_it_misfits(now, use.arguments)
        if not reason or why_it_misfits(before, use.arguments):
            return None
        (_, old), new = before.definitions[0], now.definitions[0]
        if (
            set(re.findall(r"@[\w.]+", new.symbol.header))
            - {"@staticmethod", "@classmethod"}
            - set(re.findall(r"@[\w.]+", old.header))
        ):
            doubt = "its new decorator supplies that"
        if not new.language.checks_arguments:
            doubt = doubt or "JavaScript's leniency is meant"
        return _Alarm(new.symbol.name, f"the call of {new.symbol.name} {reason}", doubt)

    def _call_on_unknown(self, path: str, use: Use) -> _Alarm | None:
        """It counts if the repository had just one method of that name, and the call fitted it."""
        assert use.arguments
        name = use.expression[-1]
        suspect = self._suspect(name)
        if len(suspect.units) != 1 or not suspect.is_complete or is_common_method(self._language, name):
            return None
        unit = suspect.units[0]
        before = Found((definition_of(unit),), through_instance=True)
        if unit.symbol.kind != "method" or len(self._definitions(self._code.old, name)) != 1:
            return None
        if why_it_misfits(before, use.arguments) or self._is_assigned(name):
            return None
        doubt = "" if self._may_hold(path, unit) else "it is called on something else"
        if remaining := self._definitions(self._code.new, name):
            return self._misfit(use, before, Found(remaining, True), doubt) if len(remaining) == 1 else None
        if unit.parent and unit.parent.parent and unit.parent.twin:
            meaning = self._new.step(Instance(definition_of(unit.parent.twin)), name)
            if not isinstance(meaning, Missing):
                return None
            doubt = doubt or _remaining_doubt(meaning, unit)
        return _Alarm(unit.symbol.name, self._fate(unit, Opaque.UNKNOWN) or f"{unit.symbol.name} was removed", doubt)

    def _may_hold(self, path: str, method: Unit) -> bool:
        """A library may have a method whose name is one plain word too, so some sign of the type is needed."""
        if not is_plain_word(method.symbol.short_name):
            return True
        source = self._code.new.source(path).lower()
        if any(word.lower().encode() in source for word in re.findall(r"[A-Z]?[a-z]{3,}", method.symbol.owner)[-1:]):
            return True
        outline = self._code.new.outline(path)
        meanings = [self._new.step(Importer(path), found.module) for found in outline.imports] if outline else []
        return all(isinstance(meaning, Module) for meaning in meanings)

    def _by_name(self, path: str, name: str) -> _Alarm | None:
        suspect = self._suspect(name)
        if not (suspect.units and suspect.is_complete) or self._definitions(self._code.new, name):
            return None
        unit = suspect.units[0]
        if is_plain_word(name) and unit.symbol.owner and unit.symbol.kind not in (*TYPES, *FUNCTIONS):
            return None
        if is_common_method(self._language, name) or not (reason := self._fate(unit, Opaque.UNKNOWN)):
            return None
        if self._is_newly_imported(path, name):
            return None
        return _Alarm(unit.symbol.name, reason, "a library or a macro defines it")

    def _is_newly_imported(self, path: str, name: str) -> bool:
        """Whether the change has a file take the name from somewhere else."""
        imports = re.compile(rb"^\s*(?:import|use|using)\b.*\b%s\b" % re.escape(name.encode()), re.MULTILINE).findall
        old_path, old = self._code.old_path(path), self._code.old
        before = imports(old.source(old_path)) if old_path in old.files else []
        return not set(imports(self._code.new.source(path))) <= set(before)

    def _find_definitions(self, side: Codebase, name: str) -> tuple[Definition, ...]:
        """Every definition of a name on one side, local ones too."""
        paths = self._suspect(name).holders if self._suspect(name).is_complete else []
        if side is self._code.old:
            changed = [file.old.path for file in self._code.files if file.old]
            paths = [*changed, *(path for path in paths if path not in self._code.categories)]
        load((side, path) for path in paths)
        return tuple(
            Definition(path, symbol)
            for path in paths
            if (outline := side.outline(path)) and (language := language_of(path))
            if language.group == self._language.group
            for symbol in outline.called(name)
        )

    def _find_assignment(self, name: str) -> bool:
        """Whether any code gives an object a member of this name, or makes an object that has one."""
        word = re.escape(name.encode())
        # A pattern that starts with plain text is many times quicker, so they are not joined into one.
        patterns = [rb"\.%s\s*=(?!=)", rb"setattr\([^()\]]*[\"']%s[\"']", rb"__slots__ = [(\[][^()\]]*[\"']%s[\"']"]
        if self._language.family == "script":
            patterns.append(rb"[{,]\s*%s\s*[:,}]")
        sources = map(self._code.new.source, self._suspect(name).holders)
        return any(re.search(pattern % word, source) for source in sources for pattern in patterns)

    def _suspect(self, name: str) -> Suspect:
        return self._suspects.by_name.get((self._language.group, name)) or Suspect()


def _remaining_doubt(missing: Missing, old: Unit | None) -> str:
    """A method that overrides another can't be renamed, so a rename shows that no base has the old name."""
    if not (old and old.twin) or old.twin.symbol.short_name == missing.name:
        return missing.doubt
    return missing.doubt if missing.doubt == UNSEEN or _owner_gained_a_base(old) else ""


def _owner_gained_a_base(member: Unit) -> bool:
    """If so, what looks like a rename may be a new member, while the old one now comes from that base."""
    owner = member.parent
    return bool(owner and owner.twin and set(owner.twin.symbol.bases) - set(owner.symbol.bases))


def _type_of(holder: Instance | Found) -> Definition:
    return holder.of if isinstance(holder, Instance) else holder.definitions[0]
