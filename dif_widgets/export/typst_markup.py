"""Python values and Markdown as Typst. All text becomes string literals, so none of it can act as markup."""

from collections.abc import Mapping
from typing import Any

import mistune

_parse = mistune.create_markdown(renderer=None)
_WRAPPERS = {"strong": "strong", "emphasis": "emph", "block_quote": "quote.with(block: true)"}


def value(content: Any) -> str:
    if isinstance(content, str):
        escaped = content.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        return '"' + "".join(character if character >= " " else " " for character in escaped) + '"'
    if isinstance(content, Mapping):
        return "(" + (", ".join(f"{value(key)}: {value(part)}" for key, part in content.items()) or ":") + ")"
    if isinstance(content, list | tuple):
        return "(" + "".join(f"{value(part)}, " for part in content) + ")"
    return "none" if content is None else str(content).lower()


def from_markdown(text: str) -> str:
    return "".join(_node(node) for node in _parse(text) if isinstance(node, dict))


def _node(node: dict[str, Any]) -> str:
    children = [_node(child) for child in node.get("children", [])]
    inner, kind = "".join(children), node["type"]
    if kind in _WRAPPERS:
        return f"#({_WRAPPERS[kind]})([{inner}]);"
    match kind:
        case "paragraph":
            return f"{inner}\n\n"
        case "heading":  # a tagged PDF may not skip a level, so a notebook's own headings all take the first
            return f"#heading(level: 1)[{inner}]\n\n"
        case "list":
            return (
                f"#{'enum' if node['attrs']['ordered'] else 'list'}({''.join(f'[{part}],' for part in children)})\n\n"
            )
        case "codespan" | "block_code":
            return f"#raw({value(node['raw'])}, block: {value(kind == 'block_code')});"
        case "softbreak":
            return " "
        case "linebreak":
            return "#linebreak();"
    return f"#{value(node['raw'])};" if "raw" in node else inner
