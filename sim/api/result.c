#include "sim/api/result.h"

#include "model/base/document.h"
#include "model/base/inputs.h"
#include "model/base/text.h"

#include <math.h>

struct tr_result {
  tr_arena *arena;
  double numbers[TR_FIELD_COUNT];
  const char *texts[TR_FIELD_COUNT];
  const char *json;
};

typedef struct {
  tr_finder *find;
  void *context;
  tr_result *result;
} finder_call;

static tr_result *keep(tr_arena *arena, const tr_finding *found) {
  tr_result *result = TR_NEW(arena, tr_result);
  result->arena = arena;
  for (tr_field_id field = 0; field < TR_FIELD_COUNT; field++) {
    tr_value value = found->row.values[field];
    tr_field_type type = tr_fields[field].type;
    result->numbers[field] = !value.given || type == TR_TYPE_TEXT ? NAN
                             : type == TR_TYPE_REAL               ? value.real
                                                                  : (double)value.integer;
    if (value.given)
      result->texts[field] = tr_format(arena, "%s", tr_format_value(arena, field, value));
  }
  result->json = tr_format_json(arena, found->tree);
  return result;
}

void tr_add_notice(void *finding, const char *notice) {
  tr_finding *found = finding;
  *TR_PUSH(found->arena, &found->notices) = notice;
}

static bool call_finder(tr_arena *arena, void *context, tr_error *error) {
  finder_call *own = context;
  tr_finding found = {tr_arena_new(arena)};
  tr_watch_inputs(arena, tr_add_notice, &found);
  if (!own->find(own->context, &found, error))
    return false;
  tr_node *notes = tr_node_get(found.tree, "notes");
  notes = notes ? notes : tr_add_node(found.arena, found.tree, "notes", TR_NODE_LIST);
  for (int64_t i = 0; i < found.notices.count; i++)
    tr_add_text(found.arena, notes, NULL, found.notices.items[i]);
  own->result = keep(arena, &found);
  tr_arena_free(found.arena);
  return true;
}

tr_result *tr_api_find(tr_finder *find, void *context, tr_error *error) {
  finder_call own = {find, context};
  return tr_api_make(call_finder, &own, error) ? own.result : NULL;
}

void tr_result_free(tr_result *result) {
  if (result)
    tr_arena_free(result->arena);
}

double tr_result_number(const tr_result *result, const char *field) {
  int id = result && field ? tr_find_field(field) : -1;
  return id < 0 ? NAN : result->numbers[id];
}

const char *tr_result_text(const tr_result *result, const char *field) {
  int id = result && field ? tr_find_field(field) : -1;
  return id < 0 ? NULL : result->texts[id];
}

const char *tr_result_json(const tr_result *result) {
  return result ? result->json : NULL;
}
