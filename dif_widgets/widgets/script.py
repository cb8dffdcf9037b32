"""Python for the choices so far."""

from pathlib import Path

from dif_widgets.data.columns.codebook import relocated
from dif_widgets.present.sections import code

from .model.state import WizardState
from .persistence import host


def script(state: WizardState) -> str:
    lines = ["import dif_widgets as dw", ""]
    data = state.data
    draft = state.draft
    if data and data.source:
        columns = list(draft.columns) if state.complete and not (data.whole or "long" in draft.options) else None
        source = data.source
        if not host.has_notebook():  # a visitor has the files under their own names, and is told no path here
            source = relocated(source, lambda path: str(Path.cwd() / Path(path).name))
        lines.append(code.loading(source, Path.cwd(), columns))
    elif data:
        lines.append("# `data` is the DataFrame given to the wizard." if data.name == "data" else f"data = {data.name}")
    spec = code.describing(draft.workflow, draft.options) if draft.workflow and draft.options else ""
    if state.complete:
        lines += [spec, "result = spec.fit(data)"]
        if decisions := state.report_options.get("decisions"):
            lines += [
                "decisions = {",
                *(f"    {code.literal(item)}: {code.literal(said)}," for item, said in decisions.items()),
                "}",
            ]
            lines.append('# result.to_report("dif_report.pdf", decisions=decisions)')
        lines.append("result")
    else:
        lines += [f"# {line}" for line in spec.splitlines()]
        lines.append(f"# Still to do: {next(filter(None, map(state.blocker, state.steps)))}")
    return "\n".join(lines)
