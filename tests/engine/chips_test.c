/* Kernels and messages that share a chip, against answers worked out by hand. */
#include "tests/engine/script.h"

#include <stdio.h>

/* 100 SMs of 1 TFLOP/s, 1 TB/s of memory, a launch of 1 us, and ports of 400 GB/s. */
static tr_machine *round_gpu(void) {
  tr_machine *machine = TR_NEW(test_arena(), tr_machine);
  *machine = *ideal_on("[{topology: switch, size: 8, bandwidth: 400 GB/s, latency: 1 us}]");
  machine->chip.kind = TR_CHIP_GPU;
  machine->chip.memory_bandwidth = 1e12;
  machine->chip.gpu = (tr_gpu){.sms = 100,
                               .launch_s = 1e-6,
                               .stream_efficiency = 1,
                               .attention = {.flat_efficiency = 1},
                               .overlap = {.copy_efficiency = 1}};
  return machine;
}

/* Each takes 100 us on an idle chip. */
static const tr_kernel maths = {TR_KERNEL_ATTENTION, "maths", TR_ATTENTION_TIME,
                                .attention = {1, 1, 1, 5000, 5000, 100, 100}};
static const tr_kernel sweep = {TR_KERNEL_STREAM, "sweep", TR_OTHER_KERNEL_TIME,
                                .bytes = 100000000};

/* What stream i of every rank does: it sends to the next rank, then runs a kernel or a callee. */
static struct {
  double bytes;
  const tr_kernel *kernel;
  const tr_callee *callee;
} jobs[3];

static void do_job(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  if (jobs[at.stream].bytes)
    send_bytes(batch, (at.rank + 1) % plan->ranks, TR_NO_COUNTER, jobs[at.stream].bytes);
  if (jobs[at.stream].kernel)
    tr_run(batch, jobs[at.stream].kernel, NULL, 0);
  if (jobs[at.stream].callee)
    tr_call(batch, jobs[at.stream].callee, NULL, 0);
}

static tr_outcome run_on(const tr_machine *machine, const tr_plan *plan) {
  tr_outcome run = simulate(site_of(machine, (tr_placement){plan->ranks}), plan,
                            (tr_engine_options){.trace = true});
  int64_t spent_ps = 0;
  for (int account = 0; account < TR_ACCOUNT_COUNT; account++)
    spent_ps += run.spent_ps[account];
  cr_assert_eq(spent_ps, run.time_ps);
  return run;
}

#define assert_us(time_ps, want_us) assert_near((double)(time_ps) / 1e6, want_us, 1e-6)

static const char *critical_path(const tr_outcome *run) {
  static char names[200];
  for (int64_t i = 0, length = 0; i < run->trace->spans.count; i++) {
    const tr_span *span = &run->trace->spans.items[i];
    if (span->critical)
      length += snprintf(names + length, sizeof names - length, "%s: %s to %g; ", span->track,
                         span->name, (double)span->end_ps / 1e6);
  }
  return names;
}

Test(chips, kernels_that_fill_the_chip_take_turns_by_stream) {
  jobs[0].kernel = &maths;
  jobs[1].kernel = &sweep;
  tr_outcome run = run_on(round_gpu(), script(1, 2, do_job));
  assert_us(run.time_ps, 201);
  assert_us(run.spent_ps[TR_LAUNCH_TIME], 1);
  assert_us(run.spent_ps[TR_ATTENTION_TIME], 100);
  assert_us(run.memory_bound_ps, 100);
  cr_assert_str_eq(critical_path(&run),
                   "launches: maths to 1; SMs: maths to 101; SMs: sweep to 201; ");
}

static void run_maths_on_stream_1(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  (void)plan;
  if (at.stream == 1)
    tr_run(batch, &maths, NULL, 0);
}

Test(chips, a_callee_ranks_as_the_stream_that_called_it) {
  tr_plan *plan = script(1, 2, do_job);
  jobs[0].callee = tr_add_callee(test_arena(), plan, script(1, 2, run_maths_on_stream_1), TR_ALONE);
  jobs[1].kernel = &sweep;
  tr_outcome run = run_on(round_gpu(), plan);
  assert_holds(critical_path(&run), "maths to 101");
}

/* The small one has 25 SMs and so a quarter of the bandwidth, for 25 x 32,768 / 250e3 us. The other
 * has the rest until then, and then all. */
Test(chips, a_kernel_takes_the_sms_that_are_left) {
  jobs[0].kernel = &(tr_kernel){TR_KERNEL_STREAM, "small", TR_OTHER_KERNEL_TIME, .bytes = 25 << 15};
  jobs[1].kernel = &maths;
  tr_outcome run = run_on(round_gpu(), script(1, 2, do_job));
  assert_us(run.time_ps, 101 + 3.2768 / 4);
  assert_us(run.spent_ps[TR_OTHER_KERNEL_TIME], 0);
}

/* For 50 us a rank sends 400 GB/s and receives as much, so its kernel does only 10 MB. */
Test(chips, messages_take_memory_bandwidth_from_kernels) {
  jobs[0].kernel = &sweep;
  jobs[1].bytes = 20e6;
  assert_us(run_on(round_gpu(), script(2, 2, do_job)).time_ps, 1 + 50 + 90);
  jobs[0].kernel = &maths;
  assert_us(run_on(round_gpu(), script(2, 2, do_job)).time_ps, 101);
}

Test(chips, memory_bandwidth_limits_messages) {
  tr_machine *machine = round_gpu();
  machine->chip.memory_bandwidth = 400e9;
  jobs[0].bytes = 20e6;
  assert_us(run_on(machine, script(2, 1, do_job)).time_ps, 1 + 100);
}

static void send_20_mb(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  send_bytes(batch, (at.rank + 1) % plan->ranks, TR_NO_COUNTER, 20e6);
}

/* The collective holds 20 SMs for 51 us. The kernel does 40% in the last 50 of them. */
Test(chips, a_collective_holds_its_sms_and_its_scratch_until_it_ends) {
  tr_machine *machine = round_gpu();
  machine->library = (tr_library){.protocol_count = 1, .sms = 20};
  machine->library.protocols[0].kind = TR_SIMPLE;
  machine->levels[0].fitted = (tr_level_fit){.efficiency = 1};
  tr_plan *plan = script(2, 2, do_job), *collective = script(2, 1, send_20_mb);
  collective->launch = TR_LAUNCH_COLLECTIVE;
  collective->transport.bytes = 20e6;
  tr_add_scratch(collective, (tr_buffer){"staging", 10, 10, 2});
  tr_add_argument(plan, (tr_buffer){"data", 5, 1, 1});
  jobs[0].kernel = &maths;
  jobs[1].callee = tr_add_callee(test_arena(), plan, collective, (tr_group){1, 2});
  tr_outcome run = run_on(machine, plan);
  assert_us(run.time_ps, 51 + 60);
  cr_assert_eq(run.peak_bytes, 205);
}

Test(chips, copies_share_the_copy_engines) {
  tr_machine *machine = round_gpu();
  machine->chip.gpu.copy_engines = 2;
  machine->chip.gpu.copy_engine_bandwidth = 100e9;
  for (int copies = 1; copies <= 3; copies++) {
    jobs[copies - 1].bytes = 1e6;
    tr_plan *plan = script(2, copies, do_job);
    plan->transport.carrier = TR_BY_COPY_ENGINE;
    assert_us(run_on(machine, plan).time_ps, copies < 3 ? 11 : 16);
  }
}

/* Rank 0 computes and then sends; rank 1 waits for that as a bubble, and then computes. */
static void two_stages(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  (void)plan;
  if (at.rank == 1)
    tr_await_as(batch, TR_BUBBLE_TIME, 0, 1);
  tr_run(batch, &maths, NULL, 0);
  if (at.rank == 0)
    send_bytes(batch, 1, 0, 4e6)->account = TR_PIPELINE_TRAFFIC_TIME;
}

Test(chips, each_moment_of_the_last_rank_goes_to_one_account) {
  tr_outcome run = run_on(round_gpu(), script(2, 1, two_stages));
  cr_assert_eq(run.last_rank, 1);
  assert_us(run.spent_ps[TR_BUBBLE_TIME], 101);
  assert_us(run.spent_ps[TR_PIPELINE_TRAFFIC_TIME], 11);
  tr_summary summary = tr_summarise(&run, 2);
  assert_near(summary.compute_s, 100e-6, 1e-9);
  assert_near(summary.overhead_s, 102e-6, 1e-9);
  cr_assert_eq(summary.bytes_per_rank, 2e6);
  cr_assert_str_eq(critical_path(&run),
                   "launches: maths to 1; SMs: maths to 101; fabric.0 link: "
                   "script to 112; launches: maths to 113; SMs: maths to 213; ");
}
