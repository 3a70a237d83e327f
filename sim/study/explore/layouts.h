/* The layouts of a training step: every combination of the choices that a question leaves open. */
#pragma once

#include "sim/ops/question/ask.h"

enum { TR_LAYOUT_AXES = 11, TR_MOST_LAYOUTS = 3000000 };

/* The first TR_SPLIT_AXES, the tensor grid and pp, say how the ranks are split; dp is the rest. */
enum { TR_SPLIT_AXES = 4 };
extern const tr_field_id tr_layout_axes[TR_LAYOUT_AXES];

typedef struct {
  int32_t values[TR_LAYOUT_AXES]; /* a number, or the index of a choice; -1 if not given */
} tr_layout;

typedef TR_LIST(tr_layout) tr_layouts;

/* The question must give `layers`. Layouts that differ only in a choice without effect, such as
 * ZeRO on one replica, are listed once. Those of one split stand together. The sizes divide the
 * ranks and the batch, but it is for the op to say whether they suit the model. */
bool tr_list_layouts(tr_arena *arena, const tr_question *problem, tr_layouts *layouts,
                     tr_error *error);

void tr_apply_layout(const tr_layout *layout, tr_row *row);
bool tr_same_split(const tr_layout *a, const tr_layout *b);

/* A size that is not given counts as 1. */
int64_t tr_size_of(const tr_row *row, tr_field_id field);

/* dp, which a question need not give; 0 if tp and pp do not divide the ranks. */
int64_t tr_replicas(const tr_row *row);

/* Those of one replica in one step; 0 if the batch does not divide. */
int64_t tr_microbatches(const tr_row *row);

/* The memory that a rank can use, read off an answer. */
double tr_usable_bytes(const tr_row *answer);
