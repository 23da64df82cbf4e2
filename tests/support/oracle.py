"""A plain reading of git's diffs, with no code shared with the product."""

import re
from collections import Counter

HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


def changed_lines(diff):
    """(sign, path, number, text) for each changed line. A hunk must have exactly the lines that it counts."""
    found = Counter()
    path, at, left = {}, {}, {"-": 0, "+": 0}
    for line in diff.split("\n")[:-1]:
        sign = line[:1]
        if any(left.values()):
            if sign in at:
                found[sign, path[sign], at[sign], line[1:]] += 1
            for side in {"-": "-", "+": "+", " ": "-+", "\\": ""}[sign]:
                at[side] += 1
                left[side] -= 1
                assert left[side] >= 0
        elif line.startswith(("--- ", "+++ ")):
            path[sign] = line[4:].rstrip("\t").strip('"')[2:]
        elif hunk := HUNK.match(line):
            at = {"-": int(hunk[1]), "+": int(hunk[3])}
            left = {"-": int(hunk[2] or 1), "+": int(hunk[4] or 1)}
        else:
            assert sign not in ("+", "-", " "), line
    assert not any(left.values())
    return found


def whole_text(opened):
    return opened.path.read_bytes().decode("utf-8", "backslashreplace")


def added_file(path, lines):
    body = "".join(f"+{line}\n" for line in lines)
    header = f"diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null\n+++ b/{path}\n"
    return f"{header}@@ -0,0 +1,{len(lines)} @@\n{body}"


def edit(path, body, start=1):
    """One hunk, with its counts worked out."""
    lines = body.split("\n")
    old, new = (sum(line[:1] in (" ", sign) for line in lines) for sign in "-+")
    return f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -{start},{old} +{start},{new} @@\n{body}\n"
