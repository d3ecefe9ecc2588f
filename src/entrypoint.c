/* The one native routine. A jump out of R (an interrupt, a time limit, a full heap) must not cross
   Rust's frames, so it is held back until Rust has returned, and then goes on as R meant it to. */

#define R_NO_REMAP
#include <R_ext/Rdynload.h>
#include <R_ext/Utils.h>
#include <Rinternals.h>
#include <setjmp.h>

SEXP signlasso_run(SEXP entry, SEXP request, SEXP threads);
void register_extendr_panic_hook(void);

static SEXP held_jump;
static int is_held;
/* An R function that shows progress, or NULL. */
static SEXP tick;

static void hold_jump(void *landing, Rboolean jumped) {
  if (jumped) longjmp(*(jmp_buf *)landing, 1);
}

/* Whether `body` ran to its end. */
static int without_jumping(SEXP (*body)(void *), void *data) {
  jmp_buf landing;
  if (is_held) return 0;
  if (setjmp(landing)) {
    is_held = 1;
    return 0;
  }
  R_UnwindProtect(body, data, hold_jump, &landing, held_jump);
  return 1;
}

static SEXP check_interrupt(void *unused) {
  /* R looks at its time limits only on every few checks. */
  for (int i = 0; i < 8; i++) R_CheckUserInterrupt();
  if (tick != R_NilValue) {
    Rf_eval(PROTECT(Rf_lang1(tick)), R_BaseEnv);
    UNPROTECT(1);
  }
  return R_NilValue;
}

int signlasso_is_interrupted(void) { return !without_jumping(check_interrupt, NULL); }

typedef struct {
  SEXPTYPE type;
  R_xlen_t length;
  SEXP vector;
  const void *values;
} Vector;

static SEXP allocate(void *data) {
  Vector *wanted = data;
  wanted->vector = Rf_allocVector(wanted->type, wanted->length);
  return R_NilValue;
}

int signlasso_allocate(int is_real, R_xlen_t length, SEXP *vector) {
  Vector wanted = {.type = is_real ? REALSXP : INTSXP, .length = length};
  int allocated = without_jumping(allocate, &wanted);
  *vector = wanted.vector;
  return allocated;
}

static SEXP expand(void *data) {
  Vector *compact = data;
  compact->values = DATAPTR_RO(compact->vector);
  return R_NilValue;
}

const void *signlasso_values(SEXP vector) {
  Vector found = {.vector = vector, .values = DATAPTR_OR_NULL(vector)};
  if (!found.values) without_jumping(expand, &found);
  return found.values;
}

static SEXP run(SEXP entry, SEXP request, SEXP threads, SEXP own_tick) {
  SEXP outer_tick = tick;
  tick = own_tick;
  SEXP result = signlasso_run(entry, request, threads);
  tick = outer_tick;
  if (is_held) {
    is_held = 0;
    R_ContinueUnwind(held_jump);
  }
  return result;
}

void R_init_signlasso(DllInfo *dll) {
  static const R_CallMethodDef routines[] = {{"C_run", (DL_FUNC)&run, 4}, {NULL, NULL, 0}};
  register_extendr_panic_hook();
  held_jump = R_MakeUnwindCont();
  R_PreserveObject(held_jump);
  R_registerRoutines(dll, NULL, routines, NULL, NULL);
  R_useDynamicSymbols(dll, FALSE);
}
