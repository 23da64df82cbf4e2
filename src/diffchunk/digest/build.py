"""From a diff to its digest: match the lines, prove what can be folded, and put the rest into the model."""

from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import closing
from typing import cast

import msgspec

from diffchunk.changes.comparison import CodeComparison
from diffchunk.changes.files import FileChange
from diffchunk.code.parsing.store import FactStore
from diffchunk.diff.document import Diff
from diffchunk.diff.model import Section
from diffchunk.digest.callers import add_callers
from diffchunk.digest.files import File, map_files, read_file
from diffchunk.digest.matching import match_lines
from diffchunk.digest.model import Digest, FileDigest, Kind, Piece, Place, Repeat, Topic
from diffchunk.digest.moves import pair_blocks
from diffchunk.digest.oddities import find_oddities
from diffchunk.digest.paths import group_renames
from diffchunk.digest.places import edit_of, places_of
from diffchunk.digest.plain import fill_plainly, is_irregular, message_lines
from diffchunk.digest.reorders import find_reorders
from diffchunk.digest.repeats import FOLDER, Repeated, fold_repeats
from diffchunk.digest.shaping import in_order, joined, name_removed_code, rewritten_functions
from diffchunk.digest.sites import Site
from diffchunk.digest.topics import topic_of
from diffchunk.disk.cache import Cache
from diffchunk.text.plain import decode
from diffchunk.work import progress

_EXAMPLES = 20  # The shortest of these many sites is a repeat's example.


def packed_digest(
    diff: Diff,
    changes: dict[int, FileChange],
    generated: set[int],
    cache: Cache,
    code: CodeComparison | None = None,
    still_used: Container[str] = (),
    *,
    may_fork: bool = True,
) -> bytes:
    """A `Digest` in MessagePack, which takes a fraction of its memory and is quick to pass on and to store.

    `changes` has the files by the index of their sections. Those in `generated` are only named. `still_used` has the
    names that are gone while their callers live on. `may_fork` says that a forked process can read the code too.
    """
    digest = Digest()
    files = _read(digest, diff, changes, generated, code)
    with closing(FactStore(cache)) as store:
        sites = match_lines(files, code, store, may_fork=may_fork)
    sites = pair_blocks(sites + find_reorders(sites))
    sites = [site for own in _by_file(sites).values() for site in joined(in_order(own))]
    rewritten = rewritten_functions(sites)
    folding = fold_repeats(sites)
    digest.repeats = list(_repeats(folding.repeated))
    digest.oddities, digest.unread = find_oddities(files, folding, code)
    sites_in = _by_file(list(name_removed_code(sites, still_used)))

    def topic_and_places(file: File) -> tuple[Topic, bytes]:
        return topic_of(file, sites_in[file]), msgspec.msgpack.encode(places_of(sites_in[file], rewritten))

    written = map_files(topic_and_places, files, may_fork=may_fork)
    for done, (file, (topic, places)) in enumerate(zip(files, written, strict=True)):
        progress.report("Writing the digest", done, len(files))
        found = _file_digest(file.index, file.section, file.category, topic)
        found.remarks, found.imports = file.remarks, file.imports
        found.places = cast("list[Place]", msgspec.Raw(places))  # They stay packed, and nothing below reads them.
        digest.files.append(found)
    digest.files.sort(key=lambda file: file.index)
    if code:
        add_callers(digest, code)
    digest.renamed = list(
        group_renames([file for file in files if file.section.old_path], code.new.files if code else ())
    )
    return msgspec.msgpack.encode(digest)


def _read(
    digest: Digest, diff: Diff, changes: dict[int, FileChange], generated: set[int], code: CodeComparison | None
) -> list[File]:
    """The files to compare. All else goes into the digest as it stands."""
    parsed = {file.change: (file.old, file.new) for file in code.files} if code else {}
    files = []
    with diff.open() as reader:
        for index, section in enumerate(diff.sections):
            progress.report("Reading the diff", index, len(diff.sections))
            if not section.path:
                digest.messages += message_lines(reader, section)
            elif index in generated or is_irregular(reader, section):
                digest.files.append(file := _file_digest(index, section, changes[index].category, Topic.EDITS))
                file.is_generated = index in generated
                fill_plainly(file, reader, section)
            else:
                sources = (None, None) if section.binary else parsed.get(changes[index], (None, None))
                files.append(read_file(reader, index, section, changes[index].category, sources))
    return files


def _file_digest(index: int, section: Section, category: str, topic: Topic) -> FileDigest:
    file = FileDigest(index, section.path, section.old_path, section.status, category, topic)
    file.remarks, file.commit, file.is_binary = (
        [section.remark] if section.remark else [],
        section.commit or "",
        section.binary,
    )
    return file


def _by_file(sites: list[Site]) -> dict[File, list[Site]]:
    found = defaultdict(list)
    for site in sites:
        found[site.new.file].append(site)
    return found


def _repeats(repeated: list[Repeated]) -> Iterator[Repeat]:
    """Edits that are always made together are one repeat."""
    together: dict[tuple[Site, ...], list[Repeated]] = defaultdict(list)
    for each in repeated:
        together[tuple(each.sites)].append(each)
    for number, (sites, group) in enumerate(together.items(), 1):
        for site in sites:
            site.repeats.append(number)
        candidates = [site for site in sites[:_EXAMPLES] if site.new.file.category == sites[0].new.file.category]
        example = min(candidates, key=lambda site: (len(site.changes), len(site.new.text(site.news))))
        yield Repeat(
            number,
            [Piece(decode(each.before), decode(each.key.old), decode(each.key.new)) for each in group],
            edit_of(example),
            [site.new.span(site.position, site.news[-1] if site.news else site.position) for site in sites],
            sorted({side.file.index for site in sites for side in (site.old, site.new)}),
            is_lines=example.kind is not Kind.EDITED,
            inside=decode(group[0].key.setting.strip()) if group[0].key.is_lines else "",
            is_example_enough=len(example.changes) == len(group) + 1
            and not any(FOLDER in each.key.new for each in group),
        )
