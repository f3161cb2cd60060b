# Prints the name and version of each named package that is installed, and of all that it needs.
asked <- commandArgs(trailingOnly = TRUE)
have <- installed.packages(noCache = TRUE)
have <- have[!duplicated(have[, "Package"]), , drop = FALSE]
needed <- unlist(tools::package_dependencies(asked, have, recursive = TRUE))
base <- have[have[, "Priority"] %in% "base", "Package"]
for (name in intersect(c(asked, setdiff(needed, base)), have[, "Package"])) {
  cat(name, "\t", have[name, "Version"], "\n", sep = "")
}
