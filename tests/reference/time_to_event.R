# R's estimates and standard errors for the tables with a time to an event. In `y`, 0 is censored, 1 is the event and
# 2 is a competing event.

source("common.R")
suppressMessages({
  library(survival)
  library(prodlim)
  library(riskRegression)
})

# The AUC, Brier score and index of prediction accuracy, with Kaplan-Meier weights for censoring.
scored <- function(rows, about, ...) {
  own <- data.table::as.data.table(rows) # a copy, since Score() changes its table in place
  Score(as.list(rows[MODELS]), Hist(follow_up, y) ~ 1, own, times = about$horizon, cause = 1, summary = "ipa", ...)
}

of_model <- function(table, model) as.data.frame(table)[table$model == model, ]

# concordance() has no form for a competing event. One that is censored after every other time stays in every pair,
# as in Wolbers et al. (2014), which gives Harrell's C but not Uno's.
concordances <- function(rows, about) {
  rows$follow_up[rows$y == 2] <- max(rows$follow_up) + 1
  weightings <- if (any(rows$y == 2)) c(harrell_c = "n") else c(harrell_c = "n", uno_c = "n/G2")
  lapply(weightings, function(timewt) {
    each(MODELS, function(model) {
      risk <- rows[[model]]
      concordance(Surv(rows$follow_up, rows$y == 1) ~ risk, reverse = TRUE, ymax = about$horizon, timewt = timewt)
    })
  })
}

estimates <- function(rows, about) {
  score <- scored(rows, about, se.fit = FALSE)
  pairs <- concordances(rows, about)
  # With a factor for the status, survfit() gives the Aalen-Johansen risk.
  risk <- summary(survfit(Surv(follow_up, factor(y)) ~ 1, rows), times = about$horizon)$pstate[, 2]
  both_models(function(model) {
    brier <- of_model(score$Brier$score, model)
    c(
      auc = of_model(score$AUC$score, model)$AUC, brier = brier$Brier, scaled_brier = brier$IPA,
      oe_ratio = risk / mean(rows[[model]]), sapply(pairs, function(own) own[[model]]$concordance)
    )
  })
}

errors_of_independent_rows <- function(rows, about) {
  score <- scored(rows, about)
  found <- list()
  for (metric in c("AUC", "Brier")) {
    for (model in MODELS) found[[paste0(model, "/", tolower(metric))]] <- of_model(score[[metric]]$score, model)$se
    found[[paste0("difference/", tolower(metric))]] <- tail(score[[metric]]$contrasts$se, 1)
  }
  pairs <- concordances(rows, about)
  for (metric in names(pairs)) {
    for (model in MODELS) found[[paste0(model, "/", metric)]] <- sqrt(pairs[[metric]][[model]]$var)
  }
  found
}

values_of <- function(rows, about) {
  found <- list(
    events_by_horizon = sum(rows$y == 1 & rows$follow_up <= about$horizon),
    estimates = as.list(estimates(rows, about)),
    censored_errors = errors_of_independent_rows(rows, about)
  )
  if (!is.null(about$cluster)) { # the censoring weights are fitted again without each cluster
    design <- survey::svydesign(rows[[about$cluster]], weights = rep(1, nrow(rows)), data = rows)
    found$refitted_jackknife <- as.list(sqrt(jackknife_variances(design, function(rows, w) estimates(rows, about))))
  }
  if (!is.null(about$censoring_by)) { # each group's own weights: the Brier score is then a mean of the groups'
    groups <- split(rows, rows[[about$censoring_by]])
    own <- sapply(groups, function(group) estimates(group, about)[paste0(MODELS, "/brier")])
    found$censoring_by_group <- as.list(apply(own, 1, weighted.mean, sapply(groups, nrow)))
  }
  found
}

save_values(
  each_table("time_to_event", values_of),
  c("prodlim", "riskRegression", "survey", "survival"),
  file.path(folder, "time_to_event.json")
)
