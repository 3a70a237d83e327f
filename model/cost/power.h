/* The power limit. Matrix work draws more than a chip may take for long, so its clock sags: fully
 * in a long run, and in a lone kernel as far as that outlasts a burst. */
#pragma once

#include "model/machine/gpu.h"

#include <stdbool.h>

/* The time of throttled math over that at the chip's design power; 1 unless it is held below. */
double tr_power_slowdown(const tr_gpu *gpu);

/* The share by which the math of a kernel that takes `time_s` at the full clock grows. */
double tr_throttle_share(const tr_gpu *gpu, double time_s, bool sustained);
