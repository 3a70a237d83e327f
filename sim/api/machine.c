#include "model/base/text.h"
#include "sim/api/entry.h"
#include "tilerank/tilerank.h"

#include <string.h>

typedef struct {
  const char *source;
  const char *const *settings;
  tr_opened_machine *opened;
} opening;

static bool add_setting(tr_opened_machine *opened, const char *text, tr_error *error) {
  size_t length = strcspn(text, "=");
  if (!length || !text[length])
    return tr_refuse(error, "a setting is PATH=VALUE, not '%.100s'", text);
  *TR_PUSH(opened->arena, &opened->settings) = (tr_setting){
      tr_copy_text(opened->arena, text, length), tr_format(opened->arena, "%s", text + length + 1)};
  return true;
}

static bool open_machine(tr_arena *arena, void *context, tr_error *error) {
  opening *asked = context;
  tr_opened_machine *opened = asked->opened = TR_NEW(arena, tr_opened_machine);
  opened->arena = arena;
  for (const char *const *text = asked->settings; text && *text; text++)
    if (!add_setting(opened, *text, error))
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
  if (machine)
    tr_arena_free(((tr_opened_machine *)machine)->arena);
}
