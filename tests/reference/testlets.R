# Reference values for tests/stats/test_parts.py. Arguments: a folder of samples, and the JSON file to write.
suppressMessages(library(mirt))
arguments <- commandArgs(trailingOnly = TRUE)
sample <- function(name) read.csv(file.path(arguments[1], paste0(name, ".csv")))

# The testlet model is the bifactor model in which an item has one slope on both of its factors.
testlets <- function(answers, parts) {
  items <- which(!is.na(parts))
  equal <- paste(sprintf("(%d, a1, a%d)", items, parts[items] + 1), collapse = ", ")
  variances <- paste(sprintf("S%1$d*S%1$d", sort(unique(parts[items]))), collapse = ", ")
  model <- sprintf("G = 1-%d\nCONSTRAIN = %s\nCOV = %s", ncol(answers), equal, variances)
  fit <- bfactor(answers, parts, model, quadpts = 41, TOL = 1e-6, verbose = FALSE, technical = list(NCYCLES = 5000))
  found <- coef(fit, simplify = TRUE)
  list(llf = extract.mirt(fit, "logLik"), slopes = unname(found$items[, "a1"]), variances = unname(diag(found$cov)[-1]))
}
jsonlite::write_json(list(
  mirt = as.character(packageVersion("mirt")),
  binary = testlets(sample("verbal")[2:25], rep(c(1, NA, 2), 8)),
  graded = testlets(sample("extraversion_and_agreeableness"), c(rep(NA, 4), rep(1, 5)))
), arguments[2], digits = 8, auto_unbox = TRUE)
