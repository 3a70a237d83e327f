/* The public API. The ideal machine's links have 1 us and 50 GB/s: 20 us a megabyte. */
#include "tests/support/support.h"
#include "tilerank/schedule.h"

#include <pthread.h>
#include <stdio.h>

static tr_error error;
static tr_machine *machine;
static tr_query *query;

static void set_up(void) {
  machine = tr_open_machine("ideal", (const char *[]){"fabric.0.latency=2 us", NULL}, &error);
  query = tr_query_new("all-gather", &error);
  cr_assert(machine && query && tr_query_set_integer(query, "ranks", 4, &error) &&
            tr_query_set(query, "bytes", "4MB", &error));
}

static void tear_down(void) {
  tr_query_free(query);
  tr_close_machine(machine);
}

TestSuite(api, .init = set_up, .fini = tear_down);

Test(api, a_result_outlives_its_query_and_machine) {
  tr_result *result = tr_query_ask(query, machine, TR_VERIFY, &error);
  tear_down();
  query = NULL, machine = NULL;
  assert_near(tr_result_number(result, "time_us"), 3 * (2 + 20), 1e-9);
  cr_assert_eq(tr_result_number(result, "verified"), 1);
  cr_assert_str_eq(tr_result_text(result, "chosen_algorithm"), "ring");
  cr_assert_str_eq(tr_result_text(result, "bytes"), "4000000");
  cr_assert(isnan(tr_result_number(result, "mfu")) && isnan(tr_result_number(result, "nothing")));
  cr_assert_null(tr_result_text(result, "mfu"));
  assert_holds(tilerank("sim all_gather --machine ideal --ranks 4 --bytes 4MB --verify --json "
                        "--set 'fabric.0.latency=2 us'")
                   .out,
               tr_result_json(result));
  tr_result_free(result);
}

Test(api, mistakes_are_named) {
  cr_assert_null(tr_open_machine("h100-sxn", NULL, &error));
  assert_holds(error.message, "h100-sxm");
  cr_assert_null(tr_open_machine("ideal", (const char *[]){"fabric.0.latency", NULL}, &error));
  assert_holds(error.message, "PATH=VALUE");
  cr_assert_null(tr_query_new("gem", &error));
  assert_holds(error.message, "'gemm'");
  cr_assert_not(tr_query_set(query, "byts", "1", &error));
  assert_holds(error.message, "did you mean 'bytes'");
  cr_assert(tr_query_set(query, "bytes", NULL, &error));
  cr_assert_null(tr_query_ask(query, machine, 0, &error));
  assert_holds(error.message, "bytes is required");
}

static void *ask_often(void *time_us) {
  for (int i = 0; i < 50; i++) {
    tr_error own_error;
    tr_result *result = tr_query_ask(query, machine, 0, &own_error);
    *(double *)time_us += tr_result_number(result, "time_us");
    tr_result_free(result);
  }
  return NULL;
}

Test(api, threads_share_a_query_and_a_machine) {
  pthread_t threads[4];
  double sums_us[4] = {0};
  for (int i = 0; i < 4; i++)
    pthread_create(&threads[i], NULL, ask_often, &sums_us[i]);
  for (int i = 0; i < 4; i++) {
    pthread_join(threads[i], NULL);
    assert_near(sums_us[i], 50 * 66, 1e-9);
  }
}

Test(api, a_sweep_runs_once) {
  const char *file = scratch_file("s.yaml", "op: gemm\nmachine: ideal\nm: [1, 2, 3]\nn: 8\nk: 8\n");
  tr_sweep_counts counts;
  cr_assert(tr_run_sweep(file, scratch_path("s.db"), 2, &counts, &error), "%s", error.message);
  cr_assert_eq(counts.answered, 3);
  cr_assert(tr_run_sweep(file, scratch_path("s.db"), 1, &counts, &error));
  cr_assert(counts.answered == 0 && counts.known == 3);
  cr_assert_not(tr_run_sweep(file, scratch_path("s.db"), 0, NULL, &error));
}

typedef enum { SOUND, WRONG_PLACE, NO_WAIT, WAITS_TOO_LONG, OUTSIDE, DECLINES } fault;

static void write_all_gather(tr_program *program, void *context) {
  fault planted = *(const fault *)context;
  int ranks = tr_program_ranks(program);
  tr_area data = tr_program_argument(program, 0);
  data.rows -= data.rows % ranks * (planted == WRONG_PLACE);
  data.row += planted == OUTSIDE;
  if (planted == DECLINES)
    tr_program_decline(program, "it needs a full moon");
  for (int rank = 0; rank < ranks; rank++) {
    tr_area own = tr_program_block(data, rank, ranks);
    tr_program_select(program, rank, 0);
    for (int hop = 1; hop < ranks; hop++)
      tr_program_put(program, own, (rank + hop) % ranks, own, TR_STORE, 0);
    tr_program_wait(program, 0, planted == NO_WAIT ? 0 : ranks - 1 + (planted == WAITS_TOO_LONG));
  }
}

static tr_result *ask_with(fault planted) {
  cr_assert(tr_query_set_schedule(query, "mine", write_all_gather, &planted, &error));
  return tr_query_ask(query, machine, TR_VERIFY, &error);
}

Test(api, a_schedule_of_ones_own_is_proved_and_timed) {
  tr_result *result = ask_with(SOUND);
  cr_assert(result, "%s", error.message);
  cr_assert_str_eq(tr_result_text(result, "chosen_algorithm"), "mine");
  assert_near(tr_result_number(result, "time_us"), 3 * (2 + 20), 1e-9);
  cr_assert_eq(tr_result_number(result, "messages"), 12);
  cr_assert_eq(tr_result_number(result, "verified"), 1);
  tr_result_free(result);
}

Test(api, a_faulty_schedule_is_caught) {
  const char *const messages[] = {[WRONG_PLACE] = "verification failed",
                                  [NO_WAIT] = "verification failed",
                                  [WAITS_TOO_LONG] = "waits",
                                  [OUTSIDE] =
                                      "schedule mine: rank 3, stream 0: 1000000x1 at row 3000001",
                                  [DECLINES] = "full moon"};
  for (fault planted = WRONG_PLACE; planted <= DECLINES; planted++) {
    cr_assert_null(ask_with(planted));
    assert_holds(error.message, messages[planted]);
  }
  cr_assert_eq(error.status, TR_IMPOSSIBLE);
}

Test(api, the_error_may_be_null_and_a_failed_handle_is_refused) {
  cr_assert_null(tr_open_machine("nothing", NULL, NULL));
  cr_assert_null(tr_query_new("nothing", NULL));
  cr_assert_not(tr_query_set(query, "ranks", "many", NULL));
  cr_assert_not(tr_run_sweep("nothing", scratch_path("a.db"), 1, NULL, NULL));
  cr_assert_not(tr_query_set(NULL, "ranks", "8", NULL));
  cr_assert_null(tr_query_ask(query, NULL, 0, &error));
  assert_holds(error.message, "the machine is NULL");
  cr_assert(isnan(tr_result_number(NULL, "time_us")));
  tr_result *result = tr_query_ask(query, machine, 0, NULL);
  assert_near(tr_result_number(result, "time_us"), 3 * (2 + 20), 1e-9);
  tr_result_free(result);
}

Test(api, explores_as_the_program_does_and_can_be_stopped) {
  tr_query *step = tr_query_new("step", &error);
  cr_assert(tr_query_set(step, "model", "llama3-8b", &error) &&
            tr_query_set(step, "seq", "512", &error) &&
            tr_query_set(step, "global_batch", "4", &error));
  tr_stop *stop = tr_stop_new();
  tr_explore_request request = {"h200-sxm", "2", .top = 1, .stop = stop};
  tr_result *result = tr_query_explore(step, &request, &error);
  cr_assert(result, "%s", error.message);
  cr_assert_eq(tr_result_number(result, "fits"), 1);
  assert_holds(tilerank("explore --model llama3-8b --seq 512 --global-batch 4 --machine h200-sxm "
                        "--ranks 2 --top 1 --json")
                   .out,
               tr_result_json(result));
  tr_stop_request(stop);
  cr_assert_null(tr_query_explore(step, &request, &error));
  assert_holds(error.message, "interrupted");
  tr_result_free(result);
  tr_stop_free(stop);
  tr_query_free(step);
}

Test(api, predicts_a_file) {
  const char *path = scratch_file("a.csv", "op,ranks,bytes,mine\nall_gather,4,4MB,x\n");
  tr_result *result = tr_predict_file(path, "ideal", NULL, NULL, &error);
  assert_holds(tr_result_json(result), "\"predicted_us\": 63.0");
  assert_holds(tr_result_json(result), "without effect on the predictions: mine");
  tr_result_free(result);
}

Test(api, every_field_that_it_lists_for_an_op_can_be_set) {
  tr_field_info field;
  int presets = 0;
  for (int op = 0; tr_op_name(op); op++) {
    tr_query *own = tr_query_new(tr_op_name(op), &error);
    for (int i = 0; tr_describe_field(tr_op_name(op), i, &field); i++) {
      presets += field.preset != NULL;
      cr_assert(!strcmp(field.name, "machine") ||
                    tr_query_set(own, field.name, field.preset, &error),
                "%s", error.message);
    }
    tr_query_free(own);
  }
  cr_assert_gt(presets, 50);
  cr_assert_not(tr_describe_field("nothing", 0, &field));
}

/* More models than the machine remembers, so that it also forgets. */
Test(api, what_a_machine_remembers_changes_no_answer) {
  tr_query *step = tr_query_new("step", &error);
  cr_assert(tr_query_set(step, "seq", "64", &error) && tr_query_set(step, "ranks", "2", &error) &&
            tr_query_set(step, "global_batch", "2", &error));
  for (int i = 0; i < 40; i++) {
    char config[256];
    snprintf(config, sizeof config,
             "{\"model_type\": \"llama\", \"vocab_size\": 256, \"num_hidden_layers\": 1,"
             " \"hidden_size\": 64, \"intermediate_size\": %d, \"num_attention_heads\": 2}",
             64 * (1 + i * i % 37 + i / 4));
    cr_assert(tr_query_set(step, "model", scratch_file("config.json", config), &error));
    tr_machine *fresh =
        tr_open_machine("ideal", (const char *[]){"fabric.0.latency=2 us", NULL}, &error);
    tr_result *alone = tr_query_ask(step, fresh, 0, &error);
    cr_assert(alone, "%s", error.message);
    for (int again = 0; again < 2; again++) {
      tr_result *result = tr_query_ask(step, machine, 0, &error);
      cr_assert_str_eq(tr_result_json(result), tr_result_json(alone));
      tr_result_free(result);
    }
    tr_result_free(alone);
    tr_close_machine(fresh);
  }
  tr_query_free(step);
}
