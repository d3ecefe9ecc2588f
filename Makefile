# Every target installs what it lacks: see tools/setup.sh.
RUN = . build/env.sh &&
CARGO = --manifest-path src/rust/Cargo.toml
ONE_THREAD = OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1

.PHONY: demo test lint docs vignettes release check bench bench-statistics
.NOTPARALLEL:

demo: install-demo
	@$(RUN) Rscript tools/demo.R

test: install-test
	@$(RUN) sh tools/test.sh

lint: install-test
	$(RUN) cargo fmt $(CARGO) --all --check
	$(RUN) cargo clippy $(CARGO) --locked --workspace --all-targets -- -D warnings
	$(RUN) Rscript -e 'found <- lintr::lint_dir(); print(found); quit(status = length(found) > 0)'

docs: install-test
	$(RUN) Rscript -e 'roxygen2::roxygenise(load_code = "installed")'

vignettes: install-test
	$(RUN) Rscript tools/vignettes.R

release: install-test
	$(RUN) sh tools/release.sh

check: install-check release
	$(RUN) sh tools/check.sh

bench: install-bench
	@$(RUN) for script in paths glmnet estimators interfaces floors genetics; do \
	  printf '\n== %s ==\n' $$script; $(ONE_THREAD) Rscript bench/$$script.R || exit 1; done
	@$(RUN) $(ONE_THREAD) MALLOC_MMAP_THRESHOLD_=65536 Rscript bench/growth.R

bench-statistics: install-bench
	@$(RUN) for job in error_rates.R "error_rates.R lasso" "error_rates.R basis_pursuit" \
	  oracle.R knockoff_power.R knockoff_rates.R fine_mapping.R reference_panel.R relatives.R; do \
	  $(ONE_THREAD) Rscript bench/$$job || exit 1; done

install-%:
	@sh tools/setup.sh $*
	@$(RUN) sh tools/install.sh
