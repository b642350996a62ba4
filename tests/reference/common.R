MODELS <- c("p", "p_simple")

# A list that is named by what it maps over.
each <- function(names, f) sapply(names, f, simplify = FALSE)

# The folder of tables is the script's argument.
folder <- c(commandArgs(trailingOnly = TRUE), "tables")[1]
described <- jsonlite::read_json(file.path(folder, "tables.json"))
read_rows <- function(name) read.csv(file.path(folder, paste0(name, ".csv")))

# What `f(rows, description)` gives for each table of these kinds.
each_table <- function(kinds, f) {
  chosen <- Filter(function(about) about$kind %in% kinds, described)
  each(names(chosen), function(name) f(read_rows(name), described[[name]]))
}

# `f` of each model's column, and the difference between the two, as one vector with names such as "p/auc".
both_models <- function(f) {
  found <- each(MODELS, f)
  found$difference <- found$p - found$p_simple
  unlist(unname(Map(function(model, own) setNames(own, paste0(model, "/", names(own))), names(found), found)))
}

# survey's delete-one-cluster jackknife of `f(rows, weights)`, centred on the full estimate.
jackknife_variances <- function(design, f) {
  replicated <- survey::as.svrepdesign(design, type = if (design$has.strata) "JKn" else "JK1", mse = TRUE)
  found <- survey::withReplicates(replicated, function(weights, rows) f(rows[weights > 0, ], weights[weights > 0]))
  setNames(diag(as.matrix(attr(found, "var"))), names(found))
}

save_values <- function(values, packages, path) {
  versions <- c(R = format(getRversion()), each(packages, function(name) packageDescription(name)$Version))
  jsonlite::write_json(
    list(versions = versions, values = values), path,
    auto_unbox = TRUE, digits = I(11), pretty = 1, null = "null", na = "null"
  )
}
