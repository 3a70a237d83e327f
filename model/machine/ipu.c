/* The keys of an IPU, under `chip:`. The defaults are those of Graphcore's second generation. */
#include "model/machine/key.h"

#include <math.h>

#define AT(member) offsetof(tr_ipu, member)

const tr_key tr_ipu_keys[] = {
    {"tiles", TR_INTEGER(AT(tiles), NULL, 1, 1 << 20), "tiles on the chip"},
    {"workers", TR_INTEGER(AT(workers), "6", 1, TR_MAX_WORKERS), "workers on a tile"},
    {"clock", &tr_quantity_key, AT(clock_hz), TR_IN_HERTZ, NULL, 1e6, 1e11, "the tiles' clock"},
    {"tile_memory", &tr_quantity_key, AT(tile_bytes), TR_IN_BYTES, "624 KiB", 1024, 1 << 30,
     "of one tile"},
    {"memory.bytes_per_cycle", TR_INTEGER(AT(memory_bytes_per_cycle), "16", 1, 1024),
     "a tile's loads and stores together, in an element-wise kernel"},
    {"memory.temporary_share", TR_SHARE(AT(temporary_share), "0.6"),
     "of a tile, for a dense matmul's temporaries; PopLibs' availableMemoryProportion"},
    {"exchange.bytes_per_cycle", TR_INTEGER(AT(exchange_bytes_per_cycle), "4", 1, 1024),
     "what a tile can send, and receive"},
    {"exchange.shared_bus", &tr_bool_key, AT(shared_bus), .fallback = "true",
     .help = "two neighbours receive the same data at twice the rate"},
    {"exchange.sync_cycles", TR_INTEGER(AT(sync_cycles), "90", 0, 1 << 20),
     "the barrier of all tiles before an exchange"},
    {"amp.fp16", TR_INTEGER(AT(amp.fp16), "16", 1, 1024),
     "outputs of the matrix unit for fp16 with fp16 partials"},
    {"amp.fp16_to_fp32", TR_INTEGER(AT(amp.fp16_to_fp32), "8", 1, 1024),
     "the same with fp32 partials"},
    {"amp.fp32", TR_INTEGER(AT(amp.fp32), "16", 1, 1024), "the same for fp32"},
    {"amp.fp8", TR_INTEGER(AT(amp.fp8), "0", 0, 1024), "the same for fp8; 0 if it has none"},
    {"transpose.block_8bit", TR_INTEGER(AT(transpose.block_8bit), "8", 1, 64),
     "side of the blocks in which fast kernels transpose 1-byte elements"},
    {"transpose.block_16bit", TR_INTEGER(AT(transpose.block_16bit), "4", 1, 64),
     "the same for 2-byte elements"},
    {"transpose.scaled_pointers", &tr_bool_key, AT(transpose.scaled_pointers), .fallback = "false",
     .help = "the kernels have to unpack 16-bit pointers"},

    {"fitted.gemm.exchange", &tr_quantity_key, AT(gemm.exchange_cycles), TR_IN_CYCLES, "480 cycles",
     0, 1e9, "setting up each exchange of a matmul and the kernels after it, beyond the sync"},
    {"fitted.gemm.regroup", TR_FACTOR(AT(gemm.regroup_cycles_per_byte), "0.45"),
     "cycles for each byte that a tile lays out as rows for the matrix unit"},
    {"fitted.gemm.fp32_pass", &tr_quantity_key, AT(gemm.fp32_pass_cycles), TR_IN_CYCLES,
     "75 cycles", 0, 1e9, "further cost of each block of fp32 weights that the matrix unit takes"},

    {"sparse.control_cycles", TR_INTEGER(AT(sparse.control_cycles), "100", 0, 1 << 20),
     "one tile works out a loop's condition and sends it to all, sync aside"},
    {"fitted.sparse.regroup", TR_FACTOR(AT(sparse.regroup_cycles_per_byte), "4.4"),
     "cycles for each byte of a dense operand or result that a tile lays out for a sparse kernel"},
    {"fitted.sparse.row", TR_FACTOR(AT(sparse.cycles_per_row), TR_OPTIONAL),
     "cycles for each row of the parts of them that it works on"},
    {0},
};

tr_amp tr_ipu_amp(const tr_ipu *ipu, tr_dtype dtype, bool half_partials) {
  switch (dtype) {
  case TR_FP16:
    return half_partials ? (tr_amp){16, ipu->amp.fp16, 4, 2, 2}
                         : (tr_amp){16, ipu->amp.fp16_to_fp32, 4, 2, 4};
  case TR_FP32:
    return (tr_amp){8, ipu->amp.fp32, 8, 4, 4};
  case TR_FP8:
    return (tr_amp){32, ipu->amp.fp8, 4, 1, 2};
  default:
    return (tr_amp){16, 0, 4, 2, 4};
  }
}

static double macs_per_cycle(tr_amp amp) {
  return (double)amp.inputs * amp.outputs / amp.row_cycles;
}

void tr_ipu_derive(tr_chip *chip) {
  const tr_ipu *ipu = &chip->ipu;
  double tile_cycles_per_s = ipu->tiles * ipu->clock_hz;
  for (tr_dtype dtype = 0; dtype < TR_DTYPE_COUNT; dtype++)
    chip->peak_flops[dtype] = 2 * tile_cycles_per_s *
                              fmax(macs_per_cycle(tr_ipu_amp(ipu, dtype, true)),
                                   macs_per_cycle(tr_ipu_amp(ipu, dtype, false)));
  chip->memory_bytes = ipu->tiles * ipu->tile_bytes;
  chip->memory_bandwidth = ipu->memory_bytes_per_cycle * tile_cycles_per_s;
}
