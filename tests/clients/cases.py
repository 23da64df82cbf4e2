"""Commands as agents write them, and the comparison of a log's cards with what really changed on disk.

Each case works in a folder of its own, which `DIR` stands for, so a change on disk belongs to exactly one case.
"""

import difflib
import json
import re
from collections import defaultdict

SEED = {
    "app.py": "retries = 3\ntimeout = 10\n",
    "notes.txt": "one\ntwo\none\n",
    "old.tmp": "old\n",
    "fix.patch": "--- a/notes.txt\n+++ b/notes.txt\n@@ -1,3 +1,3 @@\n one\n-two\n+2\n one\n",
}


def _python(code):
    return f"python3 - <<'EOF'\n{code}\nEOF"


def _replacement(new):
    return _python(f"p = 'DIR/app.py'\ns = open(p).read()\nopen(p, 'w').write(s.replace('= 3', {new!r}, 1))")


# The cards of these commands name every file that changed, and no other.
SHOWN = {
    "heredoc": "cat > DIR/new.txt <<'EOF'\na\n\n  $b\nEOF",
    "append": "echo more >> DIR/notes.txt",
    "overwrite": "echo only > DIR/notes.txt",
    "printf": "printf '%s\\n' a b > DIR/new.txt",
    "tee": "echo t | tee -a DIR/notes.txt DIR/old.tmp",
    "output": "sort DIR/notes.txt > DIR/sorted.txt",
    "sed": "sed -i 's/one/1/' DIR/notes.txt && grep -c 1 DIR/notes.txt",
    "perl": "perl -pi -e 's/two/2/' DIR/notes.txt",
    "move": "mkdir -p DIR/sub && mv DIR/old.tmp DIR/sub/new.tmp",
    "copy": "cp DIR/app.py DIR/copy.py; rm DIR/old.tmp",
    "touch": "touch 'DIR/with space.txt'",
    "cd": "cd DIR && cat > run.sh <<'EOF'\necho hi\nEOF\nchmod +x run.sh; cd ..",
    "python": _replacement("= 5"),
    "pathlib": _python("from pathlib import Path\nPath('DIR/new.py').write_text('x = 1\\n')"),
    "everywhere": _python("s = open('DIR/notes.txt').read()\nopen('DIR/notes.txt', 'w').write(s.replace('one', '1'))"),
    "staged": "echo more >> DIR/notes.txt && git add -A",
    "grep-fails": "echo 'x = 1' > DIR/flag.py && grep -q absent DIR/flag.py",
    "import-fails": _replacement("= absent") + "\nPYTHONPATH=DIR python3 -B -c 'import app'",
    "second-script-fails": _replacement("= 4") + "\n" + _python("raise ValueError('no')"),
    "not-executable": "cat > DIR/run.sh <<'EOF'\necho hi\nEOF\n./DIR/run.sh",
    "not-found": "echo x > DIR/absent-tool && absent-tool",
    "export": "export A=1 && echo e > DIR/e.txt && false",
    "assignment": "A=1 && LC_ALL=C sed -i s/one/1/ DIR/notes.txt && false",
    "later-rm-fails": "rm DIR/old.tmp; rm DIR/absent.tmp",
    "later-cat-fails": "cat > DIR/new.txt <<'EOF'\nx\nEOF\ncat DIR/absent.txt",
    "no-folder": "echo x > DIR/absent/new.txt",
    "second-has-no-folder": "echo x > DIR/new.txt; echo y > DIR/absent/new.txt",
    "script-fails": _python("s = open('DIR/absent').read()\nopen('DIR/absent', 'w').write(s.replace('a', 'b'))"),
    "reads": "ls DIR && grep -rn retries DIR 2>/dev/null | head -3; sed -n 1p DIR/app.py",
    "read-fails": "ls DIR/absent",
}

# What these commands change can't be read from them for certain, so their cards must say so.
WARNED = {
    "loop": 'for f in DIR/*.txt; do sed -i s/one/1/ "$f"; done',
    "glob": "rm DIR/*.tmp",
    "variable": 'F=DIR/new.txt; echo x > "$F"',
    "condition": "if [ -f DIR/app.py ]; then echo x >> DIR/app.py; fi",
    "either": "grep -q absent DIR/app.py || echo absent >> DIR/app.py",
    "after-a-test": "grep -q one DIR/notes.txt && echo x > DIR/new.txt && false",
    "subshell": "(cd DIR && touch new.txt)",
    "inner-shell": "sh -c 'echo x > DIR/new.txt'",
    "xargs": "grep -l one DIR/notes.txt | xargs sed -i s/one/1/",
    "find": "find DIR -name '*.tmp' -delete",
    "git-apply": "git apply --directory=DIR DIR/fix.patch",
    "regex": _python("import re\np = 'DIR/app.py'\ns = re.sub(r'\\d+', '0', open(p).read())\nopen(p, 'w').write(s)"),
    "node": "node -e \"require('fs').writeFileSync('DIR/new.txt', 'x')\"",
    "truncate": "truncate -s 0 DIR/notes.txt",
    "one-of-two": "rm DIR/old.tmp DIR/absent.tmp",
    "mixed": "echo x > DIR/new.txt; sort -o DIR/notes.txt DIR/notes.txt",
}


def folder_of(case):
    return f"case-{case}"


def placed(value, case):
    """A command or a call's arguments, for the folder of this case."""
    return json.loads(json.dumps(value).replace("DIR", folder_of(case)))


def commands():
    return [placed(command, case) for case, command in (SHOWN | WARNED).items()]


def seed(other_cases):
    cases = [*SHOWN, *WARNED, *other_cases]
    return {f"{folder_of(case)}/{name}": text for case in cases for name, text in SEED.items()}


def snapshot(project):
    paths = (path for path in project.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(project).as_posix(): path.read_text() for path in paths}


def changes_between(before, after):
    """The lines added to and deleted from each file that differs."""
    changes = {}
    for path in sorted({*before, *after}):
        if before.get(path) != after.get(path):
            signs = [row[0] for row in difflib.ndiff(*(side.get(path, "").splitlines() for side in (before, after)))]
            changes[path] = [signs.count("+"), signs.count("-")]
    return changes


def faults(found, disk, also_warned=()):
    """Where the JSON of `diffchunk cards` departs from `disk`, which is a result of `changes_between`."""
    cards, changed = defaultdict(list), defaultdict(dict)
    for path, counts in disk.items():
        changed[path.split("/")[0]][path] = counts
    for card in found["cards"]:
        folder = re.search(r"case-[\w-]+", " ".join([*card["paths"], card["command"]]))
        cards[folder[0] if folder else "elsewhere"].append(card)
    warned = {*map(folder_of, [*WARNED, *also_warned])}
    return [
        f"{folder}: {fault}"
        for folder in sorted({*cards, *changed})
        for fault in _faults_of_case(cards[folder], changed[folder], folder in warned)
    ]


def _faults_of_case(cards, changed, is_warned):
    effective = [card for card in cards if card["state"] not in ("failed", "dry run")]
    named = {path for card in effective for path in card["paths"]}
    has_warning = any(card["unread_edits"] for card in cards)
    if is_warned and not changed:
        yield "the command changed nothing, so it tests nothing"
    if (lost := changed.keys() - named) and not (is_warned and has_warning):
        yield f"no card for {sorted(lost)}"
    if has_warning and not is_warned:
        yield "a needless warning"
    if any(card["state"] == "running" for card in cards):
        yield "a card is still running"
    # A card also names the source of a copy, and a folder that was made.
    allowed = {*changed, *(path.rpartition("/")[0] for path in changed)}
    allowed |= {card["paths"][0] for card in effective if card["command"].startswith("cp ")}
    if invented := named - allowed:
        yield f"{sorted(invented)} did not change"
    if effective and not is_warned and all(card["kind"] == "diff" and not card["counts_unsure"] for card in effective):
        shown = [sum(card[key] for card in effective) for key in ("additions", "deletions")]
        real = [sum(counts[side] for counts in changed.values()) for side in (0, 1)]
        if shown != real:
            yield f"the cards count {shown}, and the disk {real}"
