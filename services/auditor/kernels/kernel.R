# Runs R blocks in the global environment, as Rscript would. See driver.sh for the protocol.
# Its own names are looked up in base first, so a paper's `c` or `paste` cannot get in their way.
local(envir = new.env(parent = baseenv()), {
  paper <- "/opt/replab/paper/"
  kernel <- Sys.getpid()

  # Opened for each line, since a block may close all connections.
  through <- function(name, mode, use) {
    pipe <- fifo(paste0(paper, name), mode, blocking = TRUE)
    on.exit(close(pipe))
    use(pipe)
  }
  say <- function(...) through("r.out", "w", function(pipe) writeLines(paste(...), pipe))
  one_line <- function(text) {
    substr(gsub("\\s+", " ", iconv(enc2utf8(text), "UTF-8", "UTF-8", sub = "?")), 1, 800)
  }

  replace <- function(name, value, ...) {
    for (place in list(...)) {
      if (!exists(name, place, inherits = FALSE)) next
      unlockBinding(name, place)
      assign(name, value, place)
      lockBinding(name, place)
    }
  }
  really_quit <- quit
  leave <- function(save = "default", status = 0, runLast = TRUE) {
    if (Sys.getpid() != kernel) really_quit("no", status, FALSE)
    invokeRestart("replab_leave", status)
  }
  replace("quit", leave, baseenv())
  replace("q", leave, baseenv())
  for (name in c("install.packages", "update.packages")) {
    attached <- if ("package:utils" %in% search()) as.environment("package:utils") else emptyenv()
    replace(name, function(...) invisible(NULL), asNamespace("utils"), attached)
  }

  evaluation <- quote(eval(statement, globalenv()))
  describe <- function(kind, condition) {
    call <- conditionCall(condition)
    known <- !is.null(call) && !identical(call, evaluation)
    paste0(kind, if (known) paste(" in", deparse(call)[1]), ": ", conditionMessage(condition))
  }
  complain <- function(text) cat(text, "\n", sep = "", file = stderr())

  # R would hold warnings back until the kernel ends.
  warn <- function(condition) {
    if (getOption("warn") >= 2 || is.null(findRestart("muffleWarning"))) return()
    if (getOption("warn") >= 0) complain(describe("Warning", condition))
    invokeRestart("muffleWarning")
  }

  evaluate <- function(statement) {
    result <- withVisible(eval(evaluation))
    # From the global environment, where the paper's own print methods are.
    if (result$visible) eval(quote(base::print(x)), list(x = result$value), globalenv())
  }

  run <- function(index, first) {
    code <- readLines(paste0(paper, index, ".r"), encoding = "UTF-8", warn = FALSE)
    code <- c(character(first - 1L), code)
    parsed <- tryCatch(
      parse(text = code, srcfile = srcfilecopy("<paper>", code), keep.source = TRUE),
      error = conditionMessage
    )
    if (is.character(parsed)) {
      complain(paste("Error:", parsed))
      place <- regmatches(parsed, regexec("(?:<paper>:|line )(\\d+)", parsed, perl = TRUE))[[1]]
      reason <- sub("^<paper>:\\d+:\\d+: ", "", sub("\n.*", "", parsed))
      line <- if (length(place)) min(as.integer(place[2]), length(code)) else 0L
      return(paste("failed", line, "SyntaxError:", one_line(reason)))
    }
    lines <- vapply(attr(parsed, "srcref"), function(place) place[[1]], 0L)
    # Rscript keeps no source, which shows when a function is printed.
    if (!isTRUE(getOption("keep.source"))) parsed <- parse(text = code, keep.source = FALSE)

    line <- 0L
    withRestarts(
      tryCatch(
        {
          for (number in seq_along(parsed)) {
            line <- lines[[number]]
            say("at", line)
            withCallingHandlers(evaluate(parsed[[number]]), warning = warn)
          }
          "ok"
        },
        error = function(condition) {
          text <- describe("Error", condition)
          complain(text)
          paste("failed", line, one_line(text))
        }
      ),
      replab_leave = function(status) {
        if (status == 0) "ok" else paste0("failed ", line, " R quit with status ", status, ".")
      }
    )
  }

  repeat {
    request <- strsplit(through("r.in", "r", function(pipe) readLines(pipe, 1)), " ")[[1]]
    if (request[1] == "end") break
    reply <- run(request[1], as.integer(request[2]))
    flush(stdout())
    say(reply)
  }
})
