"""What an open diff needs from whoever opened it."""

from dataclasses import dataclass

from diffchunk.chunking.budget import Budget
from diffchunk.git.repository import Repository
from diffchunk.git.workers import Here
from diffchunk.spelling import Spelling


@dataclass(frozen=True)
class Surroundings:
    room: Budget  # for the content of one reply
    spelling: Spelling
    runner: Here
    repository: Repository | None
    seen: set[int]  # see `Reading`
