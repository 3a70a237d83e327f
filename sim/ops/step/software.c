/* A step under its framework: the machine as that stack drives it, and its allocator. */
#include "model/machine/framework.h"
#include "sim/ops/step/step.h"
#include "sim/schedule/step/memo.h"

#include <math.h>

/* An ideal machine stays a bare roofline. */
static bool is_ideal(const tr_job *job) {
  return job->question->machine->chip.kind == TR_CHIP_IDEAL;
}

tr_software tr_job_software(const tr_job *job) {
  tr_software software = job->question->framework->software;
  if (is_ideal(job)) {
    software.host_launch_s = software.host_message_s = software.context_imbalance = 0;
    software.allocator_share = software.allocator_bytes = 0;
    software.vocab_multiple = 1;
  }
  return software;
}

void tr_pace_machine(tr_job *job) {
  if (is_ideal(job))
    return;
  struct {
    char tag[8];
    tr_pace pace;
  } key = {"pace", tr_pace_under(&job->question->framework->software, tr_int(job->row, TR_RANKS))};
  void **known = tr_job_memo(job, &key, sizeof key);
  if (!*known) {
    tr_machine *paced = tr_keep(tr_job_memo_arena(job), job->question->machine, sizeof *paced);
    paced->chip.pace = key.pace;
    *known = paced;
  }
  job->machine = *known;
}

/* What is taken once leaves no gaps. */
static double reserved_bytes_of(const tr_software *software, const tr_step_memory *memory) {
  double passing = memory->bytes[TR_ACTIVATION_MEMORY] + memory->bytes[TR_BUFFER_MEMORY];
  return memory->total_bytes + software->allocator_share * passing + software->allocator_bytes;
}

/* The reserve is for the runtime and for the allocator's gaps, which shrink as memory runs short.
 */
double tr_headroom_bytes(const tr_job *job, const tr_software *software,
                         const tr_step_memory *memory) {
  double with_reserve = memory->total_bytes + (double)tr_integer(job->row, TR_MEMORY_RESERVE);
  return job->machine->chip.memory_bytes - fmax(with_reserve, reserved_bytes_of(software, memory));
}

int64_t tr_whole_bytes(double bytes) {
  return (int64_t)fmax(fmin(bytes, 9e18), -9e18);
}

void tr_report_fit(tr_job *job, const tr_software *software, const tr_step_memory *memory) {
  double reserved_bytes = reserved_bytes_of(software, memory),
         headroom = tr_headroom_bytes(job, software, memory);
  tr_set_integer(job->row, TR_RESERVED_BYTES, tr_whole_bytes(reserved_bytes));
  tr_set_integer(job->row, TR_HEADROOM_BYTES, tr_whole_bytes(headroom));
  tr_set_integer(job->row, TR_FITS, headroom >= 0);
  tr_set_integer(job->row, TR_TIGHT, fabs(headroom) < software->memory_margin * reserved_bytes);
}
