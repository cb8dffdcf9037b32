"""Markdown as HTML by nbconvert's parser, mended where JupyterLab reads it differently. The HTML is not yet safe."""

import re
from html import escape, unescape

from mistune.plugins import import_plugin
from mistune.plugins.table import table_in_list, table_in_quote
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

# A noncharacter stands for each “|” of a formula during parsing, or it would end a table's cell.
_BAR = "\ufdd0"
_CODE = r"(?P<fence>```+|~~~+)(?s:.*?)(?P=fence)|(?P<ticks>`+)(?:[^`\n]|\n(?!\s*\n))+(?P=ticks)"
_COMMENT = re.compile(rf"{_CODE}|\\.|(?P<comment><!--(?s:.*?)-->)")
_FORMULA = re.compile(r"(?<!\\)\$[^\s$](?:[^$\n]*[^\s$\\])?\$(?!\d)")
_TABLE = re.compile(rf"{_CODE}|^(?P<rule>(?=.*\|)[ |:]*-[ |:-]*)(?P<rows>(?:\n.*\|.*)+)", re.MULTILINE)
# Jupyter finds formulas in the text of an HTML block too, but not in its tags or code.
_FORMULA_IN_HTML = re.compile(
    r"<(pre|code)\b.*?</\1>|<[^>]*>|(?P<sign>\$\$?)(?P<latex>(?:[^$<]|<(?![A-Za-z/!]))+)(?P=sign)", re.DOTALL
)


class _Renderer(IPythonRenderer):
    """nbconvert's Markdown renderer, with its own forms for what that leaves to scripts and to a stylesheet."""

    def inline_math(self, body: str) -> str:
        return f'<code data-formula="inline">{escape(body)}</code>'

    def block_math(self, body: str) -> str:
        return f'<code data-formula="display">{escape(body)}</code>'

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")

    def block_html(self, html: str) -> str:
        def mark(found: re.Match[str]) -> str:
            if not found["latex"]:
                return found[0]
            return (self.inline_math if found["sign"] == "$" else self.block_math)(unescape(found["latex"]))

        return super().block_html(_FORMULA_IN_HTML.sub(mark, html))

    def block_code(self, code: str, info: str | None = None) -> str:
        language = next(iter((info or "").split()), "")
        try:
            body = highlight(code, get_lexer_by_name(language), HtmlFormatter(nowrap=True, noclasses=True))
        except ClassNotFound:
            body = escape(code)
        return f'<pre><code data-language="{escape(language)}">{body}</code></pre>'

    def _embed_image_or_attachment(self, src: str) -> str:
        return src  # embedded later, along with those in HTML tags


def to_html(source: str) -> str:
    """Return Markdown as HTML, with each formula as <code data-formula="inline">, or "display"."""
    source = _COMMENT.sub(lambda found: "" if found["comment"] else found[0], source.replace("\r\n", "\n"))
    source = _FORMULA.sub(lambda found: found[0].replace("|", _BAR), source)
    plugins = [*map(import_plugin, MarkdownWithMath.DEFAULT_PLUGINS), table_in_list, table_in_quote]
    parser = MarkdownWithMath(_Renderer(escape=False, exclude_anchor_links=True), plugins=plugins)
    return parser.render(_TABLE.sub(_even_rows, source)).replace(_BAR, "|")


def _even_rows(table: re.Match[str]) -> str:
    """Fill a table's short rows and cut its long ones, as Jupyter does. nbconvert would print the table as text."""
    if not (rule := table["rule"]):
        return table[0]
    width, edge = len(_cells(rule)), "|" if rule.strip().startswith("|") else ""
    indent = rule.removesuffix(rule.lstrip())
    rows = ((_cells(row) + [" "] * width)[:width] for row in table["rows"].split("\n")[1:])
    return "\n".join([rule, *(f"{indent}{edge}{'|'.join(cells)}{edge}" for cells in rows)])


def _cells(row: str) -> list[str]:
    return re.split(r"(?<!\\)\|", re.sub(r"^\||(?<!\\)\|$", "", row.strip()))
