"""The values of `Finding.check`. Those of the slips are in `slips/model.py`."""

# Each of these is also the name of the git setting that holds the check's level.
CONFLICT_MARKERS = "conflictMarkers"
PRIVATE_KEYS = "privateKeys"
LARGE_FILES = "largeFiles"
MIGRATION_EDITS = "migrationEdits"
MERGE_CONFLICTS = "mergeConflicts"
BROKEN_USES = "brokenUses"

REVIEWER = "reviewer"  # The user's own review command made the finding.
