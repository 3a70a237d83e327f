#include "model/base/inputs.h"

#include "model/base/text.h"
#include "model/base/watch.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
  const char *path; /* by which it was first read; NULL if it was not */
  bool replaceable;
} input;

void tr_watch_inputs(tr_arena *arena, tr_notice_handler *handler, void *context) {
  tr_arena *root = tr_arena_root(arena);
  struct tr_watch *watch = *tr_arena_watch(root) = TR_NEW(root, struct tr_watch);
  *watch = (struct tr_watch){{root}, {root}, handler, context};
}

/* NULL unless the arena is watched and the path leads to a regular file. */
static input *input_at(tr_arena *arena, const char *path) {
  struct tr_watch *watch = *tr_arena_watch(arena);
  struct stat status;
  if (!watch || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return NULL;
  const uint64_t identity[] = {status.st_dev, status.st_ino};
  void **known = tr_map_at(&watch->files, identity, sizeof identity);
  if (!*known)
    *known = TR_NEW(watch->files.arena, input);
  return *known;
}

void tr_add_input(tr_arena *arena, const char *path) {
  input *file = input_at(arena, path);
  if (file && !file->path)
    file->path = tr_format(tr_arena_root(arena), "%s", path);
}

void tr_allow_replacing(tr_arena *arena, const char *path) {
  input *file = input_at(arena, path);
  if (file)
    file->replaceable = true;
}

bool tr_check_output(tr_arena *arena, const char *path, tr_error *error) {
  const input *file = input_at(arena, path);
  return !file || !file->path || file->replaceable ||
         tr_refuse(error, "%.400s: writing it would overwrite an input, %.400s; name a new file",
                   path, file->path);
}

void tr_notice(tr_arena *arena, const char *format, ...) {
  struct tr_watch *watch = *tr_arena_watch(arena);
  if (!watch)
    return;
  char notice[1024];
  va_list values;
  va_start(values, format);
  vsnprintf(notice, sizeof notice, format, values);
  va_end(values);
  void **said = tr_map_at(&watch->said, notice, strlen(notice));
  if (!*said)
    watch->handler(watch->context, *said = tr_format(watch->said.arena, "%s", notice));
}
