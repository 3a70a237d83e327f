/* The layouts of a training step: every combination of the choices that a question leaves open.
 * They form a tree, whose levels settle a few choices each, so that a search can pass a branch
 * over. */
#pragma once

#include "sim/ops/question/ask.h"

typedef enum {
  TR_MESH_LEVEL, /* and the microbatch */
  TR_EXPERT_LEVEL,
  TR_OVERLAP_LEVEL,
  TR_PIPELINE_LEVEL,
  TR_SHARDING_LEVEL,
  TR_RECOMPUTE_LEVEL,
  TR_LAYOUT_LEVELS,
} tr_layout_level;

enum { TR_LAYOUT_AXES = 23, TR_UNSET = -1 };

tr_field_id tr_layout_axis(int axis);
bool tr_has_effect(const tr_row *row, int axis);

typedef struct {
  int32_t
      values[TR_LAYOUT_AXES]; /* a number or the index of a text; TR_UNSET leaves the question's */
} tr_layout;

typedef TR_LIST(tr_layout) tr_layouts;

/* The root of the tree. */
tr_layout tr_open_layout(void);

/* Adds the layouts that settle one more level of `parent`. The question must give the model's
 * sizes. Layouts that differ only in a choice without effect, such as ZeRO on one replica, are
 * listed once, and the first of each choice asks the least of a framework. The sizes divide the
 * ranks and the batch, but it is for the op to say whether they suit the model. */
bool tr_list_layouts(tr_arena *arena, const tr_question *problem, const tr_layout *parent,
                     tr_layout_level level, tr_layouts *layouts, tr_error *error);

/* The next that has any choice for the row's model. */
tr_layout_level tr_next_level(const tr_row *row, tr_layout_level level);

/* Sets every axis of the row: to the layout's value, or else to that of `pinned`. */
void tr_apply_layout(const tr_layout *layout, const tr_row *pinned, tr_row *row);
void tr_set_layout(tr_layout *layout, tr_field_id field, int value);

/* Do they cut the ranks in the same way, apart from the experts? */
bool tr_same_split(const tr_layout *a, const tr_layout *b);

/* In the order of their listing. */
int tr_compare_layouts(const tr_layout *a, const tr_layout *b);

/* A size that is not given counts as 1. */
int64_t tr_size_of(const tr_row *row, tr_field_id field);

/* dp, which a question need not give; 0 if tp, cp and pp do not divide the ranks. */
int64_t tr_replicas(const tr_row *row);

/* The ranks that hold the same dense weights: dp x cp. */
int64_t tr_weight_copies(const tr_row *row);

/* Those of one replica in one step; 0 if the batch does not divide. */
int64_t tr_microbatches(const tr_row *row);

/* The memory that a rank can use, read off an answer. */
double tr_usable_bytes(const tr_row *answer);
