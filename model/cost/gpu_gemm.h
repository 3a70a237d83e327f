/* What one GEMM costs on a GPU. The output is cut into tiles, one block each, which run in waves
 * over the SMs; when the tiles are too few to fill the chip, k is split too. The time is never
 * below the roofline of its math and its least bytes, and never rises with a larger grant. */
#pragma once

#include "model/cost/kernel_cost.h"

/* Chooses the tiling that is fastest on the whole chip. Its number is the tile's index in the
 * chip's list, plus TR_MAX_TILE_SHAPES for each part of k beyond the first. */
tr_demand tr_gpu_gemm_demand(const tr_chip *chip, const tr_gemm *gemm);

/* What must cross the memory's bus: the three matrices, or on a chip whose L2 is large enough to
 * keep Y, what misses it. */
double tr_gpu_gemm_least_bytes(const tr_chip *chip, const tr_gemm *gemm);

double tr_gpu_gemm_body_s(const tr_chip *chip, const tr_gemm *gemm, const tr_demand *demand,
                          tr_grant grant);
