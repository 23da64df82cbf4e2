"""The records of each host, as calls: DeepSeek Harness, Claude Code and Codex."""
