"""Reading the dependency files of a diff: whole in a repository, and else from their hunks."""

from diffchunk.analysis.dependencies import Manifest, changed_lines, compare_manifests, drop_checksums, read_hunks
from diffchunk.analysis.manifests import is_manifest
from diffchunk.api.environment import Environment
from diffchunk.diff.document import Diff
from diffchunk.diff.model import Section
from diffchunk.git.model import Resolved


def manifests_among(
    diff: Diff, sections: list[Section], resolved: Resolved | None, environment: Environment
) -> list[Manifest]:
    files = [file for file in sections if is_manifest(file.path)]
    with diff.open() as reader:
        if files and environment.repository and resolved:
            names = [(file.old_path or file.path, file.path) for file in files]
            manifests = environment.workers.call(compare_manifests, environment.repository, resolved, names)
        else:
            manifests = [read_hunks(reader, file) for file in files]
        for file, manifest in zip(files, manifests, strict=True):
            if manifest.not_parsed and not manifest.changes:
                manifest.lines = [*changed_lines(reader, file)]
    drop_checksums(manifests)
    return manifests
