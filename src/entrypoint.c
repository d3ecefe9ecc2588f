/* Registers the Rust entry points, and asks R about interrupts without letting it jump. */

#define R_NO_REMAP
#include <R_ext/Rdynload.h>
#include <R_ext/Utils.h>
#include <Rinternals.h>

void R_init_signlasso_extendr(DllInfo *dll);
void register_extendr_panic_hook(void);

static SEXP namespace_state(void) {
  SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("signlasso"))));
  SEXP state = Rf_eval(Rf_install("state"), package);
  UNPROTECT(2);
  return state;
}

static SEXP check_interrupt(void *unused) {
  /* R looks at its time limits only on every few checks. */
  for (int i = 0; i < 8; i++) R_CheckUserInterrupt();
  return R_NilValue;
}

/* Keeps the condition, so that R can signal it again once Rust has unwound. */
static SEXP keep_condition(SEXP condition, void *caught) {
  *(int *)caught = 1;
  Rf_defineVar(Rf_install("interruption"), condition, namespace_state());
  return R_NilValue;
}

static void check_and_catch(void *caught) {
  SEXP classes = PROTECT(Rf_allocVector(STRSXP, 2));
  SET_STRING_ELT(classes, 0, Rf_mkChar("interrupt"));
  SET_STRING_ELT(classes, 1, Rf_mkChar("error"));
  R_tryCatch(check_interrupt, NULL, classes, keep_condition, caught, NULL, NULL);
  UNPROTECT(1);
}

int signlasso_is_interrupted(void) {
  int caught = 0;
  return !R_ToplevelExec(check_and_catch, &caught) || caught;
}

void R_init_signlasso(DllInfo *dll) {
  register_extendr_panic_hook();
  R_init_signlasso_extendr(dll);
}
