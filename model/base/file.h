/* Whole files in and out. */
#pragma once

#include "model/base/arena.h"

#include <stdio.h>

/* The text of a UTF-8 file, without its byte order mark; `-` is standard input. A file that is
 * missing, holds a NUL or is over the size limit is bad input. */
const char *tr_read_text(tr_arena *arena, const char *path, tr_error *error);
const char *tr_after_byte_order_mark(const char *text);

/* Whether two paths lead to one regular file. */
bool tr_same_file(const char *a, const char *b);

/* An output file appears whole or not at all: it is written beside its path, then renamed. It keeps
 * the permissions of a file that it replaces, which may not be an input (inputs.h). */
typedef struct {
  FILE *stream;
  const char *path;
  char *draft_path; /* NULL for a device or a pipe, which is written directly */
} tr_output;

bool tr_output_open(tr_arena *arena, const char *path, tr_output *output, tr_error *error);

/* Closes the stream and puts the file in place. After any write error it discards the draft. */
bool tr_output_commit(tr_output *output, tr_error *error);
void tr_output_discard(tr_output *output);

bool tr_write_text(tr_arena *arena, const char *path, const char *text, tr_error *error);
