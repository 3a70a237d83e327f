#include "sim/ops/answer/kernels.h"

#include "sim/schedule/estimate.h"

static void describe_kernels(tr_job *job, const tr_action_list *list) {
  tr_node *rows = tr_add_node(job->arena, job->answer->details, "kernels", TR_NODE_LIST);
  for (int64_t i = 0; i < list->entries.count; i++) {
    const tr_kernel *kernel = list->entries.items[i].kernel;
    tr_node *line = tr_add_node(job->arena, rows, NULL, TR_NODE_MAP);
    tr_add_text(job->arena, line, "kernel", kernel->name);
    tr_add_real(job->arena, line, "time_us",
                tr_microseconds(tr_estimate_kernel(tr_job_site(job), kernel).time_s));
  }
}

bool tr_answer_kernels(tr_job *job, const tr_action_list *list, double flops, tr_error *error) {
  tr_timing timing;
  if (!tr_job_time(job, &list->plan, &timing, error))
    return false;
  tr_job_report(job, &timing, flops / job->machine->chip.peak_flops[tr_job_dtype(job)]);
  tr_set_real(job->row, TR_TFLOPS, flops / timing.summary.time_s / 1e12);
  if (job->options.explain && list->entries.count > 1)
    describe_kernels(job, list);
  if (job->options.verify)
    tr_job_note(job, "Nothing was verified: these are a library's kernels, priced from their "
                     "shapes, and there is no schedule to prove.");
  return true;
}
