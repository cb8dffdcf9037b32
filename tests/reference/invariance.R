# The configural, metric and scalar models, and the groups' means with every item tied, by mirt's multipleGroup.
library(mirt)
arguments <- commandArgs(trailingOnly = TRUE)
sample <- function(name) read.csv(file.path(arguments[1], paste0(name, ".csv")))

constraints <- list(
  configural = "",
  metric = c("slopes", "free_var"),
  scalar = c("slopes", "intercepts", "free_means", "free_var")
)
models <- function(answers, group, itemtype) {
  lapply(constraints, function(invariance) {
    fit <- multipleGroup(answers, 1, factor(group), itemtype = itemtype, invariance = invariance, TOL = 1e-7,
                         verbose = FALSE, technical = list(NCYCLES = 5000))
    groups <- coef(fit, simplify = TRUE)
    list(
      llf = extract.mirt(fit, "logLik"), parameters = extract.mirt(fit, "nest"),
      aic = extract.mirt(fit, "AIC"), bic = extract.mirt(fit, "BIC"),
      means = unname(sapply(groups, function(own) own$means)), sds = unname(sapply(groups, function(own) sqrt(own$cov)))
    )
  })
}
worries <- sample("worries")
ratings <- sample("neuroticism")
out <- list(
  binary = models(worries[1:10], worries$group, "2PL"),
  graded = models(ratings[1:5], ratings$band, "graded"),
  two_groups = models(ratings[1:5], ratings$gender, "graded"),
  partial_credit = models(ratings[1:5], ratings$band, "gpcm")
)
jsonlite::write_json(out, arguments[2], auto_unbox = TRUE, digits = I(9), pretty = TRUE)
