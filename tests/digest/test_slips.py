"""Any slip in moved, repeated or reformatted code changes the digest, and can be seen in it."""

import random
import re

import pytest

from diffchunk import Navigator, Tools


def function(chance, number, language):
    """Its lines are distinct statements, and some stand in a block."""
    calls = [
        f"old_helper(value{number}x{n}, {chance.randrange(100)}, 'text {n}')" for n in range(chance.randrange(5, 9))
    ]
    statements = [f"step{number}x{n} = {call}" for n, call in enumerate(calls)]
    if language == "py":
        body = (
            [f"    {s}" for s in statements[:2]] + [f"    if flag{number}:"] + [f"        {s}" for s in statements[2:]]
        )
        return [f"def work{number}(flag{number}):", *body, ""]
    body = [f"  {s};" for s in statements[:2]] + [f"  if (flag{number}) {{"] + [f"    {s};" for s in statements[2:]]
    return [f"function work{number}(flag{number}) {{", *body, "  }", "}", ""]


def refactored(kind, functions, language):
    """The files afterwards, and the one to make a slip in."""
    first = f"a.{language}"
    lines = [line for found in functions for line in found]
    if kind == "moved":
        staying, going = ([line for found in part for line in found] for part in (functions[:7], functions[7:]))
        return {first: staying, f"b.{language}": going}, f"b.{language}"
    if kind == "repeated":
        return {first: [line.replace("old_helper(", "new_helper(context, ") for line in lines]}, first
    return {
        first: [line.replace("old_helper(", "old_helper(\n            ").replace(" = ", "=") for line in lines]
    }, first


def slipped(chance, lines, slip):
    """The lines with a slip, and the words of which one must be seen."""
    lines = list(lines)
    at = chance.choice([n for n, line in enumerate(lines[:-1]) if "step" in line and "step" in lines[n + 1]])
    names = [re.search(r"step\w+", line)[0] for line in lines[at : at + 2]]
    if slip == "drop":
        del lines[at]
        return lines, names[:1]
    if slip == "swap":
        lines[at : at + 2] = lines[at + 1], lines[at]
        return lines, names
    token = chance.choice(list(re.finditer(r"\w+|[=,]", lines[at])))
    new = {"=": "+=", ",": " +"}.get(token[0], "777" if token[0].isdigit() else "slip")
    lines[at] = lines[at][: token.start()] + new + lines[at][token.end() :]
    return lines, [new.strip() if new != " +" else names[0]]


@pytest.mark.parametrize("language", ["py", "js", "unknown"])
@pytest.mark.parametrize("kind", ["moved", "repeated", "reformatted"])
def test_every_slip_is_visible(repo, isolated, kind, language):
    chance = random.Random(f"{kind} {language}")
    functions = [function(chance, number, language) for number in range(10)]
    tools = Tools(Navigator(0, cache_dir=isolated / "cache"))

    def digest(files):
        repo.write({"filler.txt": "A large change folds its repeats.\n" * 1500})
        repo.write({path: "\n".join(lines) + "\n" for path, lines in files.items()})
        return tools.get_digest(repo.range())

    repo.commit({f"a.{language}": "\n".join(line for found in functions for line in found) + "\n"})
    files, path = refactored(kind, functions, language)
    clean = digest(files)
    if language != "unknown" or kind == "repeated":
        assert clean.count("step") <= 2
    for slip in ("token", "drop", "swap") * 3:
        lines, words = slipped(chance, files[path], slip)
        text = digest(files | {path: lines})
        assert text != clean and any(word in text for word in words), (slip, words, text)
