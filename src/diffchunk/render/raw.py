"""`raw`: a valid diff."""

from diffchunk.chunking.pack import Chunk
from diffchunk.render.pieces import Content
from diffchunk.text.plain import decode


def render_raw(content: Content, chunk: Chunk) -> str:
    out = []
    commit = None
    for piece in chunk.pieces:
        section = piece.section
        if not section.is_text and section.commit and section.commit != commit:
            out.append(f"commit {section.commit[:10]}\n".encode())
        commit = section.commit
        out.append(content.reader.header(section))
        out += [content.raw(section, hunk) for hunk in piece.hunks()]
    return decode(b"".join(out))
