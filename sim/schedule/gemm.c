#include "sim/schedule/gemm.h"

#include "model/cost/gpu_gemm.h"
#include "sim/schedule/action_list.h"
#include "sim/schedule/ipu/dense.h"

#include <math.h>

static tr_buffer stored(const char *name, int64_t rows, int64_t cols, bool transposed,
                        tr_dtype dtype) {
  return (tr_buffer){name, transposed ? cols : rows, transposed ? rows : cols,
                     tr_dtype_bytes(dtype)};
}

void tr_add_gemm_arguments(tr_plan *plan, tr_gemm gemm) {
  tr_add_argument(plan, stored("X", gemm.m, gemm.k, gemm.trans_a, gemm.dtype));
  tr_add_argument(plan, stored("W", gemm.k, gemm.n, gemm.trans_b, gemm.dtype));
  tr_add_argument(plan, stored("Y", gemm.m, gemm.n, false, tr_result_dtype(&gemm)));
}

bool tr_check_peak(const tr_machine *machine, tr_dtype dtype, tr_error *error) {
  return machine->chip.peak_flops[dtype] > 0 ||
         tr_impossible(error, "dtype: %s has no peak rate for %s", machine->name,
                       tr_dtype_names[dtype]);
}

bool tr_check_scaling(tr_dtype dtype, tr_scaling scaling, tr_error *error) {
  return scaling == TR_UNSCALED || tr_is_narrow(dtype) ||
         tr_impossible(error, "scaling: %s needs a narrow dtype such as fp8, not %s",
                       tr_scaling_names[scaling], tr_dtype_names[dtype]);
}

const tr_plan *tr_plan_gemm(tr_site site, tr_gemm gemm, tr_error *error) {
  const tr_machine *machine = tr_site_machine(site);
  if (!tr_check_peak(machine, gemm.dtype, error))
    return NULL;
  if (machine->chip.kind == TR_CHIP_IPU && gemm.m && gemm.n && gemm.k)
    return tr_plan_gemm_on_tiles(site, gemm, error);
  tr_action_list *list = tr_action_list_new(tr_site_within(site, TR_ALONE), "gemm");
  tr_add_gemm_arguments(&list->plan, gemm);
  tr_enqueue_kernel(list, tr_gemm_kernel(gemm), TR_WITH({TR_X}, {TR_W}, {TR_Y}));
  return &list->plan;
}

const tr_plan *tr_plan_cast_gemm(tr_site site, tr_gemm gemm, tr_error *error) {
  if (gemm.scaling == TR_UNSCALED)
    return tr_plan_gemm(site, gemm, error);
  if (tr_site_machine(site)->chip.kind == TR_CHIP_IPU) {
    tr_impossible(error, "scaling: casts are not modelled on an IPU");
    return NULL;
  }
  if (!tr_check_scaling(gemm.dtype, gemm.scaling, error))
    return NULL;
  const tr_plan *product = tr_plan_gemm(site, gemm, error);
  if (!product)
    return NULL;
  tr_action_list *list = tr_action_list_new(tr_site_within(site, TR_ALONE), "cast and gemm");
  tr_plan *plan = &list->plan;
  tr_add_gemm_arguments(plan, gemm);
  plan->buffers[TR_X].element_bytes = tr_dtype_bytes(TR_BF16);
  int narrow = tr_add_scratch(plan, stored("narrow X", gemm.m, gemm.k, gemm.trans_a, gemm.dtype));
  tr_cast cast = {(double)gemm.m * (double)gemm.k, gemm.dtype, gemm.scaling};
  tr_enqueue_kernel(list, tr_cast_kernel(cast), TR_WITH({TR_X}, {narrow}));
  tr_enqueue_plan(list, product, TR_WITH({narrow}, {TR_W}, {TR_Y}));
  return plan;
}

const tr_callee *tr_add_gemm(tr_site site, tr_plan *plan, tr_gemm gemm, tr_error *error) {
  const tr_plan *called = tr_plan_gemm(tr_site_within(site, TR_ALONE), gemm, error);
  return called ? tr_add_callee(site.arena, plan, called, TR_ALONE) : NULL;
}

double tr_gemm_bound_s(const tr_chip *chip, tr_gemm gemm) {
  double bytes = chip->kind == TR_CHIP_GPU && tr_gemm_flops(gemm) > 0
                     ? tr_gpu_gemm_least_bytes(chip, &gemm)
                     : tr_gemm_bytes(&gemm, (double)gemm.m) * (double)tr_max(gemm.batch, 1);
  return fmax(tr_gemm_flops(gemm) / chip->peak_flops[gemm.dtype], bytes / chip->memory_bandwidth);
}
