#include "tests/support/support.h"
#include "tilerank/schedule.h"

static void pass_to_next(tr_program *program, void *context) {
  int ranks = tr_program_ranks(program);
  for (int rank = 0; rank < ranks; rank++) {
    tr_program_select(program, rank, 0);
    tr_program_put(program, tr_program_argument(program, 0), (rank + 1) % ranks,
                   tr_program_argument(program, 1), TR_STORE, 0);
    tr_program_wait(program, 0, 1);
  }
  (void)context;
}

/* One message of 1 us + 1 MB / 50 GB/s. */
Test(custom, a_sendrecv_of_ones_own_is_timed_and_proved) {
  tr_error error;
  tr_machine *machine = tr_open_machine("ideal", NULL, &error);
  tr_query *query = tr_query_new("sendrecv", &error);
  cr_assert(tr_query_set(query, "ranks", "3", &error) &&
                tr_query_set(query, "bytes", "1MB", &error) &&
                tr_query_set_schedule(query, "own", pass_to_next, NULL, &error),
            "%s", error.message);
  tr_result *result = tr_query_ask(query, machine, TR_VERIFY, &error);
  cr_assert(result, "%s", error.message);
  assert_near(tr_result_number(result, "time_us"), 21, 1e-9);
  tr_result_free(result);
  tr_query_free(query);
  tr_close_machine(machine);
}
