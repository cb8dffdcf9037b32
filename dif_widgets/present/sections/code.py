"""Python that repeats an analysis. Users' text appears only inside string literals."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dif_widgets.data.columns.codebook import Source, credit_of, relocated
from dif_widgets.options.base import Spec
from dif_widgets.workflows.registry import workflow_of

WIDTH = 88


def literal(value: Any) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(key)}: {literal(part)}" for key, part in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    return repr(value)


def _argument(name: str, value: Any) -> str:
    if len(line := f"    {name}={literal(value)},") <= WIDTH or not isinstance(value, list | tuple):
        return line
    lines = [" " * 7]
    for part in map(literal, value):
        if len(lines[-1]) + len(part) + 2 > WIDTH:
            lines.append(" " * 7)
        lines[-1] += f" {part},"
    return "\n".join([f"    {name}=[", *lines, "    ],"])


def call(function: str, options: Mapping[str, Any], first: str | None = None) -> str:
    leading = [] if first is None else [literal(first)]
    short = ", ".join([*leading, *(f"{name}={literal(value)}" for name, value in options.items())])
    if len(function) + len(short) + 2 <= WIDTH:
        return f"{function}({short})"
    lines = [*(f"    {part}," for part in leading), *(_argument(name, value) for name, value in options.items())]
    return "\n".join([f"{function}(", *lines, ")"])


def relative(path: str, folder: Path) -> str:
    same_drive = Path(path).anchor == folder.resolve().anchor
    return Path(os.path.relpath(path, folder.resolve()) if same_drive else path).as_posix()


def loading(source: Source, folder: Path, columns: list[str] | None = None) -> str:
    """Return the line that gets the data, for code that runs in `folder`."""
    if "example" in source:
        remark = "real, public data" if credit_of(source) else "simulated"
        return call(f"data = dw.datasets.{source['example']}", source.get("options", {})) + f"  # {remark}"
    if "path" not in source:
        return "# `data` is your DataFrame."
    source = relocated(source, lambda path: relative(path, folder))
    options = source.get("options", {}) | ({"columns": columns} if columns else {})
    return call("data = dw.read_data", options, source["path"])


def describing(spec: type[Spec], options: Mapping[str, Any]) -> str:
    return call(f"spec = dw.{workflow_of(spec).public_name}", options)
