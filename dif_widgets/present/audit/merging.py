"""Putting together what each of an audit's analyses says."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile

import pandas as pd

from dif_widgets.present.document.blocks import Block, Figure, Heading, Text, Verdict
from dif_widgets.present.document.tables import Table


def merged(built: dict[str, list[Block]]) -> list[Block]:
    """Merge the analyses' blocks, which come by title. Opening prose that they all have is said once, at the top.

    Later prose stays in its place, as it speaks of the heading, table or chart before it.
    """
    openings = {title: list(takewhile(_is_prose, own)) for title, own in built.items()}
    shared = [block for block in next(iter(openings.values())) if all(block in own for own in openings.values())]
    blocks = list(shared)
    for title, opening in openings.items():
        rest = [block for block in opening if block not in shared] + built[title][len(opening) :]
        if rest and not isinstance(rest[0], Heading):
            blocks.append(Heading(f"By {title}"))
        blocks += [Heading(f"By {title}: {one.text}") if isinstance(one, Heading) else one for one in rest]
    return blocks


def _is_prose(block: Block) -> bool:
    return not isinstance(block, Heading | Table | Figure)


def introduced(blocks: list[Block], title: str) -> Iterator[Block]:
    """Yield the blocks with words that say which analysis they are from."""
    for index, block in enumerate(blocks):
        if isinstance(block, Verdict):
            yield replace(block, subject=block.subject or f"By {title}")
        elif isinstance(block, Text) and index == 0:
            yield Text(f"By {title}. {block.text}")
        else:
            yield block


def joined(frames: Iterable[tuple[str, pd.DataFrame]]) -> pd.DataFrame:
    """Return the analyses' tables as one, with each one's grouping in front."""
    parts = []
    for grouping, frame in frames:
        part = frame.rename(columns={"group": "level"})
        part.insert(0, "group", grouping)
        parts.append(part)
    return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
