/* What a trace records of a collective. */
#include "model/base/integer.h"
#include "model/base/text.h"
#include "model/machine/machine.h"
#include "sim/ops/question/field.h"
#include "sim/study/import/trace/events.h"
#include "sim/study/import/trace/work.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef char plain_name[64];

/* Lower case, and without underscores, since releases differ in both. */
static const char *plain(const char *name, plain_name letters) {
  size_t length = 0;
  for (; *name && length < sizeof(plain_name) - 1; name++)
    if (*name != '_')
      letters[length++] = (char)tolower((unsigned char)*name);
  letters[length] = 0;
  return letters;
}

static tr_omission read_op(const char *name, tr_work *work) {
  static const char *const ops[] = {"all_reduce", "all_gather", "reduce_scatter",
                                    "all_to_all", "broadcast",  "reduce"};
  plain_name given, known;
  plain(name, given);
  if (strstr(given, "send") || strstr(given, "recv"))
    return TR_POINT_TO_POINT;
  for (int i = 0; i < TR_COUNT(ops) && !work->op && !strstr(given, "barrier"); i++)
    if (strstr(given, plain(ops[i], known)) == given)
      work->op = ops[i];
  return work->op ? TR_HAS_ROW : TR_ODD_TRAFFIC;
}

/* Of a type as a collective spells it, or as an operator does; 0 if it is unknown. */
static int64_t element_bytes(const char *type) {
  static const struct {
    const char *part;
    int bytes;
  } types[] = {{"complex", 0}, {"float8", 1}, {"float4", 1}, {"bfloat16", 2}, {"half", 2},
               {"float", 4},   {"double", 8}, {"long", 8},   {"short", 2},    {"int", 4},
               {"byte", 1},    {"char", 1},   {"bool", 1}};
  plain_name name;
  plain(type, name);
  for (int i = 0; i < TR_COUNT(types); i++)
    if (strstr(name, types[i].part))
      return types[i].bytes;
  return 0;
}

/* The step of a list such as "[0, 4, 8, ..., 124]", up to its dots; -1 if the steps differ, and
 * `otherwise` if it has none. */
static int64_t common_step(const tr_node *list, int64_t otherwise) {
  const char *text = tr_event_text(list);
  int64_t step = otherwise, before = 0;
  for (int i = 0;; i++) {
    text += strspn(text, "[, ");
    if (!isdigit((unsigned char)*text))
      return step;
    char *end;
    int64_t entry = strtoll(text, &end, 10);
    if (i > 0 && (entry < before || (i > 1 && entry - before != step)))
      return -1;
    step = i ? entry - before : step;
    before = entry;
    text = end;
  }
}

static tr_omission read_record(const tr_node *arguments, tr_work *work) {
  int64_t in = tr_event_integer(tr_member(arguments, "In msg nelems"), 0);
  int64_t out = tr_event_integer(tr_member(arguments, "Out msg nelems"), 0);
  int64_t element = element_bytes(tr_event_text(tr_member(arguments, "dtype")));
  work->bytes = tr_product(tr_max(in, out), element); /* as nccl-tests counts */
  work->ranks = tr_event_integer(tr_member(arguments, "Group size"), 0);
  work->stride = common_step(tr_member(arguments, "Process Group Ranks"),
                             tr_event_integer(tr_member(arguments, "Global rank stride"), 1));
  if (work->bytes < 1 || work->bytes > TR_MAX_BYTES || work->ranks < 2 || work->stride < 1 ||
      tr_product(work->ranks, work->stride) > TR_MAX_RANKS)
    return TR_ODD_TRAFFIC;
  bool is_even = common_step(tr_member(arguments, "In split size"), 0) == 0 &&
                 common_step(tr_member(arguments, "Out split size"), 0) == 0;
  return is_even ? TR_HAS_ROW : TR_UNEVEN;
}

bool tr_read_collective(const tr_node *arguments, tr_call_shape *shape) {
  const char *name = tr_node_text(tr_member(arguments, "Collective name"));
  if (!name || strcmp(name, "wait") == 0)
    return false;
  *shape = (tr_call_shape){.form = TR_CALL_COLLECTIVE};
  shape->omission = read_op(name, &shape->work);
  if (!shape->omission)
    shape->omission = read_record(arguments, &shape->work);
  return true;
}

bool tr_read_collective_range(const char *name, const tr_node *arguments, tr_call_shape *shape) {
  if (!tr_starts_with(name, "nccl:"))
    return false;
  tr_tensor_shape input = tr_argument_shape(arguments, 0);
  *shape = (tr_call_shape){.form = TR_CALL_COLLECTIVE};
  shape->omission = read_op(name + 5, &shape->work);
  shape->work.bytes =
      input.axes ? input.elements * element_bytes(tr_argument_type(arguments, 0)) : 0;
  if (!shape->omission)
    shape->omission = shape->work.bytes ? TR_NO_GROUP : TR_NO_SHAPE;
  return true;
}
