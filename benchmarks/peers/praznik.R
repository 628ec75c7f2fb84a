# Time one praznik call for each line of input, by the rule of timing.py. None is slow enough to need the cap.
library(praznik)

clocks <- list(wall = function() as.numeric(Sys.time()), cpu = function() sum(proc.time()[1:2]))
jobs <- file("stdin", "r")
while (length(line <- readLines(jobs, 1))) {
  job <- as.list(setNames(strsplit(line, "\t")[[1]], c("method", "path", "rows", "k", "threads", "cap", "clock")))
  values <- matrix(readBin(job$path, "double", file.size(job$path) / 8), as.integer(job$rows))
  X <- as.data.frame(values[, -ncol(values)])
  y <- factor(values[, ncol(values)])
  threads <- as.integer(job$threads)
  fit <- switch(job$method,
    MutualInfo = , # praznik has no SU, which takes the same counts
    SymmetricalUncertainty = function() miScores(X, y, threads = threads),
    Gini = function() impScores(X, y, threads = threads),
    function() match.fun(job$method)(X, y, k = as.integer(job$k), threads = threads)
  )
  invisible(gc())
  now <- clocks[[job$clock]]
  start <- now()
  fits <- 0
  while (!fits || now() - start < 0.2) {
    fit()
    fits <- fits + 1
  }
  cat((now() - start) / fits, "\n")
  flush(stdout())
}
