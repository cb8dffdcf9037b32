"""All of a grouping's groups on one scale.

`joint` fits one model to all the groups, in a time that is linear in their number. `agreement` finds what they agree
on, and `comparison` tests each group's answers against that. `means` and `invariance` say how far apart the groups are,
and `shrinkage` steadies the estimates of small ones.
"""
