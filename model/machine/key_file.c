#include "model/machine/key_file.h"

#include "model/base/built_in.h"
#include "model/base/document.h"
#include "model/base/file.h"
#include "model/base/text.h"

#include <string.h>
#include <sys/stat.h>

enum { MOST_BASES = 8, LONGEST_PATH = 100 /* beyond any valid key */ };

typedef struct {
  const char *name; /* a path, or a built-in name in its proper spelling */
  const char *text;
  bool is_built_in;
} found_file;

#define MEMBER(type, holder, offset) (*(type *)((char *)(holder) + (offset))) /* NOLINT */

/* A path counts from the folder of `referrer`, the file that names it as its base, or "". */
static bool find_file(tr_arena *arena, const tr_file_kind *kind, const char *source,
                      const char *referrer, found_file *file, tr_error *error) {
  const char *const *names = tr_built_in_names(arena, kind->folder);
  int index = tr_find_name(names, source);
  if (index >= 0) {
    const char *path = tr_format(arena, "%s%s.yaml", kind->folder, names[index]);
    *file = (found_file){names[index], tr_built_in_text(path), true};
    return true;
  }
  const char *slash = *source == '/' ? NULL : strrchr(referrer, '/');
  const char *path =
      tr_format(arena, "%.*s%s", slash ? (int)(slash + 1 - referrer) : 0, referrer, source);
  struct stat status;
  *file = (found_file){path};
  if (!strpbrk(source, "./") && stat(path, &status))
    return tr_choose_name(kind->noun, names, source, &index, error);
  return (file->text = tr_read_text(arena, path, error));
}

static bool check_format(const tr_file_kind *kind, const tr_node *root, const tr_edits *edits,
                         tr_error *error) {
  const tr_node *node = tr_node_get(root, "format");
  int format;
  if (!node) {
    tr_refuse(error, "a %s file starts with 'format: %d'; `tilerank %ss %s` prints a small one",
              kind->noun, kind->format, kind->noun, kind->example);
    return tr_edit_error_at(edits, 0, NULL, error);
  }
  if (tr_key_integer(node, 1, INT32_MAX, &format, error) &&
      (format == kind->format ||
       tr_refuse(error, "this tilerank reads format %d, not %d; install a newer one", kind->format,
                 format)))
    return true;
  return tr_edit_error_at(edits, node->line, "format", error);
}

bool tr_is_shared_key(const char *key) {
  return tr_find_name((const char *[]){"format", "base", "sources", "calibration", NULL}, key) >= 0;
}

void tr_add_edits(tr_arena *arena, const char *path, const tr_node *node, tr_edits *edits) {
  bool is_value = node->kind != TR_NODE_MAP || !node->children.count || strlen(path) > LONGEST_PATH;
  if (is_value)
    *TR_PUSH(arena, &edits->list) = (tr_edit){path, node};
  for (int64_t i = 0; !is_value && i < node->children.count; i++) {
    const tr_node *child = node->children.items[i];
    tr_add_edits(arena, tr_format(arena, "%s.%.*s", path, LONGEST_PATH, child->key), child, edits);
  }
}

tr_node *tr_merged_maps(tr_arena *arena, const tr_node *map, const tr_node *changes) {
  tr_node *result = tr_node_new(arena, TR_NODE_MAP);
  for (int64_t i = 0; map && i < map->children.count; i++)
    if (!tr_node_get(changes, map->children.items[i]->key))
      *TR_PUSH(arena, &result->children) = map->children.items[i];
  for (int64_t i = 0; changes && i < changes->children.count; i++)
    *TR_PUSH(arena, &result->children) = changes->children.items[i];
  return result;
}

/* ---- A file and its bases */

/* The original's calibration, marked with the name of what was measured. A variant of a variant
 * keeps the first mark. */
static const tr_node *inherited_calibration(tr_arena *arena, const tr_file_kind *kind,
                                            const void *original) {
  const tr_node *calibration = MEMBER(const tr_node *, original, kind->calibration);
  if (!calibration)
    return NULL;
  tr_node *mark = tr_node_new(arena, TR_NODE_MAP);
  tr_add_text(arena, mark, "inherited_from", MEMBER(const char *, original, kind->name));
  return tr_merged_maps(arena, mark, calibration);
}

static bool check_note(const tr_node *note, const tr_edits *edits, tr_error *error) {
  if (!note || note->kind == TR_NODE_MAP)
    return true;
  tr_refuse(error, "give a map, with a key on each line, or leave it out");
  return tr_edit_error_at(edits, note->line, note->key, error);
}

/* `depth` is the number of files that led to this one. */
static void *load(tr_arena *arena, const tr_file_kind *kind, const char *source,
                  const char *referrer, int depth, tr_error *error);

static const void *load_base(tr_arena *arena, const tr_file_kind *kind, const tr_node *node,
                             const tr_edits *edits, int depth, tr_error *error) {
  const void *base = NULL;
  if (depth == MOST_BASES)
    tr_refuse(error, "more than %d bases deep; is the file its own base?", MOST_BASES);
  else if (tr_key_scalar(node, error))
    base = load(arena, kind, node->text, edits->file, depth + 1, error);
  if (!base)
    tr_edit_error_at(edits, node->line, "base", error);
  return base;
}

/* The file's sources join the base's; its calibration replaces the base's. */
static void *parse(tr_arena *arena, const tr_file_kind *kind, const char *name, const char *text,
                   int depth, tr_error *error) {
  const tr_node *root = tr_parse_yaml(arena, name, text, error);
  const tr_node *base_node = tr_node_get(root, "base"), *sources = tr_node_get(root, "sources"),
                *calibration = tr_node_get(root, "calibration");
  const void *base = NULL;
  tr_edits edits = {.file = name};
  if (!root || !check_format(kind, root, &edits, error) ||
      (base_node && !(base = load_base(arena, kind, base_node, &edits, depth, error))))
    return NULL;
  void *made = kind->read(arena, root, base, &edits, error);
  if (!made || !check_note(sources, &edits, error) || !check_note(calibration, &edits, error))
    return NULL;
  MEMBER(const tr_node *, made, kind->sources) =
      tr_merged_maps(arena, MEMBER(const tr_node *, made, kind->sources), sources);
  MEMBER(const tr_node *, made, kind->calibration) =
      calibration || !base ? calibration : inherited_calibration(arena, kind, base);
  return made;
}

/* What was measured on a built-in one vouches for an edited copy of it only as for a variant. */
static void mark_edited_copy(tr_arena *arena, const tr_file_kind *kind, void *copy) {
  const char *name = MEMBER(const char *, copy, kind->name);
  const tr_node **calibration = &MEMBER(const tr_node *, copy, kind->calibration);
  if (!*calibration || tr_find_name(tr_built_in_names(arena, kind->folder), name) < 0)
    return;
  const void *original = tr_load_key_file(arena, kind, name, &(tr_error){0});
  const tr_node *measured = original ? MEMBER(const tr_node *, original, kind->calibration) : NULL;
  if (measured &&
      strcmp(tr_format_yaml(arena, *calibration), tr_format_yaml(arena, measured)) == 0 &&
      kind->is_edited(arena, copy, original))
    *calibration = inherited_calibration(arena, kind, original);
}

static void *load(tr_arena *arena, const tr_file_kind *kind, const char *source,
                  const char *referrer, int depth, tr_error *error) {
  found_file file;
  if (!find_file(arena, kind, source, referrer, &file, error))
    return NULL;
  void *made = parse(arena, kind, file.name, file.text, depth, error);
  if (made && !file.is_built_in)
    mark_edited_copy(arena, kind, made);
  return made;
}

void *tr_load_key_file(tr_arena *arena, const tr_file_kind *kind, const char *source,
                       tr_error *error) {
  return load(arena, kind, source, "", 0, error);
}

void *tr_parse_key_file(tr_arena *arena, const tr_file_kind *kind, const char *name,
                        const char *text, tr_error *error) {
  return parse(arena, kind, name, text, 0, error);
}
