#include "sim/study/diagnose/diagnosis.h"

#include "model/base/task.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "sim/study/measure/prediction.h"

bool tr_ask_on_run_machine(tr_arena *arena, const tr_observed_run *run, const tr_row *asked,
                           tr_row *answer, tr_error *error) {
  tr_question question = {.machine = run->problem.question.machine};
  tr_answer whole;
  if (tr_is(asked, TR_OP, "step"))
    question = run->problem.question;
  question.row = *asked;
  question.row.values[TR_MACHINE] = run->problem.question.row.values[TR_MACHINE];
  if (!tr_ask(run->problem.workspace, &question, tr_followed_options(arena), &whole, error))
    return false;
  *answer = whole.row;
  tr_keep_strings(arena, answer);
  return true;
}

const char *tr_time_words(tr_arena *arena, double time_us) {
  return tr_format_rounded(arena, time_us / 1e6, TR_IN_SECONDS);
}

/* dp is left to follow from the other sizes. */
static bool predict_step(tr_arena *arena, tr_diagnosis *found, tr_error *error) {
  tr_question completed = found->run->problem.question;
  tr_begin_task(arena, "simulating the run");
  bool answered = tr_ask_on_run_machine(arena, found->run, &completed.row, &found->answer, error);
  tr_end_task(arena);
  if (!answered || !tr_complete(&completed, error))
    return tr_error_at(error, "the run's step");
  found->asked = completed.row;
  found->asked.values[TR_DP] = (tr_value){0};
  return true;
}

bool tr_diagnose(tr_arena *arena, const tr_observed_run *run, tr_diagnosis *found,
                 tr_error *error) {
  *found = (tr_diagnosis){run};
  if (tr_has(&run->problem.question.row, TR_OP) &&
      (!predict_step(arena, found, error) || !tr_find_changes(arena, found, error)))
    return false;
  if (run->profile && !tr_compare_trace(arena, found, error))
    return false;
  tr_state_findings(arena, found);
  if (!run->profile && run->measured_us > 0)
    tr_suggest_measurements(arena, found);
  return true;
}
