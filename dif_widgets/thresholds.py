"""Every threshold that decides a result, each with its source or its reason.

Tolerances that only steer a search, and do not move its answer, stay beside their use.
"""

# Sizes. Each pair is where moderate and large begin.

# The ETS delta scale (Holland and Thayer, 1988) and its classes B and C (Zwick, 2012). Class C must also exceed the
# first bound by a one-sided test, and the classes are defined at 5% before any adjustment.
DELTA_PER_LOGIT = 2.35
DELTA_BOUNDS = (1.0, 1.5)
ONE_SIDED_Z = 1.645
ETS_ALPHA = 0.05
SMALLEST_LOG_ODDS = DELTA_BOUNDS[0] / DELTA_PER_LOGIT  # the smallest gap that matters, in a step or a binary item
# In SDs of the score: NAEP's classes BB and CC for polytomous items.
SD_BOUNDS = (0.17, 0.25)
# A difference in the chance of an answer (Dorans and Holland, 1993), SIBTEST's beta (Roussos and Stout, 1996), and a
# change in Nagelkerke's R² (Jodoin and Gierl, 2001).
CHANCE_BOUNDS = (0.05, 0.10)
BETA_BOUNDS = (0.059, 0.088)
R_SQUARED_BOUNDS = (0.035, 0.07)
# Nonuniform DIF is sized at these quantiles of ability. Further out, a fitted curve rests on few people.
ABILITY_ENDS = (0.1, 0.9)
# A screen sizes it over this share of the people at each end, whose middle lies at those quantiles.
END_SHARE = 2 * ABILITY_ENDS[0]
# There, a binary item's gap is sized as if each answer were at least this common, unless it is rarer overall. A
# moderate gap then moves at least two answers in a hundred, and one that doubles a chance of 1% is negligible.
RARE_AT_AN_END = 0.05

# The least data that can be tested

# Ten observations for each estimated term, the usual floor for a logit model (Peduzzi and others, 1996).
MIN_GROUP = 10
# The nonuniform model has up to five terms, and a jackknife must still fit it, with some to spare, with a set left out.
MIN_SETS = 8
# A variance between clusters is hardly estimable from fewer than five (Gelman and Hill, 2007).
FEW_CLUSTERS = 5
# Groups are compared within clusters if either pair holds: so many clusters contain both groups, and they carry this
# share of the information about the gap. Below a twentieth, the standard error would be 4.5 times that of all the data.
SHARED_CLUSTERS = ((2, 0.5), (FEW_CLUSTERS, 0.05))
# A fixed effect for each cluster of m people inflates a logit coefficient by about 1 / (m - 1): 3% at this size.
MIN_FIXED_EFFECT_SIZE = 30
# Choosing clusters of m people by their answers inflates a gap by about 1/(m - 1), so they must average this many.
LARGE_CLUSTER = 10
# A survey's uniform test takes the spline only if that moves the estimate by this many standard errors. A bias of
# half an error raises a 5% false-alarm rate to 8%.
SPLINE_MATTERS = 0.5

# Measurement error in ability

# What one score's reliability is taken to be when it is not given. The low end is the customary least for a score
# in research use (Nunnally, 1978).
DEFAULT_RELIABILITY = (0.7, 1.0)
# The least share of true variance among comparable people. The correction divides by it, so below this it would
# magnify the noise in the groups' gap in ability more than sixfold.
MIN_SIGNAL = 0.15
# Of two scores that disagree, nothing says which is the unfair one.
FEWEST_SCORES_TO_CHECK = 3
# The least correlation with the item that supports a verdict: the customary floor for an item's correlation with its
# test, below which the two share under 4% of their variance.
MIN_RELEVANCE = 0.2
# What a score must add to the item beyond the others' common trait, in SDs per SD: Cohen's small effect. In a large
# sample, a slight bend in a score is significant too.
MIN_OWN_SHARE = 0.1
# A model with one trait needs three items to tell their slopes apart.
FEWEST_RATINGS = 3
# The first-stage F below which an instrument is weak (Staiger and Stock, 1997).
MIN_FIRST_STAGE_F = 10

# The calibrated tests of one item

# The ability curve is a natural spline, with its outer knots at Harrell's quantiles. It has three knots, and one more
# from each of these numbers of people, as more data can show a finer bend.
OUTER_OF_THREE_KNOTS = (0.1, 0.9)
OUTER_KNOTS = (0.05, 0.95)
PEOPLE_FOR_MORE_KNOTS = (1000, 5000)
# With instruments, powers of ability stand in for the spline, with as many terms as its largest form. A power's
# first-stage F is only approximated, so it must be this many times the usual least.
MAX_POWER = 4
POWER_MARGIN = 1.5
# A score's skewness is ignored up to this many standard errors, which chance passes once in 370.
SKEW_BY_CHANCE = 3
# Members of a larger set can be units of their own. Centring takes about 1/m of each one's variance in a set of m, and
# the errors allow for that to within 1/m².
LARGE_SET = 9
# The exact jackknife holds a matrix for every unit. With more, each unit's leverage stands in for that matrix.
EXACT_JACKKNIFE_UNITS = 3000
# Between clusters, their mean ability costs a degree of freedom. It is a control only if more than this many are left.
SPARE_CLUSTERS = 3
# Rosenbaum's bounds trim differences at this many times their median, as R's senfm does by default.
HUBER_TRIM = 3

# Quadrature, where Laplace's approximation breaks down

# In squared logits. The approximation's error grows with the variance of the effects given the answers, and under
# this the logistic curve is close to its quadratic over their range.
LAPLACE_MAX_VARIANCE = 1.0
# How far it may overstate the log likelihood: as much as a significant likelihood ratio.
LAPLACE_MAX_EXCESS = 1.92
# Points for each random term. A larger variance needs more, so each number is tried until the next would move the
# estimates by less than this many standard errors.
QUADRATURE_POINTS = (7, 13, 25, 49)
QUADRATURE_ACCURACY = 0.5
# The time grows with the nodes, which are the points to the power of the terms. With a fourth term, no rule within
# this limit could be checked against a finer one.
MAX_QUADRATURE_NODES = 2500
MAX_QUADRATURE_TERMS = 3
# An SD in logits at which clusters account for 98% of the variance, and even the finest rule is too coarse.
MAX_CLUSTER_SD = 12.0

# Priors and limits of the item response model

# SDs of weak normal priors about 0. They keep estimates finite where a group gives only one answer, and are several
# times as wide as the values that real tests show.
SLOPE_SD, INTERCEPT_SD, STEP_SD = 3.0, 10.0, 5.0
SLOPE_GAP_SD, INTERCEPT_GAP_SD = 1.5, 3.0
# In logits, for the bends that a step's regression adds. Guessing of a fifth leaves this much to a model that has none.
BEND_SD = 0.25
# Guessing has a logit-normal prior. Its middle 95% runs from 0.02 to 0.56: from an open question to true or false.
TYPICAL_GUESSING, GUESSING_SD = 0.15, 1.0
# Continuous answers are standardised. A floor on their error keeps a copy of another item from ending the fit. The log
# of the variance above it has a prior of this mean and SD, whose middle 95% runs from under 1% to more than the whole.
MIN_ERROR_VARIANCE = 0.01
LOG_VARIANCE_PRIOR = (-1.0, 2.0)
# In SDs. The trait's nodes run so far, which leaves out two in a billion of a normal group. Its shape may change at
# knots one SD apart, and stays normal beyond the second reach, where few people lie.
TRAIT_REACH = 6.0
SHAPE_REACH = 3.5
SHAPE_KNOTS = (-2.5, -1.5, -0.5, 0.5, 1.5, 2.5)
# At each knot, the curvature of the trait's log density may change by about as much as a standard normal has.
SHAPE_SD = 1.0
# The logit of the share of a part's variance that is its own has a prior of this mean and SD, whose middle 95% runs
# from 0.5% to 93%. The groups' logits may differ by about 1, as shares of a fifth and two fifths do.
OWN_SHARE_PRIOR = (-1.4, 2.0)
OWN_SHARE_GAP_SD = 1.0
# In one group. The joint tests then take about a second; with more, each item's errors take the others as known.
MAX_JOINT_PARAMETERS = 1200

# The calibrated tests of a screen

# People are counted in bands of ability, this wide in SDs of the trait, which reach 4 SDs on either side. The variance
# within a band is then under 0.01, which is small beside any test's error variance.
BAND_WIDTH = 1 / 3
BANDS = 25
# The least share of a gap that is taken to show when ability is only estimated. Gaps are in effect divided by it.
MIN_ATTENUATION = 0.05
# Cochran's rule: the fewest people expected of each group between two steps, for a chi-square to hold.
MIN_EXPECTED = 5
# An item leaves the anchors if its gap is significant at this level, unadjusted, since a biased anchor does more harm
# than a missing one; and is over this share of the smallest gap that matters. Two anchors then differ negligibly, and
# a huge sample, in which every gap is significant, still has some.
ANCHOR_ALPHA = 0.05
ANCHOR_TOLERANCE = 0.5
# In standard errors: where an item stops supporting a difference between the groups. Chance passes it once in 370.
CONSENSUS_REACH = 3.0
# Within this share of its reach an item agrees: two standard errors, which hold 95% of fair items.
AGREEING_REACH = 2 / 3
# The anchors are revised at most so many times, since a borderline item can go in and out for ever.
ANCHOR_ROUNDS = 6
# With all groups in one model the answers are tested so many times, as among many some borderline item always moves.
JOINT_ROUNDS = 2
# The least SD in the prior of the pooled gaps, as a share of the smallest that matters. A narrower one acts as 0 does.
NARROWEST_GAPS = 0.05
# A clear majority. More than this share of the items must agree: one item over half is within chance of a tie on a test
# of twenty. And no other difference between the groups may have this much of their support: three items against two,
# or four against three, are still a majority.
MAJORITY = 0.55
RIVAL = 0.8
# What a floor for guessing, or partial credit in place of the graded model, must add to the penalised log likelihood:
# "very strong" evidence (Kass and Raftery, 1995). The model only predicts, so little is lost by keeping the plainer.
MODEL_GAIN = 5.0
# Among many groups that choice is made on the largest, which hold this many people: as a large comparison of two does.
PEOPLE_TO_CHOOSE_MODELS = 4000
# An item is weak if it shares under 1% of its variance with the trait, or under 4% and chance could explain that.
UNRELATED_LOADING = 0.1
DOUBTFUL_LOADING = 0.2
# A score with more values than this is cut into so many bands of equal size. Ten keep 96% of a normal score's variance,
# and unlike a normal model they do not mistake a skewed score for DIF. Each band needs this many people.
SCORE_BANDS = 10
MIN_BAND = 20
# A test plainly measures two things if its residual correlations hold a pattern this strong beside the trait's, as two
# equal traits correlated 0.7 give (half their variance is then shared), and this many times what chance would give.
SECOND_TRAIT = 0.18
SECOND_TRAIT_OVER_CHANCE = 1.5
# The groups' blanks are compared within so many bands of ability. Five remove 90% of the bias (Cochran, 1968), and
# twenty nearly all.
SKIP_BANDS = 20
# A trait needs three indicators for their errors to be told from it.
FEWEST_INDICATORS = 3

# An item is possibly miskeyed if the key correlates negatively with the rest, or a wrong option correlates more than
# it does, by a one-sided test at 5%. It is not adjusted for the number of items: a sound item lies far from both nulls.
MISKEY_Z = 1.645
# A key that belongs to other items is the commonest answer by chance alone, so on half of this many four-option items
# about one time in thirteen. Fewer items say too little.
FEWEST_TO_DOUBT_A_KEY = 10

# Parts of a test

# A trait needs three items, so no smaller set is found as a part or a scale, or is taken to move as a whole.
FEWEST_IN_PART = 3
# The chance that a test of one trait has any set of items, of a given size, that passes for a part.
PART_ALPHA = 0.05
# A part is modelled if this share of its variance is its own, so that it correlates under 0.95 with the rest. In a
# large sample far less is significant, and changes nothing.
MIN_OWN_VARIANCE = 0.1
# Two items depend on each other directly if their residual correlation is this far above the usual one (Christensen,
# Makransky and Horton, 2017). They are near copies if it is also over twice that.
DIRECT_DEPENDENCE = 0.2
NEAR_COPIES = 2 * DIRECT_DEPENDENCE
# An item joins a part if their residuals' pooled z is over this, so that it is likelier to belong than not. Items are
# reassigned so many times, after which they seldom move.
JOINING_Z = 1.0
REASSIGNMENTS = 3
# A set is misfit if the items' difficulty explains over this share of its membership and of its residuals: most.
BY_DIFFICULTY = 0.5
# Sets of items are separate scales if their traits correlate less than this: "weak" by Evans (1996).
SEPARATE_SCALES = 0.4
# And each must have this reliability, below which a total is more noise than trait.
LEAST_SCALE_RELIABILITY = 0.5
# Parts need the joint information, which in one group may have this many parameters and still take only seconds.
MAX_PARTED_PARAMETERS = 3000
# The anchors are chosen again in so many draws of the items' gaps, which gives their SD to within about 5%.
ANCHOR_DRAWS = 200

# The classical methods of a screen

# An item is kept out of the total score if more people than this skipped it, overall or in any one group, as it would
# cost them all. With fewer people left than the last share, as in a booklet design, totals are not compared at all.
MAX_UNANSWERED = 0.2
MAX_UNANSWERED_IN_GROUP = 0.5
MIN_COMPLETE = 0.2
# A method with one test for both kinds of DIF calls it nonuniform if most of the gap cancels out on average.
CANCELLING = 0.5
# A caution, if a method decides and this share of its matching score is flagged. Gaps of twice the moderate size in a
# quarter of the items already give every other item half of a moderate gap.
UNFAIR_SCORE = 0.25
# Purification seldom changes after a few rounds; ten is difR's limit too. One item is no score to match on.
MAX_PURIFICATIONS = 10
MIN_MATCHING_ITEMS = 2
# Each matching score is a stratum while there are fewer than so many, with this many people each on average. Otherwise
# strata would seldom hold both groups, and scores go into at most so many bins of at least about this size.
MAX_EXACT_STRATA, PEOPLE_PER_STRATUM = 200, 4
SCORE_BINS, PEOPLE_PER_BIN = 20, 20
# SIBTEST counts a score that has this many people of each group, enough for a variance. Its crossing point rests on the
# scores that hold over this share of each group (Li and Stout, 1996).
SIBTEST_MIN_PEOPLE = 6
SIBTEST_COMMON_SHARE = 0.01
# Past these, an item's slope has run off towards a flat line or a step, and its standard error means nothing.
STABLE_SLOPES = (0.05, 8.0)

# Amounts

# The knots of a gap's spline, as Harrell (2015) places three. A gap is sized between the outer two.
AMOUNT_KNOTS = (0.1, 0.5, 0.9)
# This share at each end is drawn in to that percentile.
AMOUNT_TAIL = 0.01
# People are counted in bands, each with its own distribution of the trait. Ten keep 99% of an even amount's variance.
AMOUNT_BANDS = 10
PEOPLE_PER_AMOUNT_BAND = 100

# Raters

# Marks are modelled in ordered bands if this share lie on the top or the bottom mark. A rater's line then bends, the
# more so the more lenient they are, and the abler group meets the bend first. Fewer cost a line under 5% of its slope.
PILED_UP = 0.05
# Remarks on a rater. Their marks share under 4% of their variance with the others'; or they spread scripts over less
# than two thirds of the usual range, so that under half of the usual variance is left. A task that agrees as little
# with the other tasks is refused.
POOR_AGREEMENT = 0.2
NARROW_SCALE = 2 / 3
UNRELATED_ALPHA = 0.001  # how often tasks that just reach POOR_AGREEMENT may be refused
# Raters whose slope clearly differs by group are freed one at a time. Each costs a fit, so it stops at this many.
MOST_FREED_SLOPES = 5
# The prior SD of a rater's slope on standardised ability, in SDs of the marks. Such a slope lies between 0 and 1 of
# them, so no spread can be wider.
RATER_SLOPE_SD = 0.5

# Cautions beside the verdict

# Standardised differences after matching: good up to the first (Austin, 2009), poor beyond the second (Stuart, 2010).
GOOD_BALANCE = 0.1
POOR_BALANCE = 0.25
# The share of a group that may be dropped before bias is likely (Bennett, 2001), and the difference between two
# groups' shares that the What Works Clearinghouse's cautious standard allows, which is about five points.
HEAVY_LOSS = 0.1
LOPSIDED_LOSS = 0.05
# A focal member has no counterpart if their logit of the propensity score is this far outside the reference group's
# range: Rosenbaum and Rubin's (1985) caliper of a quarter, for a logit whose SD is about one.
OVERLAP_MARGIN = 0.25
# The share without a counterpart that brings a caution, as for dropped rows, and its mirror, which brings a refusal.
POOR_OVERLAP = 0.1
NO_OVERLAP = 0.9
# In a screen, matched sets share their weights within this many SDs of the propensity's logit: Austin's (2011) caliper.
MERGED_WIDTH = 0.2
# Background explains a gap if matching takes away most of it, and this much of the smallest gap that matters.
EXPLAINED_SHARE = 0.5
# A cause of disagreement with the published series is named if it explains this much of it. Of two, one always does.
WORTH_NAMING = 0.25
