"""The thresholds that the item response engine is given."""

from dif_widgets import thresholds
from dif_widgets.stats.latent.dif.answer_gaps import Ends
from dif_widgets.stats.latent.dif.comparison import Criteria

from .adjustment import Adjustment

CRITERIA = Criteria(
    anchor_alpha=thresholds.ANCHOR_ALPHA,
    anchor_tolerance=thresholds.ANCHOR_TOLERANCE,
    adjust=Adjustment.BENJAMINI_HOCHBERG.adjust,
    consensus_reach=thresholds.CONSENSUS_REACH,
    majority=thresholds.MAJORITY,
    rival=thresholds.RIVAL,
    model_gain=thresholds.MODEL_GAIN,
    unrelated_loading=thresholds.UNRELATED_LOADING,
    ends=Ends(share=thresholds.END_SHARE, rare=thresholds.RARE_AT_AN_END),
    smallest_log_odds=thresholds.DELTA_BOUNDS[0] / thresholds.DELTA_PER_LOGIT,
)
