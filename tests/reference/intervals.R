# R's estimates, standard errors and intervals for the tables with a binary or a continuous outcome.

source("common.R")
suppressMessages(library(survey))

TIGHT <- glm.control(epsilon = 1e-13, maxit = 100)

curve_of <- function(y, score) pROC::roc(y, score, levels = c(0, 1), direction = "<")

# The regressions behind the calibration slope and the two intercepts.
calibration_fits <- function(y, p, about, w = rep(1, length(y)), family = binomial) {
  if (about$kind == "continuous") {
    return(list(line = lm(y ~ p, weights = w), shift = lm(I(y - p) ~ 1, weights = w)))
  }
  list(
    line = glm(y ~ qlogis(p), family, weights = w, control = TIGHT),
    shift = glm(y ~ offset(qlogis(p)), family, weights = w, control = TIGHT)
  )
}

# `f` gives a number for each coefficient of a fit.
by_coefficient <- function(fits, f) {
  line <- unname(f(fits$line))
  c(calibration_slope = line[2], calibration_intercept_joint = line[1], calibration_intercept = unname(f(fits$shift)))
}

# The metrics that are a mean over rows, as columns.
losses <- function(y, p, about) {
  if (about$kind == "continuous") {
    return(data.frame(mse = (y - p)^2, mae = abs(y - p)))
  }
  data.frame(brier = (y - p)^2, log_loss = -dbinom(y, 1, p, log = TRUE))
}

# For each proportion, the rows in its denominator. Its numerator is those of them that are called rightly.
denominators <- function(y, called) {
  list(accuracy = y >= 0, sensitivity = y == 1, specificity = y == 0, ppv = called, npv = !called)
}

estimates <- function(y, p, w, about) {
  average <- function(x, among = TRUE) weighted.mean(x[among], w[among])
  explained <- 1 - average((y - p)^2) / average((y - average(y))^2)
  found <- c(
    sapply(losses(y, p, about), average),
    by_coefficient(calibration_fits(y, p, about, w, quasibinomial), coef)
  )
  if (about$kind == "continuous") {
    return(c(found, rmse = sqrt(found[["mse"]]), r2 = explained))
  }
  called <- p >= about$threshold
  rates <- lapply(denominators(y, called), function(among) average(called == y, among))
  c(
    found, unlist(rates),
    auc = survival::concordance(y ~ p, weights = w)$concordance,
    average_precision = weighted.mean(sapply(p[y == 1], function(cut) average(y, p >= cut)), w[y == 1]),
    scaled_brier = explained,
    oe_ratio = average(y) / average(p),
    f1 = 2 * average(y & called) / average(y + called),
    balanced_accuracy = (rates$sensitivity + rates$specificity) / 2,
    mcc = cov.wt(cbind(y, called), w, cor = TRUE)$cor[1, 2],
    net_benefit = average(called * (y - about$threshold)) / (1 - about$threshold)
  )
}

all_estimates <- function(rows, w, about) both_models(function(model) estimates(rows$y, rows[[model]], w, about))

# Independent rows ------------------------------------------------------------------------------------------------

textbook <- function(y, p, about) {
  fits <- calibration_fits(y, p, about)
  limits <- if (about$kind == "continuous") confint else confint.default
  ends <- sapply(1:2, function(side) by_coefficient(fits, function(fit) limits(fit)[, side]))
  found <- c(
    lapply(losses(y, p, about), function(loss) list(wald = c(t.test(loss)$conf.int))),
    each(rownames(ends), function(metric) list(wald = ends[metric, ]))
  )
  if (about$kind == "continuous") {
    return(found)
  }
  called <- p >= about$threshold
  proportions <- lapply(denominators(y, called), function(among) {
    right <- sum((called == y)[among])
    wilson <- c(suppressWarnings(prop.test(right, sum(among), correct = FALSE))$conf.int)
    list(auto = wilson, wilson = wilson, exact = c(binom.test(right, sum(among))$conf.int))
  })
  c(found, proportions, list(auc = list(delong = pROC::ci.auc(curve_of(y, p), method = "delong")[c(1, 3)])))
}

test_result <- function(test) list(limits = c(test$conf.int), p_value = test$p.value)
delong_test <- function(y, a, b) test_result(pROC::roc.test(curve_of(y, a), curve_of(y, b), paired = TRUE))

paired_tests <- function(rows, about) {
  own <- each(MODELS, function(model) losses(rows$y, rows[[model]], about))
  found <- Map(function(a, b) test_result(t.test(a, b, paired = TRUE)), own$p, own$p_simple)
  if (about$kind == "binary") found$auc <- delong_test(rows$y, rows$p, rows$p_simple)
  found
}

mcnemar <- function(rows, about) {
  lead <- ((rows$p >= about$threshold) == rows$y) - ((rows$p_simple >= about$threshold) == rows$y)
  list(wins = sum(lead > 0), losses = sum(lead < 0), p_value = binom.test(sum(lead > 0), sum(lead != 0))$p.value)
}

# Parzen's quantiles, in which tied values stand at their middle rank. Without ties they are quantile()'s type 5.
mid_quantile <- function(x, levels) approx((rank(x) - 0.5) / length(x), x, levels, rule = 2, ties = mean)$y

# Austin and Steyerberg's distances, from a restricted cubic spline.
flexible_calibration <- function(y, p) {
  odds <- qlogis(p)
  basis <- Hmisc::rcspline.eval(odds, mid_quantile(odds, c(0.05, 0.35, 0.65, 0.95)), inclx = TRUE)
  gaps <- abs(fitted(glm(y ~ basis, binomial)) - p)
  list(ici = mean(gaps), e90 = mid_quantile(gaps, 0.9))
}

operating_points <- function(y, p) {
  points <- pROC::coords(curve_of(y, p), "all", transpose = FALSE)
  list(
    specificity_at_sensitivity_90 = max(points$specificity[points$sensitivity >= 0.9]),
    sensitivity_at_specificity_90 = max(points$sensitivity[points$specificity >= 0.9])
  )
}

raw_scores <- function(rows, scores) {
  curves <- each(scores, function(score) curve_of(rows$y, rows[[score]]))
  size <- pROC::power.roc.test(curves[[1]], curves[[2]], power = 0.9)
  swapped <- pROC::power.roc.test(curves[[2]], curves[[1]], power = 0.9)
  list(
    limits = lapply(curves, function(curve) pROC::ci.auc(curve)[c(1, 3)]),
    difference = delong_test(rows$y, rows[[scores[1]]], rows[[scores[2]]]),
    rows_for_90_power = c(size$ncases + size$ncontrols, swapped$ncases + swapped$ncontrols)
  )
}

# Clusters --------------------------------------------------------------------------------------------------------

# Obuchowski (1997, Biometrics 53, 567-578), written from the paper, since none of these packages has it.
# `wins` has a row for each event and a column for each non-event: 1, 1/2 or 0, or two models' difference in that.
obuchowski_variance <- function(wins, y, cluster) {
  cluster <- factor(cluster)
  sums <- function(placements, among) tapply(placements - mean(wins), cluster[among], sum, default = 0) / sum(among)
  events <- sums(rowMeans(wins), y == 1)
  others <- sums(colMeans(wins), y == 0)
  inflation <- function(among) 1 / (1 - 1 / length(unique(cluster[among])))
  inflation(y == 1) * sum(events^2) + inflation(y == 0) * sum(others^2) + 2 * inflation(TRUE) * sum(events * others)
}

wins_of <- function(y, p) (sign(outer(p[y == 1], p[y == 0], "-")) + 1) / 2

obuchowski_errors <- function(rows, cluster) {
  wins <- each(MODELS, function(model) wins_of(rows$y, rows[[model]]))
  wins$difference <- wins$p - wins$p_simple
  lapply(wins, function(own) sqrt(obuchowski_variance(own, rows$y, cluster)))
}

sandwich_errors <- function(y, p, w, cluster, design, about) {
  cr1 <- function(fit) sqrt(diag(sandwich::vcovCL(fit, cluster, type = "HC0", cadjust = TRUE)))
  found <- c(
    sapply(losses(y, p, about), function(loss) SE(svymean(loss, design))),
    by_coefficient(calibration_fits(y, p, about, w, quasibinomial), cr1)
  )
  if (about$kind == "continuous") {
    return(found)
  }
  called <- p >= about$threshold
  ratio <- function(above, below) unname(SE(svyratio(data.frame(above), data.frame(below), design)))
  clusters <- length(unique(cluster))
  c(
    found,
    sapply(denominators(y, called), function(among) ratio(1 * (among & called == y), 1 * among)),
    oe_ratio = ratio(y, p),
    f1 = ratio(2 * (y & called), y + called),
    auc = sqrt(survival::concordance(y ~ p, weights = w, cluster = cluster)$var * clusters / (clusters - 1))
  )
}

korn_graubard <- function(y, p, design, about) {
  called <- p >= about$threshold
  design$variables$right <- 1 * (called == y)
  lapply(denominators(y, called), function(among) c(confint(svyciprop(~right, design[among, ], method = "beta"))))
}

clustered <- function(rows, roles, about) {
  w <- if (is.null(roles$sample_weight)) rep(1, nrow(rows)) else rows[[roles$sample_weight]]
  strata <- if (!is.null(roles$site)) rows[[roles$site]]
  design_by <- function(id) svydesign(id, strata = strata, weights = w, data = rows)
  variances <- function(id) jackknife_variances(design_by(id), function(rows, w) all_estimates(rows, w, about))
  cluster <- rows[[roles$cluster]]
  variance <- variances(cluster)
  if (!is.null(roles$crossed)) { # Cameron, Gelbach and Miller's sum, and no less than either grouping's own
    second <- variances(rows[[roles$crossed]])
    variance <- pmax(variance + second - variances(paste(cluster, rows[[roles$crossed]])), variance, second)
  }
  found <- list(roles = roles, estimates = as.list(all_estimates(rows, w, about)), jackknife = as.list(sqrt(variance)))
  if (!is.null(roles$site) || !is.null(roles$crossed)) {
    return(found)
  }
  design <- design_by(cluster)
  found$sandwich <- each(MODELS, function(model) {
    as.list(sandwich_errors(rows$y, rows[[model]], w, cluster, design, about))
  })
  if (about$kind == "binary") {
    found$korn_graubard <- each(MODELS, function(model) korn_graubard(rows$y, rows[[model]], design, about))
    if (is.null(roles$sample_weight)) found$obuchowski <- obuchowski_errors(rows, cluster)
  }
  found
}

# Sites -----------------------------------------------------------------------------------------------------------

MIN_EVENTS <- 3

# A random-effects model of the sites' AUCs on the logit scale, by REML with Hartung and Knapp's adjustment.
pooled_sites <- function(rows, model, roles) {
  sites <- Filter(function(own) min(sum(own$y), sum(1 - own$y)) >= MIN_EVENTS, split(rows, rows[[roles$site]]))
  own <- lapply(sites, function(site) {
    curve <- curve_of(site$y, site[[model]])
    variance <- if (is.null(roles$cluster)) {
      suppressWarnings(pROC::var(curve))
    } else {
      obuchowski_variance(wins_of(site$y, site[[model]]), site$y, site[[roles$cluster]])
    }
    c(c(curve$auc), sqrt(variance))
  })
  own <- Filter(function(site) is.finite(site[2]) && site[2] > 0, own)
  auc <- sapply(own, `[`, 1)
  fit <- metafor::rma(
    qlogis(auc),
    sei = sapply(own, `[`, 2) / (auc * (1 - auc)), method = "REML", test = "knha",
    control = list(threshold = 1e-12, stepadj = 0.5, maxiter = 10000)
  )
  usual <- predict(fit, transf = plogis)
  riley <- predict(fit, transf = plogis, pi.type = "riley")
  list(
    min_events = MIN_EVENTS, sites = own, tau2 = fit$tau2, i_squared = fit$I2 / 100,
    average = c(usual$pred, usual$ci.lb, usual$ci.ub),
    reml = c(usual$pi.lb, usual$pi.ub), reml_riley = c(riley$pi.lb, riley$pi.ub)
  )
}

values_of <- function(rows, about) {
  for_models <- function(f, ...) each(MODELS, function(model) f(rows$y, rows[[model]], ...))
  found <- list(
    estimates = as.list(all_estimates(rows, rep(1, nrow(rows)), about)),
    textbook = for_models(textbook, about),
    paired = paired_tests(rows, about),
    designs = lapply(about$designs, function(roles) clustered(rows, roles, about))
  )
  if (about$kind == "binary") {
    found$mcnemar <- mcnemar(rows, about)
    found$flexible_calibration <- flexible_calibration(rows$y, rows$p)
    found$operating_points <- for_models(operating_points)
  }
  if (!is.null(about$scores)) found$raw_scores <- raw_scores(rows, unlist(about$scores))
  if (!is.null(about$sites)) found$pooled_sites <- each(MODELS, function(model) pooled_sites(rows, model, about$sites))
  found
}

save_values(
  each_table(c("binary", "continuous"), values_of),
  c("Hmisc", "metafor", "pROC", "sandwich", "survey", "survival"),
  file.path(folder, "intervals.json")
)
