#include "sim/study/explore/layouts.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/schedule/step/recompute.h"

#include <string.h>

/* ---- Sizes */

int64_t tr_size_of(const tr_row *row, tr_field_id field) {
  return tr_max(1, tr_integer(row, field));
}

static int64_t exact_quotient(int64_t whole, int64_t part) {
  return part && whole % part == 0 ? whole / part : 0;
}

int64_t tr_weight_copies(const tr_row *row) {
  return exact_quotient(tr_integer(row, TR_RANKS), tr_size_of(row, TR_TP) * tr_size_of(row, TR_PP));
}

int64_t tr_replicas(const tr_row *row) {
  return exact_quotient(tr_weight_copies(row), tr_size_of(row, TR_CP));
}

int64_t tr_microbatches(const tr_row *row) {
  return exact_quotient(tr_integer(row, TR_GLOBAL_BATCH),
                        tr_replicas(row) * tr_size_of(row, TR_MICROBATCH));
}

double tr_usable_bytes(const tr_row *answer) {
  return (double)tr_integer(answer, TR_PEAK_MEMORY_BYTES) +
         (double)tr_integer(answer, TR_HEADROOM_BYTES);
}

/* ---- Which choices have an effect */

static bool has_depth(const tr_row *row) {
  return tr_is(row, TR_MODE, "2.5d");
}

static bool shards_1d(const tr_row *row) {
  return tr_size_of(row, TR_TP) > 1 && tr_is(row, TR_MODE, "1d");
}

static bool has_narrow_gemms(const tr_row *row) {
  return tr_is(row, TR_DTYPE, "fp8");
}

static bool has_experts(const tr_row *row) {
  return tr_has(row, TR_EXPERTS) && tr_int(row, TR_DENSE_LAYERS) < tr_int(row, TR_LAYERS);
}

static bool sends_tokens(const tr_row *row) {
  return tr_size_of(row, TR_EP) > 1;
}

static bool shares_sequences(const tr_row *row) {
  return tr_size_of(row, TR_CP) > 1;
}

static bool has_copies(const tr_row *row) {
  return tr_weight_copies(row) > 1;
}

static bool has_shards(const tr_row *row) {
  return tr_int(row, TR_ZERO) > 0;
}

static bool has_stages(const tr_row *row) {
  return tr_size_of(row, TR_PP) > 1;
}

static bool has_stages_and_copies(const tr_row *row) {
  return has_stages(row) && has_copies(row);
}

static bool has_own_schedule(const tr_row *row) {
  return has_stages(row) && !tr_has(row, TR_PIPELINE_FILE);
}

static bool has_laps(const tr_row *row) {
  return has_own_schedule(row) && !tr_fixed_interleave(tr_choice(row, TR_PIPELINE_SCHEDULE));
}

static bool is_selective(const tr_row *row) {
  return tr_is(row, TR_RECOMPUTE, "selective");
}

static bool recomputes_some(const tr_row *row) {
  return tr_has(row, TR_RECOMPUTE_LAYERS);
}

/* ---- Which values are worth a try, unless they are pinned */

/* One rank is 1d, 2.5d at a depth of 1 is 2d, and grids of one rank each are replicas. */
static bool is_new_grid(const tr_question *q) {
  int64_t depth = tr_size_of(&q->row, TR_DEPTH);
  return tr_is(&q->row, TR_MODE, "1d") ||
         (tr_integer(&q->row, TR_TP) > depth && (!has_depth(&q->row) || depth > 1));
}

/* With fewer tokens on a rank, its kernels are too short to hide the ring. */
static bool leaves_enough_tokens(const tr_question *q) {
  enum { LEAST_TOKENS = 1024 };
  return !shares_sequences(&q->row) ||
         tr_integer(&q->row, TR_SEQ) / tr_size_of(&q->row, TR_CP) >= LEAST_TOKENS;
}

static int64_t node_size(const tr_question *q) {
  return tr_has(&q->row, TR_RANKS_PER_NODE) ? tr_integer(&q->row, TR_RANKS_PER_NODE)
                                            : q->machine->levels[0].size;
}

/* The op would refuse the rest: experts need 1d, and each token on one rank of the tensor group. */
static bool has_grid_for_experts(const tr_question *q) {
  return !has_experts(&q->row) || tr_is(&q->row, TR_MODE, "1d");
}

static bool keeps_tensors_near(const tr_question *q) {
  return !has_experts(&q->row) || tr_size_of(&q->row, TR_TP) <= node_size(q);
}

/* By then their GEMMs are at full speed, and more tokens only take memory. */
static bool routes_few_enough(const tr_question *q) {
  enum { MOST_TOKENS = 16384 };
  const tr_row *row = &q->row;
  int64_t sequences = tr_size_of(row, TR_MICROBATCH);
  return !has_experts(row) || sequences == 1 ||
         sequences * tr_integer(row, TR_SEQ) <=
             MOST_TOKENS * tr_size_of(row, TR_TP) * tr_size_of(row, TR_CP);
}

static bool routes_tokens_once(const tr_question *q) {
  return !has_experts(&q->row) || tr_flag(&q->row, TR_SEQUENCE_PARALLEL);
}

/* Every part of an expert gathers all its rows. That pays only within a node, and only if the parts
 * stay wide or there are too few experts to share out. */
static bool leaves_experts_wide(const tr_question *q) {
  const tr_row *row = &q->row;
  int64_t parts = tr_size_of(row, TR_EXPERT_TP);
  return parts == 1 || (parts <= node_size(q) &&
                        (2 * tr_integer(row, TR_EXPERT_FFN) >= parts * tr_integer(row, TR_HIDDEN) ||
                         tr_integer(row, TR_EXPERTS) / tr_size_of(row, TR_EP) % 2));
}

/* Routed experts have no collective matmuls, so the schedules differ little. */
static bool is_usual_overlap(const tr_question *q) {
  return !has_experts(&q->row) || tr_is(&q->row, TR_TP_OVERLAP, "serial") ||
         tr_is(&q->row, TR_TP_OVERLAP, "ring");
}

static bool names_a_dispatcher(const tr_question *q) {
  return !tr_is(&q->row, TR_DISPATCHER, "auto");
}

/* Shards pay to stay within a node, or 8 or 64 of them. ZeRO 2 has nothing over 1 and 3 there. */
static bool follows_the_nodes(const tr_question *q) {
  const tr_row *row = &q->row;
  if (!tr_has(row, TR_SHARD_SIZE))
    return true;
  int64_t node = node_size(q);
  int64_t shards = tr_integer(row, TR_SHARD_SIZE), span = shards * tr_size_of(row, TR_TP);
  while (span > node && span % 8 == 0)
    span /= 8;
  return shards > 1 && shards < tr_weight_copies(row) && tr_int(row, TR_ZERO) != 2 &&
         span <= node && 2 * span > node;
}

/* The other order only matters if it brings stages into one node. */
static bool moves_the_groups(const tr_question *q) {
  const tr_machine *machine = q->machine;
  return !tr_choice(&q->row, TR_ORDER) || machine->level_count > 2 ||
         machine->levels[0].topology != TR_SWITCH ||
         (tr_integer(&q->row, TR_TP) < machine->levels[0].size &&
          tr_integer(&q->row, TR_RANKS) > machine->levels[0].size);
}

/* GPipe takes 1F1B's time and more memory. DualPipeV loses to ZB-V unless its pairs overlap, and
 * only it and 1F1B have pairs. */
static bool may_win(const tr_question *q) {
  const tr_row *row = &q->row;
  return tr_is(row, TR_PIPELINE_SCHEDULE, "1f1b") ||
         (!tr_is(row, TR_PIPELINE_SCHEDULE, "gpipe") &&
          tr_is(row, TR_PIPELINE_SCHEDULE, "dualpipe_v") == tr_flag(row, TR_EP_OVERLAP));
}

/* More chunks shrink the bubble only if the longest gets shorter, or the head gets its own. */
static bool shortens_the_chunks(const tr_question *q) {
  int64_t layers = tr_integer(&q->row, TR_LAYERS), pp = tr_size_of(&q->row, TR_PP);
  int64_t chunks = pp * tr_size_of(&q->row, TR_INTERLEAVE);
  return chunks == pp || chunks > layers ||
         tr_ceil_div(layers, chunks) < tr_ceil_div(layers, chunks - pp);
}

/* The model must have the parts that the list names. */
static bool suits_the_model(const tr_question *q) {
  const char *modules = tr_text(&q->row, TR_RECOMPUTE_MODULES);
  return !modules || ((strstr(modules, "moe") != NULL) == has_experts(&q->row) &&
                      (!strstr(modules, "mla") || tr_int(&q->row, TR_KV_RANK)));
}

/* ---- The axes. Each one's values may depend on those before it. */

typedef struct {
  tr_field_id field;
  tr_layout_level level;
  bool (*has_effect)(const tr_row *row);     /* NULL if it always has */
  bool (*is_worth)(const tr_question *with); /* NULL if every value is */
  bool may_be_unset;                         /* which is tried first */
  const char *const *texts; /* its values, if they are not those that `all` stands for */
} layout_axis;

#define TEXTS(...)                                                                                 \
  .may_be_unset = true, .texts = (const char *const[]) {                                           \
    __VA_ARGS__, NULL                                                                              \
  }

enum { SPLIT_AXES = 5 };

static const layout_axis axes[] = {
    {TR_MODE, .is_worth = has_grid_for_experts},
    {TR_TP, .is_worth = keeps_tensors_near},
    {TR_DEPTH, .has_effect = has_depth},
    {TR_CP, .is_worth = leaves_enough_tokens},
    {TR_PP},
    {TR_MICROBATCH, .is_worth = routes_few_enough},
    {TR_SEQUENCE_PARALLEL, .has_effect = shards_1d, .is_worth = routes_tokens_once},
    {TR_CP_MODE, .has_effect = shares_sequences},
    {TR_FP8_WEIGHTS, .has_effect = has_narrow_gemms},
    {TR_EP, TR_EXPERT_LEVEL, has_experts},
    {TR_EXPERT_TP, TR_EXPERT_LEVEL, has_experts, leaves_experts_wide},
    {TR_DISPATCHER, TR_EXPERT_LEVEL, sends_tokens, names_a_dispatcher},
    {TR_TP_OVERLAP, TR_OVERLAP_LEVEL, shards_1d, is_usual_overlap},
    {TR_EP_OVERLAP, TR_OVERLAP_LEVEL, sends_tokens},
    {TR_PIPELINE_SCHEDULE, TR_PIPELINE_LEVEL, has_own_schedule, may_win},
    {TR_INTERLEAVE, TR_PIPELINE_LEVEL, has_laps, shortens_the_chunks},
    {TR_LAYER_SPLIT, TR_PIPELINE_LEVEL, has_stages, TEXTS("balanced")},
    {TR_ZERO, TR_SHARDING_LEVEL, has_copies},
    {TR_SHARD_SIZE, TR_SHARDING_LEVEL, has_shards, follows_the_nodes, .may_be_unset = true},
    {TR_ORDER, TR_SHARDING_LEVEL, has_stages_and_copies, moves_the_groups},
    {TR_RECOMPUTE, TR_RECOMPUTE_LEVEL, .texts = tr_recompute_names},
    {TR_RECOMPUTE_MODULES, TR_RECOMPUTE_LEVEL, is_selective, suits_the_model,
     TEXTS("layernorm", "layernorm+mlp", "layernorm+moe_act", "layernorm+moe_act+mla_up_proj",
           "layernorm+mlp+moe")},
    {TR_RECOMPUTE_LAYERS, TR_RECOMPUTE_LEVEL,
     recomputes_some}, /* the search finds the fewest that fit */
};

_Static_assert(TR_COUNT(axes) == TR_LAYOUT_AXES, "the header counts the axes");

tr_field_id tr_layout_axis(int axis) {
  return axes[axis].field;
}

bool tr_has_effect(const tr_row *row, int axis) {
  return !axes[axis].has_effect || axes[axis].has_effect(row);
}

tr_layout_level tr_next_level(const tr_row *row, tr_layout_level level) {
  return level + 1 == TR_EXPERT_LEVEL && !has_experts(row) ? level + 2 : level + 1;
}

static const char *const *texts_of(const layout_axis *axis) {
  return axis->texts ? axis->texts : tr_fields[axis->field].choices;
}

static void apply_axis(const layout_axis *axis, int32_t value, const tr_row *pinned, tr_row *row) {
  if (value == TR_UNSET)
    row->values[axis->field] = pinned->values[axis->field];
  else if (texts_of(axis))
    tr_set_text(row, axis->field, texts_of(axis)[value]);
  else
    tr_set_integer(row, axis->field, value);
}

void tr_apply_layout(const tr_layout *layout, const tr_row *pinned, tr_row *row) {
  for (int i = 0; i < TR_LAYOUT_AXES; i++)
    apply_axis(&axes[i], layout->values[i], pinned, row);
}

tr_layout tr_open_layout(void) {
  tr_layout layout;
  for (int i = 0; i < TR_LAYOUT_AXES; i++)
    layout.values[i] = TR_UNSET;
  return layout;
}

void tr_set_layout(tr_layout *layout, tr_field_id field, int value) {
  for (int i = 0; i < TR_LAYOUT_AXES; i++)
    if (axes[i].field == field)
      layout->values[i] = value;
}

static int compare_first(const tr_layout *a, const tr_layout *b, int count) {
  for (int i = 0; i < count; i++)
    if (a->values[i] != b->values[i])
      return a->values[i] < b->values[i] ? -1 : 1;
  return 0;
}

bool tr_same_split(const tr_layout *a, const tr_layout *b) {
  return compare_first(a, b, SPLIT_AXES) == 0;
}

int tr_compare_layouts(const tr_layout *a, const tr_layout *b) {
  return compare_first(a, b, TR_LAYOUT_AXES);
}

/* ---- Listing */

typedef TR_LIST(int32_t) axis_values;

typedef struct {
  tr_arena *arena;
  const tr_row *pinned;
  tr_layout_level level;
  tr_question question; /* these two have the axes chosen so far */
  tr_layout layout;
  tr_layouts *found;
} lister;

static bool divides_the_batch(const tr_row *row) {
  return tr_microbatches(row) &&
         (!tr_has(row, TR_DP) || tr_integer(row, TR_DP) == tr_replicas(row));
}

/* With half the cp and half the microbatch, a rank has as many tokens and less traffic. */
static bool splits_sequences_idly(const lister *l) {
  const tr_row *row = &l->question.row;
  return !tr_has(l->pinned, TR_CP) && !tr_has(l->pinned, TR_MICROBATCH) &&
         !tr_has(l->pinned, TR_DP) && tr_is(row, TR_MODE, "1d") &&
         tr_gcd(tr_size_of(row, TR_CP), tr_size_of(row, TR_MICROBATCH)) > 1;
}

/* Is it worth going on, now that the field has its value? */
static bool admits(const lister *l, const layout_axis *axis, bool is_free) {
  const tr_row *row = &l->question.row;
  if (axis->field == TR_DEPTH)
    return tr_has(l->pinned, TR_MODE) || is_new_grid(&l->question);
  if (axis->field == TR_MICROBATCH && (!divides_the_batch(row) || splits_sequences_idly(l)))
    return false;
  return !is_free || !axis->is_worth || axis->is_worth(&l->question);
}

static bool list_values(lister *l, const layout_axis *axis, axis_values *values, tr_error *error) {
  tr_values all = {0};
  if (axis->may_be_unset)
    *TR_PUSH(l->arena, values) = TR_UNSET;
  for (int i = 0; axis->texts && axis->texts[i]; i++)
    *TR_PUSH(l->arena, values) = i;
  if (!axis->texts && !tr_all_values(l->arena, &l->question, axis->field, &all, error))
    return error->status == TR_IMPOSSIBLE;
  for (int64_t i = 0; i < all.count; i++)
    *TR_PUSH(l->arena, values) = texts_of(axis) ? tr_find_name(texts_of(axis), all.items[i].text)
                                                : (int32_t)all.items[i].integer;
  return true;
}

static bool list_from(lister *l, int index, tr_error *error) {
  if (index == TR_LAYOUT_AXES || axes[index].level > l->level) {
    *TR_PUSH(l->arena, l->found) = l->layout;
    return true;
  }
  const layout_axis *axis = &axes[index];
  tr_row *row = &l->question.row;
  bool is_free = !tr_has(l->pinned, axis->field) && tr_has_effect(row, index);
  axis_values values = {0};
  bool listed = !is_free || list_values(l, axis, &values, error);
  for (int64_t i = 0; listed && i < tr_max(values.count, 1); i++) {
    l->layout.values[index] = values.count ? values.items[i] : TR_UNSET;
    apply_axis(axis, l->layout.values[index], l->pinned, row);
    listed = !admits(l, axis, is_free) || list_from(l, index + 1, error);
  }
  apply_axis(axis, l->layout.values[index] = TR_UNSET, l->pinned, row);
  return listed;
}

bool tr_list_layouts(tr_arena *arena, const tr_question *problem, const tr_layout *parent,
                     tr_layout_level level, tr_layouts *layouts, tr_error *error) {
  lister l = {arena, &problem->row, level, *problem, *parent, layouts};
  int first = 0;
  while (axes[first].level < level)
    first++;
  tr_apply_layout(parent, l.pinned, &l.question.row);
  return list_from(&l, first, error);
}
