#include "sim/api/query.h"

#include "model/base/text.h"
#include "sim/api/entry.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
  tr_query *query;
  const char *name, *value;
} change;

static bool make_query(tr_arena *arena, void *context, tr_error *error) {
  change *asked = context;
  const tr_op *op = tr_find_op(asked->name, error);
  if (!op)
    return false;
  asked->query = TR_NEW(arena, tr_query);
  *asked->query = (tr_query){arena, op};
  tr_set_text(&asked->query->row, TR_OP, op->name);
  return true;
}

tr_query *tr_query_new(const char *op, tr_error *error) {
  change asked = {.name = op};
  return tr_api_given(op, "op", error) && tr_api_make(make_query, &asked, error) ? asked.query
                                                                                 : NULL;
}

void tr_query_free(tr_query *query) {
  if (query)
    tr_arena_free(query->arena);
}

static bool refuse_field(const tr_op *op, const char *typed, tr_error *error) {
  tr_nearest nearest = {typed};
  for (tr_field_id field = TR_MACHINE + 1; field < TR_FIRST_ANSWER_FIELD; field++)
    if (tr_op_field_of(op, field))
      tr_nearest_offer(&nearest, tr_fields[field].name);
  tr_refuse(error, "a query for %s has no field '%.100s'", op->name, typed);
  return tr_suggest(&nearest, "`tilerank sim OP --help` lists them", error);
}

static bool set_field(tr_arena *arena, void *context, tr_error *error) {
  const change *asked = context;
  int field = tr_find_field(asked->name);
  if (field <= TR_MACHINE || !tr_op_field_of(asked->query->op, (tr_field_id)field))
    return refuse_field(asked->query->op, asked->name, error);
  tr_value value = {0};
  if (asked->value && !tr_parse_value(arena, (tr_field_id)field, asked->value, &value, error))
    return false;
  asked->query->row.values[field] = value;
  return true;
}

bool tr_query_set(tr_query *query, const char *field, const char *value, tr_error *error) {
  return tr_api_given(query, "query", error) && tr_api_given(field, "field", error) &&
         tr_api_run(query->arena, set_field, &(change){query, field, value}, error);
}

bool tr_query_set_integer(tr_query *query, const char *field, int64_t value, tr_error *error) {
  char text[sizeof "-9223372036854775808"];
  snprintf(text, sizeof text, "%" PRId64, value);
  return tr_query_set(query, field, text, error);
}

static bool name_schedule(tr_arena *arena, void *context, tr_error *error) {
  const change *asked = context;
  if (!asked->query->op->takes_custom)
    return tr_refuse(error, "only collectives and collective matmuls take a schedule, not %s",
                     asked->query->op->name);
  asked->query->custom.name = tr_format(arena, "%s", asked->name);
  return true;
}

bool tr_query_set_schedule(tr_query *query, const char *name, tr_schedule_writer *write,
                           void *context, tr_error *error) {
  if (!tr_api_given(query, "query", error) || !tr_api_given(name, "name", error) ||
      !tr_api_run(query->arena, name_schedule, &(change){query, name}, error))
    return false;
  query->custom.write = write;
  query->custom.context = context;
  return true;
}
