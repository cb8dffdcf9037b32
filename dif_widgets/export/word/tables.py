"""A report's tables as Word's own, with header rows that repeat on each page."""

from collections.abc import Sequence

from docx.document import Document
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Emu
from docx.table import Table, _Cell, _Row

from dif_widgets.present.document.blocks import Json

from .document import text_width, tint
from .markup import Container, element, paragraph, shading, styled

MAX_UNBROKEN_ROWS = 14  # a longer table may run over pages
MAX_UNBROKEN_LETTERS = 25  # a longer word may break
PADDING = 2.5  # of a cell, in letters
LETTER = 60_000  # the width of one in a table, in EMU
LEFT, CENTRE, RIGHT = WD_ALIGN_PARAGRAPH.LEFT, WD_ALIGN_PARAGRAPH.CENTER, WD_ALIGN_PARAGRAPH.RIGHT


def column_widths(columns: Sequence[Sequence[str]], headers: Sequence[str], room: int) -> list[int]:
    """Share the room, in EMU, as a browser does: each column gets its longest word, and long text gets the rest."""

    def longest_word(texts: Sequence[str]) -> int:
        return min(max((len(word) for text in texts for word in text.split()), default=1), MAX_UNBROKEN_LETTERS)

    least = [longest_word([*cells, header]) + PADDING for cells, header in zip(columns, headers, strict=True)]
    whole = [max([*map(len, cells), 0]) + PADDING for cells in columns]
    # A short cell, such as an interval, should stay on one line.
    least = [max(low, high) if high < MAX_UNBROKEN_LETTERS else low for low, high in zip(least, whole, strict=True)]
    wanted = [
        max(high - low, len(header) + PADDING - low, 0) for low, high, header in zip(least, whole, headers, strict=True)
    ]
    share = min(max(room / LETTER - sum(least), 0) / max(sum(wanted), 1), 1)
    letters = [low + share * more for low, more in zip(least, wanted, strict=True)]
    spare = max(room / LETTER - sum(letters), 0) / len(letters)
    return [int(room * (width + spare) / (sum(letters) + spare * len(letters))) for width in letters]


def new_table(container: Container, widths: Sequence[int]) -> Table:
    table = container.add_table(0, len(widths))
    table._tbl.tblStyle_val, table.autofit = "ReportTable", False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Emu(width)
    return table


def new_row(table: Table, header: bool = False) -> _Row:
    row = table.add_row()
    row._tr.get_or_add_trPr().extend([element("cantSplit"), *([element("tblHeader")] if header else [])])
    return row


def add_table(document: Document, content: Json) -> None:
    """Write a table and its note, which stays on the page of the last row."""
    header, rows, tones = content["header"], content["rows"], content.get("tones")
    filled = [cells for cells in rows if not _is_subhead(cells)]
    columns = [[cells[at] for cells in filled] for at in range(len(header))]
    table = new_table(document, column_widths(columns, header, text_width(document)))
    sides = [LEFT if at < content["text_columns"] else CENTRE if tones else RIGHT for at in range(len(header))]
    if content["spans"]:
        cells, start = new_row(table, header=True).cells, 0
        for title, count in content["spans"]:
            _fill(cells[start].merge(cells[start + count - 1]), title, "TableHeading", CENTRE)
            start += count
    for cell, title, side in zip(new_row(table, header=True).cells, header, sides, strict=True):
        _fill(cell, title, "TableHeading", side)
        cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
    for number, texts in enumerate(rows):
        cells, last = new_row(table).cells, number == len(rows) - 1
        if _is_subhead(texts):
            _fill(cells[0].merge(cells[-1]), texts[0], "TableHeading", LEFT)
            continue
        for at, (cell, text) in enumerate(zip(cells, texts, strict=True)):
            _fill(cell, text, "TableText", sides[at])
            if bool(content["note"]) if last else len(rows) <= MAX_UNBROKEN_ROWS:
                cell.paragraphs[0].paragraph_format.keep_with_next = True
            if tones and (tone := tones[number][at]):
                cell._tc.get_or_add_tcPr().append(shading(tint(tone, 0.28)))
    paragraph(document, content["note"], "TableNote" if content["note"] else "Gap")


def _is_subhead(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and not any(cells[1:])


def _fill(cell: _Cell, text: str, style: str, side: WD_ALIGN_PARAGRAPH) -> None:
    line = styled(cell.paragraphs[0], text, style)
    if side != LEFT:
        line.alignment = side
