#include "model/base/text.h"
#include "sim/api/cache.h"

#include <string.h>

typedef struct {
  const char *source;
  const char *const *settings;
  tr_opened_machine *opened;
} opening;

bool tr_read_settings(tr_arena *arena, const char *const *texts, tr_api_settings *settings,
                      tr_error *error) {
  for (; texts && *texts; texts++) {
    size_t length = strcspn(*texts, "=");
    if (!length || !(*texts)[length])
      return tr_refuse(error, "a setting is PATH=VALUE, not '%.100s'", *texts);
    *TR_PUSH(arena, settings) = (tr_setting){tr_copy_text(arena, *texts, length),
                                             tr_format(arena, "%s", *texts + length + 1)};
  }
  return true;
}

static bool open_machine(tr_arena *arena, void *context, tr_error *error) {
  opening *asked = context;
  tr_opened_machine *opened = asked->opened = TR_NEW(arena, tr_opened_machine);
  opened->arena = arena;
  opened->idle = tr_allocate(arena, 1, sizeof *opened->idle);
  if (!tr_read_settings(arena, asked->settings, &opened->settings, error))
    return false;
  const tr_machine *machine = tr_machine_load(arena, tr_format(arena, "%s", asked->source), error);
  if (machine && opened->settings.count)
    machine =
        tr_machine_with(arena, machine, opened->settings.items, (int)opened->settings.count, error);
  if (machine)
    opened->machine = *machine;
  return machine;
}

tr_machine *tr_open_machine(const char *source, const char *const *settings, tr_error *error) {
  opening asked = {source, settings};
  return tr_api_given(source, "source", error) && tr_api_make(open_machine, &asked, error)
             ? &asked.opened->machine
             : NULL;
}

void tr_close_machine(tr_machine *machine) {
  tr_opened_machine *opened = (tr_opened_machine *)machine;
  if (!opened)
    return;
  tr_cache_free(*opened->idle);
  tr_arena_free(opened->arena);
}
