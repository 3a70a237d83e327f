/* A file that is read once, front to back, gzipped or not. So it may be a pipe, and of any size. */
#pragma once

#include "model/base/arena.h"

typedef struct {
  const char *path;
  struct gzFile_s *file; /* NULL if the first piece is all that there is */
  char *piece;           /* the latest; a NUL follows it */
  int64_t length;        /* of the piece; 0 at the end */
  tr_arena *arena;       /* whose task follows the reading */
  int64_t size_bytes;    /* as stored, and so perhaps gzipped; 0 for a pipe */
} tr_source;

/* The same size, before the file is opened. */
int64_t tr_stored_bytes(const char *path);

/* Reads the first piece. `-` is standard input. The source is zeroed, or a closed one whose
 * memory serves again. Close it even if this fails. */
bool tr_open_source(tr_arena *arena, const char *path, tr_source *source, tr_error *error);
void tr_close_source(tr_source *source);

/* Tells the arena's task how much of the file has been read. */
void tr_advance_with_source(const tr_source *source);

/* Errors leave naming the file to the caller, here and above. */
bool tr_next_piece(tr_source *source, tr_error *error);

/* The latest piece and all that follows, as tr_read_text would give it. */
const char *tr_source_text(tr_arena *arena, tr_source *source, tr_error *error);
