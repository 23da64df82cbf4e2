"""Fit or check the token estimate against o200k.

    python benchmarks/token_model.py check FOLDER...
    python benchmarks/token_model.py fit FOLDER...      (needs SciPy; prints the table for diff/tokens.py)

Samples are runs of whole lines, 1 to 12 KB long, from the text files under the folders: as they are,
as added lines and as numbered lines. A file belongs to the fitting half or to the checking half by
a hash of its name. Each kind of text (a language, lock files, a script of translations) counts the same.
"""

import base64
import random
import re
import sys
import uuid
import zlib
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median

import bpe_openai

PER_KIND = 150
PULL = 0.9  # how hard each weight is held to its class, so that odd text stays in range
CODE = {".py", ".js", ".ts", ".c", ".h", ".rs", ".go", ".java", ".css", ".html", ".sh", ".pm", ".sql"}
DATA = {".json", ".md", ".rst", ".yaml", ".toml", ".xml", ".svg", ".map", ".diff"}
LOCKS = re.compile(r"(\.lock|-lock\.(json|yaml)|^go\.sum|^RECORD)$")
SCRIPTS = {
    "cjk": {"ja", "ko", "zh_Hans", "zh_Hant"},
    "cyrillic": {"ru", "uk", "bg", "el"},
    "indic": {"hi", "ta", "th", "ar", "he", "ka", "my"},
}


def kind_of(path):
    if LOCKS.search(path.name):
        return "lock files"
    if path.suffix == ".po":
        language = path.parent.parent.name
        return next((name for name, codes in SCRIPTS.items() if language in codes), "latin") + " .po"
    if re.search(r"[._-](zh|ja|ko)\b", path.name) and path.suffix == ".md":
        return "cjk prose"
    if path.name.endswith(".min.js"):
        return "minified"
    return path.suffix if path.suffix in CODE | DATA else None


def sample(path, rng):
    data = path.read_bytes()
    start = data.rfind(b"\n", 0, rng.randrange(max(1, len(data) - 1000))) + 1
    lines = data[start : start + rng.randint(1000, 12000)].decode("utf-8", "ignore").split("\n")
    if path.suffix == ".po" and rng.random() < 0.3:  # the translated text alone, as a stand-in for prose
        lines = [line[8:-1] for line in lines if line.startswith("msgstr ")]
    prefix = rng.choice(["", "+", "-", " ", "{:4} +"]) if path.suffix != ".diff" else ""
    return "".join(prefix.format(number) + line + "\n" for number, line in enumerate(lines, rng.randrange(2000)))


def made_up(rng):
    """Dense text that source trees hold too little of to fit on."""
    line = rng.choice(
        [
            lambda: rng.randbytes(32).hex(),
            lambda: base64.b64encode(rng.randbytes(57)).decode(),
            lambda: str(uuid.UUID(bytes=rng.randbytes(16))),
            lambda: ",".join(f"{rng.random() * 1000:.3f}" for _ in range(8)),
            lambda: "".join(chr(rng.randrange(0x1F600, 0x1F650)) for _ in range(8)),
        ]
    )
    return "".join(f"+{line()}\n" for _ in range(50))


def collect(folders, half):
    rng = random.Random(half)
    files = defaultdict(list)
    for path in sorted(path for folder in folders for path in Path(folder).rglob("*")):
        kind = kind_of(path)
        shared = kind in ("lock files", ".diff")  # few and large: both halves sample them, at other places
        in_half = shared or zlib.crc32(str(path).encode()) % 2 == half
        if kind and in_half and path.is_file() and path.stat().st_size > 1000:
            files[kind].append(path)
    texts = {
        kind: [sample(rng.choice(paths), rng) for _ in range(min(PER_KIND, 40 * len(paths)))]
        for kind, paths in files.items()
    }
    texts["hashes, numbers"] = [made_up(rng) for _ in range(PER_KIND)]
    encoder = bpe_openai.get_encoding("o200k_base")
    return [
        (kind, text.encode(), len(encoder.encode(text, disallowed_special=())))
        for kind, group in sorted(texts.items())
        for text in group
        if len(text) > 500
    ]


def usual_cost(byte):
    """Tokens for a byte of this class, roughly: where the fit starts, and what it keeps for unseen bytes."""
    classes = {
        rb"[a-z]": 0.2, rb"[A-Z]": 0.45, rb"[0-9]": 0.65, rb"[ \t\r]": 0.1, rb"[!-~]": 0.55, rb"[\x00-\x7f]": 1.0,
        rb"[\x80-\xbf]": 0.15, rb"[\xc0-\xef]": 0.5, rb"[\xf0-\xff]": 1.5,
    }  # fmt: skip
    return next(cost for pattern, cost in classes.items() if re.match(pattern, bytes([byte])))


def fit(samples, unit):
    """One weight per byte value, by least relative error, with estimates that are too low costing more."""
    import numpy
    from scipy.optimize import lsq_linear

    rows = numpy.array(
        [numpy.bincount(numpy.frombuffer(data, "u1"), minlength=256) / real for _, data, real in samples]
    )
    prior = numpy.array([usual_cost(byte) for byte in range(256)])
    emphasis = numpy.ones(len(rows))
    for _ in range(30):
        system = numpy.vstack([rows * emphasis[:, None], numpy.eye(256) * PULL])
        goal = numpy.concatenate([emphasis * 1.015, prior * PULL])
        weights = lsq_linear(system, goal, bounds=(1 / unit, 63 / unit), method="bvls").x
        error = rows @ weights - 1
        emphasis = numpy.where(error < -0.16, emphasis * 1.25, emphasis).clip(max=8)
    return [round(weight * unit) for weight in weights]


def report(samples, estimate):
    errors = defaultdict(list)
    for kind, data, real in samples:
        errors[kind].append(estimate(data) / real - 1)
    errors["all"] = [error for group in errors.values() for error in group]
    print(f"{'kind':16} samples  median error  lowest  highest")
    for kind, group in errors.items():
        print(f"{kind:16} {len(group):7} {median(map(abs, group)):13.1%} {min(group):7.0%} {max(group):+8.0%}")


if __name__ == "__main__":
    from diffchunk.diff import tokens

    action, *folders = sys.argv[1:]
    if action == "fit":
        table = fit(collect(folders, 0), tokens.UNIT)
        for row in range(0, 256, 16):
            print(" ".join(f"{weight:2}" for weight in table[row : row + 16]))
        report(collect(folders, 1), lambda data: sum(table[b] * n for b, n in Counter(data).items()) / tokens.UNIT)
    else:
        report(collect(folders, 1), lambda data: tokens.weigh(data) / tokens.UNIT)
