/* tilerank-probe: times GEMMs or transposes on this machine, and prints a measurement file. */
#include "model/base/integer.h"
#include "model/base/random.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "sim/cli/progress.h"
#include "sim/probe/device.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_SHAPES = 100000, LONGEST_SIDE = 1 << 18, GRAIN = 16 };

static const tr_probe_device *const devices[] = {
#ifdef TR_WITH_CUBLAS
    &tr_probe_gpu,
#endif
#ifdef TR_WITH_CBLAS
    &tr_probe_cpu,
#endif
    NULL};

static const char usage[] =
    "usage: tilerank-probe [MxNxK]... [--FLAG VALUE]... > gemm.csv\n\n"
    "time GEMMs or transposes on this machine, and print a measurement file\n\n"
    "  --op NAME          gemm, or transpose, which is in fp32 and takes ROWSxCOLS (gemm)\n"
    "  --device gpu|cpu   cuBLAS or CBLAS; the GPU where one is usable\n"
    "  --dtype TYPE       bf16 on the GPU and fp32 on the CPU, if not given\n"
    "  --shapes N         how many shapes to draw, if none is given (60)\n"
    "  --seed N           another seed draws other shapes (1)\n"
    "  --gflop X          the largest product to draw (4000 on the GPU, 0.5 on the CPU)\n"
    "  --repeats N        how often each shape is timed; its least time counts (9)";

enum { GEMM, TRANSPOSE };
static const char *const op_names[] = {"gemm", "transpose", NULL};

typedef struct {
  tr_arena *arena;
  char **words;                  /* those not yet read */
  const tr_probe_device *device; /* NULL for the first that is ready */
  int dtype;                     /* -1 for the device's */
  double gflop;                  /* 0 for the device's */
  int op;
  int64_t count, seed, repeats;
  TR_LIST(tr_probe_shape) shapes;
} probe;

static bool read_shape(probe *p, const char *word, tr_error *error) {
  int64_t sides[3] = {0};
  const char *next = word;
  for (int i = 0; i < 2 || (i == 2 && strchr("xX", next[-1])); i++) {
    size_t length = i < 2 ? strcspn(next, "xX") : strlen(next);
    if (!tr_parse_integer(tr_copy_text(p->arena, next, length), 1, LONGEST_SIDE, &sides[i], error))
      return tr_error_at(error, "'%.100s' is not a shape such as 4096x1024x512", word);
    next += length + (next[length] != 0);
  }
  *TR_PUSH(p->arena, &p->shapes) = (tr_probe_shape){(int)sides[0], (int)sides[1], (int)sides[2]};
  return true;
}

static bool read_device(probe *p, const char *name, tr_error *error) {
  for (int i = 0; devices[i]; i++)
    if (tr_same_name(devices[i]->name, name))
      return (p->device = devices[i]) != NULL;
  return tr_refuse(error, "'%.100s' is not built in: gpu needs cuBLAS, and cpu OpenBLAS", name);
}

static bool read_flag(probe *p, const char *word, tr_error *error) {
  enum { DEVICE, DTYPE, SHAPES, SEED, GFLOP, REPEATS, OP };
  static const char *const flags[] = {"--device", "--dtype",   "--shapes", "--seed",
                                      "--gflop",  "--repeats", "--op",     NULL};
  const char *equals = strchr(word, '=');
  int flag;
  if (!tr_choose_name("flag", flags, tr_copy_text(p->arena, word, strcspn(word, "=")), &flag,
                      error))
    return false;
  if (!equals && !*p->words)
    return tr_refuse(error, "%s needs a value", word);
  const char *value = equals ? equals + 1 : *p->words++;
  bool read;
  if (flag == DEVICE)
    read = read_device(p, value, error);
  else if (flag == OP)
    read = tr_choose_name("op", op_names, value, &p->op, error);
  else if (flag == DTYPE)
    read = tr_choose_name("type", tr_dtype_names, value, &p->dtype, error);
  else if (flag == GFLOP)
    read = tr_parse_real(value, &p->gflop, error) &&
           (p->gflop >= 1e-3 || tr_refuse(error, "give at least 0.001"));
  else if (flag == SEED)
    read = tr_parse_integer(value, 0, INT32_MAX, &p->seed, error);
  else
    read = tr_parse_integer(value, 1, MOST_SHAPES, flag == SHAPES ? &p->count : &p->repeats, error);
  return read || tr_error_at(error, "%s", flags[flag]);
}

static bool check_op(probe *p, tr_error *error) {
  for (int64_t i = 0; i < p->shapes.count; i++)
    if ((p->shapes.items[i].k == 0) != (p->op == TRANSPOSE))
      return tr_refuse(error, "a shape is MxNxK for --op gemm, and ROWSxCOLS for --op transpose");
  if (p->op == TRANSPOSE && p->dtype < 0)
    p->dtype = TR_FP32;
  return p->op == GEMM || p->dtype == TR_FP32 ||
         tr_refuse(error, "transposes run only in --dtype fp32");
}

static tr_dtype dtype_on(const probe *p, const tr_probe_device *device) {
  return p->dtype < 0 ? device->dtype : (tr_dtype)p->dtype;
}

static bool choose_device(probe *p, tr_error *error) {
  if (p->device)
    return p->device->ready(dtype_on(p, p->device), error);
  for (int i = 0; devices[i]; i++) {
    if (i)
      fprintf(stderr, "tilerank-probe: %s; trying the %s\n", error->message, devices[i]->name);
    p->device = devices[i];
    if (p->device->ready(dtype_on(p, p->device), error))
      return true;
  }
  return false;
}

/* Even in the logarithm. Sides from GRAIN up are multiples of it, as those of real models are. */
static int draw_side(uint64_t *seed, double least, double most) {
  double share = (double)tr_random_between(seed, 0, 1000) / 1000;
  int side = (int)lround(least * pow(most / least, share));
  return side < GRAIN ? side : side / GRAIN * GRAIN;
}

static void draw_shapes(probe *p) {
  uint64_t seed = (uint64_t)p->seed;
  double most = p->device->longest_side, gflop = p->gflop > 0 ? p->gflop : p->device->gflop;
  while (p->shapes.count < p->count) {
    tr_probe_shape shape = {draw_side(&seed, p->device->least_m, most)};
    shape.n = draw_side(&seed, 4 * GRAIN, most);
    shape.k = p->op == GEMM ? draw_side(&seed, 4 * GRAIN, most) : 0;
    if (2e-9 * shape.m * shape.n * shape.k <= gflop)
      *TR_PUSH(p->arena, &p->shapes) = shape;
  }
}

/* In whole rounds, so that a spell of other work spoils one repeat of a shape, not all. */
static bool time_shapes(const probe *p, double *least_us, tr_error *error) {
  tr_arena *scratch = tr_arena_new(p->arena);
  int64_t count = p->shapes.count;
  tr_progress progress = tr_progress_start(p->repeats * count, true);
  bool timed = true;
  for (int64_t done = 0; timed && done < p->repeats * count; done++) {
    int64_t i = done % count;
    double time_us = 0;
    timed = p->device->time(scratch, p->shapes.items[i], dtype_on(p, p->device), &time_us, error);
    least_us[i] = done < count ? time_us : fmin(least_us[i], time_us);
    tr_arena_reset(scratch);
    tr_progress_update(&progress, done + 1);
  }
  tr_progress_finish(&progress);
  return timed;
}

static bool measure(const probe *p, tr_error *error) {
  const char *dtype = tr_dtype_names[dtype_on(p, p->device)];
  double *least_us = TR_ARRAY(p->arena, double, p->shapes.count);
  if (!time_shapes(p, least_us, error))
    return false;
  puts(p->op == GEMM ? "op,dtype,trans_b,m,n,k,time_us" : "op,dtype,rows,cols,time_us");
  for (int64_t i = 0; i < p->shapes.count; i++) {
    tr_probe_shape s = p->shapes.items[i];
    if (p->op == TRANSPOSE)
      printf("transpose,%s,%d,%d,%.4f\n", dtype, s.m, s.n, least_us[i]);
    else
      printf("gemm,%s,true,%d,%d,%d,%.4f\n", dtype, s.m, s.n, s.k, least_us[i]);
  }
  return fflush(stdout) == 0 || tr_fail(error, "cannot write to standard output");
}

static bool run(void *context, tr_error *error) {
  probe *p = context;
  while (*p->words) {
    const char *word = *p->words++;
    if (tr_same_name(word, "--help") || tr_same_name(word, "-h"))
      return puts(usage) >= 0;
    if (!(*word == '-' ? read_flag(p, word, error) : read_shape(p, word, error)))
      return false;
  }
  if (!check_op(p, error) || !choose_device(p, error))
    return false;
  if (!p->shapes.count)
    draw_shapes(p);
  return measure(p, error);
}

int main(int argc, char **argv) {
  tr_error error = {TR_FAILED, "out of memory"};
  probe p = {tr_arena_new(NULL), argv + (argc > 0), .dtype = -1,
             .count = 60,        .seed = 1,         .repeats = 9};
  bool done = p.arena && tr_guard(p.arena, run, &p, &error);
  tr_arena_free(p.arena);
  if (done)
    return 0;
  fprintf(stderr, "tilerank-probe: %s\n", error.message);
  return error.status == TR_FAILED ? 1 : 2;
}
