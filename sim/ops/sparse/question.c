/* From the row of a sparse question to its product and its pattern. */
#include "sim/ops/sparse/sparse.h"

#include <inttypes.h>

/* Far beyond what a chip holds. Within them no count of cycles or bytes overflows. */
enum { MOST_SIDE = 1 << 22, MOST_TILES = 8192, MOST_OVERSIZE = 1000 };
static const double most_products = 0x1p50, most_weights = 0x1p36;

static const char *option_name(tr_field_id field) {
  return tr_fields[field].aliases[0];
}

static bool check_chip(const tr_job *job, tr_error *error) {
  const tr_machine *machine = job->machine;
  tr_dtype dtype = tr_job_dtype(job);
  if (machine->chip.kind != TR_CHIP_IPU)
    return tr_impossible(error,
                         "machine: sparse matmuls run on an IPU, and %s is none; try ipu-gc200",
                         machine->name);
  if (machine->chip.ipu.tiles > MOST_TILES)
    return tr_impossible(error, "machine: sparse matmuls are simulated on at most %d tiles, not %d",
                         MOST_TILES, machine->chip.ipu.tiles);
  return dtype == TR_FP16 || dtype == TR_FP32 ||
         tr_impossible(error, "dtype: the sparse kernels take fp16 or fp32, not %s",
                       tr_dtype_names[dtype]);
}

static bool read_pin(const tr_row *row, tr_field_id field, int64_t *pinned, tr_error *error) {
  *pinned = tr_integer(row, field);
  return *pinned || !tr_has(row, field) ||
         tr_impossible(error, "%s: no plan satisfies 0; give 1 or more, or leave it out",
                       option_name(field));
}

static bool read_options(const tr_row *row, tr_sparse_options *options, tr_error *error) {
  *options = (tr_sparse_options){
      .memory_proportion = tr_real(row, TR_AVAILABLE_MEMORY_PROPORTION),
      .oversize = tr_real(row, TR_BUCKET_OVERSIZE),
      .passes = {true, tr_flag(row, TR_DO_GRAD_A_PASS), tr_flag(row, TR_DO_GRAD_W_PASS)},
      .half_partials = tr_is(row, TR_PARTIALS_TYPE, "half"),
      .shared_buckets = tr_flag(row, TR_SHARED_BUCKETS),
      .structured_rearrangements = tr_flag(row, TR_STRUCTURED_REARRANGEMENTS),
      .spill_nearest = tr_flag(row, TR_OPTIMISE_FOR_SPEED),
      .force_spills = tr_flag(row, TR_FORCE_BUCKET_SPILLS),
      .actual_worker_costs = tr_flag(row, TR_USE_ACTUAL_WORKER_SPLIT_COSTS),
      .use_dense = tr_flag(row, TR_USE_DENSE),
  };
  if (tr_has(row, TR_GRAD_W_EXCHANGE_BUCKETS))
    options->mover = tr_flag(row, TR_GRAD_W_EXCHANGE_BUCKETS) ? TR_BUCKETS_MOVE : TR_OPERANDS_MOVE;
  if (options->memory_proportion < 0)
    return tr_refuse(error, "%s: expected a share above 0, such as 0.6, not %g",
                     option_name(TR_AVAILABLE_MEMORY_PROPORTION), options->memory_proportion);
  if (options->oversize <= 0 || options->oversize > MOST_OVERSIZE)
    return tr_refuse(error, "%s: expected more than 0 and at most %d, such as 0.3, not %g",
                     option_name(TR_BUCKET_OVERSIZE), MOST_OVERSIZE, options->oversize);
  return read_pin(row, TR_PARTITION_X, &options->pinned.x, error) &&
         read_pin(row, TR_PARTITION_Y, &options->pinned.y, error) &&
         read_pin(row, TR_PARTITION_Z, &options->pinned.z, error);
}

/* `in_file` is the pattern's own, or 0 without one. */
static bool read_side(tr_row *row, tr_field_id field, int64_t in_file, int64_t *side,
                      tr_error *error) {
  const char *name = tr_fields[field].name;
  *side = tr_has(row, field) ? tr_integer(row, field) : in_file;
  if (!*side)
    return tr_refuse(error, "%s is required for sparse, unless a pattern is given", name);
  if (in_file && *side != in_file)
    return tr_impossible(error, "%s: the pattern has %" PRId64 ", not %" PRId64 "; leave it out",
                         name, in_file, *side);
  tr_set_integer(row, field, *side);
  return *side <= MOST_SIDE ||
         tr_impossible(error, "%s: a sparse matmul has at most %d, not %" PRId64, name, MOST_SIDE,
                       *side);
}

static bool read_shape(const tr_job *job, tr_sparse_linear *linear, tr_error *error) {
  const tr_entries *entries = job->question->entries;
  tr_row *row = job->row;
  linear->size.z = tr_integer(row, TR_N);
  linear->block = tr_kernel_block(tr_int(row, TR_BLOCK), linear->dtype);
  linear->density = tr_real(row, TR_DENSITY);
  if (!read_side(row, TR_M, entries ? entries->rows : 0, &linear->size.x, error) ||
      !read_side(row, TR_K, entries ? entries->cols : 0, &linear->size.y, error))
    return false;
  if (!entries && !tr_has(row, TR_DENSITY))
    return tr_refuse(error, "density is required for sparse, unless a pattern is given");
  if (linear->density < 0 || linear->density > 1)
    return tr_refuse(error, "density: expected a fraction from 0 to 1, not %g", linear->density);
  if (!linear->block)
    return tr_impossible(error, "block: there are kernels for 1 and for multiples of 4, not for %d",
                         tr_int(row, TR_BLOCK));
  double cells = (double)(tr_round_up(linear->size.x, linear->block) *
                          tr_round_up(linear->size.y, linear->block));
  return (cells * (double)linear->size.z <= most_products &&
          cells * linear->density <= most_weights) ||
         tr_impossible(error, "the product is far too large for one chip; reduce m, k or n");
}

/* With a file, the density is the most that the buckets must hold: by default the file's own. */
static bool read_pattern(const tr_job *job, tr_sparse_linear *linear, const tr_pattern **made,
                         tr_error *error) {
  const tr_entries *entries = job->question->entries;
  int block = tr_int(job->row, TR_BLOCK);
  const tr_pattern *pattern =
      entries ? tr_pattern_of(job->arena, entries, block, linear->block)
              : tr_random_pattern(job->arena, linear->size.x, linear->size.y, block, linear->block,
                                  linear->density, (uint64_t)tr_integer(job->row, TR_SEED));
  int64_t cells = pattern->rows * pattern->cols;
  double density = (double)pattern->nonzeros / (double)cells;
  bool denser = pattern->nonzeros > tr_count_nonzeros(cells, linear->density);
  if (!tr_has(job->row, TR_DENSITY))
    tr_set_real(job->row, TR_DENSITY, density);
  else if (entries && denser)
    return tr_impossible(error, "density: the pattern has %.10g, more than %g; leave it out",
                         density, linear->density);
  linear->density = denser ? density : linear->density;
  *made = pattern;
  return true;
}

bool tr_read_sparse_linear(tr_job *job, tr_sparse_linear *linear, const tr_pattern **pattern,
                           tr_error *error) {
  *linear = (tr_sparse_linear){&job->machine->chip.ipu, .dtype = tr_job_dtype(job)};
  return read_options(job->row, &linear->options, error) && check_chip(job, error) &&
         read_shape(job, linear, error) && read_pattern(job, linear, pattern, error);
}
