"""A token estimate that needs no download. benchmarks/token_model.py fits its weights against o200k.

A tokenizer cuts mostly where one kind of character follows another. So each byte has a weight that depends on its
kind and that of the byte before. Long runs of digits or letters add some, and so does each character beyond ASCII.

A text never weighs more than its lines do one by one, which lets chunks be packed from the index alone.
"""

from binascii import unhexlify
from functools import cache
from pathlib import Path
from zlib import adler32, decompress

from diffchunk.diff import token_weights
from diffchunk.text.plain import as_bytes, decode

UNIT = 32  # One token weighs this much.

# Each kind is written as a hex digit, so that `unhexlify` can join two of them into one byte.
# The small letters are grouped so that their pairs tell English from languages whose words take more tokens.
KINDS = (
    *(b"\n", b" ", b"0123456789", b"ABCDEFGHIJKLMNOPQRSTUVWXYZ", b"acipu", b"eosx", b"bdfghlmnrtvw", b"jkqyz"),
    *(b"_./", b"([{<", b")]}>;", b"\"'`", b"+-=*#", b",:\t\r", bytes(range(128, 256))),
)  # Any other byte is of a last kind.
_HEX = b"0123456789abcdef"
TO_KINDS = bytes(_HEX[next((at for at, kind in enumerate(KINDS) if byte in kind), 15)] for byte in range(256))
TO_RUNS = bytes.maketrans(b"4567", b"3333")
DIGIT_RUN, LETTER_RUN = b"2" * 4, b"3" * 32

_PAIRS = bytes(map(int, token_weights.PAIRS.split()))
_FIRST = {_HEX[kind]: max(_PAIRS[kind::16]) for kind in range(16)}  # What stands before a text is not known.
_ASCII = bytes(range(128))
# The low half of Adler-32 is the sum of the bytes modulo 65521, and the fastest sum there is. These many can't pass it.
_CHARACTER_SPAN = 65520 // (4 * UNIT)
_PAIR_SPAN = 65520 // max(_PAIRS)

HEAVIEST_CHARACTER = 6 * max(_PAIRS)  # A lone surrogate is spelled out in six bytes.


def measure(data: bytes) -> tuple[int, int]:
    """The weight and the size of the bytes as served. The size passes `len(data)` only if they are not UTF-8."""
    if not data:
        return 0, 0
    weight = 0
    if not data.isascii():
        try:
            data.decode()
        except UnicodeDecodeError:
            data = decode(data).encode()
        characters = data.translate(None, _ASCII).decode().translate(_character_weights()).encode("latin-1")
        weight = _sum(characters, _CHARACTER_SPAN)
    kinds = data.translate(TO_KINDS)
    weight += _FIRST[kinds[0]] + kinds.count(DIGIT_RUN) * token_weights.DIGIT_RUN
    weight += kinds.translate(TO_RUNS).count(LETTER_RUN) * token_weights.LETTER_RUN
    # The first half of this has the pairs that start at an even place, and the second those at an odd one.
    pairs = unhexlify(kinds[:-1] + kinds[1:] if len(kinds) % 2 else kinds + kinds[1:-1]).translate(_PAIRS)
    return weight + _sum(pairs, _PAIR_SPAN), len(data)


def _sum(weights: bytes, span: int) -> int:
    if len(weights) <= span:
        return adler32(weights, 0) & 0xFFFF
    total = 0
    for at in range(0, len(weights), span):
        total += adler32(weights[at : at + span], 0) & 0xFFFF
    return total


def weigh(data: bytes) -> int:
    return measure(data)[0]


@cache
def _character_weights() -> bytes:
    """One byte for each code point."""
    return decompress(Path(__file__).with_name("character_weights.zlib").read_bytes())


def weigh_text(text: str) -> int:
    return measure(as_bytes(text))[0]


def to_tokens(weight: int) -> int:
    return -(-weight // UNIT)


def estimate_tokens(text: str) -> int:
    """About how many tokens the text costs a model."""
    return to_tokens(weigh_text(text))
