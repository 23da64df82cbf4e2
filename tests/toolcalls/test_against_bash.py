"""Random scripts are run by a real bash, and their cards are compared with what changed on disk."""

import os
import random
import subprocess

from clients.cases import changes_between, snapshot

from diffchunk.toolcalls.model import Call
from diffchunk.toolcalls.recognise import card_for

ROUNDS = int(os.environ.get("DIFFCHUNK_FUZZ_ROUNDS", "60"))
REPLACE = "python3 -S -c \"s = open('{0}').read(); {1}; open('{0}', 'w').write(s.replace('a', 'b'))\""
# Each step of a script has files of its own: OLD is there, NEW is not yet, and GONE never will be.
STEPS = [
    *("echo x > NEW", "echo y >> OLD", "echo x > GONE/f", "echo x > d", "> NEW", "echo x > GONE/f > NEW"),
    *('echo "$HOME" > NEW', 'echo "${U:?}" > NEW', "echo $U > NEW", "echo x | tee NEW", "echo x | tee GONE/f"),
    *("rm OLD", "rm GONE", "rm OLD GONE", "rm GONE 2>/dev/null", "rm OLD 2>/dev/null", "(rm OLD)", "! rm OLD"),
    *("mv OLD NEW", "mv GONE NEW", "mv GONE NEW >/dev/null 2>&1", "cp OLD NEW", "cp GONE NEW", "touch GONE/f"),
    *("sed -i.old s/a/b/ GONE", "perl -pi -e s/a/b/ OLD", "perl -pi -e s/a/b/ GONE", "sed s/a/b/ OLD | cat > NEW"),
    *("cat GONE > NEW", "cat OLD > NEW", "cat < GONE > NEW", "cat > NEW < GONE", "cat GONE", "grep z OLD > NEW"),
    *(
        "true",
        "false",
        "false | tee NEW",
        "absent",
        "absent > NEW",
        "./OLD",
        "exit 0",
        "exit 3",
        "source GONE/activate",
    ),
    *("export A=1", "A=$(false)", "cd d", "cd GONE", "cd GONE 2>/dev/null", "set -e", "set -u", "set -o pipefail"),
    *("exec 2>/dev/null", "python3 -S -c 'import absent'", "python3 -S -c 'assert 0'"),
    *(REPLACE.format("OLD", "pass"), REPLACE.format("GONE", "pass"), REPLACE.format("OLD", "assert not s")),
]


def random_script(chance):
    script = ""
    for at in range(chance.randint(1, 4)):
        step = chance.choice(STEPS).replace("OLD", f"old{at}").replace("NEW", f"new{at}").replace("GONE", f"gone{at}")
        script += (chance.choice([" && ", " && ", "; ", "\n", " || "]) if at else "") + step
    return script


def test_no_edit_is_invented_and_none_is_lost_without_a_warning(tmp_path):
    chance = random.Random(1)
    for round_number in range(ROUNDS):
        folder, script = tmp_path / str(round_number), random_script(chance)
        (folder / "d").mkdir(parents=True)
        for path in (place / f"old{at}" for place in (folder, folder / "d") for at in range(4)):
            path.write_text("a\n")
        before = snapshot(folder)
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        run = subprocess.run(["bash", "-c", script], cwd=folder, text=True, **streams)
        changed = changes_between(before, snapshot(folder)).keys()
        call = Call("bash", {"command": script}, output=run.stdout)
        call.end(run.returncode)
        card = card_for(call, ())
        named = {change.path for change in card.changes}
        named |= {path for change in card.changes if change.verb == "moved" for path in change.sources}
        assert named <= changed, (script, run.stdout)
        assert card.has_unread_edits or named == changed, (script, run.stdout)
