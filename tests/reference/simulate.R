# Writes the simulated tables that tables/tables.json describes. Each is untidy in its own way.

set.seed(2027)

save_table <- function(rows, name) {
  write.csv(rows[sample(nrow(rows)), ], file.path("tables", paste0(name, ".csv")), row.names = FALSE, quote = FALSE)
}

ids <- function(prefix, sizes) rep(sprintf("%s%03d", prefix, seq_along(sizes)), sizes)

# One normal draw for each group, given to all of its rows.
effect <- function(group, sd) rnorm(length(unique(group)), sd = sd)[factor(group)]

# An outcome and two miscalibrated models. Neither sees `missed`, and the simple one sees only part of the signal.
risks <- function(base, seen, missed = 0, digits = 4) {
  extra <- rnorm(length(seen), sd = 0.8)
  rounded <- function(odds) pmin(pmax(round(plogis(odds), digits), 10^-digits), 1 - 10^-digits)
  data.frame(
    y = rbinom(length(seen), 1, plogis(base + seen + extra + missed)),
    p = rounded(base + 0.2 + 1.2 * (seen + extra)),
    p_simple = rounded(base + 0.8 * seen)
  )
}

patient <- ids("P", sample(1:2, 140, replace = TRUE, prob = c(0.2, 0.8)))
seen <- effect(patient, 0.9) + rnorm(length(patient), sd = 0.4)
save_table(cbind(patient, risks(-0.6, seen, effect(patient, 1.2))), "pairs")

clinic <- ids("C", c(1, 2, 3, 220, round(rgamma(20, 1.5, scale = 18)) + 2))
rows <- cbind(clinic, risks(-0.8, effect(clinic, 0.5) + rnorm(length(clinic)), effect(clinic, 0.7), digits = 3))
rows$weight <- round(ifelse(rows$y == 1, 1, 3) * rlnorm(nrow(rows), sdlog = 0.4), 2)
save_table(rows, "unequal")

hospital <- ids("H", c(130, 170, 210, 290))
save_table(cbind(hospital, risks(-4, rnorm(length(hospital)), effect(hospital, 0.3))), "rare")

sizes <- sample(1:4, 260, replace = TRUE)
family <- ids("F", sizes)
town <- rep(sample(sprintf("T%02d", 1:9), length(sizes), replace = TRUE, prob = 3:11), sizes)
seen <- effect(family, 0.6) + rnorm(length(family), sd = 0.7)
missed <- effect(family, 0.8) + effect(town, 0.4) + effect(town, 0.7) * seen
save_table(cbind(town, family, risks(-0.3, seen, missed)), "nested")

seen <- rnorm(120, sd = 1.2)
rows <- risks(-0.6, seen, digits = 1)
rows$grade <- pmin(pmax(round(3 + seen + rnorm(120, sd = 0.4)), 1), 5)
rows$marker <- round(exp(0.5 * seen + rnorm(120, sd = 0.8)), 1)
save_table(rows, "ties")

rows <- expand.grid(case = sprintf("K%02d", 1:45), reader = sprintf("R%d", 1:7))
rows <- rows[runif(nrow(rows)) < 0.9, ]
seen <- effect(rows$case, 1) + effect(rows$reader, 0.6)
save_table(cbind(rows, risks(-0.4, seen, effect(rows$case, 1) + effect(rows$reader, 0.6))), "crossed")

school <- ids("S", c(1, 2, 110, round(rgamma(19, 2, scale = 9)) + 1))
seen <- effect(school, 2) + rnorm(length(school), sd = 4)
extra <- rnorm(length(school), sd = 2)
rows <- data.frame(
  school,
  y = round(50 + seen + extra + effect(school, 1.5) + 2.5 * rt(length(school), 4)),
  p = round(50.5 + 1.1 * (seen + extra), 2),
  p_simple = round(50 + 0.9 * seen, 1),
  weight = sample(c(1, 2, 5), length(school), replace = TRUE)
)
save_table(rows, "amounts")

# Follow-up is in whole months, so events tie with each other and with censoring. Risks are by 36.5 months.
follow <- function(seen, rate, censoring, competing = 0, missed = 0) {
  n <- length(seen)
  extra <- rnorm(n, sd = 0.5)
  ends <- cbind(pmin(rexp(n) / censoring, 60), rexp(n) / (rate * exp(seen + extra + missed)), rexp(n) / competing)
  risk <- function(score) pmin(pmax(round(1 - exp(-36.5 * rate * exp(score)), 2), 0.01), 0.99)
  data.frame(
    follow_up = ceiling(apply(ends, 1, min)), y = apply(ends, 1, which.min) - 1,
    p = risk(1.1 * (seen + extra)), p_simple = risk(0.7 * seen)
  )
}

centre <- ids("C", c(150, 200, 130))
censoring <- c(0.004, 0.02, 0.012)[factor(centre)]
save_table(cbind(centre, follow(rnorm(480, sd = 0.7), 0.012, censoring)), "censored")

patient <- ids("P", sample(1:5, 110, replace = TRUE))
seen <- effect(patient, 0.6) + rnorm(length(patient), sd = 0.4)
save_table(cbind(patient, follow(seen, 0.015, 0.02, missed = effect(patient, 0.6))), "censored_clusters")

ward <- ids("W", round(rgamma(60, 2, scale = 5)) + 1)
seen <- effect(ward, 0.4) + rnorm(length(ward), sd = 0.7)
save_table(cbind(ward, follow(seen, 0.004, 0.012, competing = 0.012 * exp(0.4 * seen))), "competing")
