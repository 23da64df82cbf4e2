"""One run of a real client in a new home, and the fixture that is made from its logs."""

import json
import os
import re
import shutil
import subprocess
import sys

from clients import cases
from fixtures.repos.builder import Repo
from support.programs import BIN, FIXTURES, diffchunk

from diffchunk.toolcalls.log_files import Log

# A fixture keeps the records that speak of calls, without the fields that no reader looks at.
_SPEAKS_OF_A_CALL = re.compile(
    r'"tool_use|tool-use-id|call_id|FileChange|CommandExecution|SubAgent|"type": ?"(session|tool/|agent-preset/)'
    r"|background job \w+-\d+ |session_meta"
)
_ECHOES = re.compile(r"api-|request/|assistant/")
_UNREAD_FIELDS = {
    *("internal_chat_message_metadata_passthrough", "base_instructions", "metadata", "parsed_cmd", "duration"),
    *("thread_id", "turn_id", "started_at_ms", "completed_at_ms", "usage", "rendered", "timestamp", "git"),
    *("uuid", "parentUuid", "sessionId", "promptId", "runId", "sourceToolAssistantUUID", "gitBranch", "userType"),
    *("entrypoint", "isSidechain", "wireToolInputs", "stop_reason", "model", "renderedInHumanTurn"),
}


class Run:
    """The environment has only what is set here, so the client finds no configuration or key of the machine."""

    def __init__(self, work, name, files):
        self.home = work / name
        shutil.rmtree(self.home, ignore_errors=True)
        self.project = self.home / "project"
        self.repo = Repo.create(self.project)
        self.repo.git("config", "user.name", "Dev")
        self.repo.git("config", "user.email", "dev@example.com")
        self.repo.commit(files)
        self._before = cases.snapshot(self.project)
        programs = [*work.glob("node_modules/@anthropic-ai/claude-code-linux-*"), BIN, work / "node_modules/.bin"]
        path = [*map(str, programs), os.path.dirname(shutil.which("node")), os.defpath]
        self.env = {"HOME": str(self.home), "PATH": os.pathsep.join(path), "SHELL": "/bin/bash"}
        self.env |= {name: os.environ[name] for name in ("PYTHONPATH",) if name in os.environ}

    def __call__(self, *command):
        options = {"cwd": self.project, "env": self.env, "stdin": subprocess.DEVNULL, "timeout": 400}
        done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def check_cards(self, logs, root, also_warned=()):
        """The first log is the session's. The fixture holds all of them, as they lie under `root`."""
        disk = cases.changes_between(self._before, cases.snapshot(self.project))
        found = json.loads(diffchunk("cards", logs[0], "--json"))
        if "--save-fixtures" in sys.argv:
            fixture = FIXTURES / "logs" / self.home.name
            shutil.rmtree(fixture, ignore_errors=True)
            names = [log.relative_to(root).as_posix().removesuffix(".zstd") for log in logs]
            for log, name in zip(logs, names, strict=True):
                self._save(log, fixture / name)
            truth = {"log": names[0], "also_warned": [*also_warned], "disk": disk}
            (fixture / "disk.json").write_text(json.dumps(truth).replace("], ", "],\n ") + "\n")
        faults = cases.faults(found, disk, also_warned)
        assert not faults, "\n".join([f"{self.home.name}:", *faults])
        assert (found["passed_over"], found["unreadable"], found["missing_logs"]) == (0, 0, 0), found["warnings"]
        print(f"{self.home.name}: {len(found['cards'])} cards account for the {len(disk)} files that changed")
        return found

    def _save(self, log, target):
        kept, types = [], set()
        for line in (line.decode() for line in Log(log).lines() if line.strip()):
            line = re.sub(r"/tmp/claude-\d+/[^/]+", "/home/dev/tasks", line.replace(str(self.home), "/home/dev"))
            line = line.replace(sys.base_prefix + "/lib/python", "/usr/lib/python")
            line = line.replace(str(self.home.parent / "node_modules"), "/usr/lib/node_modules")
            record = json.loads(line, object_hook=_without_unread_fields)
            if _SPEAKS_OF_A_CALL.search(line) and not _ECHOES.match(record["type"]):
                kept.append(json.dumps(record, separators=(",", ":")))
            elif record["type"] not in types:  # One empty record stands for each type of bookkeeping.
                types.add(record["type"])
                kept.append(json.dumps({"type": record["type"]}))
        text = "\n".join(kept) + "\n"
        assert str(self.home.parent) not in text and sys.prefix not in text, "The log names a path of this machine."
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text)


def _without_unread_fields(record):
    return {key: value for key, value in record.items() if key not in _UNREAD_FIELDS}


def without_network(script, folder):
    """Runs the script again with `--inside`, in a network namespace that has only loopback."""
    inside = [sys.executable, script, folder, "--inside", *sys.argv[2:]]
    return subprocess.call(
        ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && "$@"', "-", *inside]
    )
