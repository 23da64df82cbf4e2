"""How a reply names the next call: as a tool for an agent, or as a command for a shell."""

from dataclasses import dataclass

_COMMANDS = {
    "list_chunks": "list",
    "get_chunk": "chunk",
    "get_file_diff": "file",
    "summarize_diff": "summary",
    "list_files": "files",
    "search_diff": "search",
    "list_dependency_changes": "deps",
    "list_commits": "commits",
    "find_conflicts": "conflicts",
}


@dataclass(frozen=True)
class Spelling:
    shell: bool = False

    def argument(self, name: str, value: object) -> str:
        return f"--{name.replace('_', '-')} {value}" if self.shell else f"{name}={value}"

    def call(self, tool: str, **arguments: object) -> str:
        spelled = [self.argument(name, value) for name, value in arguments.items()]
        if self.shell:
            return f"`{' '.join(['diffchunk', _COMMANDS[tool], *spelled])}`"
        return f"{tool}({', '.join(spelled)})" if spelled else tool
