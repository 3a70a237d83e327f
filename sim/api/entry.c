#include "sim/api/entry.h"

#include <locale.h>
#include <stdlib.h>

typedef struct {
  tr_arena *arena;
  tr_api_work *work;
  void *context;
} call;

static bool make_call(void *context, tr_error *error) {
  const call *made = context;
  return made->work(made->arena, made->context, error);
}

bool tr_api_run(tr_arena *arena, tr_api_work *work, void *context, tr_error *error) {
  tr_error unwanted;
  error = error ? error : &unwanted;
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain)
    return tr_fail(error, "out of memory");
  locale_t callers = uselocale(plain);
  bool done = tr_guard(arena, make_call, &(call){arena, work, context}, error);
  uselocale(callers);
  freelocale(plain);
  return done;
}

bool tr_api_make(tr_api_work *work, void *context, tr_error *error) {
  tr_arena *arena = tr_arena_new(NULL);
  if (!arena)
    return tr_fail(error, "out of memory");
  bool done = tr_api_run(arena, work, context, error);
  if (!done)
    tr_arena_free(arena);
  return done;
}

bool tr_api_given(const void *argument, const char *name, tr_error *error) {
  return argument || tr_refuse(error, "the %s is NULL", name);
}

const char *tr_version(void) {
  return TR_VERSION;
}

tr_stop *tr_stop_new(void) {
  return calloc(1, sizeof(tr_stop));
}

void tr_stop_free(tr_stop *stop) {
  free(stop);
}

void tr_stop_request(tr_stop *stop) {
  if (stop)
    stop->requested = true;
}
