/* The pipeline's share of a step: its order, and the layers of each chunk. */
#include "sim/schedule/step/step.h"

#include "sim/schedule/step/memo.h"

bool tr_check_pipeline(const tr_step *step, tr_error *error) {
  int layers = step->slice.model.layers, pp = step->pipeline.pp;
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
  return step->layer_split ? step->layer_split[chunk]
                           : tr_even_layers(step->slice.model.layers, tr_count_chunks(step), chunk);
}

/* ---- A balanced split */

/* Of the units in [from, to), forward and backward. */
static bool add_times(tr_pieces *pieces, int from, int to, double *time_s, tr_error *error) {
  for (int position = from; position < to; position++)
    for (tr_phase phase = TR_FORWARD_PHASE; phase <= TR_BACKWARD_PHASE; phase++) {
      tr_unit unit = tr_unit_at(&pieces->slice.model, position);
      const tr_cost *cost =
          tr_cost_pieces(pieces, &(tr_piece_set){1, {{unit, phase, tr_is_layer(unit)}}}, error);
      if (!cost)
        return false;
      *time_s += cost->work.time_s;
    }
  return true;
}

/* The lightest chunk of the lightest stage; in a tie the last, whose activations go soonest. */
static int lightest(const tr_pipeline_order *order, const double *chunk_s, const double *stage_s) {
  int best = 0;
  for (int chunk = 1; chunk < order->chunk_count; chunk++) {
    double gap_s = stage_s[order->chunks[chunk].stage] - stage_s[order->chunks[best].stage];
    if (gap_s < 0 || (gap_s == 0 && chunk_s[chunk] <= chunk_s[best]))
      best = chunk;
  }
  return best;
}

const int *tr_balance_layers(tr_site site, const tr_step *step, tr_error *error) {
  const tr_pipeline_order *order = tr_order_of(site, step);
  int layers = step->slice.model.layers, last = order->chunk_count - 1;
  int *split = TR_ARRAY(site.arena, int, order->chunk_count);
  double *chunk_s = TR_ARRAY(site.arena, double, order->chunk_count), layers_s = 0;
  double *stage_s = TR_ARRAY(site.arena, double, order->stage_count);
  tr_pieces *pieces = tr_open_pieces(site, &step->slice, error);
  if (!pieces || !add_times(pieces, 0, 1, &chunk_s[0], error) ||
      !add_times(pieces, 1, layers + 1, &layers_s, error) ||
      !add_times(pieces, layers + 1, tr_count_units(&step->slice.model), &chunk_s[last], error))
    return NULL;
  for (int chunk = 0; chunk <= last; chunk++)
    stage_s[order->chunks[chunk].stage] += chunk_s[chunk];
  for (int layer = 0; layer < layers; layer++) {
    int chunk = lightest(order, chunk_s, stage_s);
    split[chunk]++;
    chunk_s[chunk] += layers_s / layers;
    stage_s[order->chunks[chunk].stage] += layers_s / layers;
  }
  return split;
}
