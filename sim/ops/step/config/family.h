/* What the files that read a config.json share. A family is a model_type: it says which keys give
 * each trait of a model, and what holds where the file is silent. */
#pragma once

#include "model/base/node.h"
#include "sim/schedule/step/model.h"

/* Most are the members of tr_transformer with the same name. */
typedef enum {
  TR_TRAIT_LAYERS,
  TR_TRAIT_HIDDEN,
  TR_TRAIT_FFN,
  TR_TRAIT_HEADS,
  TR_TRAIT_VOCAB,
  TR_TRAIT_KV_HEADS,
  TR_TRAIT_HEAD_DIM,
  TR_TRAIT_WINDOW,
  TR_TRAIT_FULL_EVERY,
  TR_TRAIT_EXPERTS,
  TR_TRAIT_TOP_K,
  TR_TRAIT_EXPERT_FFN,
  TR_TRAIT_SHARED_EXPERTS,
  TR_TRAIT_DENSE_LAYERS,
  TR_TRAIT_Q_RANK,
  TR_TRAIT_KV_RANK,
  TR_TRAIT_ROPE_DIM,
  TR_TRAIT_V_HEAD_DIM,
  TR_TRAIT_MTP_LAYERS,
  TR_TRAIT_POSITIONS, /* from here on, no field of a step stands for a size */
  TR_TRAIT_ACTIVATION,
  TR_TRAIT_QK_NORM,
  TR_TRAIT_FIRST_WINDOW, /* no layer before this one has the window */
  TR_TRAIT_WINDOWS_END,  /* nor, unless it is 0, any from this one on */
  TR_TRAIT_SHARED_FFN,   /* beside the shared experts that are counted */
  TR_TRAIT_EXPERT_EVERY,
  TR_TRAIT_EXPERT_STRIDE, /* unless it is 0, layer i has experts only if this divides i */
  TR_TRAIT_GROUPS,
  TR_TRAIT_TOP_GROUPS,
  TR_TRAIT_DROPOUT, /* a rate */
  TR_TRAIT_TIED,    /* from here on, true or false */
  TR_TRAIT_FFN_COUNTS_GATE,
  TR_TRAIT_USES_QK_NORM,
  TR_TRAIT_USES_WINDOW,
  TR_TRAIT_CHUNKED,
  TR_TRAIT_POST_NORMS,
  TR_TRAIT_SINKS,
  TR_TRAIT_SHARED_GATE,
  TR_TRAIT_NORM_BIAS,
  TR_TRAIT_QKV_BIAS,
  TR_TRAIT_OUTPUT_BIAS,
  TR_TRAIT_MLP_BIAS,
  TR_TRAIT_EXPERT_BIAS, /* and the router's */
  TR_TRAIT_COUNT
} tr_trait;

enum { TR_REQUIRED_TRAIT = -1 };

/* The first key with a value gives the trait. If the keys are there but null, it is 0. */
typedef struct {
  const char *const *keys; /* then NULL. In a family, no list at all leaves the rule to its base. */
  int otherwise;
} tr_trait_rule;

typedef struct tr_family {
  const char *const *types; /* then NULL */
  const struct tr_family *base;
  tr_trait_rule rules[TR_TRAIT_COUNT];
} tr_family;

#define TR_KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* ---- families.c */

/* NULL if the type is not known. */
const tr_family *tr_find_family(const char *type);

/* Has the keys that any family uses, and no defaults: for advice on a file that is refused. */
extern const tr_family tr_unknown_family;

/* No keys and 0, if neither the family nor a base of it has a rule. */
tr_trait_rule tr_family_rule(const tr_family *family, tr_trait trait);

/* ---- traits.c */

/* The first of the keys that has a value; NULL if none has. */
const tr_node *tr_config_value(const tr_node *config, const char *const *keys);

/* For a list or a map, a text that is no name or number. */
const char *tr_config_text(const tr_node *node);

bool tr_read_trait(const tr_node *config, const tr_family *family, tr_trait trait, int *value,
                   tr_error *error);

/* The flag that stands for a trait before TR_TRAIT_POSITIONS, without its dashes. */
const char *tr_trait_field_name(tr_trait trait);

/* ---- layers.c */

/* Settles which layers have the window and which have experts, in a model that has the rest. */
bool tr_read_layer_kinds(const tr_node *config, const int *traits, tr_transformer *model,
                         tr_error *error);

/* ---- refusals.c */

/* Refuses a mechanism that no flags could describe. */
bool tr_check_mechanisms(const tr_node *config, const char *type, tr_error *error);

/* Refuses a file with no family, or with more than its family has, and advises flags. */
bool tr_check_family(const tr_node *config, const char *type, const tr_family *family,
                     tr_error *error);
