/* Workspaces, and the way from a question to its op. */
#include "sim/ops/question/ask.h"

#include "model/base/map.h"
#include "sim/ops/answer/evidence.h"
#include "sim/ops/answer/slices.h"
#include "sim/ops/step/run.h"

#include <stdlib.h>

/* Beyond this the memo starts again, which keeps a sweep's memory flat. */
static const size_t most_memo_bytes = (size_t)128 << 20;
static const size_t most_bytes = (size_t)8 << 30; /* of one question */

struct tr_workspace {
  tr_arena *root, *scratch;
  tr_map memo; /* a map for each machine, in an arena of their own */
  const _Atomic bool *stop;
};

static bool furnish(void *context, tr_error *error) {
  (void)error;
  tr_workspace *workspace = context;
  workspace->scratch = tr_arena_new(workspace->root);
  workspace->memo.arena = tr_arena_new(workspace->root);
  tr_arena_limit(workspace->root, most_bytes);
  return true;
}

tr_workspace *tr_workspace_new(void) {
  tr_workspace *workspace = calloc(1, sizeof *workspace);
  tr_error error;
  if (workspace && (workspace->root = tr_arena_new(NULL)) &&
      tr_guard(workspace->root, furnish, workspace, &error))
    return workspace;
  tr_workspace_free(workspace);
  return NULL;
}

void tr_workspace_forget(tr_workspace *workspace) {
  tr_arena_reset(workspace->memo.arena);
  workspace->memo = (tr_map){workspace->memo.arena};
}

void tr_workspace_free(tr_workspace *workspace) {
  if (workspace)
    tr_arena_free(workspace->root);
  free(workspace);
}

void tr_workspace_watch(tr_workspace *workspace, const _Atomic bool *stop) {
  workspace->stop = stop;
}

tr_workspace *tr_workspace_beside(const tr_workspace *first) {
  tr_workspace *workspace = tr_workspace_new();
  if (workspace)
    workspace->stop = first->stop;
  return workspace;
}

static tr_map *memo_of(tr_workspace *workspace, const tr_machine *machine) {
  tr_map *memos = &workspace->memo;
  void **place = tr_map_at(memos, &machine, sizeof machine);
  if (!*place) {
    *place = TR_NEW(memos->arena, tr_map);
    ((tr_map *)*place)->arena = memos->arena;
  }
  return *place;
}

typedef struct {
  tr_workspace *workspace;
  const tr_op *op;
  tr_job job;
} inquiry;

static bool has_torus(const tr_machine *machine) {
  for (int i = 0; i < machine->level_count; i++)
    if (machine->levels[i].topology == TR_TORUS)
      return true;
  return false;
}

static bool answer_inquiry(void *context, tr_error *error) {
  inquiry *asked = context;
  tr_job *job = &asked->job;
  job->answer->details = tr_node_new(job->arena, TR_NODE_MAP);
  job->memo = memo_of(asked->workspace, job->machine);
  job->mapping = tr_text(job->row, TR_MAPPING);
  bool answered = !job->mapping && has_torus(job->machine) && tr_op_field_of(asked->op, TR_MAPPING)
                      ? tr_answer_on_best_slice(asked->op, job, error)
                      : asked->op->answer(job, error);
  if (!answered)
    return false;
  tr_set_text(job->row, TR_CHOSEN_MAPPING, job->mapping);
  if (!job->options.bounds && !job->options.only_ranks) {
    tr_add_evidence(job);
    tr_add_run_intervals(job->row);
  }
  return true;
}

bool tr_ask(tr_workspace *workspace, const tr_question *question, tr_ask_options options,
            tr_answer *answer, tr_error *error) {
  tr_question completed = *question;
  if (workspace->stop && *workspace->stop)
    return tr_fail(error, "interrupted");
  if (!tr_complete(&completed, error))
    return false;
  if (options.trace && tr_is(&completed.row, TR_FIDELITY, "estimate"))
    return tr_refuse(error, "an estimate has no trace; use fidelity event");
  tr_arena_reset(workspace->scratch);
  if (tr_arena_bytes(workspace->memo.arena) > most_memo_bytes)
    tr_workspace_forget(workspace);
  tr_set_text(&completed.row, TR_MACHINE, question->machine->name);
  *answer = (tr_answer){completed.row, .level = -1};
  inquiry asked = {
      workspace,
      tr_find_op(tr_text(&completed.row, TR_OP), error),
      {workspace->scratch, &completed, question->machine, options, answer, &answer->row}};
  if (tr_guard(workspace->root, answer_inquiry, &asked, error))
    return true;
  if (error->status == TR_FAILED) /* memory may have run out half way through a memo */
    tr_workspace_forget(workspace);
  return false;
}
