/* One trait of a model, from a config.json by its family's rule. */
#include "model/base/units.h"
#include "sim/ops/question/field.h"
#include "sim/ops/step/config/family.h"

#include <assert.h>

/* The field that stands for each size, or else one that has the right limits. */
static const tr_field_id fields[TR_TRAIT_DROPOUT] = {
    [TR_TRAIT_LAYERS] = TR_LAYERS,
    [TR_TRAIT_HIDDEN] = TR_HIDDEN,
    [TR_TRAIT_FFN] = TR_FFN,
    [TR_TRAIT_HEADS] = TR_HEADS,
    [TR_TRAIT_VOCAB] = TR_VOCAB,
    [TR_TRAIT_KV_HEADS] = TR_KV_HEADS,
    [TR_TRAIT_HEAD_DIM] = TR_HEAD_DIM,
    [TR_TRAIT_WINDOW] = TR_WINDOW,
    [TR_TRAIT_FULL_EVERY] = TR_FULL_EVERY,
    [TR_TRAIT_EXPERTS] = TR_EXPERTS,
    [TR_TRAIT_TOP_K] = TR_TOP_K,
    [TR_TRAIT_EXPERT_FFN] = TR_EXPERT_FFN,
    [TR_TRAIT_SHARED_EXPERTS] = TR_SHARED_EXPERTS,
    [TR_TRAIT_DENSE_LAYERS] = TR_DENSE_LAYERS,
    [TR_TRAIT_Q_RANK] = TR_Q_RANK,
    [TR_TRAIT_KV_RANK] = TR_KV_RANK,
    [TR_TRAIT_ROPE_DIM] = TR_ROPE_DIM,
    [TR_TRAIT_V_HEAD_DIM] = TR_V_HEAD_DIM,
    [TR_TRAIT_MTP_LAYERS] = TR_MTP_LAYERS,
    [TR_TRAIT_POSITIONS] = TR_SEQ,
    [TR_TRAIT_FIRST_WINDOW] = TR_DENSE_LAYERS,
    [TR_TRAIT_WINDOWS_END] = TR_DENSE_LAYERS,
    [TR_TRAIT_SHARED_FFN] = TR_WINDOW,
    [TR_TRAIT_EXPERT_EVERY] = TR_LAYERS,
    [TR_TRAIT_EXPERT_STRIDE] = TR_LAYERS,
    [TR_TRAIT_GROUPS] = TR_EXPERTS,
    [TR_TRAIT_TOP_GROUPS] = TR_EXPERTS,
};

const char *tr_trait_field_name(tr_trait trait) {
  assert(trait < TR_TRAIT_POSITIONS);
  return tr_fields[fields[trait]].name;
}

const tr_node *tr_config_value(const tr_node *config, const char *const *keys) {
  for (; *keys; keys++) {
    const tr_node *node = tr_node_get(config, *keys);
    if (node && node->kind != TR_NODE_NULL)
      return node;
  }
  return NULL;
}

const char *tr_config_text(const tr_node *node) {
  return node->kind == TR_NODE_TEXT ? node->text : "[...]";
}

static bool parse_trait(tr_trait trait, const char *text, int *value, tr_error *error) {
  bool flag = false, parsed;
  double rate = 0;
  int64_t size = 0;
  assert(trait >= TR_TRAIT_DROPOUT || fields[trait] != TR_OP); /* else no family has a key for it */
  if (trait > TR_TRAIT_DROPOUT)
    parsed = tr_parse_bool(text, &flag, error);
  else if (trait == TR_TRAIT_DROPOUT)
    parsed = tr_parse_real(text, &rate, error);
  else
    parsed = tr_parse_integer(text, tr_fields[fields[trait]].least, tr_fields[fields[trait]].most,
                              &size, error);
  *value = flag || rate > 0 ? 1 : (int)size;
  return parsed;
}

static bool has_any(const tr_node *config, const char *const *keys) {
  while (*keys && !tr_node_get(config, *keys))
    keys++;
  return *keys;
}

bool tr_read_trait(const tr_node *config, const tr_family *family, tr_trait trait, int *value,
                   tr_error *error) {
  tr_trait_rule rule = tr_family_rule(family, trait);
  const tr_node *node = tr_config_value(config, rule.keys);
  if (node)
    return parse_trait(trait, tr_config_text(node), value, error) ||
           tr_error_at(error, "%s", node->key);
  *value = has_any(config, rule.keys) ? 0 : rule.otherwise;
  return rule.otherwise != TR_REQUIRED_TRAIT || tr_refuse(error, "%s is missing", rule.keys[0]);
}
