/* From a run's settings to the cells of its row. The first failure sticks, and later reads give
 * harmless values, so a framework's rules read as plain statements. */
#pragma once

#include "sim/study/import/cells.h"
#include "sim/study/import/run/run.h"

struct tr_translation {
  tr_arena *arena;
  const tr_run *run;
  const tr_node *given; /* by the user */
  tr_node *row;
  TR_LIST(const char *) unmodelled;
  tr_error *error;
  bool failed;
};

/* Fails, with the setting's place, or else the run's. */
void tr_reject(tr_translation *t, const char *name, const char *format, ...) TR_PRINTF(3);

/* Each gives `otherwise` for a setting that is missing or None. */
const char *tr_setting_text(tr_translation *t, const char *name, const char *otherwise);
int64_t tr_setting_integer(tr_translation *t, const char *name, int64_t otherwise);
bool tr_setting_is_on(tr_translation *t, const char *name, bool otherwise);

/* As tr_setting_integer, but at least 1. */
int64_t tr_setting_size(tr_translation *t, const char *name, int64_t otherwise);

typedef TR_LIST(const char *) tr_items;

/* The items of a list, whether a shell, Python or TOML wrote it. */
tr_items tr_setting_items(tr_translation *t, const char *name);

/* `words` has pairs of the framework's word and ours, then NULL. Of an enumeration such as
 * AttnBackend.flash, only the last part counts. A word that is not there is noted as unmodelled. */
const char *tr_setting_choice(tr_translation *t, const char *name, const char *const *words,
                              const char *otherwise);
#define TR_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Notes a setting that matters on the time or the memory, and that the row cannot state. */
void tr_unmodelled(tr_translation *t, const char *name);

/* The user's cell, or else the row's; 0 if there is neither. */
int64_t tr_stated(const tr_translation *t, const char *column);

void tr_state(tr_translation *t, const char *column, const char *text);
void tr_state_size(tr_translation *t, const char *column, int64_t size); /* nothing for 0 */
void tr_state_flag(tr_translation *t, const char *column, bool value);

/* States the ranks: `known` if not 0, else the user's, else the launcher's. At least 1. */
int64_t tr_state_ranks(tr_translation *t, int64_t known);

/* States `interleave`, and `layer_split` unless the chunks are equal. */
void tr_state_chunks(tr_translation *t, const int64_t *layers, int64_t chunks);

enum { TR_MOST_CHUNKS = 4096, TR_USUAL_NODE_RANKS = 8 };
