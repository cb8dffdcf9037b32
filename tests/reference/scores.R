# Reference values for test_scores_against_r.py. Arguments: a folder of samples, and the JSON file to write.
suppressMessages(library(mirt))
arguments <- commandArgs(trailingOnly = TRUE)
sample <- function(name) read.csv(file.path(arguments[1], paste0(name, ".csv")))
shown <- 1:40

# Every item is tied but those in `own`. Each group is scored by its own curves, under one standard normal prior.
scored <- function(answers, group, type, own) {
  invariance <- c(setdiff(names(answers), own), "free_means", "free_var")
  fit <- multipleGroup(answers, 1, factor(group), itemtype = type, invariance = invariance, TOL = 1e-7, quadpts = 121,
                       verbose = FALSE, technical = list(NCYCLES = 5000))
  scores <- matrix(NA, nrow(answers), 2)
  groups <- lapply(seq_along(unique(group)), function(at) {
    alone <- extract.group(fit, at)
    rows <- group == sort(unique(group))[at]
    scores[rows, ] <<- fscores(alone, response.pattern = answers[rows, ], mean = 0, cov = matrix(1), quadpts = 201)[, c("F1", "SE_F1")]
    found <- coef(alone, simplify = TRUE)
    list(items = unname(found$items), mean = found$means[[1]], variance = found$cov[[1]])
  })
  list(groups = groups, theta = scores[shown, 1], se = scores[shown, 2], rmsd = if (type == "2PL") RMSD_DIF(fit, probfun = TRUE))
}
both <- function(answers, group, type, own) {
  list(own = I(own), allowing = scored(answers, group, type, own), ignoring = scored(answers, group, type, NULL))
}

binary <- sample("biased_quiz")
ratings <- sample("neuroticism")
out <- list(
  mirt = as.character(packageVersion("mirt")),
  binary = both(binary[1:12], binary$group, "2PL", c("q0", "q1")),
  graded = both(ratings[1:5], ratings$gender, "graded", "N5")
)
out$binary$allowing$rmsd <- NULL
out$binary$ignoring$rmsd <- lapply(out$binary$ignoring$rmsd, function(own) unname(unclass(own)$P.1))
names(out$binary$ignoring$rmsd) <- NULL
total <- rowSums(ratings[1:5])
out$logistic <- lapply(ratings[1:5], function(item) {
  item <- factor(item); group <- ratings$gender
  fits <- lapply(c(item ~ 1, item ~ total, item ~ total + group, item ~ total * group), function(formula) {
    MASS::polr(formula, control = list(reltol = 1e-14))
  })
  r2 <- 1 - sapply(fits, logLik) / as.numeric(logLik(fits[[1]]))
  slopes <- sapply(fits[2:3], function(fit) coef(fit)[["total"]])
  list(mcfadden = c(r2[3] - r2[2], r2[4] - r2[3], r2[4] - r2[2]), slope_change = abs(diff(slopes) / slopes[1]))
})
jsonlite::write_json(out, arguments[2], auto_unbox = TRUE, digits = I(7), pretty = TRUE)
