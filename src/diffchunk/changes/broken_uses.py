"""Uses in the new tree that the change broke: references that resolved and fitted before, and don't now.

A false alarm costs more than a miss. So a use is sure only if every step resolved, and nothing unseen may mend it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import filterfalse

from diffchunk.changes.comparison import CodeComparison
from diffchunk.changes.model import Alarm, BrokenUse, BrokenUses
from diffchunk.changes.overrides import broken_overrides
from diffchunk.changes.possible_uses import is_served_by_standard_base, possible_alarm
from diffchunk.changes.stakes import Stakes
from diffchunk.changes.unchanged_uses import left_behind
from diffchunk.changes.units import Unit
from diffchunk.code.codebase import Definition
from diffchunk.code.facts import MODULE, TYPES, Arguments, Reference, Role
from diffchunk.code.language import Language, language_for
from diffchunk.code.meanings import Found, Importer, Instance, Meaning, Missing, Module, Opaque, Scope
from diffchunk.code.resolve import folders_above
from diffchunk.text.plain import some
from diffchunk.work import progress

_UNSEEN = "it is defined in a way that can't be seen"


def broken_uses(code: CodeComparison, only: Collection[str] | None = None) -> BrokenUses:
    """With `only`, just the uses in those files are judged."""
    stakes, index = Stakes(code), code.new_index
    wanted = index.candidates(stakes.searches)
    for path, names in stakes.in_file.items():
        if path in code.new.code_files and names:
            wanted[path] |= names - {""}
    references = index.references(wanted)
    writes = _Writes(code, references)
    result, unfollowed = BrokenUses(), set()
    for done, (path, found) in enumerate(references.items()):
        progress.report("Checking uses", done, len(references))
        judge = _Judge(code, stakes, writes, path)
        for reference in found if only is None or path in only else ():
            if alarm := judge.alarm(reference):
                reason = f"{alarm.reason}, unless {alarm.doubt}" if alarm.doubt else alarm.reason
                (result.possible if alarm.doubt else result.sure).append(
                    BrokenUse(path, reference.line, alarm.name, reason)
                )
            elif judge.is_unfollowed(reference):
                unfollowed.add(f"{path}:{reference.line}")
    result.possible += [use for use in broken_overrides(code) if only is None or use.path in only]
    languages = {file.language for file in code.files}
    result.sure, result.possible = sorted(set(result.sure)), sorted(set(result.possible))
    result.not_parsed = code.not_parsed()
    result.resolved = sorted(language.name for language in languages if language.is_resolved)
    result.by_name = sorted(language.name for language in languages if not language.is_resolved)
    if unfollowed:
        result.not_checked.append(f"imports that could not be followed, at {some(sorted(unfollowed), 3)}")
    if index.narrowed:
        result.not_checked.append(f"{some(sorted(index.narrowed), 3)} in files that don't name their type or module")
    return result


class _Writes:
    """The places that give a name a meaning which no outline has."""

    def __init__(self, code: CodeComparison, references: dict[str, list[Reference]]) -> None:
        self.of_name: dict[str, set[str]] = defaultdict(set)  # The files that set a name.
        self.of_member: dict[str, set[str]] = defaultdict(set)  # The files that set a member of something unknown.
        self.types_given: dict[str, set[Definition]] = defaultdict(set)  # The types that are given a member.
        self.patched: set[tuple[str, str]] = set()  # Each file and name that an unchanged line of another file sets.
        for path, found in references.items():
            for write in (each for each in found if each.role is Role.SETS):
                expression = write.expression
                name, names = expression[-1], code.new_index.names(language_for(path))
                holder = names.followed(names.resolve(path, expression[:-1])) if expression[:-1] else Scope(path)
                if isinstance(holder, Module) and holder.path != path and code.is_kept(path, write):
                    self.patched.add((holder.path, name))
                elif isinstance(holder, Scope | Module):
                    self.of_name[name].add(holder.path)
                elif isinstance(holder, Instance | Found) and _type_of(holder).symbol.kind in TYPES:
                    self.types_given[name].add(_type_of(holder))
                else:
                    self.of_member[name].add(path)


class _Judge:
    """Judges the references in one file of the new side."""

    def __init__(self, code: CodeComparison, stakes: Stakes, writes: _Writes, path: str) -> None:
        self._code, self._stakes, self._writes, self._path = code, stakes, writes, path
        self._language: Language = language_for(path)
        self._old, self._new = code.old_index.names(self._language), code.new_index.names(self._language)

    def alarm(self, reference: Reference) -> Alarm | None:
        if reference.role is Role.LISTS:
            return self._stale_export(reference)
        if reference.role not in (Role.USE, Role.IMPORT):
            return None
        name, now = reference.expression[-1], self._meaning(reference)
        if isinstance(now, Missing):
            # If a module is gone or a name has an alias, the import alone needs mending.
            return self._missing(now, reference) if now.name == name or reference.role is Role.IMPORT else None
        if isinstance(now, Found):
            return self._lost_part(now, reference) or self._misfit(now, reference) or self._left_behind(now, reference)
        return self._unresolved(now, reference) if isinstance(now, Opaque) else None

    def is_unfollowed(self, reference: Reference) -> bool:
        """Whether it imports a name that is at stake from a module that can't be placed."""
        is_at_stake = (self._language.group, reference.expression[-1]) in self._stakes.units
        if reference.role is not Role.IMPORT or not (self._language.is_resolved and is_at_stake):
            return False
        module = self._new.resolve(self._path, reference.expression[:2])
        return module is Opaque.UNKNOWN or (isinstance(module, Missing) and module.is_unplaced)

    def _stale_export(self, reference: Reference) -> Alarm | None:
        listed = self._new.step(self._new.module_of(self._path), reference.expression[-1])
        alarm = self._missing(listed, reference) if isinstance(listed, Missing) and not listed.is_open else None
        return alarm and alarm._replace(doubt="nothing imports all names of this module")

    def _unresolved(self, now: Opaque, reference: Reference) -> Alarm | None:
        name, is_by_name = reference.expression[-1], not self._language.is_resolved
        if not (is_by_name or (len(reference.expression) > 1 and reference.expression[0] != MODULE)):
            return None
        writers = (self._writes.of_name if is_by_name else self._writes.of_member)[name]
        is_typed = self._language.checks_types and not is_by_name  # A value from another file has a declared type.
        if self._path in writers if is_typed else writers or self._writes.types_given[name]:
            return None
        at_stake = self._stakes.units.get((self._language.group, name), [])
        if now is Opaque.OUTSIDE:
            at_stake = [unit for unit in at_stake if self._is_handed_back(reference, unit)]
        return possible_alarm(self._code, self._path, reference, at_stake)

    def _is_handed_back(self, reference: Reference, member: Unit) -> bool:
        """A file must name a type to get a value of it from a library. Where a folder shares its names, all do."""
        if self._language.folder_is_package or not member.symbol.owner:
            return False
        is_likely = self._code.new_index.is_handed_back(self._path, reference, member.definition, member.file.outline)
        return is_likely and isinstance(self._new.resolve(self._path, (member.symbol.owner,)), Found)

    def _left_behind(self, now: Found, reference: Reference) -> Alarm | None:
        twins = tuple(filter(None, map(self._code.earlier, now.definitions)))
        is_passed_function = reference.is_passed and now.definitions[0].symbol.kind not in TYPES
        if not twins or not (reference.arguments or reference.takes or is_passed_function):
            return None
        olds, news = self._old.callees(Found(twins, now.through_instance)), self._new.callees(now)
        if not len(olds) == len(news) == 1:
            return None
        return left_behind(self._code, self._path, reference, olds[0], news[0])

    def _meaning(self, reference: Reference) -> Meaning:
        meaning = self._code.new_index.meaning
        if reference.role is Role.IMPORT and isinstance(gone := meaning(self._path, reference.expression[:2]), Missing):
            return gone
        return meaning(self._path, reference.expression)

    def _missing(self, missing: Missing, reference: Reference) -> Alarm | None:
        name, holder = missing.name, missing.holder
        is_inherited_constructor = name in self._language.constructors and (
            missing.unseen_base or reference.arguments == Arguments(0)
        )
        if isinstance(holder, Instance | Found) and (
            name in self._language.inherited_methods or is_inherited_constructor
        ):
            return None  # Every class has one.
        if is_served_by_standard_base(self._new, missing, reference):
            return None
        earlier = (self._old.step(each, name) for each in self._earlier_holders(holder, reference.line))
        before = next((meaning for meaning in earlier if not isinstance(meaning, Missing)), None)
        if before is None or (before is Opaque.UNKNOWN and not isinstance(holder, Scope | Module)):
            return self._misplaced(missing)
        if isinstance(holder, Importer):
            return self._missing_module(missing, before) if isinstance(before, Module) else None
        if isinstance(holder, Scope | Module) and holder.path in self._writes.of_name[name]:
            return None
        if isinstance(holder, Instance | Found) and self._is_given(_type_of(holder), name):
            return None
        unit = self._code.unit(self._code.old, before.definitions[0]) if isinstance(before, Found) else None
        doubt = self._doubt(missing, unit)
        if doubt and isinstance(before, Found) and (not unit or (missing.unseen_base and unit.overrides)):
            return None  # It is still there but can't be parsed, or it only overrode another.
        if unit and (reason := self._code.fate(unit)):
            return Alarm(unit.symbol.name, reason, doubt)
        if isinstance(holder, Scope):
            return Alarm(name, f"{name} is not imported or defined here any more", doubt)
        place = holder.path if isinstance(holder, Module) else _type_of(holder).symbol.name
        return Alarm(name, f"{place} no longer has {name}", doubt)

    def _is_given(self, owner: Definition, name: str) -> bool:
        """Whether some code sets this member on the type, or on one that is related to it."""
        return any(
            each == owner or self._new.derives(owner, each) or self._new.derives(each, owner)
            for each in self._writes.types_given[name]
        )

    def _doubt(self, missing: Missing, old: Unit | None) -> str:
        """What may supply a missing name all the same."""
        if missing.is_open:
            return _UNSEEN
        if isinstance(missing.holder, Scope | Module) and (missing.holder.path, missing.name) in self._writes.patched:
            return "another file sets it first"
        # A method that overrides another can't be renamed, so a rename shows that no earlier base has the old name.
        is_renamed = old and old.twin and old.twin.symbol.short_name != missing.name
        owner = old.parent if old else None
        has_new_base = owner and owner.twin and set(owner.twin.symbol.bases) - set(owner.symbol.bases)
        if owner and owner.twin and set(owner.twin.symbol.decorators) - set(owner.symbol.decorators) and not is_renamed:
            return "the new decorator of its class supplies it"
        if missing.unseen_base and (has_new_base or not is_renamed):
            return f"it is inherited from {missing.unseen_base}"
        if not isinstance(missing.holder, Instance | Found) or self._language.folder_is_package:
            return ""
        subtypes = self._code.new_index.subtypes(_type_of(missing.holder))
        if other := next(
            (each for each in subtypes if isinstance(self._new.step(Found((each,)), missing.name), Found)), None
        ):
            return f"it is a {other.symbol.name}"
        is_set = self._writes.of_member[missing.name] and not self._language.checks_types
        return "it is set from outside its class" if is_set else ""

    def _missing_module(self, missing: Missing, before: Module) -> Alarm | None:
        now, elsewhere = self._code.new_path(before.path), "it is now installed from elsewhere"
        is_placed = not (missing.is_unplaced or missing.is_required)
        if now != before.path:
            return Alarm(missing.name, f"the module {before.path} is now {now}", "" if is_placed else elsewhere)
        is_in_doubt = missing.may_be_installed and (not is_placed or "." in missing.name or "/" in before.path)
        doubt = elsewhere if is_in_doubt else ""
        if before.path in self._code.new.files:
            has_stayed = self._code.old_path(self._path) == self._path
            if missing.is_required or (missing.may_be_installed and has_stayed and not missing.is_unplaced):
                return None  # A manifest now asks for a release in place of the repository's own package.
            return Alarm(missing.name, f"{missing.name} can't be found from this file's new place", doubt)
        if before.path.endswith("/") and any(
            folders_above(path)[0] == before.path for path in self._code.new.code_files
        ):
            return Alarm(missing.name, f"{missing.name} no longer leads to {before.path}", doubt)
        return Alarm(missing.name, f"the module {before.path} was removed", doubt)

    def _misplaced(self, missing: Missing) -> Alarm | None:
        """A name that moved is now imported from a module that does not have it."""
        units = self._stakes.units.get((self._language.group, missing.name), [])
        moved = [unit.twin for unit in units if unit.twin and not unit.symbol.owner]
        if not (moved and isinstance(missing.holder, Module)) or missing.is_open:
            return None
        path = missing.holder.path
        if path in self._writes.of_name[missing.name] or (path, missing.name) in self._writes.patched:
            return None
        if moved[0].symbol.name != missing.name:
            return Alarm(missing.name, f"{missing.name} is now {moved[0].symbol.name}")
        return Alarm(missing.name, f"{missing.name} is in {moved[0].file.path}, not in {missing.holder.path}")

    def _earlier_holders(self, holder: Meaning, line: int) -> Iterator[Meaning]:
        """What a holder of names was on the old side. For code that moved, that is also the file it came from."""
        if isinstance(holder, Scope | Importer | Module):
            old_path = self._code.old_path(holder.path)
            if isinstance(holder, Importer) or old_path in self._code.old.files or old_path[-1:] in ("/", ""):
                yield replace(holder, path=old_path)
            elif self._language.folder_is_package:
                yield self._old.module_of(old_path)
            if isinstance(holder, Scope) and (origin := self._code.origin(holder.path, line)):
                yield Scope(origin)
        elif isinstance(holder, Instance | Found) and (owner := self._code.earlier(_type_of(holder))):
            yield replace(holder, of=owner) if isinstance(holder, Instance) else Found((owner,))

    def _before(self, reference: Reference) -> Meaning | None:
        """What the same words meant on the old side."""
        old_path = self._code.old_path(self._path)
        return self._old.resolve(old_path, reference.expression) if old_path in self._code.old.files else None

    def _lost_part(self, now: Found, reference: Reference) -> Alarm | None:
        """A name that had several definitions has lost one that the others can't stand in for."""
        before = self._before(reference)
        if not isinstance(before, Found) or len(before.definitions) <= len(now.definitions):
            return None
        if lost := self._new.lost_build(self._path, before, now):
            unit = self._code.unit(self._code.old, lost)
            return Alarm(lost.symbol.name, f"{unit and self._code.fate(unit)}, for the builds that take {lost.path}")
        if reference.role is Role.IMPORT or not all(map(self._new.only_describes, now.definitions)):
            return None
        for lost in filterfalse(self._old.only_describes, before.definitions):
            if (unit := self._code.unit(self._code.old, lost)) and (reason := self._code.fate(unit)):
                return Alarm(lost.symbol.name, reason, "only its remaining declarations are meant")
        return None

    def _misfit(self, now: Found, reference: Reference) -> Alarm | None:
        if not (arguments := reference.arguments):
            return None
        for build in self._new.builds(self._path, now):
            callees = self._new.callees(build)
            reasons = [self._new.misfit(callee, arguments) for callee in callees]
            if not callees or not all(reasons):
                continue
            twins = tuple(filter(None, map(self._code.earlier, build.definitions)))
            before = Found(twins, now.through_instance) if twins else self._before(reference)
            earlier = self._old.callees(before) if isinstance(before, Found) else []
            fitted = next((each.definition for each in earlier if not self._old.misfit(each, arguments)), None)
            called = callees[0].definition
            if fitted and not self._code.is_tolerated(self._path, fitted, called):
                name = called.symbol.name
                return Alarm(name, f"the call of {name} {reasons[0]}", _lenience(self._language, fitted, called))
        return None


def _lenience(caller: Language, old: Definition, new: Definition) -> str:
    """Why a call that does not fit may work all the same."""
    is_understood = set(new.symbol.modifiers) != set(old.symbol.modifiers) or "dataclass" in new.symbol.modifiers
    if not is_understood and set(new.symbol.decorators) - set(old.symbol.decorators):
        return "its new decorator supplies that"
    if any("inject" in decorator.lower() for decorator in new.symbol.decorators):
        return "it is injected"
    lenient = next((language for language in (new.language, caller) if not language.checks_arguments), None)
    return f"the leniency of {lenient.name} is meant" if lenient else ""


def _type_of(holder: Instance | Found) -> Definition:
    return holder.of if isinstance(holder, Instance) else holder.definitions[0]
