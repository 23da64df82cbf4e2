"""One folder for each language, with all that is particular to it. `diffchunk.code.language` finds them."""
