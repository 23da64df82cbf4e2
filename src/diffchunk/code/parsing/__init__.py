"""Turning files into facts. Grammars can crash or stall, so all that touches a syntax tree runs in child processes."""
