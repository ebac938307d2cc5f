"""Tables as text and as HTML. The first row is the heading, and `aligns` has a `<` or `>` for each column."""

from __future__ import annotations

from collections.abc import Sequence

Rows = Sequence[Sequence[str]]


def as_text(rows: Rows, aligns: str) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    template = "  ".join(f"{{:{align}{width}}}" for align, width in zip(aligns, widths, strict=True))
    return "\n".join(template.format(*row).rstrip() for row in cells)


def as_html(rows: Rows, aligns: str) -> str:
    from html import escape

    def line(tag: str, row: Sequence[str]) -> str:
        sides = ("left" if align == "<" else "right" for align in aligns)
        pairs = zip(sides, map(escape, map(printable, row)), strict=True)
        return (
            "<tr>"
            + "".join(f'<{tag} style="text-align: {side}">{cell}</{tag}>' for side, cell in pairs)
            + "</tr>"
        )

    body = "".join(line("td", row) for row in rows[1:])
    plain = "tex2jax_ignore mathjax_ignore"  # Or a notebook would typeset what stands between dollar signs.
    return f'<table class="{plain}"><thead>{line("th", rows[0])}</thead><tbody>{body}</tbody></table>'


def printable(text: str) -> str:
    """The text on one line, without what a terminal would take as a command."""
    return "".join(letter if letter.isprintable() else " " if letter.isspace() else "?" for letter in text)
