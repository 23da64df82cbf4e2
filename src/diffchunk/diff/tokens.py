"""A token estimate that needs no download.

Each byte value has a weight, fitted against o200k by benchmarks/token_model.py. So the estimate of a
text is exactly the sum of the estimates of its parts, which lets chunks be packed from the index alone.
"""

from string import digits
from zlib import adler32

from diffchunk.text import decode

UNIT = 32  # weight per token

_TABLE = """
32 32 32 32 32 32 32 32 32 15 32 32 32  6 32 32
32 32 32 32 32 32 32 32 32 32 32 32 32 32 32 32
 2 27 17  1 16 15 22 20 20 18 10 25 35 21  7 22
28 24 27 23 22 25 24 11 24 13 17 10 17 19 17 14
48 18 30 14 27  1 29 33 25  6 40 36  5 23 10  8
11 47  1  2  1 31 31 36 38 36 44 29 30 28 25 10
 7  6 23  7 15  1 20 11 17  1 25 28  6 14 10  1
11 36  1  5  1  6 21 12 19 15 33 14 15 14 18 32
 1  6  3  2  1  3 12  6  1 10 11  5  1  3  7  1
 1 12 15  7  2  7  6  9  4 12  1  8  2  3  8 10
 5  1 14 18  3 11 13  8  1 11 10 14  8  7  2  1
 1  7 11 18  6  5  5  8  1  6  5  1  1  2 10  7
16 16 17 28 18 19 16 16 16 16 16 16 16 16  9 13
 2 20 15 24 16 10 15  9  4  8 16 17 16 16 16 16
 3  4 31  7  1  1 28 35 43 38 23 14 39  3 16 13
48 48 48 48 48 48 48 48 48 48 48 48 48 48 48 48
"""
_WEIGHTS = bytes(map(int, _TABLE.split()))
# The low half of Adler-32 is the sum of the bytes modulo 65521, the fastest sum in the standard library.
_SPAN = 65520 // max(_WEIGHTS)

HEAVIEST_CHARACTER = 6 * max(_WEIGHTS)  # A lone surrogate is spelled out in six bytes.

_TO_HEAVIEST = str.maketrans(digits, max(digits, key=lambda digit: _WEIGHTS[ord(digit)]) * len(digits))


def weigh(data: bytes) -> int:
    weights = data.translate(_WEIGHTS)
    if len(weights) <= _SPAN:
        return adler32(weights, 0) & 0xFFFF
    total = 0
    for at in range(0, len(weights), _SPAN):
        total += adler32(weights[at : at + _SPAN], 0) & 0xFFFF
    return total


def measure(data: bytes) -> tuple[int, int]:
    """The weight and the size of the bytes as served. The size passes `len(data)` only if they are not UTF-8."""
    if not data.isascii():
        try:
            data.decode()
        except UnicodeDecodeError:
            data = decode(data).encode()
    return weigh(data), len(data)


def weigh_text(text: str) -> int:
    return weigh(text.encode("utf-8", "backslashreplace"))


def heaviest(text: str) -> str:
    """A stand-in that weighs as much as the text can with smaller numbers in it: digits differ in weight."""
    return text.translate(_TO_HEAVIEST)


def to_tokens(weight: int) -> int:
    return -(-weight // UNIT)


def estimate_tokens(text: str) -> int:
    """About how many tokens the text costs a model."""
    return to_tokens(weigh_text(text))
