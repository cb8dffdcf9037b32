# Reference values for test_against_r.py. Arguments: a folder of samples, and the JSON file to write.
suppressMessages({
  library(lme4); library(ordinal); library(survey); library(survival); library(optmatch); library(MatchIt)
})
arguments <- commandArgs(trailingOnly = TRUE)
sample <- function(name) read.csv(file.path(arguments[1], paste0(name, ".csv")), stringsAsFactors = TRUE)
out <- list(versions = lapply(
  setNames(nm = c("base", "lme4", "ordinal", "survey", "survival", "optmatch", "MatchIt")),
  function(package) as.character(packageVersion(package))
))

coefficients_of <- function(estimates, errors) {
  names(estimates) <- names(errors) <- sub("(Intercept)", "intercept", names(estimates), fixed = TRUE)
  list(params = as.list(estimates), bse = as.list(errors))
}
plain <- function(fit) {
  estimates <- coef(fit)
  c(coefficients_of(estimates, sqrt(diag(vcov(fit)))[seq_along(estimates)]), llf = as.numeric(logLik(fit)))
}
mixed <- function(fit) c(
  coefficients_of(fixef(fit), sqrt(diag(as.matrix(vcov(fit))))),
  list(llf = as.numeric(logLik(fit)), aic = AIC(fit), bic = BIC(fit), cov_re = I(as.vector(VarCorr(fit)[[1]])))
)
logit <- function(formula, data) {
  glmer(formula, data, binomial, control = glmerControl(optimizer = "bobyqa", calc.derivs = TRUE, tolPwrss = 1e-11))
}
linear <- function(formula, data) lmer(formula, data, REML = FALSE, control = lmerControl(optimizer = "bobyqa"))
steps <- c(null = "1", baseline = "ability", uniform = "ability + group", nonuniform = "ability * group")
series <- function(fit, data) lapply(steps, function(fixed) mixed(fit(as.formula(paste("y ~", fixed, "+ (1 | cluster)")), data)))

women <- transform(sample("contraception"), y = use == "Y", ability = age, group = 1 * (urban == "Y"), cluster = district)
out$contraception <- c(series(logit, women), list(single_level = plain(glm(y ~ ability * group, binomial, women))))
effects <- ranef(logit(y ~ ability + group + (1 | cluster), women), condVar = TRUE)$cluster
out$cluster_effects <- list(estimate = effects[, 1], se = sqrt(as.vector(attr(effects, "postVar"))))
out$slope <- list(uniform = mixed(logit(y ~ ability + group + (1 + group | cluster), women)))
women <- transform(women, one = 1 * (livch == "1"), two = 1 * (livch == "2"), more = 1 * (livch == "3+"))
out$covariates <- list(nonuniform = mixed(logit(y ~ ability * group + one + two + more + (1 | cluster), women)))
strata <- table(women$group, women$y, women$ability)
mh <- mantelhaen.test(strata[, , apply(strata, 3, sum) > 1])
out$mh <- list(statistic = unname(mh$statistic), odds_ratio = unname(mh$estimate), interval = mh$conf.int[1:2])

homes <- transform(sample("households"), y = answer, cluster = household)
out$quadrature <- lapply(list(contraception = women, households = homes), function(data) {
  mixed(glmer(y ~ ability + group + (1 | cluster), data, binomial, nAGQ = 25))
})

people <- transform(sample("personality"), ability = rest, group = gender - 1, cluster = factor(education), y = factor(A5))
out$ordinal <- list(nonuniform = plain(clmm(y ~ ability * group + (1 | cluster), people)))
proportional <- clmm2(y ~ ability + group, random = cluster, data = people)
out$proportional_odds <- list(
  group = 2 * as.numeric(logLik(clmm2(y ~ ability, nominal = ~group, random = cluster, data = people)) - logLik(proportional))
)
people <- transform(people, middle = 1 * (band == "middle"), older = 1 * (band == "older"))
out$three_groups <- list(nonuniform = mixed(logit(agrees ~ ability * (middle + older) + (1 | cluster), people)))

pupils <- transform(sample("schools"), y = mAch, ability = ses, group = 1 * (sx == "Female"), cluster = school)
pupils$public <- 1 * (pupils$sector == "Public")
out$schools <- series(linear, pupils)
out$cluster_covariate <- list(uniform = mixed(linear(y ~ ability + group * public + (1 + ability + group | cluster), pupils)))

rows <- transform(sample("clustered_survey"), ability = ses, group = 1 * (sx == "Female"), region = factor(region))
design <- svydesign(~unit, strata = ~stratum, weights = ~weight, data = rows, nest = TRUE)
weighted <- function(fit) {
  table <- coef(summary(fit))
  table <- table[rownames(table) %in% c("ability", "group", "ability:group"), ]
  c(coefficients_of(table[, 1], table[, 2]), if (ncol(table) > 3) list(pvalues = as.list(table[, 4])))
}
both <- function(fit) list(survey_uniform = weighted(fit("ability + group")), survey_nonuniform = weighted(fit("ability * group")))
with_regions <- function(item, fixed) as.formula(paste(item, "~", fixed, "+ region"))
tight <- glm.control(epsilon = 1e-13)
out$survey_binary <- both(function(fixed) svyglm(with_regions("passed", fixed), design, family = quasibinomial, control = tight))
out$survey_continuous <- both(function(fixed) svyglm(with_regions("mAch", fixed), design))
out$survey_ordinal <- both(function(fixed) {
  svyolr(with_regions("factor(grade)", fixed), subset(design, !is.na(ability)), control = list(reltol = 1e-14, maxit = 1000))
})

writers <- transform(sample("writing"), y = write, group = 1 * (gender == "male"), cluster = set)
writers$proxy <- rowSums(scale(writers[c("read", "math", "science", "socst")]))
out$unmatched <- list(single_level = plain(lm(y ~ ability * group, transform(writers, ability = proxy))))
writers$ability <- writers$proxy - ave(writers$proxy, writers$set)
out$matched <- series(linear, writers)
out$conditional <- list(nonuniform = plain(clogit(passed ~ ability * group + strata(set), writers)))

trainees <- sample("lalonde")
background <- treat ~ age + educ + race + married + nodegree + re74
score <- fitted(glm(background, binomial, trainees))
apart <- match_on(score, z = setNames(trainees$treat, rownames(trainees)))
summary_of <- function(sets, distances = apart) {
  list(total = sum(unlist(matched.distances(sets, distances))), matched = sum(!is.na(sets)))
}
capped <- function(distances, cap, ...) fullmatch(distances, 1 / cap, cap, data = trainees, tol = 1e-7, ...)
within_caliper <- function(width) apart + caliper(apart, width * sd(score))
mahalanobis_distance <- match_on(treat ~ age + educ + re74, data = trainees)
out$matchings <- list(
  full = summary_of(capped(apart, 8)),
  pair = summary_of(pairmatch(apart, data = trainees, tol = 1e-7)),
  one_to_two = summary_of(pairmatch(apart, controls = 2, data = trainees, tol = 1e-7)),
  exact = summary_of(capped(apart + exactMatch(treat ~ married, trainees), 10)),
  caliper_full = summary_of(capped(within_caliper(0.05), 400)),
  mahalanobis_pair = summary_of(pairmatch(mahalanobis_distance, data = trainees, tol = 1e-7), mahalanobis_distance),
  mahalanobis_full = summary_of(capped(mahalanobis_distance, 4), mahalanobis_distance)
)
# A caliper can make pairs for everyone impossible. Each trainee gets a costly stand-in partner, used only then.
near <- as.matrix(within_caliper(0.1))
stand_ins <- ifelse(diag(nrow(near)) == 1, 10, Inf)
colnames(stand_ins) <- paste0("none", seq_len(nrow(near)))
padded <- cbind(near, stand_ins)
costs <- unlist(matched.distances(suppressWarnings(pairmatch(padded, tol = 1e-7)), padded))
out$matchings$caliper_pair <- list(total = sum(costs[costs < 10]), matched = 2 * sum(costs < 10))

full <- matchit(background, trainees, method = "full", tol = 1e-7)
balance <- summary(full)
out$balance <- list(
  sets = as.integer(full$subclass), weights = unname(full$weights), terms = rownames(balance$sum.all),
  smd_before = unname(balance$sum.all[, 3]), smd_after = unname(balance$sum.matched[, 3]),
  variance_ratio_before = unname(balance$sum.all[, 4]), variance_ratio_after = unname(balance$sum.matched[, 4])
)
jsonlite::write_json(out, arguments[2], auto_unbox = TRUE, digits = I(9), pretty = TRUE, na = "null")
