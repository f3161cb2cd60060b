# Installs from CRAN, into the first folder of R_LIBS, each NAME or NAME=VERSION.
options(warn = 1, timeout = 600, Ncpus = 2)
library <- Sys.getenv("R_LIBS")
dir.create(library, showWarnings = FALSE)
.libPaths(c(library, .libPaths()))
contrib <- contrib.url(getOption("repos")[["CRAN"]], "source")

give_up <- function(...) {
  message(...)
  quit(status = 1)
}

offered <- available.packages(contrib, filters = "duplicates")
if (nrow(offered) == 0) give_up("Failed to fetch the index of CRAN.")

install <- function(names) {
  if (length(names) > 0) install.packages(names, library, contriburl = contrib)
}

# R reports the status of a failed download in a warning.
download <- function(name, version) {
  file <- file.path(tempdir(), paste0(name, "_", version, ".tar.gz"))
  for (folder in c(contrib, file.path(contrib, "Archive", name))) {
    said <- tryCatch(
      download.file(file.path(folder, basename(file)), file, quiet = TRUE),
      warning = conditionMessage, error = conditionMessage
    )
    if (!is.character(said)) return(file)
    if (!grepl("'404 |'410 |downloaded length 0 ", said)) give_up("Failed to fetch ", name, ": ", said)
  }
  give_up("CRAN has no ", name, " ", version, ".")
}

install_exactly <- function(name, version) {
  # To R, 1.2.3 and 1.2-3 are one version, but the file has only one name.
  current <- if (name %in% rownames(offered)) offered[name, "Version"]
  if (!is.null(current) && package_version(current) == version) version <- current
  file <- download(name, version)
  untar(file, file.path(name, "DESCRIPTION"), exdir = tempdir())
  fields <- read.dcf(file.path(tempdir(), name, "DESCRIPTION"), c("Depends", "Imports", "LinkingTo"))
  needs <- trimws(gsub("\\([^)]*\\)", "", unlist(strsplit(fields[!is.na(fields)], ","))))
  install(setdiff(needs, c("R", "", rownames(installed.packages(noCache = TRUE)))))
  install.packages(file, library, repos = NULL, type = "source")
}

asked <- strsplit(commandArgs(trailingOnly = TRUE), "=", fixed = TRUE)
latest <- unlist(Filter(function(words) length(words) == 1, asked))
for (name in setdiff(latest, rownames(offered))) give_up("CRAN has no ", name, ".")
install(latest)
# These come last, so that nothing replaces them.
for (words in Filter(function(words) length(words) == 2, asked)) install_exactly(words[1], words[2])

for (words in asked) {
  if (!dir.exists(file.path(library, words[1]))) give_up("Failed to build ", words[1], ".")
}
