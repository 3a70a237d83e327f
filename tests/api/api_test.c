/* The public API. The ideal machine's links have 1 us and 50 GB/s: 20 us a megabyte. */
#include "tests/support/support.h"
#include "tilerank/schedule.h"

#include <pthread.h>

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
