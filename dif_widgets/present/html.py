"""Blocks as HTML, for the wizard, notebook outputs and the HTML report alike."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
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


def render(blocks: Iterable[Mapping[str, Any]]) -> str:
    return _template().render(blocks=blocks)


def standalone(section: Mapping[str, Any]) -> str:
    """With its own styles, for a notebook output. The classes keep JupyterLab from reading $...$ as mathematics."""
    body = render([{"type": "heading", "text": section["title"]}, *section["blocks"]])
    return f'<div class="dif tex2jax_ignore mathjax_ignore"><style>{stylesheet()}</style>{body}</div>'
