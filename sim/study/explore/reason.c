#include "sim/study/explore/reason.h"

#include "model/base/concat.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/plot/axis.h"

enum { MOST_CAUSES = 2 };

/* Which values of a choice cost time. Those of `recompute` and of a boolean are ordered too. */
typedef enum { HIGHER = 1, LOWER = -1, ANY = 2 } direction;

typedef struct {
  tr_field_id field;
  direction costly;
} cause;

typedef struct {
  tr_field_id time;
  const char *words;
  cause causes[10]; /* the weightiest first; a zeroed one ends them */
} kind;

// clang-format off
static const kind kinds[] = {
    {TR_GEMM_US, "GEMM time",
     {{TR_RECOMPUTE, HIGHER}, {TR_RECOMPUTE_LAYERS, HIGHER}, {TR_MODE, ANY}, {TR_TP, HIGHER},
      {TR_EP, LOWER}, {TR_EXPERT_TP, HIGHER}, {TR_CP, HIGHER}, {TR_MICROBATCH, LOWER},
      {TR_TP_OVERLAP, ANY}}},
    {TR_ATTENTION_US, "attention",
     {{TR_RECOMPUTE, HIGHER}, {TR_CP, HIGHER}, {TR_CP_MODE, ANY}, {TR_TP, HIGHER},
      {TR_MICROBATCH, LOWER}}},
    {TR_OTHER_KERNELS_US, "in other kernels",
     {{TR_SEQUENCE_PARALLEL, LOWER}, {TR_RECOMPUTE, HIGHER}, {TR_ZERO, LOWER}, {TR_DISPATCHER, ANY},
      {TR_EXPERT_TP, HIGHER}, {TR_TP, HIGHER}, {TR_MICROBATCH, LOWER}, {TR_FP8_WEIGHTS, LOWER},
      {TR_TP_OVERLAP, ANY}}},
    {TR_TENSOR_COMM_US, "tensor traffic",
     {{TR_MODE, ANY}, {TR_TP, HIGHER}, {TR_EXPERT_TP, HIGHER}, {TR_DEPTH, ANY},
      {TR_TP_OVERLAP, ANY}, {TR_SEQUENCE_PARALLEL, ANY}, {TR_RECOMPUTE, HIGHER}}},
    {TR_CONTEXT_COMM_US, "context traffic", {{TR_CP, HIGHER}, {TR_CP_MODE, ANY}, {TR_TP, ANY}}},
    {TR_EXPERT_COMM_US, "expert traffic",
     {{TR_EP, HIGHER}, {TR_EP_OVERLAP, LOWER}, {TR_DISPATCHER, ANY}, {TR_EXPERT_TP, HIGHER},
      {TR_RECOMPUTE, HIGHER}, {TR_PIPELINE_SCHEDULE, ANY}, {TR_MICROBATCH, ANY}}},
    {TR_PIPELINE_COMM_US, "pipeline traffic",
     {{TR_PP, HIGHER}, {TR_INTERLEAVE, HIGHER}, {TR_ORDER, ANY}, {TR_TP, LOWER}}},
    {TR_DATA_COMM_US, "data-parallel traffic",
     {{TR_ZERO, ANY}, {TR_SHARD_SIZE, ANY}, {TR_DP, HIGHER}, {TR_EP, LOWER}, {TR_ORDER, ANY},
      {TR_PP, LOWER}, {TR_FP8_WEIGHTS, LOWER}, {TR_INTERLEAVE, LOWER}}},
    {TR_BUBBLE_US, "bubble",
     {{TR_PP, HIGHER}, {TR_PIPELINE_SCHEDULE, ANY}, {TR_MICROBATCH, HIGHER},
      {TR_INTERLEAVE, LOWER}, {TR_DP, HIGHER}}},
    {TR_LAUNCH_US, "launch time",
     {{TR_MICROBATCH, LOWER}, {TR_EP, LOWER}, {TR_TP_OVERLAP, ANY}, {TR_MODE, ANY}, {TR_TP, HIGHER}}},
};
// clang-format on

static bool is_to_blame(cause suspect, const tr_row *loser, const tr_row *winner) {
  tr_field_id field = suspect.field;
  if (!tr_has(loser, field) || !tr_has(winner, field))
    return false;
  int64_t gap = tr_fields[field].choices ? tr_choice(loser, field) - tr_choice(winner, field)
                                         : tr_integer(loser, field) - tr_integer(winner, field);
  return suspect.costly == ANY ? gap != 0 : gap * suspect.costly > 0;
}

static double excess_us(const kind *of, const tr_row *loser, const tr_row *winner) {
  return tr_real(loser, of->time) - tr_real(winner, of->time);
}

/* The kind with the largest excess, other than `taken`. */
static const kind *worst_kind(const tr_row *loser, const tr_row *winner, const kind *taken) {
  const kind *worst = NULL;
  for (const kind *next = kinds; next < kinds + TR_COUNT(kinds); next++)
    if (next != taken &&
        (!worst || excess_us(next, loser, winner) > excess_us(worst, loser, winner)))
      worst = next;
  return worst;
}

/* The expert group's ranks lie expert_tp apart. */
static bool leaves_the_node(const tr_machine *machine, const kind *of, const tr_row *row) {
  int64_t span = of->time == TR_TENSOR_COMM_US ? tr_integer(row, TR_TP)
                 : of->time == TR_EXPERT_COMM_US
                     ? tr_integer(row, TR_EP) * tr_integer(row, TR_EXPERT_TP)
                     : 0;
  int64_t node =
      tr_has(row, TR_RANKS_PER_NODE) ? tr_integer(row, TR_RANKS_PER_NODE) : machine->levels[0].size;
  return machine->level_count > 1 && span > node;
}

static void put_excess(tr_string *text, const tr_machine *machine, const kind *of,
                       const tr_row *loser, const tr_row *winner) {
  tr_arena *arena = text->arena;
  tr_concat(text, "%s more %s", tr_amount(arena, excess_us(of, loser, winner), "us", 3), of->words);
  int named = 0;
  for (const cause *own = of->causes; own->costly && named < MOST_CAUSES; own++)
    if (is_to_blame(*own, loser, winner))
      tr_concat(text, "%s%s %s, not %s", named++ ? "; " : " (", tr_fields[own->field].name,
                tr_format_value(arena, own->field, loser->values[own->field]),
                tr_format_value(arena, own->field, winner->values[own->field]));
  if (named && leaves_the_node(machine, of, loser) && !leaves_the_node(machine, of, winner))
    tr_concat(text, "; the %s group leaves the node",
              of->time == TR_TENSOR_COMM_US ? "tensor" : "expert");
  tr_concat(text, "%s", named ? ")" : "");
}

const char *tr_why_it_loses(tr_arena *arena, const tr_machine *machine, const tr_row *loser,
                            const tr_row *winner) {
  double behind_us = tr_real(loser, TR_TIME_US) - tr_real(winner, TR_TIME_US);
  const kind *first = worst_kind(loser, winner, NULL), *second = worst_kind(loser, winner, first);
  if (behind_us <= 0)
    return "it takes the same time";
  tr_string text = {arena};
  put_excess(&text, machine, first, loser, winner);
  if (excess_us(first, loser, winner) < 0.67 * behind_us && excess_us(second, loser, winner) > 0) {
    tr_concat(&text, ", and ");
    put_excess(&text, machine, second, loser, winner);
  }
  const kind *gain = worst_kind(winner, loser, NULL);
  if (excess_us(first, loser, winner) > 1.5 * behind_us)
    tr_concat(&text, ", for %s less %s", tr_amount(arena, excess_us(gain, winner, loser), "us", 3),
              gain->words);
  return tr_string_text(&text);
}
