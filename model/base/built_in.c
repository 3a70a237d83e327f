#include "model/base/built_in.h"

#include "model/base/text.h"

#include <string.h>

const char *tr_built_in_text(const char *path) {
  const tr_built_in *file = tr_built_in_files;
  while (file->path && strcmp(file->path, path) != 0)
    file++;
  return file->text;
}

const char *const *tr_built_in_names(tr_arena *arena, const char *folder) {
  TR_LIST(const char *) names = {0};
  for (const tr_built_in *file = tr_built_in_files; file->path; file++) {
    if (!tr_starts_with(file->path, folder))
      continue;
    const char *name = file->path + strlen(folder), *dot = strrchr(name, '.');
    *TR_PUSH(arena, &names) = dot ? tr_copy_text(arena, name, (size_t)(dot - name)) : name;
  }
  *TR_PUSH(arena, &names) = NULL;
  return names.items;
}
