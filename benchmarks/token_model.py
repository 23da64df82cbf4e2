"""Fit or check the token estimate against o200k.

    python benchmarks/token_model.py check FOLDER...
    python benchmarks/token_model.py fit FOLDER...      (needs SciPy; rewrites the weights in src/diffchunk/diff/)
    python benchmarks/token_model.py letters FOLDER...  (needs SciPy; suggests the kinds of letters for tokens.py)

Samples are runs of whole lines, 1 to 12 KB long, from the text files under the folders: as they are,
as added lines and as numbered lines. A file belongs to the fitting half or to the checking half by
a hash of its name. Each kind of text (a language, lock files, a script of translations) counts the same.
Files that end in .reply hold the output of diffchunk's own commands. Translated prose comes from files
such as BookStack's lang/ca/errors.php.
"""

import base64
import random
import re
import sys
import uuid
import zlib
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path
from statistics import median

import bpe_openai

from diffchunk.diff import tokens

PER_KIND = 150
SAMPLES = {"translated prose": 900, "digest reply": 400, "latin .po": 300}  # These have dozens of languages.
PULL = 0.25  # how hard each weight is held to its usual value, so that odd text stays in range
# The scripts whose characters often merge into longer tokens. Any other character weighs what it costs alone.
# The first block that holds a character counts. Accented letters are set apart, since they hint at the language.
BLOCKS = [
    *(
        (0xE0, 0xE1),
        (0xE1, 0xE4),
        (0xE4, 0xE7),
        (0xE7, 0xEB),
        (0xF2, 0xF3),
        (0xF5, 0xF9),
        (0x80, 0x100),
        (0x100, 0x250),
    ),
    *((0x370, 0x400), (0x400, 0x460), (0x590, 0x600), (0x600, 0x700), (0x900, 0xA00), (0xB80, 0xC00)),
    *((0xE00, 0xE80), (0x1E00, 0x1F00), (0x3040, 0x3100), (0x4E00, 0xA000), (0xAC00, 0xD7B0)),
]
CODE = {".py", ".js", ".ts", ".c", ".h", ".rs", ".go", ".java", ".css", ".html", ".sh", ".pm", ".sql"}
CODE |= {".php", ".kt", ".cs", ".rb"}
DATA = {".json", ".md", ".rst", ".yaml", ".toml", ".xml", ".svg", ".map", ".diff", ".reply"}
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
    if path.suffix == ".php" and path.parent.parent.name == "lang":
        return "translated prose"
    if re.search(r"[._-](zh|ja|ko)\b", path.name) and path.suffix == ".md":
        return "cjk prose"
    if path.name.endswith(".min.js"):
        return "minified"
    if path.suffix == ".reply":
        return f"{path.stem.partition('-')[0]} reply"
    return path.suffix if path.suffix in CODE | DATA else None


def sample(path, rng):
    data = path.read_bytes()
    start = data.rfind(b"\n", 0, rng.randrange(max(1, len(data) - 1000))) + 1
    lines = data[start : start + rng.randint(1000, 12000)].decode("utf-8", "ignore").split("\n")
    if path.suffix == ".po" and rng.random() < 0.3:  # the translated text alone, as a stand-in for prose
        lines = [line[8:-1] for line in lines if line.startswith("msgstr ")]
    if kind_of(path) == "translated prose" and rng.random() < 0.5:
        lines = [line.partition("=> ")[2][1:-2] for line in lines if "=> '" in line]
    prefix = rng.choice(["", "+", "-", " ", "{:4} +"]) if path.suffix not in (".diff", ".reply") else ""
    return "".join(prefix.format(number) + line + "\n" for number, line in enumerate(lines, rng.randrange(2000)))


def made_up(rng):
    """Dense text that source trees hold too little of to fit on."""
    line = rng.choice(
        [
            lambda: rng.randbytes(32).hex(),
            lambda: base64.b64encode(rng.randbytes(57)).decode(),
            lambda: str(uuid.UUID(bytes=rng.randbytes(16))),
            lambda: ",".join(f"{rng.random() * 1000:.3f}" for _ in range(8)),
            lambda: " ".join(rng.choices("0123456789", k=40)),
            lambda: "".join(rng.choices("0123456789", k=70)),
            lambda: f"{rng.getrandbits(24):08x}: {rng.randbytes(16).hex(' ')}",
            lambda: ", ".join(f"0x{byte:02X}" for byte in rng.randbytes(12)),
            lambda: "".join(rng.choices("ACGT", k=70)),
            lambda: "".join(rng.choices("acgt", k=60)),
            lambda: " ".join("".join(rng.choices("acgt", k=10)) for _ in range(6)),
            lambda: "".join(rng.choices("ACDEFGHIKLMNPQRSTVWY", k=60)),
            lambda: "".join(chr(rng.randrange(0x1200, 0x1248)) for _ in range(20)),
            lambda: "".join(chr(rng.randrange(0x1F600, 0x1F650)) for _ in range(8)),
        ]
    )
    return "".join(f"+{line()}\n" for _ in range(50))


def collect(folders, half):
    rng = random.Random(half)
    files = defaultdict(list)
    for path in sorted(path for folder in folders for path in Path(folder).rglob("*")):
        kind = kind_of(path)
        shared = (
            kind in ("lock files", ".diff") or path.suffix == ".reply"
        )  # few and large: both halves sample them, at other places
        in_half = shared or zlib.crc32(str(path).encode()) % 2 == half
        if kind and in_half and path.is_file() and path.stat().st_size > 1000:
            files[kind].append(path)
    texts = {
        kind: [sample(rng.choice(paths), rng) for _ in range(min(SAMPLES.get(kind, PER_KIND), 100 * len(paths)))]
        for kind, paths in files.items()
    }
    texts["hashes, numbers"] = [made_up(rng) for _ in range(2 * PER_KIND)]
    encoder = bpe_openai.get_encoding("o200k_base")
    return [
        (kind, text.encode(), len(encoder.encode(text, disallowed_special=())))
        for kind, group in sorted(texts.items())
        for text in group
        if len(text) > 500
    ]


def lone_costs():
    """The tokens of each character by itself."""
    encode = bpe_openai.get_encoding("o200k_base").encode
    known = [0 if code < 128 else 3 if 0xD800 <= code < 0xE000 else len(encode(chr(code))) for code in range(0x20000)]
    return known + [4] * (0x110000 - len(known))


def block_of(code, alone):
    return next((at for at, (start, end) in enumerate(BLOCKS) if start <= code < end and alone[code] == 1), None)


def features(data, alone):
    """The counts that get a weight, and the tokens of the characters that get none."""
    kinds = data.translate(tokens.TO_KINDS)
    pairs = Counter(int(kinds[at : at + 2], 16) for at in range(len(kinds) - 1))
    blocks, fixed = Counter(), 0
    for character, number in Counter(data.decode()).items():
        blocks[block := block_of(ord(character), alone)] += number
        fixed += alone[ord(character)] * number if block is None else 0
    runs = kinds.count(tokens.DIGIT_RUN), kinds.translate(tokens.TO_RUNS).count(tokens.LETTER_RUN)
    return [*(pairs[pair] for pair in range(256)), *runs, *(blocks[at] for at in range(len(BLOCKS)))], fixed


def usual_cost(pair):
    """Roughly: where the fit starts, and what it keeps for pairs that it hardly sees."""
    before, kind = divmod(pair, 16)
    is_in_word = 3 <= kind <= 7 and (1 <= before <= 7 and before != 2)
    return 0 if kind == 14 else 0.2 if is_in_word else 0.1 if kind == before == 1 else 1 if kind == 15 else 0.7


def fit(samples):
    """By least relative error, with estimates that are too low costing more."""
    import numpy
    from scipy.optimize import lsq_linear

    alone = lone_costs()
    counted = [(*features(data, alone), real) for _, data, real in samples]
    rows = numpy.array([numpy.array(counts) / real for counts, _, real in counted])
    fixed = numpy.array([fixed / real for _, fixed, real in counted])
    prior = numpy.array([*map(usual_cost, range(256)), 1, 6, *[0.7] * len(BLOCKS)])
    most = numpy.array([1.5] * 256 + [3, 16] + [2.5 if end <= 0x250 else 1.2 for _, end in BLOCKS])
    pull = numpy.array([PULL] * 256 + [0.01] * (2 + len(BLOCKS)))
    least = numpy.array([-0.22 if kind.endswith(".po") or "hashes" in kind else -0.09 for kind, _, _ in samples])
    emphasis = numpy.where(fixed < 0.5, 1.0, 0.01)
    for _ in range(25):
        system = numpy.vstack([rows * emphasis[:, None], numpy.diag(pull)])
        goal = numpy.concatenate([emphasis * (1.025 - fixed), prior * pull])
        weights = lsq_linear(system, goal, bounds=(0, most), method="bvls").x
        emphasis = numpy.where(rows @ weights + fixed - 1 < least * 0.8, emphasis * 1.2, emphasis).clip(max=6)
    return [round(weight * tokens.UNIT) for weight in weights], alone


def best_letters(samples):
    """Move one letter at a time to another of the four kinds, for as long as a quick fit gets better.

    The kinds that come out tell English from other languages, whose words take more tokens.
    """
    import numpy

    samples = [each for each in samples if len(each[1].decode()) > 0.95 * len(each[1]) and "hashes" not in each[0]]
    # Each small letter gets a number of its own, after those of the 16 kinds.
    numbers = numpy.array([int(chr(kind), 16) for kind in tokens.TO_KINDS])
    kinds = numpy.array([*range(16), *numbers[97:123]])
    numbers[97:123] = range(16, 42)
    texts = ((numbers[numpy.frombuffer(data, "u1")], real) for _, data, real in samples)
    pairs = numpy.array([numpy.bincount(text[:-1] * 42 + text[1:], minlength=42 * 42) / real for text, real in texts])
    is_prose = numpy.array([kind == "translated prose" for kind, _, _ in samples])

    def loss(kinds):
        merge = numpy.eye(16)[kinds]
        rows = (merge.T @ (pairs.reshape(-1, 42) @ merge).reshape(-1, 42, 16)).reshape(-1, 256)
        matrix, goal = rows.T @ rows + PULL**2 * numpy.eye(256), rows.sum(0) + PULL**2 * 0.4
        is_free, weights = numpy.ones(256, bool), numpy.zeros(256)
        for _ in range(4):  # No weight may be negative.
            weights[is_free] = numpy.linalg.solve(matrix[is_free][:, is_free], goal[is_free])
            weights = weights.clip(0)
            is_free &= weights > 0
        errors = rows @ weights - 1
        return (errors**2).mean() + 3 * (errors[is_prose].clip(max=0) ** 2).mean()

    best, before = loss(kinds), None
    while best != before:
        before = best
        for letter, kind in product(range(16, 42), range(4, 8)):
            tried = kinds.copy()
            tried[letter] = kind
            if (its := loss(tried)) < best * 0.995:
                kinds, best = tried, its
    return [bytes(97 + at for at in range(26) if kinds[16 + at] == kind) for kind in range(4, 8)]


def write(weights, alone):
    folder = Path(tokens.__file__).parent
    table = "".join(" ".join(f"{weight:2}" for weight in weights[row : row + 16]) + "\n" for row in range(0, 256, 16))
    (folder / "token_weights.py").write_text(
        '"""The weights of `tokens`. benchmarks/token_model.py writes this file and character_weights.zlib."""\n\n'
        "# A row for each kind of byte, and a column for the kind of the byte that follows it.\n"
        f'PAIRS = """\n{table}"""\nDIGIT_RUN = {weights[256]}\nLETTER_RUN = {weights[257]}\n'
    )
    blocks = (block_of(code, alone) if cost == 1 else None for code, cost in enumerate(alone))
    characters = (
        cost * tokens.UNIT if at is None else weights[258 + at] for cost, at in zip(alone, blocks, strict=True)
    )
    (folder / "character_weights.zlib").write_bytes(zlib.compress(bytes(characters), 9))


def report(samples, estimate):
    errors = defaultdict(list)
    for kind, data, real in samples:
        errors[kind].append(estimate(data) / real - 1)
    errors["all"] = [error for group in errors.values() for error in group]
    print(f"{'kind':16} samples  median error  lowest  highest")
    for kind, group in errors.items():
        print(f"{kind:16} {len(group):7} {median(map(abs, group)):13.1%} {min(group):7.0%} {max(group):+8.0%}")


if __name__ == "__main__":
    action, *folders = sys.argv[1:]
    if action == "fit":
        write(*fit(collect(folders, 0)))
    elif action == "letters":
        print(best_letters(collect(folders, 0)))
    else:
        report(collect(folders, 1), lambda data: tokens.weigh(data) / tokens.UNIT)
