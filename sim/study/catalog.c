#include "sim/study/catalog.h"

#include "model/base/document.h"
#include "model/base/map.h"
#include "model/base/text.h"
#include "sim/ops/launch/launcher.h"
#include "sim/ops/question/op.h"
#include "sim/study/input/input.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

struct tr_catalog {
  tr_arena *arena;
  tr_map loaded;     /* machines and inputs, by key */
  TR_LIST(char) key; /* the field's name, the source and any settings, each with its NUL */
};

/* What a field of the role TR_ROLE_INPUT names. */
typedef struct {
  const char *source; /* a built-in in its proper spelling, or the path as typed */
  const tr_entries *entries;
  const tr_node *model;
  const tr_pipeline_order *pipeline;
  const tr_framework *framework;
  /* Of what was read, so that spacing and line ends do not count. A built-in framework has none:
   * it is part of the program. */
  const char *digest;
} input;

tr_catalog *tr_catalog_new(tr_arena *arena) {
  tr_catalog *catalog = TR_NEW(arena, tr_catalog);
  catalog->arena = catalog->loaded.arena = arena;
  return catalog;
}

static void extend_key(tr_catalog *catalog, const char *text) {
  do
    *TR_PUSH(catalog->arena, &catalog->key) = *text;
  while (*text++);
}

/* Allocates nothing for a request that it has seen, since a sweep comes here for every row. */
static void **place_of(tr_catalog *catalog, tr_field_id field, const char *source,
                       const tr_setting *settings, int count) {
  catalog->key.count = 0;
  extend_key(catalog, tr_fields[field].name);
  extend_key(catalog, source);
  for (int i = 0; i < count; i++) {
    extend_key(catalog, settings[i].path);
    extend_key(catalog, settings[i].value);
  }
  return tr_map_at(&catalog->loaded, catalog->key.items, (size_t)catalog->key.count);
}

/* What is loaded may point into the request, which need not last as long. */
static const char *kept(const tr_catalog *catalog, const char *text) {
  return tr_copy_text(catalog->arena, text, strlen(text));
}

static tr_machine *load_machine(tr_catalog *catalog, const char *source, const tr_setting *settings,
                                int count, tr_error *error) {
  if (!count)
    return tr_machine_load(catalog->arena, kept(catalog, source), error);
  const tr_machine *base = tr_catalog_machine(catalog, source, NULL, 0, error);
  tr_setting *copies = TR_ARRAY(catalog->arena, tr_setting, count);
  for (int i = 0; i < count; i++)
    copies[i] = (tr_setting){kept(catalog, settings[i].path), kept(catalog, settings[i].value)};
  return base ? tr_machine_with(catalog->arena, base, copies, count, error) : NULL;
}

const tr_machine *tr_catalog_machine(tr_catalog *catalog, const char *source,
                                     const tr_setting *settings, int count, tr_error *error) {
  void **place = place_of(catalog, TR_MACHINE, source, settings, count);
  if (!*place)
    *place = load_machine(catalog, source, settings, count, error);
  return *place;
}

_Static_assert(sizeof(tr_entry) == 3 * sizeof(int64_t),
               "an entry is hashed whole, so it has no padding");

static uint64_t hash_of(tr_arena *arena, const input *read) {
  if (read->pipeline)
    return read->pipeline->digest;
  if (read->model || read->framework) {
    const char *text = read->model ? tr_format_json(arena, read->model)
                                   : tr_framework_format(arena, read->framework);
    return tr_hash(0, text, strlen(text));
  }
  const tr_entries *entries = read->entries;
  uint64_t hash = tr_hash(0, (int64_t[]){entries->rows, entries->cols}, 2 * sizeof(int64_t));
  for (int64_t i = 0; i < entries->list.count; i++)
    hash = tr_hash(hash, &entries->list.items[i], sizeof(tr_entry));
  return hash;
}

static input *load_input(tr_catalog *catalog, tr_field_id field, const char *source,
                         tr_error *error) {
  tr_arena *arena = catalog->arena;
  input *read = TR_NEW(arena, input);
  read->source = kept(catalog, source);
  if (field == TR_MODEL) {
    const char *const *names = tr_model_names(arena);
    int built_in = tr_find_name(names, source);
    read->source = built_in < 0 ? read->source : names[built_in];
    read->model = tr_read_model(arena, read->source, error);
  } else if (field == TR_FRAMEWORK) {
    tr_framework *framework = tr_framework_load(arena, read->source, error);
    read->framework = framework && tr_read_launcher(arena, framework, error) ? framework : NULL;
    if (read->framework && read->framework->is_built_in) {
      read->source = read->framework->name;
      return read;
    }
  } else if (field == TR_PIPELINE_FILE) {
    read->pipeline = tr_read_pipeline(arena, source, error);
  } else {
    assert(field == TR_MATRIX || field == TR_PATTERN);
    read->entries = (field == TR_MATRIX ? tr_read_traffic : tr_read_pattern)(arena, source, error);
  }
  if (!read->model && !read->entries && !read->pipeline && !read->framework)
    return NULL;
  read->digest = tr_format(arena, "%016" PRIx64, hash_of(arena, read));
  return read;
}

/* A question with one file has that file's digest. */
static const char *join_digests(tr_catalog *catalog, const char *so_far, const char *next) {
  if (!so_far || !next)
    return next ? next : so_far;
  void **place = place_of(catalog, TR_INPUT_DIGEST, so_far, &(tr_setting){next, ""}, 1);
  if (!*place)
    *place = tr_format(catalog->arena, "%s+%s", so_far, next);
  return *place;
}

static const input *input_of(tr_catalog *catalog, tr_field_id field, const char *source,
                             tr_error *error) {
  void **place = place_of(catalog, field, source, NULL, 0);
  if (!*place)
    *place = load_input(catalog, field, source, error);
  return *place;
}

const tr_framework *tr_catalog_framework(tr_catalog *catalog, const char *source, tr_error *error) {
  const input *read = input_of(catalog, TR_FRAMEWORK, source, error);
  return read ? read->framework : NULL;
}

/* A sweep attaches its inputs before it knows the op. */
static bool may_need_framework(const tr_row *row) {
  tr_error unknown;
  const tr_op *op = tr_has(row, TR_OP) ? tr_find_op(tr_text(row, TR_OP), &unknown) : NULL;
  return !op || tr_op_field_of(op, TR_FRAMEWORK);
}

static bool attach_input(tr_catalog *catalog, tr_question *question, tr_field_id field,
                         tr_error *error) {
  if (!tr_has(&question->row, field))
    return true;
  const input *read = input_of(catalog, field, tr_text(&question->row, field), error);
  if (!read)
    return false;
  question->entries = read->entries ? read->entries : question->entries;
  question->model = read->model ? read->model : question->model;
  question->pipeline = read->pipeline ? read->pipeline : question->pipeline;
  question->framework = read->framework ? read->framework : question->framework;
  tr_set_text(&question->row, field, read->source);
  tr_set_text(&question->row, TR_INPUT_DIGEST,
              join_digests(catalog, tr_text(&question->row, TR_INPUT_DIGEST), read->digest));
  return true;
}

bool tr_catalog_attach_inputs(tr_catalog *catalog, tr_question *question, tr_error *error) {
  question->entries = NULL;
  question->model = NULL;
  question->pipeline = NULL;
  question->framework = NULL;
  tr_set_text(&question->row, TR_INPUT_DIGEST, NULL);
  TR_EACH_FIELD (field, TR_ROLE_INPUT)
    if (!attach_input(catalog, question, field, error))
      return false;
  return question->framework || !may_need_framework(&question->row) ||
         (question->framework = tr_catalog_framework(catalog, TR_DEFAULT_FRAMEWORK, error));
}

bool tr_catalog_attach(tr_catalog *catalog, tr_question *question, const tr_setting *settings,
                       int count, tr_error *error) {
  if (!tr_has(&question->row, TR_MACHINE))
    return tr_refuse(error, "machine is required: a name from `tilerank machines`, or a file");
  question->machine =
      tr_catalog_machine(catalog, tr_text(&question->row, TR_MACHINE), settings, count, error);
  return question->machine && tr_catalog_attach_inputs(catalog, question, error);
}
