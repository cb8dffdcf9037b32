"""Parts of a test, such as passages or strands, each with a trait of its own that follows the general one.

    part's trait = shift + spread (√(1 - ω) general trait + √ω own factor)

An item of a part depends on that trait alone. This is the testlet model (Bradlow, Wainer and Wang, 1999), scaled so
that a part's trait stays on the general trait's nodes. A part's parameters are logit ω, the shift and the log spread.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from dif_widgets.stats.arrays import Floats

NO_PART = -1
OWN_SHARE, SHIFT, SPREAD = range(3)
PART_SIZE = 3
# In spacings of the nodes. The own factor has at least this SD, since the nodes cannot hold a narrower density.
NARROWEST = 0.5


@dataclass(frozen=True, kw_only=True)
class PartTraits:
    """The distribution of each part's trait given the general one. Arrays begin as the parameters do."""

    nodes: Floats
    parameters: Floats  # ending in parts by their parameters

    @property
    def loadings(self) -> Floats:
        """Return the slope of each part's trait on the general one."""
        return np.exp(self.parameters[..., SPREAD]) * np.sqrt(expit(-self.parameters[..., OWN_SHARE]))

    @property
    def _free_variances(self) -> Floats:
        return np.exp(2 * self.parameters[..., SPREAD]) * expit(self.parameters[..., OWN_SHARE])

    @property
    def own_sds(self) -> Floats:
        return np.sqrt(self._free_variances + (NARROWEST * (self.nodes[1] - self.nodes[0])) ** 2)

    @property
    def correlations(self) -> Floats:
        """Return the correlation of each part's trait with a standard general one."""
        return self.loadings / np.hypot(self.loadings, self.own_sds)

    @property
    def _standard_scores(self) -> Floats:
        means = self.parameters[..., SHIFT, None] + self.loadings[..., None] * self.nodes
        return (self.nodes - means[..., None]) / self.own_sds[..., None, None]

    def kernels(self) -> Floats:
        """Return each part's shares, as nodes of the general trait by nodes of its own."""
        log = -(self._standard_scores**2) / 2
        shares = np.exp(np.maximum(log - log.max(axis=-1, keepdims=True), -60))
        return shares / shares.sum(axis=-1, keepdims=True)

    def derivatives(self, kernels: Floats) -> Floats:
        """Return the kernels' derivatives, with the parameters before the nodes."""
        scores, sds = self._standard_scores, self.own_sds[..., None, None]
        share = expit(self.parameters[..., OWN_SHARE, None, None])
        by_shift = scores / sds
        by_log_loading = by_shift * self.loadings[..., None, None] * self.nodes[:, None]
        by_log_sd = scores**2 * self._free_variances[..., None, None] / sds**2
        by_share = ((1 - share) * by_log_sd - share * by_log_loading) / 2
        by_log = np.stack([by_share, by_shift, by_log_sd + by_log_loading], axis=-3)
        kernels = kernels[..., None, :, :]
        return kernels * (by_log - (kernels * by_log).sum(axis=-1, keepdims=True))
