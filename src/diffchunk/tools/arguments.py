"""The arguments that several tools share."""

from typing import Annotated

from diffchunk.analysis.categories import CATEGORIES
from diffchunk.api.reading.pages import FORMATS
from diffchunk.tools.declaration import Argument

Pattern = Annotated[str, Argument("Only these paths: src/, *.{js,ts}", flags=("-p", "--pattern"), takes_list=True)]
Category = Annotated[str, Argument(choices=CATEGORIES)]
Offset = Annotated[int, Argument("From the previous page.")]
Part = Annotated[int, Argument("When a reply has several.")]
Format = Annotated[
    str,
    Argument("annotated: numbered. compact: new side only. folded: repeats left out.", FORMATS, ("-f", "--format")),
]
