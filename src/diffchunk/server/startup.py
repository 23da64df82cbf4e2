"""Starting quickly. Nearly all of the time goes into importing the SDK."""

import gc
from contextlib import suppress

from diffchunk.server.project import project_folder
from diffchunk.tools.catalog import Tools
from diffchunk.work.workers import tune_interpreter


def serve(tools: Tools, answer_within: float) -> None:
    with suppress(OSError):  # The folder may be gone.
        tools.navigator.warm_up(project_folder())
    gc.disable()
    from pydantic import BaseModel

    # The SDK declares hundreds of models and a session uses a few, so each is built when it is first used.
    BaseModel.model_config["defer_build"] = True
    from diffchunk.server.app import run

    tune_interpreter()
    gc.enable()
    with tools.navigator:
        run(tools, answer_within)
