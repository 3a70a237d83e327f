/* A problem's samples: their groups and folds, and notes on the rows that give none. */
#include "model/base/map.h"
#include "model/base/random.h"
#include "model/base/text.h"
#include "sim/study/calibrate/problem.h"

#include <math.h>
#include <stdlib.h>

enum {
  NAMED_ROWS = 10,    /* that are left out; the others get no note of their own */
  ENOUGH_ROWS = 4000, /* of one group, to fit it */
  FAR_OFF = 100,      /* times the prediction: a slip of the unit */
};

uint64_t tr_hash_of_question(tr_arena *arena, const tr_row *answer, uint64_t machine) {
  uint64_t hash = tr_scramble(machine + 1);
  for (int id = 0; id < TR_FIRST_ANSWER_FIELD; id++) {
    const char *text = tr_format_value(arena, (tr_field_id)id, answer->values[id]);
    if (id != TR_MACHINE && *text)
      hash = tr_hash(hash, text, strlen(text) + 1);
  }
  return tr_scramble(hash);
}

static int group_of(tr_map *groups, const tr_prediction *prediction) {
  const char *schedule = tr_text(&prediction->answer, TR_CHOSEN_SCHEDULE);
  const char *key = tr_format(groups->arena, "%s %s %d", tr_text(&prediction->answer, TR_OP),
                              schedule ? schedule : "", prediction->level);
  void **index = tr_map_at(groups, key, strlen(key));
  if (!*index) {
    *index = TR_NEW(groups->arena, int);
    *(int *)*index = (int)groups->count - 1;
  }
  return *(int *)*index;
}

static int compare_samples(const void *left, const void *right) {
  const tr_sample *a = *(tr_sample *const *)left, *b = *(tr_sample *const *)right;
  if (a->group != b->group)
    return a->group - b->group;
  return a->question < b->question ? -1 : a->question > b->question;
}

/* Deals each group's questions round the folds, in the order of their hashes, and counts them. */
static int deal_folds(tr_arena *arena, const tr_problem *problem) {
  int64_t count = problem->samples.count;
  tr_sample **sorted = TR_ARRAY(arena, tr_sample *, count + 1);
  for (int64_t i = 0; i < count; i++)
    sorted[i] = &problem->samples.items[i];
  qsort(sorted, (size_t)count, sizeof(tr_sample *), compare_samples);
  int questions = 0;
  for (int64_t i = 0; i < count; i++) {
    sorted[i]->only_tests = i >= ENOUGH_ROWS && sorted[i - ENOUGH_ROWS]->group == sorted[i]->group;
    questions += !i || sorted[i]->question != sorted[i - 1]->question;
    sorted[i]->fold = questions % TR_FOLDS;
  }
  return questions;
}

void tr_note_left_out(tr_arena *arena, tr_problem *problem, const tr_measurement *row,
                      const char *reason, int64_t earlier) {
  if (earlier < NAMED_ROWS)
    *TR_PUSH(arena, &problem->notes) =
        tr_format(arena, "%s:%d: left out: %s", row->file->table.path, row->source.line,
                  reason ? reason : "there is nothing to time");
  else if (earlier == NAMED_ROWS)
    *TR_PUSH(arena, &problem->notes) = "more rows were left out; predict gives each one's reason";
}

bool tr_settle_samples(tr_arena *arena, tr_problem *problem, const tr_prediction *predictions,
                       tr_error *error) {
  tr_map groups = {arena};
  int64_t kept = 0;
  for (int64_t i = 0; i < problem->samples.count; i++) {
    const tr_prediction *prediction = &predictions[i];
    tr_sample sample = problem->samples.items[i];
    double time_us = tr_real(&prediction->answer, TR_TIME_US);
    if (time_us <= 0) {
      tr_note_left_out(arena, problem, sample.row, prediction->reason, i - kept);
      continue;
    }
    sample.group = group_of(&groups, prediction);
    sample.level = prediction->level;
    sample.base_error = time_us / tr_measured_us(sample.row) - 1;
    sample.question = tr_hash_of_question(arena, &prediction->answer, (uint64_t)sample.machine);
    problem->samples.items[kept++] = sample;
  }
  problem->samples.count = kept;
  problem->group_count = (int)groups.count;
  int questions = deal_folds(arena, problem);
  return questions >= TR_LEAST_QUESTIONS ||
         tr_refuse(error,
                   "too few rows: a fit that can be cross-validated needs at least %d different "
                   "questions, and these have %d; twenty, spread over sizes, do well",
                   TR_LEAST_QUESTIONS, questions);
}

void tr_note_far_off(tr_arena *arena, tr_problem *problem, const char *base) {
  int64_t far = 0;
  for (int64_t i = 0; i < problem->samples.count; i++)
    far += fabs(log1p(problem->samples.items[i].base_error)) > log(FAR_OFF);
  if (2 * far > problem->samples.count)
    *TR_PUSH(arena, &problem->notes) =
        tr_format(arena, "most rows differ over %d-fold from %s; check the unit of the time column",
                  FAR_OFF, base);
}
