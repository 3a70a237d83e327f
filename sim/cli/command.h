/* Commands and their arguments. A command is one descriptor, listed in main.c.
 * Results go to standard output; messages and progress go to standard error. */
#pragma once

#include "model/machine/machine_file.h"
#include "sim/ops/question/field.h"

typedef struct {
  const char *name;  /* without its dashes; only "o" is shown with a single one */
  const char *value; /* what the help calls its value; NULL for a switch */
  const char *help;
  bool repeats;
} tr_option;

typedef struct {
  const char *name, *value; /* the option's own spelling; "" for a switch */
} tr_given_option;

typedef struct {
  TR_LIST(const char *) operands;
  TR_LIST(tr_given_option) options; /* in the order typed */
  tr_row fields;
  bool help;
  tr_arena *arena;
} tr_arguments;

typedef struct {
  const char *name;
  const char *usage; /* what follows the name */
  const char *summary;
  const char *example;
  const tr_option *options; /* a zeroed row ends the list */
  bool takes_fields;        /* as --FIELD VALUE, where no option has the name */
  int least_operands, most_operands;
  bool (*run)(tr_arena *arena, const tr_arguments *arguments, tr_error *error);
  /* Prints after the usage and options under --help; may be NULL. */
  bool (*more_help)(tr_arena *arena, const tr_arguments *arguments, tr_error *error);
} tr_command;

enum { TR_ANY_NUMBER = 1 << 30 };

/* `words` are those after the command's name, then NULL. */
bool tr_parse_arguments(tr_arena *arena, const tr_command *command, char **words,
                        tr_arguments *arguments, tr_error *error);

/* The value of an option, "" for a switch, or NULL if it was not given. */
const char *tr_option_value(const tr_arguments *arguments, const char *name);

/* The same, but an option that was not given is refused. */
const char *tr_required_option(const tr_arguments *arguments, const char *name, tr_error *error);

/* Leaves `value` as it is if the option was not given. */
bool tr_integer_option(const tr_arguments *arguments, const char *name, int least, int most,
                       int *value, tr_error *error);

typedef TR_LIST(tr_setting) tr_settings;

/* Every use of an option whose value is KEY=VALUE, such as --set. */
bool tr_pair_options(tr_arena *arena, const tr_arguments *arguments, const char *name,
                     tr_settings *pairs, tr_error *error);

/* Refuses an option's output file, ahead of long work, if its folder is missing, or if it is an
 * operand, --db or a file that was read. Writing it would be refused in any case. */
bool tr_spares_inputs(const tr_arguments *arguments, const char *name, tr_error *error);

/* "--global-batch" for global_batch, and "-o" for o. */
char *tr_flag_spelling(tr_arena *arena, const char *name);
