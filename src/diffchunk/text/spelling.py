"""How a reply names the next call."""


class Spelling:
    """Spells calls for an agent, as in `get_chunk(chunk_number=2)`. `tools.hints` spells them for a shell."""

    def argument(self, name: str, value: object) -> str:
        return f"{name}={value}"

    def call(self, tool: str, **arguments: object) -> str:
        spelled = [self.argument(name, value) for name, value in arguments.items()]
        return f"{tool}({', '.join(spelled)})" if spelled else tool

    def without_source(self) -> "Spelling":
        """For calls that name a record in place of this call's source."""
        return self

    def part_of_file(self, path: str, part: int) -> str:
        """Name one part of the file that is being read. An agent has its path at hand."""
        return self.call("get_file_diff", part=part)


FOR_AGENTS = Spelling()
