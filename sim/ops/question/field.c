#include "sim/ops/question/field.h"

#include "model/base/text.h"
#include "model/base/units.h"
#include "model/layout/parallel.h"
#include "model/machine/machine.h"
#include "sim/schedule/experts/dispatch.h"
#include "sim/schedule/layout/layout.h"
#include "sim/schedule/step/pipeline/order.h"
#include "sim/schedule/step/recompute.h"
#include "sim/schedule/step/sharded_model.h"
#include "sim/schedule/transpose/split.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define TEXT .type = TR_TYPE_TEXT
#define NAME TEXT, .is_name = true
#define CHOICE(names) NAME, .choices = (names)
#define CHOICES(...) CHOICE(NAMES(__VA_ARGS__))
#define ALIASES(...) .aliases = NAMES(__VA_ARGS__)
#define BOOLEAN .type = TR_TYPE_BOOL
#define COUNT(low, high) .type = TR_TYPE_INTEGER, .least = (low), .most = (high)
#define WHOLE COUNT(0, INT64_MAX)
#define SIZE COUNT(1, TR_MAX_SIDE)
#define RANK_COUNT COUNT(1, TR_MAX_RANKS)
#define BYTE_COUNT COUNT(0, TR_MAX_BYTES), .unit = "bytes"
#define REAL .type = TR_TYPE_REAL
#define MEASURE(name) REAL, .unit = (name)
#define MICROSECONDS MEASURE("us")
#define DURATION MEASURE("s"), .parse = tr_parse_duration
#define TOKEN_COUNT COUNT(1, (int64_t)1 << 53), .parse = tr_parse_large_count
#define SHARE REAL, .is_share = true
#define ROLES(all) .roles = (all)
#define METHOD TR_ROLE_METHOD
#define RANK_AXIS (TR_ROLE_RANK_AXIS | METHOD | SIZED)
#define SIZED TR_ROLE_SIZE
#define VARIANT TR_ROLE_VARIANT
#define INPUT TR_ROLE_INPUT
#define RUN TR_ROLE_RUN
#define CHOSEN TR_ROLE_CHOSEN
#define TIME_PART(like) MICROSECONDS, ROLES(TR_ROLE_TIME_PART), .account = (like)
#define TIME_KIND(of) MICROSECONDS, ROLES(TR_ROLE_TIME_KIND), .account = (of)
#define MEMORY_KIND BYTE_COUNT, ROLES(TR_ROLE_MEMORY_KIND)

const tr_field tr_fields[TR_FIELD_COUNT] = {
#define TR_FIELD(id, ...) {__VA_ARGS__},
#include "sim/ops/question/fields.def" // NOLINT(readability-duplicate-include)
#undef TR_FIELD
};

/* What other systems call a choice. */
static const struct {
  const char *typed, *meant;
} synonyms[] = {
    {"async_tp", "decomposed"}, {"bfloat16", "bf16"},        {"float16", "fp16"},
    {"half", "fp16"},           {"float32", "fp32"},         {"float", "fp32"},
    {"nvls", "in_switch"},      {"float8_e4m3fn", "fp8"},    {"float8_e5m2", "fp8"},
    {"float8_e4m3fnuz", "fp8"}, {"float4_e2m1fn_x2", "fp4"}, {"mxfp8", "mx"},
};

int tr_find_field(const char *typed) {
  for (int id = 0; id < TR_FIELD_COUNT; id++)
    if (tr_same_name(tr_fields[id].name, typed) ||
        (tr_fields[id].aliases && tr_find_name(tr_fields[id].aliases, typed) >= 0))
      return id;
  return -1;
}

static bool parse_choice(const tr_field *field, const char *text, tr_value *value,
                         tr_error *error) {
  if (field->choices == tr_dtype_names && strncmp(text, "torch.", strlen("torch.")) == 0)
    text += strlen("torch.");
  for (size_t i = 0; i < sizeof synonyms / sizeof *synonyms; i++)
    if (tr_same_name(text, synonyms[i].typed) &&
        tr_find_name(field->choices, synonyms[i].meant) >= 0)
      text = synonyms[i].meant;
  int index;
  if (!tr_choose_name("value", field->choices, text, &index, error))
    return false;
  value->text = field->choices[index];
  return true;
}

static bool parse_text(tr_arena *arena, const tr_field *field, const char *text, tr_value *value,
                       tr_error *error) {
  if (field->choices)
    return parse_choice(field, text, value, error);
  char *copy = tr_copy_text(arena, text, strlen(text));
  for (char *letter = copy; field->is_name && *letter; letter++)
    *letter = (char)(*letter == '-' ? '_' : tolower((unsigned char)*letter));
  value->text = copy;
  return *copy || tr_refuse(error, "the value is empty");
}

static bool parse_integer(const tr_field *field, const char *text, tr_value *value,
                          tr_error *error) {
  if (field->parse) {
    double count = 0;
    bool parsed = field->parse(text, &count, error);
    value->integer = (int64_t)count;
    return parsed;
  }
  if (!field->unit)
    return tr_parse_integer(text, field->least, field->most, &value->integer, error);
  if (!tr_parse_bytes(text, &value->integer, error))
    return false;
  return value->integer <= field->most ||
         tr_refuse(error, "'%.100s' is too large: at most %" PRId64 " bytes", text, field->most);
}

static bool parse_typed(tr_arena *arena, const tr_field *field, const char *text, tr_value *value,
                        tr_error *error) {
  if (field->type == TR_TYPE_TEXT)
    return parse_text(arena, field, text, value, error);
  if (field->type == TR_TYPE_INTEGER)
    return parse_integer(field, text, value, error);
  if (field->type == TR_TYPE_REAL)
    return (field->parse ? field->parse : tr_parse_real)(text, &value->real, error);
  bool flag = false;
  bool parsed = tr_parse_bool(text, &flag, error);
  value->integer = flag;
  return parsed;
}

bool tr_parse_value(tr_arena *arena, tr_field_id field, const char *text, tr_value *value,
                    tr_error *error) {
  tr_value parsed = {.given = true};
  if (!parse_typed(arena, &tr_fields[field], text, &parsed, error))
    return tr_error_at(error, "%s", tr_fields[field].name);
  *value = parsed;
  return true;
}

const char *tr_format_value(tr_arena *arena, tr_field_id field, tr_value value) {
  if (!value.given)
    return "";
  switch (tr_fields[field].type) {
  case TR_TYPE_INTEGER:
    return tr_format(arena, "%" PRId64, value.integer);
  case TR_TYPE_REAL:
    return tr_format(arena, "%.10g%s", value.real,
                     tr_fields[field].parse ? tr_fields[field].unit : "");
  case TR_TYPE_BOOL:
    return value.integer ? "true" : "false";
  default:
    return value.text;
  }
}

int tr_choice(const tr_row *row, tr_field_id field) {
  const char *const *choices = tr_fields[field].choices;
  for (int index = 0; choices[index]; index++)
    if (tr_is(row, field, choices[index]))
      return index;
  return -1;
}
