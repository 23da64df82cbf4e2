"""From a diff to its digest: match the lines, prove what can be folded, and put the rest into the model."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator

from diffchunk import progress
from diffchunk.changes.comparison import CodeComparison
from diffchunk.changes.files import FileChange
from diffchunk.diff.document import Diff
from diffchunk.diff.model import Section
from diffchunk.digest.callers import add_callers
from diffchunk.digest.compare import compare
from diffchunk.digest.files import File, Side, read_file
from diffchunk.digest.imports import fold_imports
from diffchunk.digest.model import Digest, FileDigest, Kind, Piece, Repeat, Topic
from diffchunk.digest.moves import pair_blocks
from diffchunk.digest.oddities import find_oddities
from diffchunk.digest.paths import group_renames
from diffchunk.digest.places import edit_of, places_of
from diffchunk.digest.plain import fill_plainly, is_irregular, message_lines
from diffchunk.digest.regions import Region, find_regions
from diffchunk.digest.reorders import find_reorders
from diffchunk.digest.repeats import FOLDER, Repeated, fold_repeats
from diffchunk.digest.shaping import in_order, joined, name_removed_code, rewritten_functions, without_idle
from diffchunk.digest.sites import Site
from diffchunk.digest.syntax import Syntax
from diffchunk.digest.topics import topic_of
from diffchunk.text import decode

_EXAMPLES = 20  # The shortest of these many sites is a repeat's example.


def build_digest(
    diff: Diff,
    changes: dict[int, FileChange],
    generated: set[int],
    code: CodeComparison | None,
    still_used: Callable[[], Container[str]] = frozenset,
) -> Digest:
    """`changes` has the files by the index of their sections. Those in `generated` are only named.

    `still_used` gives the names that are gone while their callers live on. It is asked as late as can be.
    """
    digest = Digest()
    files = _read(digest, diff, changes, generated, code)
    sites = _matched(files, code)
    sites = pair_blocks(sites + find_reorders(sites))
    sites = [site for own in _by_file(sites).values() for site in joined(in_order(own))]
    rewritten = rewritten_functions(sites)
    folding = fold_repeats(sites)
    digest.repeats = list(_repeats(folding.repeated))
    digest.oddities, digest.unread = find_oddities(files, folding, code)
    sites_in = _by_file(list(name_removed_code(sites, still_used())))
    for done, file in enumerate(files):
        progress.report("Writing the digest", done, len(files))
        found = _file_digest(file.index, file.section, file.category, topic_of(file, sites_in[file]))
        found.remarks, found.imports, found.places = file.remarks, file.imports, places_of(sites_in[file], rewritten)
        digest.files.append(found)
    digest.files.sort(key=lambda file: file.index)
    if code:
        add_callers(digest, code)
    digest.renamed = list(
        group_renames([file for file in files if file.section.old_path], code.new.files if code else ())
    )
    return digest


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


def _matched(files: list[File], code: CodeComparison | None) -> list[Site]:
    """The sites of all files, as far as lines can be matched within a file or a definition."""
    imports = [site for file in files for site in fold_imports(file, code)] if code else []
    taken = {
        (side, number)
        for site in imports
        for side, own in ((site.old, site.olds), (site.new, site.news))
        for number in own
    }
    regions, whole = find_regions(files, taken)
    if code:
        _add_syntax(files, regions, whole, code)
    sites = [*imports, *without_idle(whole)]
    for done, region in enumerate(regions):
        progress.report("Matching statements", done, len(regions))
        sites += compare(region)
    return sites


def _add_syntax(files: list[File], regions: list[Region], whole: list[Site], code: CodeComparison) -> None:
    """Parse each side once more, for the trees on those lines that a proof may need."""
    wanted: dict[Side, set[int]] = defaultdict(set)
    for region in regions:
        olds, news = region.lines_to_prove()
        wanted[region.old].update(olds, region.old.changed.intersection(region.olds) if region.old.source else ())
        wanted[region.new].update(news, region.new.changed.intersection(region.news) if region.new.source else ())
    # A line that only came or only went needs a proof only if the same text is found on the other side.
    old_texts, new_texts = (
        {side.line(number).strip() for side in sides if side.source for number in side.changed}
        for sides in ([file.old for file in files], [file.new for file in files])
    )
    for site in whole:
        wanted[site.old].update(number for number in site.olds if site.old.line(number).strip() in new_texts)
        wanted[site.new].update(number for number in site.news if site.new.line(number).strip() in old_texts)
    for codebase, sides in ((code.old, [file.old for file in files]), (code.new, [file.new for file in files])):
        sides = [side for side in sides if side.source and (side.changed or wanted[side] or side.file.blocks)]
        structures = codebase.structures({side.path: sorted(wanted[side]) for side in sides})
        for side in sides:
            if side.source and side.path in structures:
                side.syntax = Syntax(side.source, structures[side.path])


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
