"""Whose data the real examples are. Any other example is simulated."""

CREDITS = {
    "high_school_writing": (
        "High School and Beyond, a survey by the US National Center for Education Statistics: a sample of 200 from "
        "the R package openintro (hsb2)."
    ),
    "lecture_ratings": "Students' evaluations of lectures at ETH Zurich, from the R package lme4 (InstEval).",
    "neuroticism_scale": (
        "The Synthetic Aperture Personality Assessment project, with items of the International Personality Item "
        "Pool, from the R package psych (bfi)."
    ),
    "prayer_survey": "The 2016 Cooperative Congressional Election Study, from the R package stevedata (TV16).",
    "verbal_aggression": (
        "The verbal aggression data of De Boeck and Wilson (2004), Explanatory Item Response Models, from the R "
        "package lme4 (VerbAgg)."
    ),
}
