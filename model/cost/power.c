#include "model/cost/power.h"

#include <math.h>

double tr_power_slowdown(const tr_gpu *gpu) {
  bool held_below = gpu->limit_watts > 0 && gpu->limit_watts < gpu->design_watts;
  return held_below ? pow(gpu->design_watts / gpu->limit_watts, gpu->gemm.power_exponent) : 1;
}

double tr_throttle_share(const tr_gpu *gpu, double time_s, bool sustained) {
  const tr_gemm_fit *fit = &gpu->gemm;
  double lost = tr_power_slowdown(gpu) - 1;
  double long_kernel = fit->throttle + lost * (1 + fit->throttle);
  double long_run = fit->sustained_throttle + lost * (1 + fit->sustained_throttle);
  return fmax(long_kernel * (time_s / (time_s + fit->burst_s)), sustained ? long_run : 0);
}
