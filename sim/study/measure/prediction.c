#include "sim/study/measure/prediction.h"

#include "model/base/task.h"
#include "model/base/text.h"

#include <inttypes.h>
#include <string.h>

const char *const tr_predicted_names[] = {"predicted_us", "low_us", "high_us", "extrapolated",
                                          "fits",         "reason", NULL};
const tr_field_id tr_predicted_fields[] = {TR_TIME_US, TR_LOW_US, TR_HIGH_US, TR_EXTRAPOLATED,
                                           TR_FITS};

typedef struct {
  tr_arena *arena;
  tr_workspace *workspace;
  const tr_measurements *all;
  tr_prediction *predictions;
} batch;

void tr_keep_strings(tr_arena *arena, tr_row *row) {
  for (int id = 0; id < TR_FIELD_COUNT; id++) {
    tr_value *value = &row->values[id];
    if (value->given && tr_fields[id].type == TR_TYPE_TEXT && !tr_fields[id].choices)
      value->text = tr_copy_text(arena, value->text, strlen(value->text));
  }
}

tr_ask_options tr_followed_options(tr_arena *arena) {
  return (tr_ask_options){.report = tr_is_followed(arena) ? tr_advance_task : NULL,
                          .context = arena};
}

static bool predict_all(void *context, tr_error *error) {
  const batch *b = context;
  for (int64_t i = 0; i < b->all->rows.count; i++) {
    const tr_measurement *row = b->all->rows.items[i];
    tr_answer answer;
    tr_begin_part(b->arena, (double)i, 1, (double)b->all->rows.count);
    if (tr_ask(b->workspace, &row->question, tr_followed_options(b->arena), &answer, error)) {
      tr_keep_strings(b->arena, &answer.row);
      b->predictions[i] = (tr_prediction){answer.row, answer.level};
    } else if (error->status == TR_IMPOSSIBLE) {
      b->predictions[i].reason = tr_format(b->arena, "%s", error->message);
    } else {
      return tr_error_in(row, error);
    }
  }
  return true;
}

tr_prediction *tr_predict(tr_arena *arena, const tr_measurements *all, tr_error *error) {
  return tr_predict_until(arena, all, NULL, error);
}

tr_prediction *tr_predict_until(tr_arena *arena, const tr_measurements *all,
                                const _Atomic bool *stop, tr_error *error) {
  tr_prediction *predictions = TR_ARRAY(arena, tr_prediction, all->rows.count);
  batch b = {arena, tr_workspace_new(), all, predictions};
  if (!b.workspace) {
    tr_fail(error, "out of memory");
    return NULL;
  }
  tr_workspace_watch(b.workspace, stop);
  tr_begin_task(arena, "predicting %" PRId64 " row%s", all->rows.count,
                all->rows.count == 1 ? "" : "s");
  bool done = tr_guard(arena, predict_all, &b, error);
  tr_end_task(arena);
  tr_workspace_free(b.workspace);
  return done ? predictions : NULL;
}
