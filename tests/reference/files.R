# Small files as R itself writes them, for the readers' tests. Argument: the folder to write to.
folder <- commandArgs(trailingOnly = TRUE)[1]
answers <- data.frame(
  answer = c(1, 2, 99, 1),
  town = c("Zürich", NA, "Bern", "Bern"),
  size = factor(c("small", "large", NA, "small"), levels = c("small", "large"), ordered = TRUE),
  count = c(3L, NA, 5L, 8L),
  agreed = c(TRUE, FALSE, NA, TRUE)
)
# The attributes that haven::read_sav(user_na = TRUE) leaves on a column.
attributes(answers$answer) <- list(
  label = "Felt sad", labels = c(Yes = 1, No = 2, Refused = 99), na_values = 99,
  class = c("haven_labelled_spss", "haven_labelled", "vctrs_vctr", "double")
)
answers$z <- scale(c(1, 3, 3, 5), scale = FALSE)
others <- data.frame(x = 1:2)
helper <- function(x) x
saveRDS(answers, file.path(folder, "answers.rds"))
save(answers, helper, file = file.path(folder, "answers.RData"))
save(answers, others, file = file.path(folder, "two_frames.RData"))
