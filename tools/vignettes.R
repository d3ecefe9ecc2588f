# Renders the vignettes that are named, or all of them, into build/vignettes.

names <- commandArgs(TRUE)
for (file in Sys.glob(sprintf("vignettes/%s.Rmd", if (length(names)) names else "*"))) {
  seconds <- system.time(
    rmarkdown::render(file, output_dir = "build/vignettes", quiet = TRUE, envir = new.env())
  )
  cat(sprintf("%s: %.0f s\n", file, seconds[["elapsed"]]))
}
