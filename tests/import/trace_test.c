#include "model/base/random.h"
#include "tests/import/support.h"

#include <unistd.h>
#include <zlib.h>

#define BF16 "c10::BFloat16"
#define NCCL "ncclDevKernel_AllReduce_Sum_bf16_RING_LL"

static imported_rows import_trace(const trace *t, int world, const char *arguments) {
  scratch_file("t.json", trace_text(t, 0, world));
  return import(tr_format(test_arena(), "t.json %s", arguments));
}

static void add_product(trace *t, double start, double duration) {
  add_call(t, "aten::mm", shapes("[64, 32], [32, 16]", BF16, ""), "nvjet_tst_64x8", start,
           duration);
}

Test(traces, a_gemm_takes_the_sum_of_its_kernels_and_a_row_the_mean_of_its_calls) {
  trace t = {0};
  const char *biased =
      shapes("[16], [64, 32], [32, 16]", BF16, "\"Input Strides\": [[1], [32, 1], [1, 32]]");
  add_operator(&t, "aten::linear", 0, 30, shapes("[64, 32], [16, 32]", BF16, ""));
  add_operator(&t, "aten::addmm", 1, 10, biased);
  add_kernel(&t, "elementwise_copy", 2, 100, 1.001, "");
  add_kernel(&t, "sm90_xmma_gemm", 3, 102, 7, "");
  add_kernel(&t, "gelu", 11, 110, 50, "");
  add_call(&t, "aten::addmm", biased, "sm90_xmma_gemm", 200, 10.001);
  t.thread = 2;
  add_kernel(&t, "another_threads", 4, 300, 50, "");
  imported_rows all = import_trace(&t, 1, "");
  cr_assert_eq(all.count, 1);
  assert_cells(
      all.rows[0],
      "op=gemm dtype=bf16 m=64 n=16 k=32 trans_a=false trans_b=true calls=2 time_us=9.001");
  assert_holds(all.notices, "no GEMM, attention or collective: 2 (84.7% of kernel time)");
}

Test(traces, the_order_of_events_does_not_matter) {
  trace t = {0};
  for (int i = 0; i < 30; i++)
    add_call(&t, "aten::mm", shapes(i % 3 ? "[8, 8], [8, 8]" : "[4, 8], [8, 8]", "float", ""),
             "sgemm", 100 * i, i + 1);
  for (uint64_t seed = 1; seed < 5; seed++) {
    for (int i = 1; i < t.events.count; i++) {
      const char **other = &t.events.items[tr_scramble(seed * 1000 + i) % (i + 1)],
                 *own = t.events.items[i];
      t.events.items[i] = *other;
      *other = own;
    }
    imported_rows all = import_trace(&t, 1, "");
    assert_cells(all.rows[0], "m=4 dtype=fp32 calls=10 time_us=14.5");
    assert_cells(all.rows[1], "m=8 calls=20 time_us=16");
  }
}

Test(traces, transformer_engine_multiplies_the_gathered_rows_three_times) {
  trace t = {0};
  add_operator(&t, "_LayerNormLinear", 0, 10,
               shapes("[128, 2, 64], [64], [], [96, 64]", BF16, "\"Sequence number\": 5"));
  add_kernel(&t, "rmsnorm_fwd", 1, 10, 3, "");
  add_kernel(&t, "nvjet_qqtst_128x128", 2, 20, 11, "");
  add_call(&t, "_Linear", shapes("[64, 48], [512, 2, 48], []", BF16, "\"Sequence number\": 6"),
           "nvjet_tst_8", 40, 5);
  t.thread = 2;
  add_operator(&t, "_LayerNormLinearBackward", 100, 10,
               shapes("[512, 2, 96]", BF16, "\"Sequence number\": 5"));
  add_kernel(&t, "nvjet_qrtst_128x128", 101, 110, 12, "");
  add_kernel(&t, "splitKreduce_kernel", 102, 125, 1, "");
  add_kernel(&t, "nvjet_qrtst_128x128", 103, 130, 14, "");
  add_call(&t, "_LinearBackward", shapes("[128, 2, 64]", BF16, "\"Sequence number\": 6"),
           "nvjet_tst_8", 200, 5);
  imported_rows all = import_trace(&t, 4, "");
  cr_assert_eq(all.count, 4);
  assert_cells(all.rows[0], "dtype=fp8 m=1024 n=96 k=64 time_us=11");
  assert_cells(all.rows[1], "dtype=bf16 m=1024 n=64 k=48 time_us=5");
  assert_cells(all.rows[2], "dtype=fp8 m=1024 n=64 k=96 time_us=13");
  assert_cells(all.rows[3], "dtype=fp8 m=96 n=64 k=1024 trans_a=true time_us=14");
  assert_holds(all.notices, "ran in pieces, or not all of them: 1 (9.8%");
}

Test(traces, attention_has_its_axes_its_mask_and_its_pass) {
  trace t = {0};
  const char *causal = "\"Concrete Inputs\": [\"\", \"\", \"\", \"0.\", \"True\"]";
  add_call(&t, "aten::_scaled_dot_product_flash_attention",
           shapes("[2, 8, 256, 64], [2, 4, 256, 64], [2, 4, 256, 64]", BF16, causal),
           "flash_fwd_kernel", 0, 9);
  add_call(&t, "FusedAttnFunc",
           shapes("[], [3], [512, 2, 8, 192], [512, 2, 8, 192], [512, 2, 8, 128]", BF16,
                  "\"Sequence number\": 1"),
           "cudnn_sdpa_fprop", 20, 10);
  add_call(&t, "FusedAttnFuncBackward", shapes("[512, 2, 1024]", BF16, "\"Sequence number\": 1"),
           "cudnn_sdpa_bprop", 40, 25);
  add_call(&t, "aten::_scaled_dot_product_flash_attention",
           shapes("[2, 8, 1, 64], [2, 4, 256, 64], [2, 4, 256, 64]", BF16, causal),
           "flash_fwd_kernel", 90, 9);
  imported_rows all = import_trace(&t, 1, "");
  cr_assert_eq(all.count, 3);
  assert_cells(all.rows[0], "op=attention batch=2 seq=256 heads=8 kv_heads=4 head_dim=64 "
                            "causal=true attention=flash2 pass=forward");
  assert_cells(all.rows[1], "batch=2 seq=512 heads=8 head_dim=192 v_head_dim=128 attention=flash");
  assert_cells(all.rows[2], "batch=2 seq=512 head_dim=192 pass=backward time_us=25");
  assert_holds(all.notices, "taken to be causal");
  assert_holds(all.notices, "unequal length");
}

Test(traces, a_collective_takes_the_least_of_any_rank) {
  for (int rank = 0; rank < 2; rank++) {
    trace t = {0};
    add_kernel(&t, NCCL, 0, 0, rank ? 40 : 900,
               collective("_allgather_base", 100, 400, 4, "[0, 8, 16, 24]"));
    add_operator(&t, "record_param_comms", 1000, 5,
                 collective("allreduce", 50, 50, 32, "[0, 1, 2, ..., 31]"));
    add_operator(&t, "nccl:all_reduce", 1001, 3, shapes("[50]", BF16, ""));
    add_kernel(&t, NCCL, 1002, 1010, rank ? 70 : 30, "");
    add_kernel(&t, "ncclDevKernel_SendRecv", 2000, 2000, 500,
               collective("recv", 9, 9, 2, "[0, 1]"));
    scratch_file(rank ? "1.json" : "0.json", trace_text(&t, 8 * rank, 32));
  }
  imported_rows all = import("0.json 1.json");
  cr_assert_eq(all.count, 2);
  assert_cells(all.rows[0], "op=all_gather ranks=4 world=32 stride=8 bytes=800 time_us=40");
  assert_cells(all.rows[1], "op=all_reduce ranks=32 stride= bytes=100 time_us=30");
  assert_holds(all.notices, "send or receive");
  assert_holds(import("0.json").notices, "an upper bound");
}

Test(traces, an_old_trace_needs_to_be_told_the_group) {
  trace t = {0};
  add_call(&t, "nccl:_all_gather_base", shapes("[5, 10]", "float", ""), NCCL, 0, 20);
  assert_cells(import_trace(&t, 16, "--ranks 8").rows[0], "op=all_gather ranks=8 bytes=1600");
  assert_refused("import t.json", "--ranks can give");
}

Test(traces, calls_beside_a_collective_are_kept_out_of_a_comparison) {
  trace t = {0};
  add_product(&t, 0, 10);
  add_product(&t, 100, 30);
  add_kernel(&t, NCCL, 110, 110, 100, collective("allreduce", 8, 8, 2, "[0, 1]"));
  add_product(&t, 150, 20);
  imported_rows all = import_trace(&t, 2, "");
  assert_cells(all.rows[0], "calls=1 time_us=10 outcome=");
  assert_cells(all.rows[1], "calls=2 time_us=25 outcome=overlapped");
  scratch_file("rows.csv", tilerank("import t.json").out);
  cr_assert_eq(number_at(tilerank_json("compare rows.csv --machine h100-sxm"), "rows"), 2);
}

Test(traces, kernels_without_a_row_are_counted_and_named) {
  trace t = {0};
  add_product(&t, 0, 10);
  add_kernel(&t, "early_gemm", -1, 20, 10, "");
  add_call(&t, "aten::mm", "", "shapeless_gemm", 40, 10);
  add_call(&t, "aten::bmm", shapes("[4, 8, 8], [4, 8, 8]", BF16, ""), "batched_gemm", 60, 10);
  add_call(&t, "aten::mm", shapes("[8, 8], [8, 8]", "float", ""), "sm90_xmma_gemm_f32f32_tf32f32",
           80, 10);
  imported_rows all = import_trace(&t, 1, "");
  cr_assert_eq(all.count, 1);
  assert_holds(all.notices,
               "before the recording began: 1 (20.0% of kernel time), chiefly early_gemm");
  assert_holds(all.notices, "tilerank knows: 1 (20.0% of kernel time), chiefly shapeless_gemm");
  assert_holds(all.notices, "no single GEMM: 1 (20.0% of kernel time), chiefly batched_gemm");
  assert_holds(all.notices, "such as TF32: 1");
}

Test(traces, an_unescaped_quote_in_a_python_frame_does_no_harm) {
  trace t = {0};
  add_product(&t, 0, 10);
  *TR_PUSH(test_arena(), &t.events) =
      "{\"ph\": \"X\", \"cat\": \"python_function\", \"name\": \"<a \"b\" c>\", \"ts\": 1}";
  add_product(&t, 20, 20);
  assert_cells(import_trace(&t, 1, "").rows[0], "calls=2 time_us=15");
}

static void write_gzip(const char *name, const char *text, const char *filler, int mebibytes) {
  gzFile file = gzopen(scratch_path(name), "wb1");
  char *block = memset(TR_ARRAY(test_arena(), char, 1 << 20), *filler, 1 << 20);
  gzputs(file, text);
  while (mebibytes--)
    gzwrite(file, block, 1 << 20);
  gzclose(file);
}

Test(traces, gzip_is_told_by_its_bytes_and_a_damaged_file_is_refused) {
  trace t = {0};
  add_product(&t, 0, 10);
  const char *text = trace_text(&t, 0, 1);
  write_gzip("packed.json", text, "", 0);
  assert_cells(import("- < packed.json").rows[0], "m=64 time_us=10");
  cr_assert_eq(truncate(scratch_path("packed.json"), 100), 0);
  assert_refused("import packed.json", "packed.json: the gzip data is cut short");
  scratch_file("cut.json", tr_copy_text(test_arena(), text, strlen(text) / 2));
  assert_refused("import cut.json", "cut.json: the trace is cut short");
  write_gzip("endless.gz", "{\"traceEvents\": [", " ", 40);
  assert_refused("import endless.gz", "expands without end");
  write_gzip("deep.gz", "{\"traceEvents\": [", "[", 1);
  assert_refused("import deep.gz", "nested");
  scratch_file("host.json", "{\"traceEvents\": []}");
  assert_refused("import host.json", "no kernels");
}
