#include "model/base/random.h"
#include "sim/study/plot/axis.h"
#include "tests/support/support.h"

static tr_extent swept(const char *unit, double first, double times, double step, int count) {
  tr_extent extent = {"x", unit};
  for (int i = 0; i < count; i++) {
    tr_cover(&extent, first);
    *TR_PUSH(test_arena(), &extent.swept) = first;
    first = first * times + step;
  }
  return extent;
}

Test(axis, is_logarithmic_for_values_that_grow_by_factors) {
  tr_extent doubling = swept(NULL, 2, 2, 0, 3), stepping = swept(NULL, 1, 1, 100, 20);
  cr_assert(tr_number_axis(test_arena(), &doubling, TR_SUITABLE_SCALE, 6).log);
  cr_assert_not(tr_number_axis(test_arena(), &stepping, TR_SUITABLE_SCALE, 6).log);
  cr_assert_not(tr_number_axis(test_arena(), &doubling, TR_FROM_ZERO, 6).log);
}

Test(axis, has_its_unit_in_the_label_or_on_each_tick) {
  tr_extent sizes = swept("bytes", 1024, 1024, 0, 3), rates = swept("GB/s", 100, 2, 0, 3);
  tr_extent times = {"time", "us", 0, 4200, 2};
  cr_assert_str_eq(tr_number_axis(test_arena(), &sizes, 0, 6).ticks.items[1].text, "1 MiB");
  cr_assert_str_eq(tr_number_axis(test_arena(), &rates, 0, 6).label, "x (GB/s)");
  tr_plot_axis axis = tr_number_axis(test_arena(), &times, 0, 6);
  cr_assert_str_eq(axis.label, "time (ms)");
  cr_assert_str_eq(axis.ticks.items[1].text, "1");
  cr_assert_eq(axis.ticks.items[1].at, 1000);
}

Test(axis, holds_every_value_and_a_few_ticks) {
  uint64_t seed = 1;
  for (int i = 0; i < 2000; i++) {
    tr_extent extent = {"y", (const char *[]){NULL, "us", "bytes", "GB/s"}[i % 4]};
    double least = pow(10, (double)(tr_random(&seed) % 1500) / 100 - 3);
    tr_cover(&extent, i % 7 ? least : -least);
    tr_cover(&extent, least * (i % 5 ? pow(1.3, (double)(tr_random(&seed) % 60)) : 1));
    tr_plot_axis axis = tr_number_axis(test_arena(), &extent, TR_SUITABLE_SCALE, 6);
    cr_assert(axis.low <= extent.least && extent.most < axis.high);
    cr_assert(axis.ticks.count >= 1 && axis.ticks.count <= 10, "%g to %g", axis.low, axis.high);
  }
}

Test(axis, amounts_keep_their_whole_digits) {
  cr_assert_str_eq(tr_amount(test_arena(), 1374.2, "us", 3), "1.37 ms");
  cr_assert_str_eq(tr_amount(test_arena(), 28672, NULL, 3), "28672");
  cr_assert_str_eq(tr_exact_amount(test_arena(), 1e8, "bytes"), "100 MB");
  cr_assert_str_eq(tr_exact_amount(test_arena(), 64 << 20, "bytes"), "64 MiB");
}
