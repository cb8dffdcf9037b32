"""What is needed to repeat an analysis."""

from importlib.metadata import version

from dif_widgets.present.document.blocks import Block, Code, Text
from dif_widgets.version import __version__
from dif_widgets.workflows.outcome import Outcome

from . import code


def reproduce(result: Outcome) -> list[Block]:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "pandas"))
    return [
        Text(
            f"Computed with dif-widgets {__version__} ({libraries}). The fingerprint of the columns used is "
            f"{result.responses.fingerprint}. With the same data, this repeats the analysis:"
        ),
        Code(code.describing(type(result.spec), result.spec.options()) + "\nresult = spec.fit(data)"),
    ]
