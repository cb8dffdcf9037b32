import re
from html import unescape

import pandas as pd
import pypdf

import dif_widgets as dw
from tests import samples


def multilevel(data, **changes):
    return dw.MultilevelDIF(**samples.CONTRACEPTION | changes).fit(data)


def propensity(data, **changes):
    return dw.PropensityDIF(**samples.WRITING | changes).fit(data)


def row(result, method, effect="uniform", **more):
    table = result.tests
    for column, value in {"method": method, "effect": effect, **more}.items():
        table = table[table[column] == value]
    assert len(table) == 1
    return table.iloc[0]


def assert_same_tests(first, second, columns=None):
    """Up to the optimiser's own precision, which is about a thousandth of a standard error."""
    columns = columns or first.tests.columns.drop(["item", "focal"])
    pd.testing.assert_frame_equal(first.tests[columns], second.tests[columns], rtol=1e-3, atol=1e-5)


def page_text(html):
    return " ".join(unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", html, flags=re.DOTALL)).split())


def paper_parts(result):
    """Return the paragraphs of the text for a paper, by their heading."""
    parts, current = {}, []
    for block in (block.to_json() for block in result.section("paper").blocks):
        if block["type"] == "heading":
            current = parts[block["text"]] = []
        elif block["type"] == "text":
            current.append(block["text"])
    return parts


def pdf_pages(path):
    return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(path).pages]
