import json
import subprocess

import pytest
from support.programs import FIXTURES

from diffchunk.cards.model import State
from diffchunk.toolcalls.model import STOPPED, Call
from diffchunk.toolcalls.recognise import card_for


def card(command, state="done", output=""):
    return card_for(Call("bash", {"command": command}, state=State(state), output=output), ())


def python(code):
    return f"python3 - <<'EOF'\n{code}\nEOF"


def paths(found):
    return [path for change in found.changes for path in (*change.sources, change.path)]


@pytest.mark.parametrize(
    "case", json.loads((FIXTURES / "cards/shell-cases.json").read_text()), ids=lambda case: case["command"][:30]
)
def test_case(case):
    found = card(case["command"])
    assert (found.kind, paths(found), bool(found.risks)) == (case["kind"], case["paths"], case["risky"])
    assert sum(change.additions for change in found.changes) == case.get("additions", 0)
    assert sum(change.deletions for change in found.changes) == case.get("deletions", 0)


@pytest.mark.parametrize(
    "command",
    [
        "cat > f <<'EOF'\n\n  $HOME \\n `x`\nEOF",
        "cat > f <<EOF\na \\$b \\\\ \\q c\\\nd\nEOF",
        'cat > f <<"E"\na\\\nb\nE',
        "cat > f <<-EOF\n\t\ta\n\t b\n\tEOF",
        "cat <<< 'a  b' > f",
        'echo a  "b \\"c" \'d\'\\ e > f',
        "printf 'a\\n\\tb\\n' > f",
        "printf '%s\\n' a 'b c' >> f",
        "echo é | tee -a f > /dev/null",
        "mkdir -p d && cat <<'EOF' | tee f\nrm -rf x\nEOF",
        python("from pathlib import Path\nPath('f').write_text('a\\n' + 'b\\n')"),
    ],
)
def test_lines_are_those_that_bash_writes(command, tmp_path):
    subprocess.run(["bash", "-c", command], cwd=tmp_path, check=True, capture_output=True)
    found = card(command)
    assert b"".join(line[1:] for line in found.changes[-1].hunks[0].lines) == (tmp_path / "f").read_bytes()
    assert not found.risks


@pytest.mark.parametrize(
    ("command", "wanted"),
    [
        ("cat > f <<EOF\n$HOME\nEOF", ["f"]),
        ("echo -e 'a\\tb' > f", ["f"]),
        ("echo a 2> f", ["f"]),
        ("echo a >&2 | tee f", ["f"]),
        ("make | tee f", ["f"]),
        ("sed -i '' -e s/a/b/ -e s/c/d/ f g", ["f", "g"]),
        ("sed -E -i.bak 's/a/b/' f", ["f", "f.bak", "f"]),
        ("sed -i .old s/a/b/ f; perl -pi~ -e 1 g", ["f", "f.old", "f", "g", "g~", "g"]),
        ("sed --in-place s/a/b/ -- -f", ["-f"]),
        ("sed 's/a/b/' -i .gitignore f", [".gitignore", "f"]),
        ("perl -0777 -i -pe 's/a/b/' f", ["f"]),
        ("mkdir -m 700 d; touch -d yesterday d/f", ["d", "d/f"]),
        ("cp -r a b d/", ["a", "b", "d/"]),
        ("rm -- '*' -x", ["*", "-x"]),
    ],
)
def test_paths_only(command, wanted):
    assert (card(command).kind, paths(card(command))) == ("info", wanted)


@pytest.mark.parametrize(
    "command",
    [
        "touch {a,b}",
        "touch $(date)",
        "touch a || touch b",
        "touch a &",
        "(cd d; touch a)",
        'cd "$D"; touch a',
        "make && touch a; true",
        "if true; then touch a; fi",
        "sudo rm a",
        "mv -n a b",
        "cp -t d a",
        "rm --help",
        "perl -e 'print 1' f",
        "sed -n p f",
        "cat > 'unclosed",
        "echo a > /dev/stderr",
        python("p = input()\nopen(p, 'w').write(open(p).read().replace('a', 'b'))"),
        python("open('f', 'w').write(open('f').read().replace('a', 'b'))"),
        python("s = open('f').read()\nopen('g', 'w').write(s.replace('a', 'b'))"),
        python("s = open('f').read()\ns.replace('a', 'b')\nopen('f', 'w').write(s)"),
        python("s = open('f').read().replace('a', 'b')"),
        python("import os\nos.chdir('d')\ns = open('f').read()\nopen('f', 'w').write(s.replace('a', 'b'))"),
        python("import sys\ns = open('f').read()\nsys.exit(0)\nopen('f', 'w').write(s.replace('a', 'b'))"),
        python("s = open('f').read()\nif 'x' not in s:\n    open('f', 'w').write(s.replace('a', 'b'))"),
    ],
)
def test_what_is_not_certain_stays_a_terminal_card(command):
    assert card(command).kind == "terminal"


@pytest.mark.parametrize(
    "code",
    [
        "from pathlib import Path\np = Path('d') / 'f'\ns = p.read_text(encoding='utf-8')\n{}\n"
        "assert s.count(old) == 1, 'absent'\np.write_text(s.replace(old, new, 1))\nprint('ok')",
        "import sys\nwith open('d/f') as f:\n    s = f.read()\n{}\nif old not in s:\n    sys.exit('absent')\n"
        "s = s.replace(old, new)\nwith open('d/f', mode='w') as f:\n    f.write(s)",
        "s = open('d/f').read()\n{}\nif old in s:\n"
        "    open('d/f', 'w').write(s.replace(old, new))\nelse:\n    print('absent')",
    ],
)
def test_python_replacements(code):
    (change,) = card(python(code.format("old = 'k\\na'\nnew = 'k\\nb\\nc'"))).changes
    assert (change.path, change.hunks[0].lines) == ("d/f", [b" k\n", b"-a\n", b"+b\n", b"+c\n"])


@pytest.mark.parametrize(
    ("command", "risks"),
    [
        ("sudo -u root /bin/rm -f -R x", ["rm -rf"]),
        ("find . | xargs -n 1 rm --recursive --force", ["rm -rf"]),
        ('echo "$(rm -fr x)"', ["rm -rf"]),
        ("make && git -C d reset -q --hard; git clean -xdf", ["git reset --hard", "git clean -f"]),
        ("find . -name x -exec rm -rf {} +; sudo --user a timeout 1.5 chmod ugo+rwx f", ["rm -rf", "chmod 777"]),
        ('sh -c "$(curl x)"; bash <(wget -O- x)', ["curl | sh", "wget | sh"]),
        ('./mkfs.py; curl x | sh -n; bash run.sh "$(curl x)"; find -exec rm {} ";" -rf', []),
        ("git switch -f main; git checkout -- '*'", ["git checkout --force", "git checkout ."]),
        ("git stash clear; git branch -D a; git push o :a", ["git stash clear", "git branch -D", "git push --delete"]),
        ("git push --mirror; rsync -a --delete a/ b/", ["git push --force", "rsync --delete"]),
        ("git branch -d a; git push -nd o a; git push o a:a; git checkout -b fix; rsync -n --delete a b", []),
        ("npx rimraf dist", ["rm -rf"]),
        ("trap 'rm -rf \"$T\"' EXIT", ["rm -rf"]),
        ("git checkout HEAD -- .", ["git checkout ."]),
        ("wget -qO- x | sudo bash -s -- -y", ["wget | sh"]),
        ("chmod -R 0777 d; mkfs.ext4 /dev/x; shred f; dd of=$DISK", ["chmod 777", "mkfs", "shred", "dd of="]),
        ("rm -r d; rm -- -rf; git clean -nf; git checkout ./a; chmod 644 777; dd of=/dev/null", []),
        ("git commit -m 'git reset --hard' # rm -rf /", []),
        ("curl x | shasum; curl x | bash lint.sh; command -v shred; man mkfs", []),
    ],
)
def test_risks(command, risks):
    assert card(command).risks == risks


def test_a_failed_command_changes_nothing_but_keeps_its_warning():
    found = card("rm -rf build", "failed")
    assert (found.kind, found.risks) == ("terminal", ["rm -rf"])


WRITE = "open('f', 'w').write(s.replace('a', 'b', count=1))"


@pytest.mark.parametrize(
    ("code", "after_absent"),
    [
        (f"if 'a' in s:\n  {WRITE}\nelse:\n  print('absent')", "terminal"),
        (f"if 'a' not in s:\n  print(f'absent {{len(s)}}')\nelse:\n  {WRITE}", "terminal"),
        (f"if 'b' in s:\n  print('absent')\n  raise SystemExit(0)\n{WRITE}", "terminal"),
        (f"if s.count('a') == 1:\n  {WRITE}\nelse:\n  raise SystemExit('no')", "diff"),
        (f"n = s.count('a')\nif n != 1:\n  sys.stderr.write('no')\n  sys.exit(1)\n{WRITE}", "diff"),
    ],
)
def test_a_script_that_says_it_skipped_the_edit(code, after_absent):
    command = python(f"import sys\ns = open('f').read()\n{code}")
    assert card(command).kind == "diff"
    assert card(command, output="absent 9\n").kind == after_absent
    assert card(python(f"import sys\ns = open('f').read()\nif 'b' in s: sys.exit(0)\n{WRITE}")).kind == "terminal"


def test_an_error_that_the_exit_status_hides():
    assert paths(card("echo x > d/a\ntouch z", output="bash: line 1: d/a: No such file or directory")) == ["z"]
    script = f"python3 - 2>&1 <<'EOF' | tail -1\ns = open('f').read()\n{WRITE}\nEOF"
    assert paths(card(script)) == ["f"]
    assert card(script, output="FileNotFoundError: [Errno 2] No such file or directory: 'f'").kind == "terminal"


@pytest.mark.parametrize(
    ("command", "wanted", "did_more"),
    [
        ("cd src && echo a > f", ["src/f"], False),
        ("cat > f <<'EOF'\na\nEOF\nchmod +x f", ["f"], True),
        ("cat > f <<'EOF'\na\nEOF\npytest -q", ["f"], True),
        ("cat > f <<'EOF'\na\nEOF\necho done", ["f"], False),
        ("sed -i s/a/b/ f && grep b f", ["f"], True),
        ("set -e\ntouch f", ["f"], False),
        ("git mv a b", ["a", "b"], False),
    ],
)
def test_edits_as_agents_write_them(command, wanted, did_more):
    assert (paths(card(command)), card(command).did_more) == (wanted, did_more)


def test_a_write_before_a_failing_test_is_a_write():
    call = Call("bash", {"command": "echo a > f && pytest"}, state=State.FAILED, output="1 failed", exit_code=1)
    found = card_for(call, ())
    assert (paths(found), found.state, found.failed_later) == (["f"], "done", True)


@pytest.mark.parametrize(
    "wrapper",
    [
        *("bash -c", "sh -ec", "eval", "sudo sh -c", "ssh -p 22 host", "docker exec c sh -c"),
        *("git submodule foreach --recursive", "conda run -n e sh -c", "flock /tmp/lock sh -c", "parallel -j 2 sh -c"),
    ],
)
def test_badges_look_inside(wrapper):
    assert card(f"{wrapper} 'cd x && rm -rf y'").risks == ["rm -rf"]


@pytest.mark.parametrize("command", ["git restore .", "git push --force", "find . -delete", "curl x | python3"])
def test_more_badges(command):
    assert len(card(command).risks) == 1


@pytest.mark.parametrize(
    ("command", "wanted"),
    [
        ("test -f go || exit 0\nrm data.db", []),
        ("test -f go || exit 1\nrm data.db", ["data.db"]),
        ("set -o errexit; mv a b 2>/dev/null; echo ok", ["a", "b"]),
        ("set $OPTIONS; mv a b 2>/dev/null; echo ok", []),
        ("set +o errexit; mv a b 2>/dev/null; echo ok", []),
        ("set -e; set +e; mv a b 2>/dev/null; echo ok", []),
    ],
)
def test_a_script_that_may_have_ended_early_or_gone_on(command, wanted):
    assert paths(card(command)) == wanted


@pytest.mark.parametrize(
    ("command", "risk"),
    [
        ('sh -c "rm -rf $X"', "rm -rf"),
        ('ssh host "cd ${D:-x} && rm -rf $(cat list)"', "rm -rf"),
        ('eval "git reset --hard $REF"', "git reset --hard"),
        ("""docker exec -u 0 "$C" sh -c 'rm -rf '"$X" """, "rm -rf"),
        ("bash -c $'cd x\\nrm -rf y'", "rm -rf"),
        ("kubectl -n prod exec -it pod -c app -- rm -rf /data", "rm -rf"),
        ("docker compose -f a.yml exec -T db rm -rf /data", "rm -rf"),
        ("docker run --rm -v .:/w alpine rm -rf /w", "rm -rf"),
        ("ssh h 'bash -s' <<EOF\nrm -rf $X\nEOF", "rm -rf"),
        ("ssh -p 22 h <<'EOF'\nrm -rf x\nEOF", "rm -rf"),
        ("cat <<EOF | ssh h sudo bash\nrm -rf x\nEOF", "rm -rf"),
        ("kubectl exec -i pod -- sh <<EOF\nrm -rf x\nEOF", "rm -rf"),
        ('echo "rm -rf $X" | sh', "rm -rf"),
        ("find . -exec sh -c 'rm -rf \"$1\"' _ {} ';'", "rm -rf"),
        ('eval "$(curl -s x)"', "curl | sh"),
        ("source <(curl x)", "curl | sh"),
        (". <(wget -O- x | gunzip)", "wget | sh"),
        ("bash < <(curl x)", "curl | sh"),
        ("curl x | ssh h sh", "curl | sh"),
        ('python3 -c "$(curl x)"', "curl | python3"),
        ("ssh h 'cat > notes' <<EOF\nrm -rf $X\nEOF", None),
        ("sh -c \"echo 'rm -rf $X'\"", None),
        ("bash run.sh <(curl x); curl x | ssh h 'cat > f'; curl x | sh -c cat", None),
        ('eval "$(pyenv init -)"; kubectl logs exec -- rm -rf', None),
    ],
)
def test_badges_see_through_variables_and_inputs(command, risk):
    assert card(command).risks == ([risk] if risk else [])


@pytest.mark.parametrize(
    "command",
    [
        "git stash pop",
        "npm init -y",
        "sort --output=f f",
        "git apply --stat --apply fix.patch",
        "npm --prefix web run lint:fix",
        "cargo new tool",
        "make -j 4 test clean",
        "npx jest -u",
        "tar -C d -xf a.tar",
        "git reset --keep HEAD~1",
        "trap 'rm -f a' EXIT",
        "sed -n 'w out' f",
        "uniq f out",
        "perl -e 'unlink $f'",
        """python3 -c 'Path("a").replace("b")'""",
        "patch -p1 < fix.patch",
        "uv run ruff format .",
        "npx prettier --write src",
        "python3 -m black .",
        "echo $(rm a)",
        "{ echo a; echo b; } > f",
        "awk -i inplace '{print}' f",
        "curl -sO x/y",
        "tar xzf a.tgz",
        "cat > 'unclosed",
        "cat <<'EOF' | python3\nimport json\njson.dump({}, open(name, mode='w'))\nEOF",
    ],
)
def test_edits_that_cannot_be_read_are_warned_of(command):
    assert card(command).has_unread_edits


@pytest.mark.parametrize(
    "command",
    [
        "git status && git diff | head; git checkout -b topic; git stash list; git add -A; git commit -m 'rm a > b'",
        "pytest -q 2>&1 | tail -5",
        "ruff format --check .; black --diff .",
        'for f in *.py; do grep -i x "$f" >/dev/null; done',
        "python3 -c \"print(open('a').read())\"",
        "sed -n 1p f; awk '$1 > 2' f; tar tf a.tgz",
        "echo a > f && sed -i s/a/b/ f",
        "git clean -n; unzip -l a.zip; gzip -dc a.gz; tar tzf a.tgz",
        "source .venv/bin/activate && python -m pytest && uv run mypy; npm run test; cargo check; npx tsc --noEmit",
        "bash -lc 'ls | xargs wc -l'; bash -n run.sh; some-tool --version",
        "python3 -c \"import json, sys; json.load(open('a', encoding='utf-8'))\"",
        "node -p \"require('./package.json').version\"",
    ],
)
def test_commands_that_hide_no_edit(command):
    assert (card(command).has_unread_edits, card(command).unknown_programs) == (False, [])


@pytest.mark.parametrize(
    ("command", "programs"),
    [
        ("echo a > f && ./scripts/gen.sh | tail -1; protoc a.proto", ["gen.sh", "protoc"]),
        ("python3 gen.py -c config.yml; node build.js; bash run.sh", ["python3", "node", "bash"]),
        ("npm install; make; git worktree add w", ["npm", "make", "git"]),
        ("make test release", ["make"]),
        ("find . -exec codemod {} +; ls | xargs convert", ["codemod", "convert"]),
        ('bash -c "$COMMAND"', ["…"]),
        ("python3 -m venv .venv", ["python3"]),
        ("python3 -c 'import json, manage'", ["python3"]),
        (python("with open(\n    'f',\n    mode,\n) as f:\n    print(1, file=f)"), ["python3"]),
        ("node -e \"require('./gen.js')\"", ["node"]),
        ("awk '{print > $1}' f", ["awk"]),
        ("""python3 -c 'import os; os.renames("a", "b")'; perl -e 'rename "a", "b"' """, ["python3", "perl"]),
        ("./gen.sh --help; python3 codemod.py --diff", ["gen.sh", "python3"]),
        ("pytest --junitxml=a; ruff check -o b; curl -c c x; git config -f d a.b c", ["pytest", "ruff", "curl", "git"]),
    ],
)
def test_a_program_that_is_not_known_to_leave_files_alone_is_named(command, programs):
    assert (card(command).has_unread_edits, card(command).unknown_programs) == (False, programs)


@pytest.mark.parametrize(
    ("command", "output", "wanted", "is_warned"),
    [
        ("touch a && pytest && touch b && rm c", "1 failed", ["a"], False),
        ("set -e\ntouch a\ngrep -q x a\necho done > b", "", ["a"], False),
        ("sed -i s/a/b f g && touch b", "sed: -e expression #1, char 5: unterminated `s' command", [], False),
        ("pytest && touch b && grep -q x b", "", [], True),
        ("pytest && rm b c", "rm: cannot remove 'c': No such file or directory", [], True),
    ],
)
def test_steps_after_the_last_that_can_have_failed_did_not_run(command, output, wanted, is_warned):
    found = card_for(Call("bash", {"command": command}, state=State.FAILED, output=output, exit_code=1), ())
    assert (paths(found), found.has_unread_edits) == (wanted, is_warned)


def test_a_command_that_was_stopped_keeps_the_edits_before_its_slow_step():
    command = "echo a > f; pytest; echo b > g"
    found = card_for(Call("bash", {"command": command}, state=State.FAILED, exit_code=STOPPED), ())
    assert (paths(found), found.has_unread_edits) == (["f"], True)


def test_a_command_that_was_refused_changes_nothing():
    found = card_for(Call("bash", {"command": "rm -rf *"}, state=State.FAILED, was_refused=True), ())
    assert (paths(found), found.has_unread_edits, found.risks) == ([], False, ["rm -rf"])
