"""Screening every item of a test. `fit` takes an item through these, in order.

1. `prepare` says whether it is usable, and `calibrated.directions` whether it is reversed or set aside.
2. `calibrated.modelling` fits each contrast's model and gets the item's gaps, from `stats.latent.dif.comparison`.
3. `calibrated.evidence` hands those to `verdict.rule`, which makes the finding.
4. `calibrated.skipping` may make that inconclusive, and `methods` test the item again beside it.
5. `outcome` holds the finding, which `present.screen.answer` puts on the first page.
"""
