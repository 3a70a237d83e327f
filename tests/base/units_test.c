#include "model/base/units.h"

#include "model/base/integer.h"
#include "model/base/random.h"
#include "tests/support/support.h"

static double quantity(const char *text, tr_dimension dimension) {
  tr_error error;
  double value;
  cr_assert(tr_parse_quantity(text, dimension, &value, &error), "%s", error.message);
  return value;
}

Test(units, quantities_are_read_exactly) {
  cr_assert_eq(quantity("1.1 us", TR_IN_SECONDS), 1.1e-6);
  cr_assert_eq(quantity(" 2µs ", TR_IN_SECONDS), 2e-6);
  cr_assert_eq(quantity("1e3\u00a0ms", TR_IN_SECONDS), 1);
  cr_assert_eq(quantity("80 GiB", TR_IN_BYTES), 85899345920);
  cr_assert_eq(quantity("100mb", TR_IN_BYTES), 1e8);
  cr_assert_eq(quantity("450 GB/s", TR_IN_BYTES_PER_S), 450e9);
  cr_assert_eq(quantity("400 Gb/s", TR_IN_BYTES_PER_S), 50e9);
  cr_assert_eq(quantity("400Gbps", TR_IN_BYTES_PER_S), 50e9);
  cr_assert_eq(quantity("312 TFLOPS", TR_IN_FLOPS_PER_S), 312e12);
  cr_assert_eq(quantity("1.85 GHz", TR_IN_HERTZ), 1.85e9);
}

Test(units, a_doubtful_quantity_is_refused) {
  static const struct {
    const char *text;
    tr_dimension dimension;
    const char *cause;
  } cases[] = {
      {"50", TR_IN_BYTES_PER_S, "no unit"},  {"50 gb/s", TR_IN_BYTES_PER_S, "ambiguous"},
      {"50 GB", TR_IN_BYTES_PER_S, "wrong"}, {"100 Mb", TR_IN_BYTES, "ambiguous"},
      {"1,5 us", TR_IN_SECONDS, "number"},   {"nan", TR_UNITLESS, "number"},
      {"0x10", TR_UNITLESS, "number"},       {"", TR_UNITLESS, "number"},
      {"1e999 s", TR_IN_SECONDS, "large"},
  };
  for (int i = 0; i < TR_COUNT(cases); i++) {
    tr_error error;
    double value;
    cr_assert_not(tr_parse_quantity(cases[i].text, cases[i].dimension, &value, &error), "%s",
                  cases[i].text);
    assert_holds(error.message, cases[i].cause);
  }
}

Test(units, integers_keep_every_digit_and_their_limits) {
  tr_error error;
  int64_t value;
  cr_assert(tr_parse_integer("9007199254740993", 0, INT64_MAX, &value, &error));
  cr_assert_eq(value, 9007199254740993);
  cr_assert(tr_parse_integer("4096.0", 0, 4096, &value, &error) && value == 4096);
  cr_assert(tr_parse_integer("1.5e6", 0, INT64_MAX, &value, &error) && value == 1500000);
  static const char *const faults[][2] = {
      {"1.5", "whole"},    {"4 096", "whole"},      {"4,096", "whole"},
      {"0", "least is 1"}, {"-1e30", "least is 1"}, {"99999999999999999999", "limit"},
      {"1e19", "limit"}};
  for (int i = 0; i < TR_COUNT(faults); i++) {
    cr_assert_not(tr_parse_integer(faults[i][0], 1, INT64_MAX, &value, &error), "%s", faults[i][0]);
    assert_holds(error.message, faults[i][1]);
  }
}

Test(units, bytes_and_booleans) {
  tr_error error;
  int64_t bytes;
  bool flag;
  cr_assert(tr_parse_bytes("64MiB", &bytes, &error) && bytes == 64 << 20);
  cr_assert(tr_parse_bytes("1000", &bytes, &error) && bytes == 1000);
  cr_assert_not(tr_parse_bytes("-1 MB", &bytes, &error));
  cr_assert_not(tr_parse_bytes("99999 PB", &bytes, &error));
  cr_assert_not(tr_parse_bytes("128M", &bytes, &error));
  assert_holds(error.message, "128MiB");
  cr_assert(tr_parse_bool(" TRUE ", &flag, &error) && flag);
  cr_assert(tr_parse_bool("0", &flag, &error) && !flag);
  cr_assert(tr_parse_bool("1.0", &flag, &error) && flag);
  cr_assert(tr_parse_bool("off", &flag, &error) && !flag);
  cr_assert_not(tr_parse_bool("10", &flag, &error));
}

Test(units, quantities_are_written_briefly) {
  tr_arena *arena = test_arena();
  cr_assert_str_eq(tr_format_quantity(arena, 450e9, TR_IN_BYTES_PER_S), "450 GB/s");
  cr_assert_str_eq(tr_format_quantity(arena, 85899345920, TR_IN_BYTES), "80 GiB");
  cr_assert_str_eq(tr_format_quantity(arena, 0, TR_IN_SECONDS), "0 s");
  cr_assert_str_eq(tr_format_quantity(arena, -0.025, TR_UNITLESS), "-0.025");
  cr_assert_str_eq(tr_format_rounded(arena, 1.37439e-3, TR_IN_SECONDS), "1.374 ms");
  cr_assert_str_eq(tr_format_rounded(arena, 999.97e-6, TR_IN_SECONDS), "1 ms");
}

Test(units, a_written_quantity_reads_back_exactly) {
  uint64_t seed = 1;
  for (int i = 0; i < 500; i++) {
    tr_dimension dimension = (tr_dimension)tr_random_between(&seed, 0, TR_IN_CYCLES);
    double digits = (double)(tr_random(&seed) >> tr_random_between(&seed, 11, 62));
    double value = digits * pow(10, (double)tr_random_between(&seed, -25, 15));
    const char *text = tr_format_quantity(test_arena(), value, dimension);
    cr_assert_eq(quantity(text, dimension), value, "%s", text);
  }
}

Test(units, a_capital_b_is_bytes_in_every_spelling) {
  static const char *const same[] = {"450 GBps",  "0.45 TBps",   "450 GB/sec",   "450 Gbytes/s",
                                     "3600 Gbps", "3600 Gb/sec", "3.6 Tbits/sec"};
  static const char *const either[] = {"450 gbps", "450 GBPS", "450 gb/sec"};
  tr_error error;
  for (int i = 0; i < TR_COUNT(same); i++)
    cr_assert_eq(quantity(same[i], TR_IN_BYTES_PER_S), 450e9, "%s", same[i]);
  for (int i = 0; i < TR_COUNT(either); i++)
    cr_assert_not(tr_parse_quantity(either[i], TR_IN_BYTES_PER_S, &(double){0}, &error));
}

Test(units, a_count_in_k_is_binary_unless_it_could_be_either) {
  int64_t count;
  tr_error error;
  cr_assert(tr_parse_integer("128k", 1, INT32_MAX, &count, &error) && count == 131072);
  cr_assert(tr_parse_integer("4 K", 1, INT32_MAX, &count, &error) && count == 4096);
  cr_assert(tr_parse_integer("200Ki", 1, INT32_MAX, &count, &error) && count == 204800);
  cr_assert_not(tr_parse_integer("200k", 1, INT32_MAX, &count, &error));
  assert_holds(error.message, "write 200000 or 204800");
  cr_assert_not(tr_parse_integer("4k", 1, 4095, &count, &error));
}
