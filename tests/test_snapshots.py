"""Whole reports, pinned. After a deliberate change, `python -m tests.test_snapshots` writes them again to review."""

import re
from pathlib import Path

import pytest

from dif_widgets.present.document.blocks import Figure
from dif_widgets.present.outlines import outline_of
from tests.cases import case

FOLDER = Path(__file__).with_name("snapshots")
PINNED = (
    "tasks",
    "poor balance",
    "negligible",
    "ordinal groups",
    "explained",
    "weighted",
    "screen of ratings",
    "raters",
    "pools of raters",
    "rated task",
)
NUMBER = re.compile(r"(\d[\d,]*\.\d+|\.\d+)")


def _lines(content):
    for name, part in content.items():
        if name == "rows":
            yield from (" | ".join(cells) for cells in part)
        elif name == "facts":
            yield from (": ".join(fact) for fact in part)
        elif name in ("header", "points"):
            yield " | ".join(part)
        elif name in ("subject", "headline", "title", "text", "caption", "note") and part:
            yield part


def snapshot(result):
    lines = [table.to_csv(index=False, float_format="%.4f") for table in (result.verdicts, result.tests)]
    for section in (
        section for section in outline_of(result.outcome).built() if section.name not in ("paper", "reproduce")
    ):
        lines.append(f"\n# {section.title}")
        for block in section.blocks:
            lines += [block.caption] if isinstance(block, Figure) else _lines(block.to_json())
    return "\n".join(lines) + "\n"


def _path(name):
    return FOLDER / f"{name.replace(' ', '_')}.txt"


@pytest.mark.parametrize("name", PINNED)
def test_tables_and_wording_are_as_reviewed(name):
    found, pinned = NUMBER.split(snapshot(case(name))), NUMBER.split(_path(name).read_text(encoding="utf-8"))
    assert found[::2] == pinned[::2]
    for got, expected in zip(found[1::2], pinned[1::2], strict=True):
        # Another machine's arithmetic can tip the rounding, and the optimisers stop at about a thousandth.
        last_digit = 10.0 ** -len(expected.partition(".")[2])
        assert float(got.replace(",", "")) == pytest.approx(
            float(expected.replace(",", "")), abs=1.5 * last_digit, rel=2e-3
        )


if __name__ == "__main__":
    for pinned_name in PINNED:
        _path(pinned_name).write_text(snapshot(case(pinned_name)), encoding="utf-8")
