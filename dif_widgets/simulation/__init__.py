"""Simulation studies: how often does an analysis find DIF that is there, and DIF that is not?"""
