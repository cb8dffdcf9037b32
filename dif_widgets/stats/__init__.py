"""Numerics: arrays in, small frozen records out. No column names and no wording.

A design matrix has one row per term and one column per observation, so that sums over
observations run along contiguous memory.
"""
