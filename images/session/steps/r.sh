# R, and what its packages compile against

apt_install r-base-dev r-recommended r-cran-jsonlite \
  libcurl4-openssl-dev libssl-dev libxml2-dev libfontconfig-dev libharfbuzz-dev libfribidi-dev libtiff-dev

# R uses a personal library only if it exists, and a script cannot be asked whether to make one.
cat >>/etc/R/Rprofile.site <<'END'

local({
    personal <- strsplit(Sys.getenv("R_LIBS_USER"), ":", fixed = TRUE)[[1L]]
    for (folder in setdiff(personal, "NULL")) dir.create(folder, showWarnings = FALSE, recursive = TRUE)
    .libPaths(c(strsplit(Sys.getenv("R_LIBS"), ":", fixed = TRUE)[[1L]], personal, .libPaths()))
})
END
