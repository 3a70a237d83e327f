#include "model/cost/gpu_attention.h"

#include "model/base/integer.h"
#include "model/cost/power.h"

#include <math.h>

enum { TILE = TR_ATTENTION_TILE };

/* Of one head of one sequence. */
typedef struct {
  double blocks, steps;
  double longest; /* the steps of the block that has the most */
} tiling;

/* min(1, most) + min(2, most) + ... + min(count, most). */
static double capped_triangle(int64_t count, int64_t most) {
  double rising = (double)tr_min(count, most);
  return rising * (rising + 1) / 2 + ((double)count - rising) * (double)most;
}

/* cuDNN's fp8 backward kernel masks the tiles before a window, and does not skip them. */
static int64_t tiles_in_sight(const tr_attention *a, int64_t key_tiles) {
  bool skips = a->window && !(a->backward && tr_is_narrow(a->dtype));
  return skips ? tr_min(tr_ceil_div(a->window - 1, TILE) + 1, key_tiles) : key_tiles;
}

static tiling cut_into_tiles(const tr_attention *a) {
  int64_t query_tiles = tr_ceil_div(a->queries, TILE), key_tiles = tr_ceil_div(a->keys, TILE);
  int64_t own = a->backward ? key_tiles : query_tiles,
          other = a->backward ? query_tiles : key_tiles;
  if (!a->causal)
    return (tiling){(double)own, (double)own * (double)other, (double)other};
  int64_t before = tr_ceil_div(tr_max(a->keys - a->queries, 0), TILE);
  int64_t seen = tiles_in_sight(a, key_tiles);
  double steps = capped_triangle(before + tr_min(query_tiles, key_tiles), seen) -
                 capped_triangle(before, seen);
  return (tiling){(double)own, steps, (double)tr_min(seen, other)};
}

/* The datasheet's fp32 rate is that of the vector units. Without one, take the A100's share. */
static double vector_flops_per_s(const tr_chip *chip, tr_dtype dtype) {
  return chip->peak_flops[TR_FP32] > 0 ? chip->peak_flops[TR_FP32] : chip->peak_flops[dtype] / 16;
}

static double matrix_flops_per_s(const tr_chip *chip, const tr_attention *a) {
  const tr_attention_fit *fit = &chip->gpu.attention;
  double peak = chip->peak_flops[a->dtype];
  if (a->generation == TR_FLASH2)
    return fmin(peak, fit->flash2_rate * vector_flops_per_s(chip, a->dtype));
  return a->backward && tr_is_narrow(a->dtype) ? peak * fit->fp8_backward_share : peak;
}

static const tr_attention_loop *loop_of(const tr_attention_fit *fit, const tr_attention *a) {
  return a->backward ? &fit->backward : a->kv_write ? &fit->serving : &fit->forward;
}

tr_demand tr_gpu_attention_demand(const tr_chip *chip, const tr_attention *attention) {
  const tr_gpu *gpu = &chip->gpu;
  double blocks = cut_into_tiles(attention).blocks * (double)(attention->batch * attention->heads);
  return (tr_demand){attention->kv_write ? gpu->attention.serving_launch_s : gpu->launch_s,
                     (int64_t)fmax(fmin(blocks, gpu->sms), 1), 1};
}

static double cache_write_s(const tr_attention_fit *fit, const tr_attention *a, double bandwidth) {
  double token_bytes =
      (double)(a->kv_heads * (a->head_dim + a->v_head_dim)) * tr_packed_bytes(a->dtype);
  return (double)(a->batch * a->queries) *
         (fit->cache_token_s + fit->cache_passes * token_bytes / bandwidth);
}

double tr_gpu_attention_body_s(const tr_chip *chip, const tr_attention *attention, tr_grant grant) {
  const tr_gpu *gpu = &chip->gpu;
  const tr_attention_loop *loop = loop_of(&gpu->attention, attention);
  tiling t = cut_into_tiles(attention);
  double heads = (double)(attention->batch * attention->heads);
  double sms = fmin((double)grant.units, gpu->sms);
  /* One step on one SM: its products at the peak, and one vector operation on each score. */
  double scores = (double)TILE * TILE * gpu->sms;
  double math_s = scores * tr_flops_per_pair(attention) / matrix_flops_per_s(chip, attention);
  double vector_s = scores / vector_flops_per_s(chip, attention->dtype);
  double step_s = hypot(math_s / loop->efficiency, loop->softmax_flops * vector_s);
  double block_s = loop->block_flops * vector_s;

  double longest_s = t.longest * step_s + block_s;
  double even_s = heads * (t.steps * step_s + t.blocks * block_s) / sms;
  /* Blocks that all start at once end with the longest. Later ones leave SMs idle at the end. */
  double later = fmax(1 - sms / (heads * t.blocks), 0);
  double cores_s = fmax(longest_s, even_s + gpu->attention.tail * later * longest_s);
  double memory_s =
      tr_attention_bytes(attention) / (gpu->stream_efficiency * grant.memory_bandwidth);
  double time_s = hypot(cores_s, memory_s);
  double chip_math_s = heads * t.steps * math_s / loop->efficiency / gpu->sms;
  time_s += chip_math_s * tr_throttle_share(gpu, time_s, grant.sustained);
  if (attention->kv_write)
    time_s += cache_write_s(&gpu->attention, attention, grant.memory_bandwidth);
  return time_s;
}
