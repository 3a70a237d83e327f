/* How Megatron-LM cuts the layers into chunks. */
#include "model/base/concat.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/study/import/run/megatron.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_PATTERN = 1 << 15, DEEPEST_PATTERN = 8 };

const char *tr_expand_pattern(tr_arena *arena, const char *pattern) {
  char *text = TR_ARRAY(arena, char, LONGEST_PATTERN + 1);
  int64_t opened[DEEPEST_PATTERN], length = 0, item = 0; /* where the latest item starts */
  int depth = 0;
  for (const char *next = pattern; *next; next++) {
    if (strchr("([", *next) && depth < DEEPEST_PATTERN) {
      item = opened[depth++] = length;
    } else if (strchr(")]", *next) && depth) {
      item = opened[--depth];
    } else if (*next == '*') {
      char *end;
      int64_t times = strtoll(next + 1, &end, 10), size = length - item;
      if (end == next + 1 || times < 0 || times > (LONGEST_PATTERN - item) / tr_max(size, 1))
        return NULL;
      for (length = item + (times ? size : 0); length < item + times * size; length++)
        text[length] = text[length - size];
      next = end - 1;
    } else if (strchr("([)]", *next) || length == LONGEST_PATTERN) {
      return NULL;
    } else if (!strchr(" ,+'\"\\", *next)) {
      text[item = length++] = *next;
    }
  }
  text[length] = 0;
  return depth ? NULL : text;
}

/* E is the embedding, t a layer, m a depth of multi-token prediction, L the loss, | a new chunk. */
static void cut_by_layout(tr_translation *t, const char *layout) {
  const char *letters = tr_expand_pattern(t->arena, layout);
  if (!letters || letters[strspn(letters, "EtmL|")]) {
    tr_reject(t, "pipeline_model_parallel_layout", "'%.60s' is no layout of a pipeline", layout);
    return;
  }
  int64_t *layers = TR_ARRAY(t->arena, int64_t, (int64_t)strlen(letters) + 1), chunks = 1;
  for (; *letters; letters++) {
    chunks += *letters == '|';
    layers[chunks - 1] += *letters == 't';
  }
  tr_state_chunks(t, layers, chunks);
}

static int64_t read_interleave(tr_translation *t, int64_t stage_layers) {
  int64_t interleave = tr_setting_size(t, "virtual_pipeline_model_parallel_size", 0);
  interleave =
      interleave ? interleave : tr_setting_size(t, "num_virtual_stages_per_pipeline_rank", 0);
  if (interleave)
    return interleave;
  int64_t chunk_layers = tr_setting_size(t, "num_layers_per_virtual_pipeline_stage", 0);
  if (chunk_layers && stage_layers % chunk_layers)
    tr_reject(t, "num_layers_per_virtual_pipeline_stage",
              "the layers of a virtual stage do not divide those of a stage");
  return chunk_layers ? tr_max(stage_layers / chunk_layers, 1) : 1;
}

/* The end stages may be given their layers, or the embedding and the loss may each count as one.
 * The other stages share the rest, and a stage's chunks are equal. */
static void cut_by_counts(tr_translation *t, int64_t pp) {
  assert(pp > 1);
  int64_t first = tr_setting_integer(t, "decoder_first_pipeline_num_layers", -1);
  int64_t last = tr_setting_integer(t, "decoder_last_pipeline_num_layers", -1);
  int embedding = tr_setting_is_on(t, "account_for_embedding_in_pipeline_split", false);
  int loss = tr_setting_is_on(t, "account_for_loss_in_pipeline_split", false);
  int64_t rest = tr_stated(t, "layers") + embedding + loss - tr_max(first, 0) - tr_max(last, 0);
  int64_t each = rest / tr_max(pp - (first >= 0) - (last >= 0), 1);
  int64_t interleave = read_interleave(t, each), chunks = pp * interleave;
  if (chunks > TR_MOST_CHUNKS) {
    tr_reject(t, NULL, "its pipeline has more than %d chunks", TR_MOST_CHUNKS);
    return;
  }
  int64_t *layers = TR_ARRAY(t->arena, int64_t, chunks);
  for (int64_t i = 0; i < chunks; i++) {
    int64_t own = i % pp == 0 ? first : i % pp == pp - 1 ? last : -1;
    layers[i] = (own >= 0 ? own : each) / interleave;
  }
  layers[0] -= embedding;
  layers[chunks - 1] -= loss;
  tr_state_chunks(t, layers, chunks);
}

/* The zero-bubble schedules are those of Sea AI Lab's fork. */
void tr_state_megatron_pipeline(tr_translation *t) {
  int64_t pp = tr_stated(t, "pp");
  if (pp <= 1 || !tr_stated(t, "layers"))
    return;
  const char *layout = tr_setting_text(t, "pipeline_model_parallel_layout", NULL);
  tr_state(t, "pipeline_schedule",
           tr_setting_is_on(t, "zero_bubble_v_schedule", false) ? "zb_v"
           : tr_setting_is_on(t, "enable_zero_bubble", false)   ? "zero_bubble"
                                                                : "1f1b");
  tr_state(t, "order",
           tr_setting_is_on(t, "use_tp_pp_dp_mapping", false) ? "tp-pp-dp" : "tp-dp-pp");
  if (layout)
    cut_by_layout(t, layout);
  else
    cut_by_counts(t, pp);
}
