# Sample sizes from pROC and epiR, and levels for several looks from rpact. Each case keeps the tool's own arguments.

source("common.R")

cases <- function(tool, keep, ...) {
  lapply(list(...), function(given) list(given = given, answer = keep(do.call(tool, given))))
}

roc_answer <- function(found) list(rows = found$ncases + found$ncontrols, power = found$power)
cluster_answer <- function(found) list(clusters = found$n.psu, design_effect = found$DEF)
absolute <- function(...) list(..., error = "absolute")

values <- list(
  power.roc.test = cases(
    pROC::power.roc.test, roc_answer,
    list(auc = 0.72, kappa = 3, power = 0.8),
    list(auc = 0.6, kappa = 1, power = 0.9),
    list(auc = 0.85, kappa = 19, power = 0.95),
    list(auc = 0.66, ncases = 35, ncontrols = 105),
    list(auc = 0.58, ncases = 150, ncontrols = 100)
  ),
  epi.ssclus1estb = cases(
    epiR::epi.ssclus1estb, cluster_answer,
    absolute(b = 15, Py = 0.88, epsilon = 0.02, rho = 0.08),
    absolute(b = 2, Py = 0.75, epsilon = 0.04, rho = 0.6),
    absolute(b = c(40, 30), Py = 0.6, epsilon = 0.035, rho = 0.03)
  ),
  epi.ssclus1estc = cases(
    epiR::epi.ssclus1estc, cluster_answer, # so large an N turns off the correction for a finite population
    absolute(b = 8, N = 1e12, xbar = 3, xsigma = 1.4, epsilon = 0.1, rho = 0.25),
    absolute(b = c(50, 20), N = 1e12, xbar = 0.7, xsigma = 0.9, epsilon = 0.04, rho = 0.02)
  ),
  epi.ssdxsesp = cases(
    epiR::epi.ssdxsesp, identity,
    absolute(test = 0.8, type = "se", Py = 0.07, epsilon = 0.06),
    absolute(test = 0.93, type = "sp", Py = 0.35, epsilon = 0.02)
  ),
  getDesignGroupSequential = cases(
    rpact::getDesignGroupSequential, function(design) design$stageLevels,
    list(typeOfDesign = "asOF", alpha = 0.025, informationRates = 3:7 / 7),
    list(typeOfDesign = "asOF", alpha = 0.05, informationRates = c(0.6, 0.75, 1))
  )
)

save_values(values, c("epiR", "pROC", "rpact"), "sizes.json")
