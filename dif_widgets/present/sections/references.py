"""The sources that reports cite, by the short form in which their text names them."""

REFERENCES = {
    "Benjamini & Hochberg, 1995": (
        "Benjamini, Y., & Hochberg, Y. (1995). Controlling the false discovery rate: A practical and powerful "
        "approach to multiple testing. Journal of the Royal Statistical Society, Series B, 57, 289–300."
    ),
    "Bock & Aitkin, 1981": (
        "Bock, R. D., & Aitkin, M. (1981). Marginal maximum likelihood estimation of item parameters: Application of "
        "an EM algorithm. Psychometrika, 46, 443–459."
    ),
    "Bradlow et al., 1999": (
        "Bradlow, E. T., Wainer, H., & Wang, X. (1999). A Bayesian random effects model for testlets. Psychometrika, "
        "64, 153–168."
    ),
    "Carroll et al., 2006": (
        "Carroll, R. J., Ruppert, D., Stefanski, L. A., & Crainiceanu, C. M. (2006). Measurement error in nonlinear "
        "models: A modern perspective (2nd ed.). Chapman & Hall/CRC."
    ),
    "Chalmers, 2018": (
        "Chalmers, R. P. (2018). Improving the crossing-SIBTEST statistic for detecting non-uniform DIF. "
        "Psychometrika, 83, 376–386."
    ),
    "Chang et al., 1996": (
        "Chang, H.-H., Mazzeo, J., & Roussos, L. (1996). Detecting DIF for polytomously scored items: An adaptation "
        "of the SIBTEST procedure. Journal of Educational Measurement, 33, 333–353."
    ),
    "Chen et al., 2020": (
        "Chen, M. Y., Liu, Y., & Zumbo, B. D. (2020). A propensity score method for investigating differential item "
        "functioning in performance assessment. Educational and Psychological Measurement, 80, 476–498."
    ),
    "Chen Kaptur et al., 2024": (
        "Chen Kaptur, D., Liu, Y., Kaptur, B., Peterman, N., Zhang, J., Kern, J., & Anderson, C. (2024). Examining "
        "differential item functioning (DIF) in self-reported health survey data: Via multilevel modeling. "
        "arXiv:2408.13702."
    ),
    "Dorans & Kulick, 1986": (
        "Dorans, N. J., & Kulick, E. (1986). Demonstrating the utility of the standardization approach to assessing "
        "unexpected differential item performance on the Scholastic Aptitude Test. Journal of Educational "
        "Measurement, 23, 355–368."
    ),
    "Dorans & Schmitt, 1991": (
        "Dorans, N. J., & Schmitt, A. P. (1991). Constructed response and differential item functioning: A pragmatic "
        "approach (Research Report RR-91-47). Educational Testing Service."
    ),
    "Gelbach, 2016": (
        "Gelbach, J. B. (2016). When do covariates matter? And which ones, and how much? Journal of Labor Economics, "
        "34, 509–543."
    ),
    "Halpin, 2024": (
        "Halpin, P. F. (2024). Differential item functioning via robust scaling. Psychometrika, 89, 796–821."
    ),
    "Hansen & Klopfer, 2006": (
        "Hansen, B. B., & Klopfer, S. O. (2006). Optimal full matching and related designs via network flows. Journal "
        "of Computational and Graphical Statistics, 15, 609–627."
    ),
    "Harrell, 2015": "Harrell, F. E. (2015). Regression modeling strategies (2nd ed.). Springer.",
    "Henseler et al., 2015": (
        "Henseler, J., Ringle, C. M., & Sarstedt, M. (2015). A new criterion for assessing discriminant validity in "
        "variance-based structural equation modeling. Journal of the Academy of Marketing Science, 43, 115–135."
    ),
    "Holland & Thayer, 1988": (
        "Holland, P. W., & Thayer, D. T. (1988). Differential item performance and the Mantel-Haenszel procedure. In "
        "H. Wainer & H. I. Braun (Eds.), Test validity (pp. 129–145). Erlbaum."
    ),
    "Jodoin & Gierl, 2001": (
        "Jodoin, M. G., & Gierl, M. J. (2001). Evaluating Type I error and power rates using an effect size measure "
        "with the logistic regression procedure for DIF detection. Applied Measurement in Education, 14, 329–349."
    ),
    "Li & Stout, 1996": (
        "Li, H.-H., & Stout, W. (1996). A new procedure for detection of crossing DIF. Psychometrika, 61, 647–677."
    ),
    "Lord, 1980": ("Lord, F. M. (1980). Applications of item response theory to practical testing problems. Erlbaum."),
    "Mantel, 1963": (
        "Mantel, N. (1963). Chi-square tests with one degree of freedom: Extensions of the Mantel-Haenszel procedure. "
        "Journal of the American Statistical Association, 58, 690–700."
    ),
    "Mantel & Haenszel, 1959": (
        "Mantel, N., & Haenszel, W. (1959). Statistical aspects of the analysis of data from retrospective studies of "
        "disease. Journal of the National Cancer Institute, 22, 719–748."
    ),
    "Monseur & Berezner, 2007": (
        "Monseur, C., & Berezner, A. (2007). The computation of equating errors in international surveys in education. "
        "Journal of Applied Measurement, 8, 323–335."
    ),
    "Muraki, 1992": (
        "Muraki, E. (1992). A generalized partial credit model: Application of an EM algorithm. Applied Psychological "
        "Measurement, 16, 159–176."
    ),
    "Nakagawa & Schielzeth, 2013": (
        "Nakagawa, S., & Schielzeth, H. (2013). A general and simple method for obtaining R² from generalized linear "
        "mixed-effects models. Methods in Ecology and Evolution, 4, 133–142."
    ),
    "Penfield, 2007": (
        "Penfield, R. D. (2007). Assessing differential step functioning in polytomous items using a common odds "
        "ratio estimator. Journal of Educational Measurement, 44, 187–210."
    ),
    "Raju, 1988": ("Raju, N. S. (1988). The area between two item characteristic curves. Psychometrika, 53, 495–502."),
    "Raju, 1990": (
        "Raju, N. S. (1990). Determining the significance of estimated signed and unsigned areas between two item "
        "response functions. Applied Psychological Measurement, 14, 197–207."
    ),
    "Rosenbaum, 1989": (
        "Rosenbaum, P. R. (1989). Optimal matching for observational studies. Journal of the American Statistical "
        "Association, 84, 1024–1032."
    ),
    "Rosenbaum, 2007": (
        "Rosenbaum, P. R. (2007). Sensitivity analysis for m-estimates, tests, and confidence intervals in matched "
        "observational studies. Biometrics, 63, 456–464."
    ),
    "Samejima, 1969": (
        "Samejima, F. (1969). Estimation of latent ability using a response pattern of graded scores. Psychometrika "
        "Monograph Supplement, No. 17."
    ),
    "Shealy & Stout, 1993": (
        "Shealy, R., & Stout, W. (1993). A model-based standardization approach that separates true bias/DIF from "
        "group ability differences and detects test bias/DTF as well as item bias/DIF. Psychometrika, 58, 159–194."
    ),
    "Swaminathan & Rogers, 1990": (
        "Swaminathan, H., & Rogers, H. J. (1990). Detecting differential item functioning using logistic regression "
        "procedures. Journal of Educational Measurement, 27, 361–370."
    ),
    "Swanson et al., 2002": (
        "Swanson, D. B., Clauser, B. E., Case, S. M., Nungester, R. J., & Featherman, C. (2002). Analysis of "
        "differential item functioning (DIF) using hierarchical logistic regression models. Journal of Educational "
        "and Behavioral Statistics, 27, 53–75."
    ),
    "Thissen et al., 1993": (
        "Thissen, D., Steinberg, L., & Wainer, H. (1993). Detection of differential item functioning using the "
        "parameters of item response models. In P. W. Holland & H. Wainer (Eds.), Differential item functioning (pp. "
        "67–113). Erlbaum."
    ),
    "Van den Noortgate & De Boeck, 2005": (
        "Van den Noortgate, W., & De Boeck, P. (2005). Assessing and explaining differential item functioning using "
        "logistic mixed models. Journal of Educational and Behavioral Statistics, 30, 443–464."
    ),
    "Zumbo, 1999": (
        "Zumbo, B. D. (1999). A handbook on the theory and methods of differential item functioning (DIF). Directorate "
        "of Human Resources Research and Evaluation, Department of National Defense."
    ),
    "Zwick et al., 1993": (
        "Zwick, R., Donoghue, J. R., & Grima, A. (1993). Assessment of differential item functioning for performance "
        "tasks. Journal of Educational Measurement, 30, 233–251."
    ),
    "Zwick, 2012": (
        "Zwick, R. (2012). A review of ETS differential item functioning assessment procedures: Flagging rules, "
        "minimum sample size requirements, and criterion refinement (Research Report RR-12-08). Educational Testing "
        "Service."
    ),
}
