/* Strings, and names as people type them: in any letter case, with - or _. */
#pragma once

#include "model/base/arena.h"

#include <string.h>

char *tr_format(tr_arena *arena, const char *format, ...) TR_PRINTF(2);
char *tr_copy_text(tr_arena *arena, const char *text, size_t length);

static inline bool tr_starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

bool tr_ends_with(const char *text, const char *ending);

/* The length of the run of letters, digits and _ that the text starts with. */
size_t tr_name_length(const char *text);

/* What follows a path's last slash. */
const char *tr_file_name(const char *path);

/* The start of the next line, after LF, CR LF or CR; or the end of the text. */
const char *tr_next_line(const char *text);

/* The first byte that is no part of a UTF-8 character; the text's end if there is none. */
const char *tr_utf8_end(const char *text);

bool tr_same_name(const char *a, const char *b);

/* The index of `typed` in the NULL-terminated `names`, or -1. */
int tr_find_name(const char *const *names, const char *typed);

/* Finds the valid name nearest to a mistyped one: zero it, set `typed`, offer every valid name. */
typedef struct {
  const char *typed;
  const char *name;   /* the nearest so far; the first offered wins a tie */
  int distance;       /* insertions, deletions, changes and swaps of neighbours */
  const char *longer; /* the shortest that holds all of `typed`, or NULL */
} tr_nearest;
void tr_nearest_offer(tr_nearest *nearest, const char *name);

/* The name that was probably meant; NULL if none is near. */
const char *tr_meant_name(const tr_nearest *nearest);

/* Adds "; did you mean 'NAME'?" to an error, or `otherwise` if no name is near. False. */
bool tr_suggest(const tr_nearest *nearest, const char *otherwise, tr_error *error);

/* Looks `typed` up in the NULL-terminated `names`. Refuses it as an unknown `what`, with any
 * valid name that is near, and the whole list. */
bool tr_choose_name(const char *what, const char *const *names, const char *typed, int *index,
                    tr_error *error);
