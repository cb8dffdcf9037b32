"""What is needed to cite an analysis, and to repeat it."""

from importlib.metadata import version

from dif_widgets.present.document.blocks import Block, Code, Points, Text
from dif_widgets.version import __version__
from dif_widgets.workflows.outcome import Outcome

from . import code
from .references import REFERENCES


def for_a_paper(result: Outcome, methods: str) -> list[Block]:
    text = (
        f"Differential item functioning was examined in {result.responses.headcount:,} respondents with dif-widgets "
        f"{__version__}. {methods}"
    )
    cited = [reference for key, reference in REFERENCES.items() if f"({key})" in text]
    return [Text(text), Points(cited)] if cited else [Text(text)]


def reproduce(result: Outcome) -> list[Block]:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "pandas"))
    return [
        Text(
            f"Computed with dif-widgets {__version__} ({libraries}). The fingerprint of the columns used is "
            f"{result.responses.fingerprint}. With the same data, this repeats the analysis:"
        ),
        Code(code.describing(type(result.spec), result.spec.options()) + "\nresult = spec.fit(data)"),
    ]
