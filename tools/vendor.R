# Packs the crates that the package needs into src/rust/vendor.tar.xz, and credits
# them in inst/COPYRIGHTS. Run in a copy of the package.

cargo <- function(...) {
  output <- system2(
    "cargo", c(..., "--locked", "--manifest-path", "src/rust/Cargo.toml"),
    stdout = TRUE
  )
  stopifnot(is.null(attr(output, "status")))
  output
}

vendor <- "src/rust/vendor"
invisible(cargo("vendor", "--quiet", "--versioned-dirs", vendor))

targets <- c(
  "x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu", "x86_64-apple-darwin",
  "aarch64-apple-darwin", "x86_64-pc-windows-gnu", "aarch64-pc-windows-gnullvm"
)
tree <- cargo(
  "tree", "--workspace", "--edges", "normal,build", "--prefix", "none",
  "--format", shQuote("{p}|{l}|{r}"), paste0("--target=", targets)
)
tree <- sort(unique(sub(" \\(\\*\\)$", "", tree[nzchar(tree) & !startsWith(tree, "signlasso")])))
crates <- utils::read.table(
  text = tree, sep = "|", quote = "", comment.char = "", col.names = c("crate", "licence", "home")
)
crates$folder <- sub("^(\\S+) v(\\S+).*", "\\1-\\2", crates$crate)

for (folder in list.dirs(vendor, recursive = FALSE)) {
  if (basename(folder) %in% crates$folder) {
    unlink(file.path(folder, c("tests", "benches", "examples", "Cargo.lock", ".github")), TRUE)
  } else {
    # Cargo wants a manifest for every locked crate, even one it never compiles.
    unlink(setdiff(dir(folder, full.names = TRUE), file.path(folder, "Cargo.toml")), TRUE)
    dir.create(file.path(folder, "src"))
    file.create(file.path(folder, "src", "lib.rs"))
  }
  checksums <- file.path(folder, ".cargo-checksum.json")
  text <- readLines(checksums, warn = FALSE)
  writeLines(sub("\"files\":\\{[^}]*\\}", "\"files\":{}", text), checksums)
}

authors <- vapply(file.path(vendor, crates$folder, "Cargo.toml"), function(manifest) {
  text <- paste(readLines(manifest), collapse = " ")
  listed <- regmatches(text, regexpr("authors = \\[[^]]*\\]", text))
  trimws(gsub("\\s+", " ", gsub("authors = |[][\"]| ?<[^>]*>|,\\s*\\]", "", c(listed, "")[[1]])))
}, "")
has_text <- vapply(file.path(vendor, crates$folder), function(folder) {
  length(dir(folder, "^(licen[sc]e|copying)", ignore.case = TRUE)) > 0
}, NA)
cat(
  "\nRust crates in src/rust/vendor.tar.xz. It holds their licence texts too, except for\n",
  "those marked *, which ship none and name their licence in Cargo.toml.\n\n",
  sprintf(
    "%s (%s)%s\n  %s\n", crates$folder, crates$licence, ifelse(has_text, "", " *"),
    trimws(paste(authors, crates$home))
  ),
  file = "inst/COPYRIGHTS", sep = "", append = TRUE
)

Sys.setenv(XZ_OPT = "-9e")
stopifnot(system2("tar", c("-cJf", "src/rust/vendor.tar.xz", "-C", "src/rust", "vendor")) == 0)
unlink(vendor, TRUE)
