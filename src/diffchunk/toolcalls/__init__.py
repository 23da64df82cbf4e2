"""An agent's tool calls become changes. Only what is certain is recognised: a missed card beats a wrong one."""
