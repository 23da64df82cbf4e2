"""From a diff to its digest: find the sites, pair what moved, fold what repeats, write the rest, and count it all."""

from collections import defaultdict
from collections.abc import Iterator

from diffchunk import progress
from diffchunk.diff.document import Diff
from diffchunk.digest.definitions import find_sites
from diffchunk.digest.files import File, Side, read_file
from diffchunk.digest.imports import fold_imports
from diffchunk.digest.leftovers import find_leftovers
from diffchunk.digest.model import Digest, Entry, Row, Run, Topic
from diffchunk.digest.moves import pair_blocks
from diffchunk.digest.paths import rename_entries
from diffchunk.digest.plain import add_plainly, is_irregular, message_entry
from diffchunk.digest.repeat_rows import repeat_entries
from diffchunk.digest.repeats import fold_repeats
from diffchunk.digest.rows import file_rows
from diffchunk.digest.sites import Site
from diffchunk.digest.syntax import Syntax
from diffchunk.digest.topics import topic_of
from diffchunk.digest.unshown import GENERATED, named_entries, what_is_unshown
from diffchunk.symbols.comparison import CodeComparison
from diffchunk.symbols.units import FileChange
from diffchunk.text import one_line


def build_digest(
    diff: Diff, changes: dict[int, FileChange], generated: set[int], code: CodeComparison | None
) -> Digest:
    """`changes` has the files by the index of their sections. Those in `generated` are only named."""
    digest = Digest([], {})
    parsed = {file.change: (file.old, file.new) for file in code.files} if code else {}
    files: list[File] = []
    unshown: dict[str, list[int]] = defaultdict(list)
    with diff.open() as reader:
        for index, section in enumerate(diff.sections):
            progress.report("Reading the diff", index, len(diff.sections))
            if not section.path:
                digest.entries.append(message_entry(reader, section))
            elif index in generated or is_irregular(reader, section):
                add_plainly(digest, reader, index, section, index in generated)
                unshown[GENERATED] += [index] if index in generated else []
            else:
                change = changes[index]
                files.append(read_file(reader, index, section, change.category, parsed.get(change, (None, None))))
    if code:
        _add_syntax(files, code)
    sites = find_sites(files)
    sites += pair_blocks(sites)
    repeats = fold_repeats(sites)
    leftovers = find_leftovers(repeats, code.new) if code else {}
    digest.entries += repeat_entries(repeats, leftovers)
    digest.entries += fold_imports(sites)
    sites_in: dict[File, list[Site]] = defaultdict(list)
    for site in sites:
        if not site.is_folded:
            sites_in[site.new.file].append(site)
    # What is left of a deleted file is written last, when it is known how much of it moved.
    for done, file in enumerate(sorted(files, key=lambda file: file.section.status == "deleted")):
        progress.report("Writing the digest", done, len(files))
        if entry := _file_entry(file, sites_in[file]):
            digest.entries.append(entry)
        elif not file.section.old_path and (what := what_is_unshown(file)):
            unshown[what].append(file.index)
    renamed = [file for file in files if file.section.old_path]
    digest.entries += rename_entries(renamed, code.new.files if code else ())
    digest.entries += [entry for what, found in unshown.items() for entry in named_entries(diff, what, found)]
    # A slip is easiest to miss in code that moved, so those files come first among the edits.
    with_edited_moves = {site.new.file.index for site in sites if site.is_moved and not site.is_folded}
    digest.entries.sort(key=lambda e: (e.topic, e.topic is Topic.EDITS and e.files[0] not in with_edited_moves))
    for file in files:
        digest.runs[file.index] = [*_runs("-", file.old), *_runs("+", file.new)]
    return digest


def _add_syntax(files: list[File], code: CodeComparison) -> None:
    for codebase, sides in ((code.old, [file.old for file in files]), (code.new, [file.new for file in files])):
        wanted = {side.path: list(range(1, len(side.source.lines) + 1)) for side in sides if side.source}
        structures = codebase.structures(wanted)
        for side in sides:
            if side.source and side.path in structures:
                side.syntax = Syntax(side.source, structures[side.path])


def _file_entry(file: File, sites: list[Site]) -> Entry | None:
    section, rows = file.section, file_rows(file, sites)
    if not rows and not (file.remarks and not file.is_whole):
        return None
    facts = {"added": ["new"], "deleted": ["deleted"]}.get(section.status, [])
    facts += [section.status] if section.old_path else []
    facts += [*file.remarks, *([f"commit {section.commit[:10]}"] if section.commit else [])]
    facts += ["binary"] if section.binary else []
    heading = one_line(section.path) + (f" ({', '.join(facts)})" if facts else "")
    files = list(dict.fromkeys([file.index, *(site.old.file.index for site in sites)]))
    return Entry(topic_of(file, sites), heading, files, rows or [Row("", "no other change")])


def _runs(sign: str, side: Side) -> Iterator[Run]:
    run: Run | None = None
    last_origin = None
    for number in side.changed:
        fate, origin = side.fates[number], side.origins.get(number)
        follows = (origin and (origin[0], origin[1] - 1)) == last_origin
        if run and run.last + 1 == number and run.fate is fate and follows:
            run = Run(sign, run.first, number, fate, run.source)
        else:
            if run:
                yield run
            run = Run(sign, number, number, fate, f"{origin[0].path}:{origin[1]}" if origin else "")
        last_origin = origin
    if run:
        yield run
