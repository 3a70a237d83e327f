#include "sim/ops/launch/facts.h"

#include "model/base/concat.h"
#include "model/base/integer.h"
#include "model/base/text.h"
#include "sim/ops/launch/flavors.h"
#include "sim/schedule/step/pipeline/order.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static tr_value number_if(bool known, int64_t number) {
  return (tr_value){known, .integer = known ? number : 0};
}

static tr_value text_of(const char *text) {
  return (tr_value){text != NULL, .text = text};
}

/* ---- The machine */

static tr_value chip(const tr_subject *s) {
  return text_of(tr_chip_kind_names[s->machine->chip.kind]);
}

static tr_value has_fp4(const tr_subject *s) {
  return number_if(true, s->machine->chip.peak_flops[TR_FP4] > 0);
}

static tr_value has_multicast(const tr_subject *s) {
  return number_if(true, s->machine->levels[0].reduces);
}

static tr_value linked_ranks(const tr_subject *s) {
  const tr_machine *machine = s->machine;
  int64_t ranks = tr_int(s->row, TR_RANKS_PER_NODE);
  ranks = ranks ? ranks : machine->levels[0].size;
  for (int i = 1; i < machine->level_count && !machine->levels[i].network; i++)
    ranks = tr_product(ranks, machine->levels[i].size);
  return number_if(true, machine->levels[0].network ? 1 : ranks);
}

static tr_value host_ranks(const tr_subject *s) {
  int64_t host = s->machine->levels[0].host_size, most = linked_ranks(s).integer;
  return number_if(tr_has(s->row, TR_RANKS),
                   tr_min(tr_min(host ? host : most, most), tr_int(s->row, TR_RANKS)));
}

/* ---- The mesh */

static tr_value quotient(tr_value whole, int64_t part) {
  return number_if(whole.given && part, part ? whole.integer / part : 0);
}

static tr_value copies(const tr_subject *s) {
  return quotient(s->row->values[TR_RANKS], tr_integer(s->row, TR_TP) * tr_integer(s->row, TR_PP));
}

static tr_value microbatches(const tr_subject *s) {
  int64_t replicas = quotient(copies(s), tr_int(s->row, TR_CP)).integer;
  return quotient(s->row->values[TR_GLOBAL_BATCH], replicas * tr_int(s->row, TR_MICROBATCH));
}

/* ---- The chunks of the pipeline */

typedef struct {
  int count; /* 0 if the split is still open */
  int layers, index;
  const char *listed; /* the rest of a layer_split, or NULL for the even one */
} chunk_walk;

/* Only an answer tells the even split from one not yet chosen. */
static chunk_walk walk_chunks(const tr_row *row) {
  const char *split = tr_text(row, TR_LAYER_SPLIT);
  bool is_known = tr_has(row, TR_LAYERS) && tr_has(row, TR_TIME_US);
  return (chunk_walk){is_known ? tr_int(row, TR_PP) * tr_int(row, TR_INTERLEAVE) : 0,
                      tr_int(row, TR_LAYERS), 0, split};
}

static int next_chunk(chunk_walk *walk) {
  assert(walk->index < walk->count);
  int index = walk->index++;
  if (!walk->listed)
    return tr_even_layers(walk->layers, walk->count, index);
  char *end;
  int layers = (int)strtol(walk->listed, &end, 10);
  walk->listed = end + strcspn(end, "0123456789");
  return layers;
}

typedef struct {
  bool known, spare_last;
  int first, last, longest, shortest_inner;
} chunk_sizes;

static chunk_sizes size_chunks(const tr_subject *s) {
  chunk_walk walk = walk_chunks(s->row);
  chunk_sizes sizes = {walk.count > 0, true, .shortest_inner = INT32_MAX};
  for (int i = 0; i < walk.count; i++) {
    int layers = sizes.last = next_chunk(&walk);
    sizes.first = i ? sizes.first : layers;
    sizes.longest = (int)tr_max(sizes.longest, layers);
    if (i && i + 1 < walk.count)
      sizes.shortest_inner = (int)tr_min(sizes.shortest_inner, layers);
    sizes.spare_last &=
        layers == walk.layers / walk.count + (i >= walk.count - walk.layers % walk.count);
  }
  return sizes;
}

static tr_value first_chunk(const tr_subject *s) {
  chunk_sizes sizes = size_chunks(s);
  return number_if(sizes.known, sizes.first);
}

static tr_value last_chunk(const tr_subject *s) {
  chunk_sizes sizes = size_chunks(s);
  return number_if(sizes.known, sizes.last);
}

static tr_value longest_chunk(const tr_subject *s) {
  chunk_sizes sizes = size_chunks(s);
  return number_if(sizes.known, sizes.longest);
}

static tr_value only_ends_are_short(const tr_subject *s) {
  chunk_sizes sizes = size_chunks(s);
  return number_if(sizes.known, sizes.shortest_inner >= sizes.longest);
}

static tr_value spare_layers_are_last(const tr_subject *s) {
  chunk_sizes sizes = size_chunks(s);
  return number_if(sizes.known, sizes.spare_last);
}

static const char *repeated(tr_arena *arena, const char *letter, int times) {
  return times > 1 ? tr_format(arena, "%s*%d", letter, times) : times ? letter : "";
}

static tr_value pipeline_layout(const tr_subject *s) {
  chunk_walk walk = walk_chunks(s->row);
  if (!s->arena || !walk.count)
    return text_of(NULL);
  int *layers = TR_ARRAY(s->arena, int, walk.count), last = walk.count - 1;
  for (int i = 0; i <= last; i++)
    layers[i] = next_chunk(&walk);
  tr_string text = {s->arena};
  tr_concat(&text, "E");
  for (int i = 0, run; i < last; i += run) {
    for (run = 1; i && i + run < last && layers[i + run] == layers[i];)
      run++;
    const char *chunk = repeated(s->arena, "t", layers[i]);
    if (run > 1)
      tr_concat(&text, "(%s|)*%d", chunk, run);
    else
      tr_concat(&text, "%s|", chunk);
  }
  tr_concat(&text, "%s%sL", repeated(s->arena, "t", layers[last]),
            repeated(s->arena, "m", tr_int(s->row, TR_MTP_LAYERS)));
  return text_of(text.bytes);
}

/* The op has checked the names. */
static tr_value module_list(const tr_subject *s) {
  if (!s->arena || !tr_has(s->row, TR_RECOMPUTE_MODULES))
    return text_of(NULL);
  char *list = tr_format(s->arena, "%s", tr_text(s->row, TR_RECOMPUTE_MODULES));
  for (char *letter = list; *letter; letter++)
    if (!isalnum((unsigned char)*letter) && *letter != '_')
      *letter = ' ';
  return text_of(list);
}

/* ---- The model's details, which only a config.json gives */

#define MODEL_FACT(member)                                                                         \
  static tr_value member(const tr_subject *s) {                                                    \
    return number_if(s->model, s->model ? s->model->member : 0);                                   \
  }

MODEL_FACT(positions)
MODEL_FACT(norm_bias)
MODEL_FACT(sinks)
MODEL_FACT(shared_ffn)
MODEL_FACT(groups)
MODEL_FACT(top_groups)

static tr_value spell_layers(const tr_subject *s, bool (*has)(const tr_transformer *, int)) {
  if (!s->model)
    return text_of(NULL);
  tr_string text = {s->arena};
  for (int layer = 0, run; layer < s->model->layers; layer += run) {
    for (run = 1;
         layer + run < s->model->layers && has(s->model, layer + run) == has(s->model, layer);)
      run++;
    tr_concat(&text, "%s[%d]*%d", layer ? "+" : "", has(s->model, layer), run);
  }
  return text_of(text.bytes);
}

static tr_value expert_pattern(const tr_subject *s) {
  return spell_layers(s, tr_has_experts);
}

static tr_value window_pattern(const tr_subject *s) {
  return spell_layers(s, tr_has_window);
}

static tr_value window_is_regular(const tr_subject *s) {
  static const tr_layer_set none;
  return number_if(s->model, s->model && !memcmp(&s->model->odd_spans, &none, sizeof none));
}

static tr_value titan_flavor(const tr_subject *s) {
  return text_of(s->arena ? tr_flavor_flags(s->arena, s->row) : NULL);
}

#define FACT(name, ...)                                                                            \
  { #name, name, __VA_ARGS__ }

const tr_fact tr_facts[] = {
    FACT(chip, "the kind of chip: ideal, gpu or ipu", true, tr_chip_kind_names),
    FACT(has_fp4, "the chip multiplies in fp4, as Blackwell does"),
    FACT(has_multicast, "the innermost switch can sum and multicast"),
    FACT(linked_ranks, "ranks that reach each other without the network"),
    FACT(host_ranks, "ranks on each host"),
    FACT(copies, "ranks that hold the same dense weights: dp x cp"),
    FACT(microbatches, "those of one replica in one step"),
    FACT(first_chunk, "layers of the pipeline's first chunk"),
    FACT(last_chunk, "and of its last"),
    FACT(longest_chunk, "and of its longest"),
    FACT(only_ends_are_short, "every chunk but the first and the last is of the longest"),
    FACT(spare_layers_are_last, "the chunks are as even as can be, with the long ones last"),
    FACT(pipeline_layout, "the chunks in Megatron-LM's letters, such as Et*3|(t*4|)*6t*3L", true),
    FACT(module_list, "recompute_modules, with spaces between them", true),
    FACT(positions, "rows of the learned position table; 0 with rotary positions"),
    FACT(norm_bias, "the norms have a bias"),
    FACT(sinks, "each head has a learned score"),
    FACT(shared_ffn, "the width of all shared experts"),
    FACT(groups, "the runs of experts that the router chooses among; or 0"),
    FACT(top_groups, "those that a token's experts lie in"),
    FACT(expert_pattern, "1 for each layer with experts, such as [0]*3+[1]*58", true),
    FACT(window_pattern, "the same for layers with a window", true),
    FACT(window_is_regular, "full_every says which those are"),
    FACT(titan_flavor, "torchtitan's flags for the model, if it is one of its flavors", true),
    {0},
};
