#include "model/base/file.h"
#include "model/base/units.h"
#include "tests/import/support.h"

#define WASTEFUL                                                                                   \
  SMALL_LLAMA                                                                                      \
  "world_size=16 micro_batch_size=1 global_batch_size=64 tensor_model_parallel_size=8 "            \
  "sequence_parallel=True use_distributed_optimizer=True recompute_granularity=full"
#define ON_H100 " --machine h100-sxm"

static void write_log(const char *settings, double time_ms, const char *rest) {
  scratch_file("a.log", tr_format(test_arena(), "%s%s%s%s", argument_list(settings),
                                  iteration_line(1, 1e6, 64),
                                  time_ms > 0 ? iteration_line(2, time_ms, 64) : "", rest));
}

static const tr_node *item(const tr_node *json, const char *list, int index) {
  const tr_node *found = tr_node_item(tr_node_get(json, list), index);
  cr_assert(found, "%s has no item %d", list, index);
  return found;
}

static const tr_node *ask_with(const tr_node *set) {
  return sim_row(import("a.log").rows[0], set, ON_H100);
}

Test(diagnose, each_change_fits_and_takes_what_sim_says) {
  write_log(WASTEFUL, 4000, "");
  const tr_node *json = tilerank_json("diagnose a.log" ON_H100),
                *changes = tr_node_get(json, "changes");
  double own_us = number_at(ask_with(NULL), "time_us"), gain_before = INFINITY;
  cr_assert_eq(number_at(json, "measured_us"), 4e6);
  assert_near(number_at(json, "predicted_us"), own_us, 1e-9);
  tr_string flags = {test_arena()};
  for (int i = 0; i < changes->children.count; i++) {
    const tr_node *change = changes->children.items[i],
                  *answer = ask_with(tr_node_get(change, "set"));
    assert_near(number_at(change, "predicted_us"), number_at(answer, "time_us"), 1e-9);
    assert_near(number_at(change, "gain_pct"), 100 * (own_us / number_at(answer, "time_us") - 1),
                1e-6);
    cr_assert_str_eq(text_at(answer, "fits"), "true");
    cr_assert_leq(number_at(change, "gain_pct"), gain_before);
    gain_before = number_at(change, "gain_pct");
    if (!strcmp(text_at(change, "single"), "true"))
      tr_concat(&flags, "%s\n", text_at(change, "flags"));
  }
  cr_assert_str_eq(text_at(item(json, "changes", 0), "single"), "false");
  assert_holds(flags.bytes, "drop --recompute-granularity");
  assert_holds(flags.bytes, "--tensor-model-parallel-size ");
  assert_holds(flags.bytes, "--overlap-grad-reduce");
}

Test(diagnose, it_tells_a_slow_run_from_a_slow_layout) {
  write_log(WASTEFUL, 1, "");
  double predicted_ms = number_at(ask_with(NULL), "time_us") / 1e3;
  write_log(WASTEFUL, predicted_ms, "");
  const char *text = tilerank("diagnose a.log" ON_H100).out;
  assert_holds(text, "as fast as its layout allows");
  assert_holds(text, "The layout is slow");
  cr_assert_lt(strstr(text, "Single changes"), strstr(text, "The best layout"));
  cr_assert_not(strstr(text, "all_reduce_perf"));
  write_log(WASTEFUL, 2 * predicted_ms, "");
  text = tilerank("diagnose a.log" ON_H100).out;
  assert_holds(text, "The run is slow for its layout");
  assert_holds(text, "100%");
  assert_holds(text, "all_reduce_perf");
  assert_holds(text, "4096x1792x4096");
  assert_holds(text, "--use-pytorch-profiler");
}

Test(diagnose, a_run_that_does_not_fit_gets_changes_that_do) {
  write_log(SMALL_LLAMA "world_size=16 micro_batch_size=1 global_batch_size=64", 0,
            "CUDA out of memory\n");
  const tr_node *json = tilerank_json("diagnose a.log" ON_H100);
  assert_holds(item(json, "findings", 0)->text, "ran out of memory");
  for (int i = 0; i < 2; i++)
    cr_assert_lt(number_at(item(json, "changes", i), "peak_memory_bytes"), 80.0 * (1 << 30));
}

Test(diagnose, a_row_serves_as_well_as_its_log) {
  write_log(WASTEFUL, 4000, "");
  scratch_file("a.csv", tilerank("import a.log").out);
  cr_assert_str_eq(tilerank("diagnose - < a.csv" ON_H100).out,
                   tilerank("diagnose a.log" ON_H100).out);
  const tr_node *on_32 = tilerank_json("diagnose a.csv --ranks 32 --fidelity estimate" ON_H100);
  cr_assert_eq(number_at(tr_node_get(on_32, "step"), "ranks"), 32);
  assert_refused("diagnose a.log -o none/a.html" ON_H100, "its folder does not exist");
  assert_refused("compare a.log" ON_H100, "`tilerank import` makes");
  assert_refused("diagnose a.log", "--machine is required");
  assert_refused("diagnose a.log a.csv" ON_H100, "2 runs");
  assert_refused("diagnose a.log -o a.log" ON_H100, ".html");
  scratch_file("b.csv", "op,m,n,k,time_us\ngemm,8,8,8,1\n");
  assert_refused("diagnose b.csv" ON_H100, "one row, of the op step");
}

/* In each of two steps every rank multiplies for 100 us, or the slow one for 400, and all leave the
 * sum together at 450. Then they are idle until 1000. */
static void write_traces(int slow_rank, int world) {
  for (int rank = 0; rank < 4; rank++) {
    trace t = {0};
    double gemm_us = rank == slow_rank ? 400 : 100;
    for (int step = 0; step < 3; step++)
      add_operator(&t, "ProfilerStep#1", 1000 * step, 999, "");
    for (int step = 0; step < 2; step++) {
      add_call(&t, "aten::mm", shapes("[1024, 1024], [1024, 1024]", "c10::BFloat16", ""), "gemm<b>",
               1000 * step, gemm_us);
      add_kernel(&t, "ncclDevKernel_AllReduce", 1000 * step + 5, 1000 * step + gemm_us,
                 450 - gemm_us, collective("allreduce", 512, 512, 4, "[0, 1, 2, 3]"));
    }
    scratch_file(tr_format(test_arena(), "%d.json", rank), trace_text(&t, rank, world));
  }
}

Test(diagnose, traces_show_the_kernels_the_gaps_and_the_late_rank) {
  write_traces(2, 4);
  const tr_node *json = tilerank_json("diagnose ?.json" ON_H100), *gemm = item(json, "kernels", 0);
  double gemm_us =
      number_at(tilerank_json("sim gemm --m 1024 --n 1024 --k 1024" ON_H100), "time_us");
  cr_assert_not(tr_node_get(json, "changes"));
  assert_near(number_at(gemm, "measured_us"), 175, 1e-9);
  assert_near(number_at(gemm, "predicted_us"), gemm_us, 1e-9);
  assert_near(number_at(item(json, "kinds", 0), "measured_us"), 350, 1e-9);
  assert_near(number_at(item(json, "kinds", 1), "measured_us"), 100, 1e-9);
  assert_near(number_at(item(json, "gaps", 0), "idle_us"), 550, 1e-9);
  cr_assert_eq(number_at(json, "late_rank"), 2);
  assert_near(number_at(item(json, "ranks", 0), "others_waited_us"), 3 * 2 * 300, 1e-6);
  assert_near(number_at(item(json, "ranks", 1), "waited_us"), 2 * 300, 1e-6);
  assert_holds(tilerank("diagnose ?.json" ON_H100).out, "The others wait for rank 2, 600 us each");
  assert_holds(tilerank("diagnose ?.json" ON_H100).out, "Kernels with 100% of the kernel time");
  assert_holds(tilerank("diagnose 0.json --machine a100-sxm").err, "taken on NVIDIA H100");
  write_traces(-1, 4);
  cr_assert_not(tr_node_get(tilerank_json("diagnose ?.json" ON_H100), "late_rank"));
}

Test(diagnose, beside_a_log_a_trace_gives_a_step_by_kind_and_the_page_keeps_text_as_text) {
  write_log(WASTEFUL, 4000, "");
  write_traces(2, 4);
  assert_refused("diagnose a.log 0.json" ON_H100, "files of one job");
  write_traces(2, 16);
  const tr_node *json = tilerank_json("diagnose a.log ?.json -o a.html" ON_H100);
  const double measured_us[] = {175, 0, 0, 275, 275};
  double predicted_us = 0;
  for (int kind = 0; kind < 5; kind++) {
    assert_near(number_at(item(json, "kinds", kind), "measured_us"), measured_us[kind], 1e-9);
    predicted_us += number_at(item(json, "kinds", kind), "predicted_us");
  }
  assert_near(predicted_us, number_at(json, "predicted_us"), 1e-6);
  const char *page = tr_read_text(test_arena(), scratch_path("a.html"), &(tr_error){0});
  assert_holds(page, "<svg");
  assert_holds(page, "The others wait for rank 2");
  assert_holds(page, "gemm&#60;b&#62;");
}

Test(diagnose, flags_are_those_of_the_runs_framework_with_their_environment) {
  scratch_file("a.toml", "[model]\nflavor = '8B'\n[training]\nlocal_batch_size = 1\nseq_len = "
                         "4096\n[activation_checkpoint]\nmode = 'full'\n");
  assert_holds(tilerank("diagnose a.toml --ranks 8" ON_H100).out,
               "--activation_checkpoint.mode none");
  write_log(SMALL_LLAMA "world_size=16 micro_batch_size=1 global_batch_size=64", 0,
            "CUDA out of memory\n");
  assert_holds(tilerank("diagnose a.log" ON_H100).out,
               "CUDA_DEVICE_MAX_CONNECTIONS=1 --tensor-model-parallel-size");
}

static bool sets_all_of(const tr_node *set, const tr_node *other) {
  for (int64_t i = 0; i < other->children.count; i++) {
    const tr_node *field = other->children.items[i];
    if (!tr_node_get(set, field->key) || strcmp(text_at(set, field->key), field->text) != 0)
      return false;
  }
  return true;
}

/* Here overlap needs sequence parallelism, and gains less with it than that does alone. */
Test(diagnose, no_change_adds_to_a_better_one_or_says_a_thing_twice) {
  write_log(SMALL_LLAMA "world_size=16 micro_batch_size=1 global_batch_size=64 "
                        "tensor_model_parallel_size=8 use_distributed_optimizer=True "
                        "recompute_granularity=full",
            4000, "");
  const tr_node *json = tilerank_json("diagnose a.log" ON_H100);
  for (int i = 0; i < tr_node_length(tr_node_get(json, "changes")); i++) {
    const tr_node *change = item(json, "changes", i);
    const char *flags = text_at(change, "flags");
    cr_assert_not(strstr(flags, "unset CUDA") && strstr(flags, "drop CUDA"), "%s", flags);
    for (int better = 0; better < i; better++)
      cr_assert_not(sets_all_of(tr_node_get(change, "set"),
                                tr_node_get(item(json, "changes", better), "set")),
                    "%s", flags);
  }
}

Test(diagnose, the_memory_that_is_quoted_is_the_chips) {
  write_log(WASTEFUL, 0, "CUDA out of memory\n");
  const char *size =
      tr_format_rounded(test_arena(), built_in_machine("h100-sxm")->chip.memory_bytes, TR_IN_BYTES);
  assert_holds(
      item(tilerank_json("diagnose a.log --fidelity estimate" ON_H100), "findings", 0)->text,
      tr_format(test_arena(), " of %s.", size));
}
