#include "sim/api/result.h"
#include "sim/ops/answer/tree.h"
#include "sim/study/measure/prediction.h"

typedef struct {
  const char *path, *machine;
  const char *const *settings;
  const tr_stop *stop;
} request;

static void add_row(tr_arena *arena, tr_node *rows, const tr_prediction *prediction) {
  tr_node *row = tr_add_node(arena, rows, NULL, TR_NODE_MAP);
  for (int i = 0; i < TR_PREDICTED_COUNT; i++) {
    tr_node *cell = tr_add_field(arena, row, &prediction->answer, tr_predicted_fields[i]);
    (cell ? cell : tr_add_node(arena, row, NULL, TR_NODE_NULL))->key = tr_predicted_names[i];
  }
  tr_add_text(arena, row, tr_predicted_names[TR_PREDICTED_COUNT], prediction->reason);
}

static bool predict(void *context, tr_finding *found, tr_error *error) {
  const request *asked = context;
  tr_arena *arena = found->arena;
  tr_catalog *catalog = tr_catalog_new(arena);
  tr_api_settings settings = {0};
  tr_measurements all = {0};
  if (!tr_read_settings(arena, asked->settings, &settings, error) ||
      !tr_read_measurements(arena, asked->path, false, &all, error))
    return false;
  for (int64_t i = 0; i < all.rows.count; i++)
    if (!tr_attach_measurement(catalog, all.rows.items[i], asked->machine, settings.items,
                               (int)settings.count, error))
      return false;
  const tr_prediction *predictions =
      tr_predict_until(arena, &all, tr_stop_flag(asked->stop), error);
  if (!predictions)
    return false;
  found->tree = tr_node_new(arena, TR_NODE_MAP);
  tr_node *rows = tr_add_node(arena, found->tree, "rows", TR_NODE_LIST);
  for (int64_t i = 0; i < all.rows.count; i++)
    add_row(arena, rows, &predictions[i]);
  for (int64_t i = 0; i < all.notes.count; i++)
    tr_add_notice(found, all.notes.items[i]);
  return true;
}

tr_result *tr_predict_file(const char *path, const char *machine, const char *const *settings,
                           const tr_stop *stop, tr_error *error) {
  return tr_api_given(path, "path", error)
             ? tr_api_find(predict, &(request){path, machine, settings, stop}, error)
             : NULL;
}
