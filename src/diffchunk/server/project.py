"""The repository that a call means when it names none."""

import os
from pathlib import Path

from diffchunk.api.navigator import Navigator
from diffchunk.errors import DiffchunkError


def project_repository(navigator: Navigator) -> str:
    """Clients start the server in the project's folder, and Claude Code names it too."""
    try:
        return str(navigator.top_folder(project_folder()))
    except (DiffchunkError, OSError) as error:
        cause = error.cause if isinstance(error, DiffchunkError) else "The server's folder is gone."
        raise DiffchunkError(
            f"No diff is named, and the project's folder can't stand in. {cause}",
            "Give repo_path for a repository, or absolute_file_path for a diff file.",
        ) from None


def project_folder() -> Path:
    return Path(os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd())
