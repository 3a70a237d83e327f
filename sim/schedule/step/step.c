/* The pipeline's share of a step: its order, and the layers of each chunk. */
#include "sim/schedule/step/step.h"

#include "sim/schedule/step/memo.h"

#include <math.h>

bool tr_check_pipeline(const tr_step *step, tr_error *error) {
  int layers = step->sharded.model.layers, pp = step->pipeline.pp;
  if (!step->layer_split && pp > layers)
    return tr_impossible(error, "pp %d is more than the %d layers; lower it", pp, layers);
  /* The embedding and the head may have chunks of their own. */
  if (!step->layer_split && tr_count_chunks(step) > layers + 2)
    return tr_impossible(error,
                         "pp %d times interleave %d is more chunks than %d layers fill; interleave "
                         "can be at most %d",
                         pp, step->pipeline.interleave, layers, (layers + 2) / pp);
  return step->listed || tr_check_schedule(step->pipeline, error);
}

const tr_pipeline_order *tr_order_of(tr_site site, const tr_step *step) {
  if (step->listed)
    return step->listed;
  void **known = tr_recall(site, "order", &step->pipeline, sizeof step->pipeline);
  if (!*known)
    *known = (void *)tr_order_passes(site.memo->arena, step->pipeline);
  return *known;
}

int tr_chunk_layers(const tr_step *step, int chunk) {
  return step->layer_split
             ? step->layer_split[chunk]
             : tr_even_layers(step->sharded.model.layers, tr_count_chunks(step), chunk);
}

/* ---- A balanced split */

/* Forward and backward, of all that comes before the layers, of a mean layer, and of all after. */
typedef struct {
  double before_s, layer_s, after_s;
} unit_times;

static bool time_units(tr_pieces *pieces, unit_times *times, tr_error *error) {
  for (tr_unit unit = 0; unit < TR_UNIT_KINDS; unit++)
    for (tr_phase phase = TR_FORWARD_PHASE; pieces->units[unit].count && phase <= TR_BACKWARD_PHASE;
         phase++) {
      tr_piece_id id = {unit, phase, pieces->sharded.recomputed && tr_holds_layer(unit)};
      const tr_cost *cost = tr_cost_pieces(pieces, &(tr_piece_set){1, {id}}, error);
      if (!cost)
        return false;
      *(tr_is_layer(unit)           ? &times->layer_s
        : unit == TR_EMBEDDING_UNIT ? &times->before_s
                                    : &times->after_s) +=
          pieces->units[unit].count * cost->work.time_s;
    }
  times->layer_s /= pieces->sharded.model.layers;
  return true;
}

/* Gives out `layers` one at a time, each to the lightest of the loads; in a tie to the last, whose
 * activations go soonest. To save time, each is first filled to a level that all are sure to reach.
 */
static void give_out(int layers, double layer_s, double *loads_s, int count, int *given) {
  double total_s = 0;
  for (int i = 0; i < count; i++)
    total_s += loads_s[i];
  double level = floor(fmax(layers - ceil(total_s / layer_s), 0) / count);
  for (int i = 0; i < count; i++) {
    layers -= given[i] = (int)fmax(level - ceil(loads_s[i] / layer_s), 0);
    loads_s[i] += given[i] * layer_s;
  }
  for (; layers; layers--) {
    int lightest = 0;
    for (int i = 1; i < count; i++)
      lightest = loads_s[i] <= loads_s[lightest] + 1e-9 * layer_s ? i : lightest;
    given[lightest]++;
    loads_s[lightest] += layer_s;
  }
}

const int *tr_balance_layers(tr_site site, const tr_step *step, tr_error *error) {
  const tr_pipeline_order *order = tr_order_of(site, step);
  int stages = order->stage_count, last = order->chunk_count - 1, most_laps = 0;
  unit_times times = {0};
  tr_pieces *pieces = tr_open_pieces(site, &step->sharded, error);
  if (!pieces || !time_units(pieces, &times, error))
    return NULL;
  int *laps = TR_ARRAY(site.arena, int, stages), *stage_layers = TR_ARRAY(site.arena, int, stages);
  for (int chunk = 0; chunk <= last; chunk++)
    most_laps = (int)tr_max(most_laps, ++laps[order->chunks[chunk].stage]);
  double *stage_s = TR_ARRAY(site.arena, double, stages);
  double *lap_s = TR_ARRAY(site.arena, double, (int64_t)stages *most_laps);
  int *lap_layers = TR_ARRAY(site.arena, int, (int64_t)stages *most_laps),
      *split = TR_ARRAY(site.arena, int, last + 1);
  for (int end = 0; end < 2; end++) {
    tr_chunk_place at = order->chunks[end ? last : 0];
    stage_s[at.stage] += end ? times.after_s : times.before_s;
    lap_s[at.stage * most_laps + at.lap] += end ? times.after_s : times.before_s;
  }
  give_out(step->sharded.model.layers, times.layer_s, stage_s, stages, stage_layers);
  for (int stage = 0, first = 0; stage < stages; stage++, first += most_laps)
    give_out(stage_layers[stage], times.layer_s, lap_s + first, laps[stage], lap_layers + first);
  for (int chunk = 0; chunk <= last; chunk++)
    split[chunk] = lap_layers[order->chunks[chunk].stage * most_laps + order->chunks[chunk].lap];
  return split;
}
