/* The op `transpose`: on a tile, over a chip, or over ranks. */
#include "sim/ops/transpose/transpose.h"

#include "sim/schedule/ipu/phases.h"

#include <inttypes.h>
#include <math.h>

static const int64_t most_elements = (int64_t)1 << 50;

static bool read_spec(const tr_job *job, tr_transpose *spec, tr_error *error) {
  const tr_row *row = job->row;
  *spec = (tr_transpose){tr_integer(row, TR_ROWS),           tr_integer(row, TR_COLS),
                         tr_integer(row, TR_MATRICES),       tr_dtype_bytes(tr_job_dtype(job)),
                         (tr_split)tr_choice(row, TR_SPLIT), tr_integer(row, TR_TILES)};
  if (!spec->tiles)
    spec->tiles = job->machine->chip.ipu.tiles;
  return tr_transpose_elements(*spec) <= most_elements ||
         tr_impossible(error, "matrices x rows x cols is beyond the limit of 2^50; give less");
}

static const tr_transpose_plan *build(const tr_job *job, tr_transpose spec, tr_error *error) {
  tr_collective transfer = {.algorithm = (tr_algorithm)tr_choice(job->row, TR_ALGORITHM)};
  return (const tr_transpose_plan *)tr_plan_sharded_transpose(tr_job_site(job), spec, transfer,
                                                              error);
}

/* A rank reads and writes its share once, and receives what the others hold of it. */
static double bound_s(const tr_job *job, tr_transpose spec) {
  const tr_chip *chip = &job->machine->chip;
  double bytes = (double)(tr_transpose_elements(spec) * spec.element_bytes) / job->group.size;
  double rate = chip->kind == TR_CHIP_IPU
                    ? TR_WORKER_BYTES_PER_CYCLE * (double)spec.tiles * chip->ipu.clock_hz
                    : chip->memory_bandwidth / 2;
  return fmax(bytes / rate, tr_collective_bound_s(tr_job_site(job), TR_ALL_TO_ALL, bytes));
}

/* The mapping does not depend on the split, so only the worklist's cycles differ. */
static void report_split(tr_job *job, tr_split split, const tr_worklist *list, double time_s) {
  const tr_ipu *ipu = &job->machine->chip.ipu;
  tr_worklist rows_first;
  tr_make_worklist(job->arena, ipu, list->held, TR_ROWS_FIRST, &rows_first);
  int64_t saved = rows_first.cycles - list->cycles;
  tr_set_real(job->row, TR_SPEEDUP, 1 + (double)saved / ipu->clock_hz / time_s);
  if (list->kernel != TR_SPLIT_1D)
    tr_job_note(job, "split has no effect here: the %s kernel does not cut a matrix.",
                tr_tile_kernel_names[list->kernel]);
  else if (split != TR_ROWS_FIRST && !saved)
    tr_job_note(job, "split has no effect here: %s finds nothing faster than rows_first.",
                tr_text(job->row, TR_SPLIT));
}

/* The peak counts every tile that the plan may use as the fullest one. */
static void report_fit(tr_job *job, int64_t tiles, int64_t peak_bytes) {
  const tr_chip *chip = &job->machine->chip;
  int64_t needed = tr_ceil_div(peak_bytes, tiles);
  int64_t available = (int64_t)(chip->ipu.tile_bytes - chip->reserve_bytes / chip->ipu.tiles);
  tr_set_integer(job->row, TR_FITS, needed <= available);
  if (needed > available)
    tr_job_note(job,
                "The data does not fit: a tile needs %" PRId64 " bytes and has %" PRId64
                ". Give more %s.",
                needed, available, tiles < chip->ipu.tiles ? "tiles" : "ranks");
}

static void report_tiles(tr_job *job, tr_transpose spec, const tr_timing *timing) {
  const tr_transpose_plan *timed = (const tr_transpose_plan *)timing->plan;
  const tr_worklist *list = &timed->mapping->worklist;
  double time_s = timing->summary.time_s;
  tr_set_integer(job->row, TR_TILES, spec.tiles);
  tr_set_text(job->row, TR_KERNEL, tr_tile_kernel_names[list->kernel]);
  tr_set_integer(job->row, TR_CYCLES, tr_whole_cycles(time_s * job->machine->chip.ipu.clock_hz));
  report_split(job, spec.split, list, time_s);
  report_fit(job, spec.tiles, timing->peak_bytes);
  if (job->options.explain)
    tr_explain_transpose(job, timed->mapping);
}

static void report_shared_memory(tr_job *job, tr_transpose spec) {
  tr_set_text(job->row, TR_KERNEL, "tiled");
  if (spec.split != TR_ROWS_FIRST || tr_has(job->row, TR_TILES))
    tr_job_note(job, "split and tiles have no effect here: only an IPU has tiles and workers.");
}

static bool answer(tr_job *job, tr_error *error) {
  tr_transpose spec;
  if (!read_spec(job, &spec, error) || !tr_job_place(job, error))
    return false;
  const tr_transpose_plan *built = build(job, spec, error);
  tr_timing timing;
  if (!built || !tr_job_time(job, &built->plan, &timing, error))
    return false;
  tr_job_report(job, &timing, bound_s(job, spec));
  if (built->mapping)
    report_tiles(job, spec, &timing);
  else
    report_shared_memory(job, spec);
  if (built->all_to_all)
    tr_set_text(job->row, TR_CHOSEN_ALGORITHM,
                tr_algorithm_names[built->all_to_all->spec.algorithm]);
  return !job->options.verify || tr_verify_transpose(job, spec, built, error);
}

/* A chip can move a type that it cannot multiply. */
static bool all_values(tr_arena *arena, const tr_question *question, tr_field_id field,
                       tr_values *values) {
  (void)question;
  for (int dtype = 0; field == TR_DTYPE && dtype < TR_DTYPE_COUNT; dtype++)
    if (dtype != TR_FP4)
      *TR_PUSH(arena, values) = (tr_value){true, .text = tr_dtype_names[dtype]};
  return field == TR_DTYPE;
}

const tr_op tr_transpose_op = {
    .name = "transpose",
    .summary = "matrices of rows x cols become cols x rows: on a tile, a chip or several ranks",
    .example = "--machine ipu-gc200 --tiles 1 --rows 32 --cols 256 --split optimal",
    .fields =
        (const tr_op_field[]){
            {TR_ROWS, .required = true},
            {TR_COLS, .required = true},
            {TR_MATRICES, "1"},
            {TR_TILES},
            {TR_SPLIT, "rows_first"},
            {TR_RANKS, "1"},
            TR_PLACEMENT_FIELDS,
            {TR_ALGORITHM, "auto"},
            {0},
        },
    .answer = answer,
    .all_values = all_values,
};
