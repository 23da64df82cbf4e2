"""Starting quickly. Nearly all of the time goes into importing the SDK."""

import gc
from contextlib import suppress

from diffchunk.server.project import project_folder
from diffchunk.tools.catalog import Tools


def serve(tools: Tools) -> None:
    with suppress(OSError):  # The folder may be gone.
        tools.navigator.warm_up(project_folder())
    gc.disable()
    from pydantic import BaseModel

    # The SDK declares hundreds of models and a session uses a few, so each is built when it is first used.
    BaseModel.model_config["defer_build"] = True
    from diffchunk.server.app import run

    gc.freeze()
    gc.set_threshold(30_000, 3, 3)  # indexing makes many objects and no cycles
    gc.enable()
    with tools.navigator:
        run(tools)
