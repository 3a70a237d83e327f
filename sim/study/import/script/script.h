/* A shell script, read and never run. It follows variables, arrays, arithmetic, functions, and the
 * conditions that the text alone decides. Whatever else a word depends on is marked on it. */
#pragma once

#include "model/base/node.h"

typedef struct {
  const char *text; /* without the part that is unknown */
  int line;
  const char *unknown; /* "FILE:LINE: why", or NULL */
  const char *assumed; /* likewise, for a default that the environment could override */
} tr_script_word;

/* A command's words, cut at every space, even within quotes: scripts pass whole command lines as
 * one word. Lines that start with a flag go on with the command before them. */
typedef TR_LIST(tr_script_word) tr_script_command;

typedef struct {
  TR_LIST(tr_script_command) commands; /* that may run, but for those that only print */
  tr_script_command unused;            /* the values of the variables that nothing reads */
} tr_script;

/* `variables` is a map of values that hold whatever the script assigns; 1 stands for $1. */
bool tr_read_script(tr_arena *arena, const char *path, const char *text, const tr_node *variables,
                    tr_script *script, tr_error *error);
