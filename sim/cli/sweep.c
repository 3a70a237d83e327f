/* tilerank sweep: runs a sweep file into a database, or writes the Slurm script that does. */
#include "model/base/file.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/cli/command.h"
#include "sim/cli/print.h"
#include "sim/cli/progress.h"
#include "sim/study/sweep/overlap.h"
#include "sim/study/sweep/slurm.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CURVES_SHOWN = 40, USUAL_ARRAY_LIMIT = 1000 };

static atomic_bool interrupted; /* a signal handler has nowhere else to write */

static void on_interrupt(int signal) {
  (void)signal;
  interrupted = true;
}

/* The first signal lets the points in hand finish; a second one ends the program at once. */
static void catch_signals(void) {
  struct sigaction action = {.sa_handler = on_interrupt,
                             .sa_flags = (int)SA_RESETHAND | SA_RESTART};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
}

static bool read_shard(tr_arena *arena, const char *text, tr_shard *shard, tr_error *error) {
  const char *slash = strchr(text, '/');
  int64_t index, count;
  if (!slash || !tr_parse_integer(slash + 1, 1, TR_MAX_SHARDS, &count, error) ||
      !tr_parse_integer(tr_copy_text(arena, text, (size_t)(slash - text)), 0, count - 1, &index,
                        error))
    return tr_refuse(error,
                     "--shard takes I/N, such as 0/4, with I from 0 to N - 1 and N at most %d; "
                     "not '%.100s'",
                     TR_MAX_SHARDS, text);
  *shard = (tr_shard){(int)index, (int)count};
  return true;
}

static void print_tally(const char *database, const tr_tally *tally, double seconds) {
  tr_print_notices(tally->notes.items, tally->notes.count);
  int64_t points = tally->answered + tally->infeasible + tally->known;
  tr_print_notice("%s: %" PRId64 " point%s in %.2f s: %" PRId64 " answered, %" PRId64
                  " infeasible, %" PRId64 " already stored",
                  database, points, points == 1 ? "" : "s", seconds, tally->answered,
                  tally->infeasible, tally->known);
  if (tally->infeasible)
    tr_print_notice("the first infeasible one: %s", tally->first_reason);
}

static bool print_overlap(tr_arena *arena, const tr_sweep *sweep, const tr_tally *tally,
                          const char *database, tr_error *error) {
  tr_node *curves = tr_overlap_summary(arena, sweep, tally, database, MOST_CURVES_SHOWN + 1, error);
  if (!curves || !curves->children.count)
    return curves;
  bool cut = curves->children.count > MOST_CURVES_SHOWN;
  curves->children.count -= cut;
  puts("Where overlap starts to pay: from this m on, the best overlapped schedule beats serial.\n");
  tr_print_table(arena, curves);
  if (cut)
    puts("and more, which `tilerank plot` can show");
  return true;
}

static bool run_here(tr_arena *arena, const tr_sweep *sweep, const char *database,
                     tr_sweep_options options, tr_error *error) {
  tr_progress progress =
      tr_progress_start(tr_ceil_div(sweep->points, options.shard.count), sweep->points_are_exact);
  options.stop = &interrupted;
  options.report = tr_progress_update;
  options.context = &progress;
  catch_signals();
  tr_tally tally;
  bool ran = tr_sweep_run(arena, sweep, database, &options, &tally, error);
  double seconds = tr_progress_finish(&progress);
  if (ran || tally.answered || tally.infeasible)
    print_tally(database, &tally, seconds);
  if (!ran)
    return false;
  if (!tally.finished)
    return tr_fail(error, "interrupted; the same command goes on from here");
  return options.shard.count > 1 || print_overlap(arena, sweep, &tally, database, error);
}

static bool write_script(tr_arena *arena, tr_slurm_job job, const char *path, tr_error *error) {
  char program[PATH_MAX], folder[PATH_MAX];
  job.program = realpath("/proc/self/exe", program) ? program : "tilerank";
  job.folder = getcwd(folder, sizeof folder);
  if (!job.folder)
    return tr_fail(error, "cannot find the working directory: %s", strerror(errno));
  if (job.shards > USUAL_ARRAY_LIMIT)
    tr_print_notice("most clusters refuse an array of over %d tasks; `scontrol show config` gives "
                    "this one's MaxArraySize",
                    USUAL_ARRAY_LIMIT);
  const char *script = tr_slurm_script(arena, &job);
  if (path)
    return tr_write_text(arena, path, script, error);
  fputs(script, stdout);
  return true;
}

static bool run_sweep(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  const char *shard = tr_option_value(arguments, "shard"),
             *script = tr_option_value(arguments, "o");
  const char *database = tr_required_option(arguments, "db", error);
  int shards = 0;
  if (!database || !tr_integer_option(arguments, "slurm", 1, TR_MAX_SHARDS, &shards, error))
    return false;
  if (shards && shard)
    return tr_refuse(error, "--slurm gives each task its shard; leave out --shard");
  if (script && !shards)
    return tr_refuse(error, "-o names the script of --slurm; the results go to --db");
  tr_sweep_options options = {
      .threads = shards ? 1 : tr_usual_threads(), .shard = {0, 1}, .without_log = shard};
  if (!tr_integer_option(arguments, "threads", 1, TR_MAX_THREADS, &options.threads, error) ||
      (shard && !read_shard(arena, shard, &options.shard, error)))
    return false;
  const tr_sweep *sweep = tr_sweep_load(arena, arguments->operands.items[0], error);
  if (!sweep)
    return false;
  tr_slurm_job job = {
      .sweep = sweep->name, .database = database, .shards = shards, .threads = options.threads};
  return shards ? write_script(arena, job, script, error)
                : run_here(arena, sweep, database, options, error);
}

static bool print_format(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  (void)arguments, (void)error;
  fputs("\nA sweep file is a question whose fields may be lists, ranges or `all`:\n\n"
        "  op: ag_matmul\n"
        "  machine: [h100-sxm, a100-sxm]\n"
        "  ranks: [2, 4, 8]\n"
        "  m: {from: 512, to: 32768, times: 2}    # or step:\n"
        "  schedule: all\n"
        "  cases: [{n: 28672, k: 8192}, {n: 14336, k: 4096}]\n"
        "  set: {fabric.0.bandwidth: [200 GB/s, 450 GB/s]}\n\n"
        "built-in studies:",
        stdout);
  for (const char *const *name = tr_study_names(arena); *name; name++)
    printf(" %s", *name);
  putchar('\n');
  return true;
}

const tr_command tr_sweep_command = {
    .name = "sweep",
    .usage = "SWEEP.yaml|STUDY --db FILE [--threads N] [--shard I/N | --slurm N [-o FILE]]",
    .summary = "answer every question of a sweep file into an SQLite database",
    .example = "overlap --db overlap.db",
    .options =
        (const tr_option[]){
            {"db", "FILE", "the database; points that it holds are not worked out again"},
            {"threads", "N", "one for each core if not given; with --slurm, one for each task"},
            {"shard", "I/N", "only part I of N, counting from 0; `merge` joins the parts"},
            {"slurm", "N", "write a Slurm script that runs N shards and merges them"},
            {"o", "FILE", "where that script goes; standard output if not given"},
            {0}},
    .least_operands = 1,
    .most_operands = 1,
    .run = run_sweep,
    .more_help = print_format,
};
