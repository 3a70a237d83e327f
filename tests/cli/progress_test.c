/* What long commands show on a terminal. A task is drawn as it begins, so no test waits. */
#include "model/base/file.h"
#include "model/base/inputs.h"
#include "model/base/task.h"
#include "tests/import/support.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define WIPE "\r\033[K"
#define RUN                                                                                        \
  SMALL_LLAMA "world_size=8 micro_batch_size=1 global_batch_size=8 tensor_model_parallel_size=8 "

/* What the command writes to a terminal as its standard error. Its output goes to `out`. */
static const char *on_terminal(const char *arguments) {
  int screen = posix_openpt(O_RDWR | O_NOCTTY);
  cr_assert(screen >= 0 && !grantpt(screen) && !unlockpt(screen));
  int terminal = open(ptsname(screen), O_RDWR | O_NOCTTY);
  FILE *command = popen(tr_format(test_arena(), "cd '%s' && '%s' %s >out 2>%s", scratch_path(""),
                                  TR_PROGRAM, arguments, ptsname(screen)),
                        "r");
  cr_assert(terminal >= 0 && command);
  tr_string shown = {test_arena()};
  char block[4096];
  for (ssize_t count; (count = read(screen, block, sizeof block)) > 0;) {
    tr_concat_bytes(&shown, block, count);
    if (terminal >= 0) /* it has kept the line open until the command took it */
      close(terminal);
    terminal = -1;
  }
  pclose(command);
  close(screen);
  return tr_string_text(&shown);
}

/* The last bar is wiped, and off a terminal there is none. Either way the output is the same. */
static void assert_shows(const char *arguments, const char *task) {
  outcome piped = tilerank("%s", arguments);
  cr_assert_eq(piped.status, 0, "%s", piped.err);
  cr_assert_not(strchr(piped.err, '\r'));
  const char *shown = on_terminal(arguments), *last = shown;
  assert_holds(shown, task);
  for (const char *bar = shown; (bar = strstr(bar, "\r[")); bar++)
    last = bar;
  assert_holds(last, WIPE);
  cr_assert_str_eq(tr_read_text(test_arena(), scratch_path("out"), &(tr_error){0}), piped.out);
}

static void write_log(void) {
  scratch_file("a.log", tr_format(test_arena(), "%s%s%s", argument_list(RUN),
                                  iteration_line(1, 9000, 8), iteration_line(2, 900, 8)));
}

Test(progress, of_the_commands_that_read_runs) {
  write_log();
  assert_shows("import a.log", "reading 1 file");
  assert_shows("diagnose a.log --machine h100-sxm --fidelity estimate",
               "estimating single changes");
  scratch_file("a.csv", tilerank("import a.log --machine h100-sxm").out);
  assert_shows("predict a.csv --fidelity estimate", "predicting 1 row");
  assert_shows("calibrate a.csv --framework megatron -o ours.yaml", "fitting the times");
}

Test(progress, of_a_fit_to_a_machine) {
  tr_string rows = {test_arena()};
  tr_concat(&rows, "op,m,n,k,time_us\n");
  for (int i = 1; i <= 8; i++)
    tr_concat(&rows, "gemm,%d,4096,4096,%d\n", 1024 * i, 60 * i);
  scratch_file("a.csv", rows.bytes);
  assert_shows("calibrate a.csv --machine h100-sxm -o ours.yaml", "probing the parameters");
}

Test(progress, of_the_commands_that_read_databases) {
  tilerank("sim gemm --machine ideal --m 64 --n 64 --k 64 --db a.db");
  tilerank("sim gemm --machine ideal --m 128 --n 64 --k 64 --db b.db");
  assert_shows("merge all.db a.db b.db", "merging");
  assert_shows("plot all.db --x m --y time_us -o a.svg", "drawing");
  assert_shows("report all.db -o a.html", "writing the report");
}

/* On a terminal, sim answers on another thread. */
Test(progress, sim_gives_the_same_answer_and_the_same_refusal) {
  assert_shows("sim broadcast --machine h100-sxm --ranks 16 --bytes 1MiB --timeline a.svg",
               "drawing");
  assert_holds(on_terminal("sim broadcast --machine h100-sxm --ranks 64"), "bytes");
}

Test(progress, a_message_takes_the_place_of_the_bar) {
  assert_holds(on_terminal("import missing.log"), WIPE "tilerank: missing.log");
}

static void keep_share(void *share, const char *name, double told) {
  *(double *)share = name ? told : -1;
}

Test(progress, parts_add_up_and_never_fall_back) {
  tr_arena *arena = tr_arena_new(test_arena());
  double share = 0;
  tr_watch_inputs(arena, NULL, NULL);
  tr_follow_tasks(arena, keep_share, &share);
  tr_begin_task(arena, "work");
  tr_advance_task(arena, 5, 0);
  cr_assert(isnan(share));
  tr_begin_part(arena, 2, 4, 8);
  cr_assert_eq(share, 0.25);
  tr_advance_task(arena, 1, 2);
  cr_assert_eq(share, 0.5);
  tr_advance_task(arena, 0, 2); /* as when the engine starts on another candidate */
  cr_assert_eq(share, 0.5);
  tr_advance_task(arena, 9, 2); /* or outlasts its estimate */
  cr_assert_eq(share, 0.75);
  tr_end_task(arena);
  tr_advance_task(arena, 1, 2);
  cr_assert_eq(share, -1);
}
