/* Finds the command, runs it, and turns its error into a message and an exit status. */
#include "model/base/inputs.h"
#include "model/base/integer.h"
#include "model/base/task.h"
#include "model/base/text.h"
#include "sim/cli/command.h"
#include "sim/cli/print.h"
#include "sim/cli/progress.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

extern const tr_command tr_explore_command, tr_diagnose_command, tr_sim_command, tr_sweep_command,
    tr_merge_command, tr_plot_command, tr_report_command, tr_import_command, tr_predict_command,
    tr_compare_command, tr_calibrate_command, tr_groups_command, tr_shape_command,
    tr_machines_command, tr_frameworks_command;

static const tr_command *const commands[] = {
    &tr_explore_command, &tr_diagnose_command, &tr_sim_command,        &tr_sweep_command,
    &tr_merge_command,   &tr_plot_command,     &tr_report_command,     &tr_import_command,
    &tr_predict_command, &tr_compare_command,  &tr_calibrate_command,  &tr_groups_command,
    &tr_shape_command,   &tr_machines_command, &tr_frameworks_command,
};

typedef struct {
  tr_arena *arena;
  char **words; /* after the program's name, then NULL */
} invocation;

static void print_overview(void) {
  puts("tilerank predicts how long sharded matrix work takes on accelerators, and says why.\n\n"
       "usage: tilerank COMMAND [--help]\n");
  for (int i = 0; i < TR_COUNT(commands); i++)
    printf("  %-10s %s\n", commands[i]->name, commands[i]->summary);
}

static void print_help(tr_arena *arena, const tr_command *command) {
  printf("usage: tilerank %s %s\n\n%s\n\n", command->name, command->usage, command->summary);
  for (const tr_option *option = command->options; option && option->name; option++) {
    const char *flag = tr_flag_spelling(arena, option->name);
    printf("  %-24s %s\n", tr_format(arena, "%s %s", flag, option->value ? option->value : ""),
           option->help);
  }
  if (command->example)
    printf("\nexample: tilerank %s %s\n", command->name, command->example);
}

static const tr_command *find_command(const char *name, tr_error *error) {
  tr_nearest nearest = {name};
  for (int i = 0; i < TR_COUNT(commands); i++) {
    if (tr_same_name(commands[i]->name, name))
      return commands[i];
    tr_nearest_offer(&nearest, commands[i]->name);
  }
  tr_refuse(error, "unknown command '%.100s'", name);
  tr_suggest(&nearest, "`tilerank --help` lists them", error);
  return NULL;
}

static void print_notice(void *context, const char *notice) {
  (void)context;
  tr_print_notice("%s", notice);
}

/* Operands and the database are spared before they are opened. A fit may replace its own base. */
static void watch_inputs(tr_arena *arena, const tr_command *command,
                         const tr_arguments *arguments) {
  tr_watch_inputs(arena, print_notice, NULL);
  for (int64_t i = 0; i < arguments->operands.count; i++)
    tr_add_input(arena, arguments->operands.items[i]);
  const char *database = tr_option_value(arguments, "db");
  const char *framework = tr_option_value(arguments, "framework");
  const char *base = framework ? framework : tr_option_value(arguments, "machine");
  if (database)
    tr_add_input(arena, database);
  if (base && command == &tr_calibrate_command)
    tr_allow_replacing(arena, base);
}

static bool run_command(tr_arena *arena, char **words, tr_error *error) {
  const tr_command *command = find_command(words[0], error);
  tr_arguments arguments;
  if (!command || !tr_parse_arguments(arena, command, words + 1, &arguments, error))
    return false;
  watch_inputs(arena, command, &arguments);
  if (isatty(STDERR_FILENO))
    tr_follow_tasks(arena, tr_progress_follow_task, TR_NEW(arena, tr_progress));
  if (!arguments.help)
    return command->run(arena, &arguments, error);
  print_help(arena, command);
  return !command->more_help || command->more_help(arena, &arguments, error);
}

static bool dispatch(void *context, tr_error *error) {
  const invocation *call = context;
  char **words = call->words;
  bool help =
      !words[0] || tr_find_name((const char *[]){"--help", "-h", "help", NULL}, words[0]) >= 0;
  char *help_on_one[] = {help && words[0] ? words[1] : NULL, "--help", NULL};
  if (help && !help_on_one[0])
    print_overview();
  else if (tr_same_name(words[0], "--version"))
    puts("tilerank " TR_VERSION);
  else if (!run_command(call->arena, help ? help_on_one : words, error))
    return false;
  return (fflush(stdout) == 0 && !ferror(stdout)) ||
         tr_fail(error, "cannot write to standard output: %s", strerror(errno));
}

/* Lets a write beyond the file size limit fail like one to a full disk. Unlike SIG_IGN, a handler
 * does not pass to gnuplot. */
static void carry_on(int signal_number) {
  (void)signal_number;
}

int main(int argc, char **argv) {
  sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = carry_on}, NULL);
  tr_error error = {TR_FAILED, "out of memory"};
  invocation call = {tr_arena_new(NULL), argv + (argc > 0)};
  bool done = call.arena && tr_guard(call.arena, dispatch, &call, &error);
  tr_arena_free(call.arena);
  if (done)
    return 0;
  tr_print_notice("%s", error.message);
  return error.status == TR_FAILED ? 1 : 2;
}
