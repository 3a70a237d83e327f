/* Which layers of a config.json have the window, and which have experts. A transformer holds each
 * as a pattern, which goes on if `layers` is raised, and the layers that depart from it. */
#include "model/base/text.h"
#include "model/base/units.h"
#include "sim/ops/step/config/family.h"

#include <assert.h>
#include <inttypes.h>

enum { MOST_LAYERS = 4096 };

/* A missing or empty list says nothing. `kinds` names the entries: the last stands for false. */
static bool read_layer_list(const tr_node *list, const char *const *kinds, int layers, bool *has,
                            tr_error *error) {
  int64_t length = tr_node_length(list);
  if (!list || !length)
    return true;
  if (length < layers)
    return tr_refuse(error, "%s has %" PRId64 " entries for %d layers", list->key, length, layers);
  for (int layer = 0, kind; layer < layers; layer++) {
    if (!tr_choose_name("kind of layer", kinds, tr_config_text(tr_node_item(list, layer)), &kind,
                        error))
      return tr_error_at(error, "%s", list->key);
    has[layer] = kinds[kind + 1];
  }
  return true;
}

/* Gives the value to each layer whose number the list holds. */
static bool mark_layers(const tr_node *list, bool value, bool *has, tr_error *error) {
  if (!list)
    return true;
  if (list->kind != TR_NODE_LIST)
    return tr_refuse(error, "%s: expected a list of layers", list->key);
  for (int64_t i = 0, layer; i < tr_node_length(list); i++) {
    if (!tr_parse_integer(tr_config_text(tr_node_item(list, i)), 0, MOST_LAYERS - 1, &layer, error))
      return tr_error_at(error, "%s", list->key);
    has[layer] = value;
  }
  return true;
}

static bool list_layer(tr_layer_set *set, int layer, tr_error *error) {
  if (layer >= TR_MOST_LISTED_LAYERS)
    return tr_refuse(error, "layer %d departs from the others' pattern, as only the first %d may",
                     layer, TR_MOST_LISTED_LAYERS);
  set->words[layer / 32] |= UINT32_C(1) << layer % 32;
  return true;
}

static int first_layer_with(const bool *has, bool value, int layers) {
  int layer = 0;
  while (layer < layers && has[layer] != value)
    layer++;
  return layer;
}

/* ---- Windows */

static bool read_windows(const tr_node *config, const int *traits, tr_transformer *model,
                         tr_error *error) {
  bool has[MOST_LAYERS];
  int layers = model->layers, end = traits[TR_TRAIT_WINDOWS_END];
  for (int layer = 0; layer < layers; layer++)
    has[layer] = tr_has_window(model, layer) && layer >= traits[TR_TRAIT_FIRST_WINDOW] &&
                 (!end || layer < end);
  const tr_node *rotary = model->chunked ? tr_node_get(config, "no_rope_layers") : NULL;
  if (!read_layer_list(rotary, TR_KEYS("1", "0"), layers, has, error) ||
      !read_layer_list(tr_node_get(config, "layer_types"),
                       TR_KEYS("sliding_attention", "chunked_attention", "full_attention"), layers,
                       has, error))
    return false;
  if (!model->window || first_layer_with(has, true, layers) == layers) {
    model->window = model->full_every = 0;
    return true;
  }
  int first_full = first_layer_with(has, false, layers);
  if (first_full < layers)
    model->full_every = first_full ? first_full + 1 : 0;
  for (int layer = 0; layer < layers; layer++)
    if (has[layer] != tr_has_window(model, layer) && !list_layer(&model->odd_spans, layer, error))
      return false;
  return true;
}

/* ---- Experts */

static bool read_expert_layers(const tr_node *config, const int *traits, tr_transformer *model,
                               tr_error *error) {
  bool has[MOST_LAYERS];
  const tr_node *listed = tr_config_value(config, TR_KEYS("moe_layers"));
  int stride = traits[TR_TRAIT_EXPERT_STRIDE];
  for (int layer = 0; layer < model->layers; layer++)
    has[layer] = !listed && tr_has_experts(model, layer) && (!stride || layer % stride == 0);
  if (!mark_layers(listed, true, has, error) ||
      !mark_layers(tr_config_value(config, TR_KEYS("mlp_only_layers")), false, has, error) ||
      !read_layer_list(tr_node_get(config, "mlp_layer_types"), TR_KEYS("sparse", "dense"),
                       model->layers, has, error))
    return false;
  if (!model->expert_every)
    model->dense_layers = first_layer_with(has, true, model->layers);
  for (int layer = 0; layer < model->layers; layer++)
    if (has[layer] != tr_has_experts(model, layer) && !list_layer(&model->odd_mlps, layer, error))
      return false;
  return true;
}

bool tr_read_layer_kinds(const tr_node *config, const int *traits, tr_transformer *model,
                         tr_error *error) {
  assert(model->layers <= MOST_LAYERS);
  return read_windows(config, traits, model, error) &&
         (!model->experts || read_expert_layers(config, traits, model, error));
}
