"""`python -m diffchunk`"""

from diffchunk.cli import main

main(prog_name="diffchunk")
