"""The calibrated test of every item.

`comparison.compare` is the way in. It fits the model (`stages`), finds the anchors (`consensus`), predicts each answer
from the others (`predictions`), regresses the answers on the group (`step_regressions`), sets each item against the
anchors (`anchoring`) and sizes its gaps (`answer_gaps`).
"""
