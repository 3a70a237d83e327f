/* GEMMs and transposes through cuBLAS, timed as those behind the built-in machines were: in a short
 * burst from a CUDA graph, so without the host's launch cost, and with weights that are not in L2.
 */
#include "model/base/integer.h"
#include "model/base/random.h"
#include "sim/probe/device.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

enum { BURST = 8, FLUSH_BYTES = 512 << 20, PATTERN_BYTES = 16 << 20, WORKSPACE_BYTES = 32 << 20 };

typedef struct {
  cublasHandle_t cublas;
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t burst;
  cudaEvent_t start, end;
  void *x, *w[BURST],
      *y; /* each product of the burst has weights of its own; a transpose reads them */
  void *flush, *workspace;
} bench;

static bool cuda(cudaError_t status, tr_error *error) {
  return status == cudaSuccess || tr_fail(error, "CUDA: %s", cudaGetErrorString(status));
}

static bool cublas(cublasStatus_t status, tr_error *error) {
  return status == CUBLAS_STATUS_SUCCESS || tr_fail(error, "cuBLAS fails with status %d", status);
}

/* Random signs and mantissas, in [0.5, 1): a chip that multiplies zeros draws less power and keeps
 * a higher clock. */
static const void *random_pattern(tr_arena *arena, tr_dtype dtype) {
  uint32_t *words = TR_ARRAY(arena, uint32_t, PATTERN_BYTES / 4);
  uint32_t random_bits = dtype == TR_FP32 ? 0x807fffff : dtype == TR_BF16 ? 0x807f807f : 0x83ff83ff;
  uint32_t exponents = dtype == TR_FP32 ? 0x3f000000 : dtype == TR_BF16 ? 0x3f003f00 : 0x38003800;
  uint64_t seed = 1;
  for (int i = 0; i < PATTERN_BYTES / 4; i++)
    words[i] = ((uint32_t)tr_random(&seed) & random_bits) | exponents;
  return words;
}

static bool new_matrix(const void *pattern, int64_t bytes, void **matrix, tr_error *error) {
  bool made = cuda(cudaMalloc(matrix, (size_t)bytes), error);
  for (int64_t at = 0; made && at < bytes; at += PATTERN_BYTES)
    made = cuda(cudaMemcpy((char *)*matrix + at, pattern, (size_t)tr_min(PATTERN_BYTES, bytes - at),
                           cudaMemcpyHostToDevice),
                error);
  return made;
}

static bool set_up(tr_arena *scratch, tr_probe_shape s, tr_dtype dtype, bench *b, tr_error *error) {
  const void *pattern = random_pattern(scratch, dtype);
  int64_t bytes = tr_dtype_bytes(dtype);
  for (int i = 0; i < BURST; i++)
    if (!new_matrix(pattern, bytes * s.n * (s.k ? s.k : s.m), &b->w[i], error))
      return false;
  return new_matrix(pattern, bytes * s.m * s.k, &b->x, error) &&
         new_matrix(pattern, bytes * s.m * s.n, &b->y, error) &&
         cuda(cudaMalloc(&b->flush, FLUSH_BYTES), error) &&
         cuda(cudaMalloc(&b->workspace, WORKSPACE_BYTES), error) &&
         cuda(cudaStreamCreate(&b->stream), error) && cuda(cudaEventCreate(&b->start), error) &&
         cuda(cudaEventCreate(&b->end), error) && cublas(cublasCreate(&b->cublas), error) &&
         cublas(cublasSetStream(b->cublas, b->stream), error) &&
         cublas(cublasSetWorkspace(b->cublas, b->workspace, WORKSPACE_BYTES), error);
}

/* cuBLAS is column-major, so it is asked for Y^T = W X^T. */
static cublasStatus_t enqueue(const bench *b, tr_probe_shape s, tr_dtype dtype, const void *w) {
  cudaDataType type = dtype == TR_FP32 ? CUDA_R_32F : dtype == TR_BF16 ? CUDA_R_16BF : CUDA_R_16F;
  const float one = 1, zero = 0;
  if (s.k == 0)
    return cublasSgeam(b->cublas, CUBLAS_OP_T, CUBLAS_OP_N, s.m, s.n, &one, w, s.n, &zero, b->y,
                       s.m, b->y, s.m);
  return cublasGemmEx(b->cublas, CUBLAS_OP_T, CUBLAS_OP_N, s.n, s.m, s.k, &one, w, type, s.k, b->x,
                      type, s.k, &zero, b->y, type, s.n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

static bool enqueue_burst(const bench *b, tr_probe_shape s, tr_dtype dtype, tr_error *error) {
  for (int i = 0; i < BURST; i++)
    if (!cublas(enqueue(b, s, dtype, b->w[i]), error))
      return false;
  return true;
}

/* The first burst loads the kernel, which a capture could not. */
static bool capture(bench *b, tr_probe_shape s, tr_dtype dtype, tr_error *error) {
  return enqueue_burst(b, s, dtype, error) && cuda(cudaStreamSynchronize(b->stream), error) &&
         cuda(cudaStreamBeginCapture(b->stream, cudaStreamCaptureModeGlobal), error) &&
         enqueue_burst(b, s, dtype, error) &&
         cuda(cudaStreamEndCapture(b->stream, &b->graph), error) &&
         cuda(cudaGraphInstantiateWithFlags(&b->burst, b->graph, 0), error);
}

/* The flush also keeps the GPU busy while the host enqueues what follows it. */
static bool replay(const bench *b, float *time_ms, tr_error *error) {
  return cuda(cudaGraphLaunch(b->burst, b->stream), error) &&
         cuda(cudaMemsetAsync(b->flush, 0, FLUSH_BYTES, b->stream), error) &&
         cuda(cudaEventRecord(b->start, b->stream), error) &&
         cuda(cudaGraphLaunch(b->burst, b->stream), error) &&
         cuda(cudaEventRecord(b->end, b->stream), error) &&
         cuda(cudaEventSynchronize(b->end), error) &&
         cuda(cudaEventElapsedTime(time_ms, b->start, b->end), error);
}

static void tear_down(const bench *b) {
  cudaGraphExecDestroy(b->burst);
  cudaGraphDestroy(b->graph);
  cublasDestroy(b->cublas);
  cudaEventDestroy(b->start);
  cudaEventDestroy(b->end);
  cudaStreamDestroy(b->stream);
  void *const buffers[] = {b->x, b->y, b->flush, b->workspace};
  for (int i = 0; i < TR_COUNT(buffers); i++)
    cudaFree(buffers[i]);
  for (int i = 0; i < BURST; i++)
    cudaFree(b->w[i]);
}

static bool ready(tr_dtype dtype, tr_error *error) {
  int devices = 0;
  if (dtype != TR_BF16 && dtype != TR_FP16 && dtype != TR_FP32)
    return tr_refuse(error, "the GPU runs only --dtype bf16, fp16 or fp32");
  return cuda(cudaGetDeviceCount(&devices), error) || tr_error_at(error, "no usable GPU");
}

/* A failure ends the program, and with it the CUDA context. */
static bool time_shape(tr_arena *scratch, tr_probe_shape shape, tr_dtype dtype, double *time_us,
                       tr_error *error) {
  bench b = {0};
  float time_ms = 0;
  if (!set_up(scratch, shape, dtype, &b, error) || !capture(&b, shape, dtype, error) ||
      !replay(&b, &time_ms, error))
    return false;
  tear_down(&b);
  *time_us = 1e3 * time_ms / BURST;
  return true;
}

const tr_probe_device tr_probe_gpu = {"gpu", TR_BF16, 4000, 1, 16384, ready, time_shape};
