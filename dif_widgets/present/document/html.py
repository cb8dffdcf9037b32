"""Blocks as HTML, for the wizard, notebook outputs and the HTML report alike."""

from base64 import b64encode
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

HERE = Path(__file__).parent


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    # As images, charts cannot run scripts or clash over ids.
    environment.filters["data_url"] = lambda svg: f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    return environment.from_string((HERE / "blocks.html.j2").read_text(encoding="utf-8"))


def stylesheet() -> str:
    return (HERE / "blocks.css").read_text(encoding="utf-8")


def render(blocks: Iterable[Mapping[str, Any]], anchors: Collection[str] = ()) -> str:
    """Return blocks as HTML. Only the `anchors` are set and linked: a notebook has none, as it may repeat a block."""
    return _template().render(blocks=blocks, anchors=anchors)


def anchors_in(sections: Iterable[Mapping[str, Any]]) -> set[str]:
    blocks = [block for section in sections for block in section["blocks"]]
    return {
        anchor for block in blocks for anchor in (block.get("anchor"), *block.get("anchors", {}).values()) if anchor
    }


def standalone(sections: Iterable[Mapping[str, Any]], saved: bool) -> str:
    """Return sections as styled HTML for a notebook. The classes keep JupyterLab from reading $...$ as mathematics."""
    body = render(block for part in sections for block in [{"type": "heading", "text": part["title"]}, *part["blocks"]])
    classes = "dif dif-saved" if saved else "dif"
    return f'<div class="{classes} tex2jax_ignore mathjax_ignore"><style>{stylesheet()}</style>{body}</div>'
