#include "model/base/text.h"
#include "sim/study/plot/parity.h"
#include "sim/study/plot/plot.h"
#include "tests/plot/pictures.h"

#include <stdio.h>
#include <stdlib.h>

static const char gemms[] = "op: gemm\nmachine: ideal\nm: [4096, 8192, 16384]\nn: [4096, 8192]\n"
                            "k: [4096, 8192]\n";

static tr_figure figure_of(tr_plot_request request) {
  tr_results *results = TR_NEW(test_arena(), tr_results);
  tr_table table;
  tr_figure figure;
  tr_error error;
  cr_assert(tr_results_open(test_arena(), scratch_path("rows.db"), results, &error) &&
                tr_table_load(test_arena(), results, &table, &error) &&
                tr_plot_figure(&table, &request, &figure, &error),
            "%s", error.message);
  tr_results_close(results);
  return figure;
}

/* The ideal chip does 100 TFLOP/s. */
static double gemm_us(double m, double n, double k) {
  return 2 * m * n * k / 1e8;
}

Test(plot, gives_a_panel_to_each_value_of_a_field_that_is_not_shown) {
  sweep(gemms);
  tr_figure figure = figure_of((tr_plot_request){"m", "time_us", .by = "n"});
  cr_assert_eq(figure.panels.count, 2);
  cr_assert_eq(figure.legend.count, 2);
  const tr_panel *panel = figure.panels.items[1];
  cr_assert_str_eq(panel->title, "k\u00a0=\u00a08192");
  cr_assert(panel->x.log);
  cr_assert_eq(panel->lines.count, 6);
  for (int i = 0; i < 6; i++) {
    cr_assert_eq(panel->lines.items[i].starts_line, i % 3 == 0);
    assert_near(panel->lines.items[i].y, gemm_us(4096 << i % 3, 4096 << i / 3, 8192), 1e-6);
  }
}

Test(plot, filters_allow_several_values_of_one_field) {
  sweep(gemms);
  tr_setting filters[] = {{"M", "4096"}, {"m", "16384"}, {"n", "8192"}, {"k", "4096"}};
  tr_figure figure = figure_of((tr_plot_request){"m", "time-us", NULL, NULL, filters, 4});
  cr_assert_eq(figure.panels.count, 1);
  cr_assert_eq(figure.panels.items[0]->points.count, 2);
  assert_near(figure.panels.items[0]->points.items[1].y, gemm_us(16384, 8192, 4096), 1e-6);
}

Test(plot, a_heat_map_has_a_cell_for_each_row) {
  sweep(gemms);
  const tr_panel *panel = figure_of((tr_plot_request){"m", "n", "time_us"}).panels.items[0];
  cr_assert_eq(panel->boxes.count, 6);
  cr_assert_str_eq(panel->captions.items[0].text, "1.37 ms");
}

Test(plot, a_name_as_x_gives_bars_and_infeasible_rows_are_counted) {
  sweep("op: all_reduce\nmachine: ideal\nranks: 4\nbytes: 1MB\nalgorithm: [ring, direct, "
        "in_switch]\n");
  tr_figure figure = figure_of((tr_plot_request){"algorithm", "time_us"});
  cr_assert_eq(figure.panels.items[0]->boxes.count, 2);
  cr_assert_eq(figure.panels.items[0]->y.low, 0);
  cr_assert_str_eq(figure.notes.items[0], "Left out: 1 row, infeasible.");
}

Test(plot, a_machine_setting_is_an_axis_with_its_unit) {
  sweep("op: all_gather\nmachine: ideal\nranks: 4\nbytes: 1MB\n"
        "set: {fabric.0.bandwidth: [50 GB/s, 100 GB/s]}\n");
  tr_figure figure = figure_of((tr_plot_request){"fabric.0.bandwidth", "time_us"});
  cr_assert_str_eq(figure.panels.items[0]->x.label, "fabric.0.bandwidth (GB/s)");
}

Test(plot, writes_each_format) {
  static const char *const formats[][2] = {{"png", "\x89PNG"}, {"svg", "<?xm"}, {"pdf", "%PDF"}};
  sweep(gemms);
  for (int i = 0; i < 3; i++) {
    char start[4];
    cr_assert_eq(tilerank("plot rows.db --x m --y time_us -o a.%s", formats[i][0]).status, 0);
    FILE *file = fopen(scratch_path(tr_format(test_arena(), "a.%s", formats[i][0])), "rb");
    cr_assert(file && fread(start, 1, 4, file) == 4 && !memcmp(start, formats[i][1], 4));
    fclose(file);
  }
}

Test(plot, mistakes_are_named_and_leave_no_file) {
  sweep(gemms);
  assert_refused("plot rows.db --x m --y tim_us -o a.png", "time_us");
  assert_refused("plot rows.db --x m --y time_us --where n=7 -o a.png", "4096, 8192");
  assert_refused("plot rows.db --x ranks --y time_us -o a.png", "m, n and k");
  assert_refused("plot rows.db --x m --y machine -o a.png", "must be a number");
  assert_refused("plot rows.db --x m --y time_us -o a.gif", ".png, .svg or .pdf");
  assert_refused("plot rows.yaml --x m --y time_us -o a.png", "rows.yaml");
  cr_assert_not(scratch_exists("a.png"));
}

Test(plot, too_many_panels_are_refused_with_a_filter_that_would_do) {
  sweep("op: gemm\nmachine: ideal\nm: [1, 2]\nn: [1, 2, 3, 4, 5]\nk: [1, 2, 3, 4, 5]\n");
  assert_refused("plot rows.db --x m --y time_us -o a.png", "--where n=1");
}

Test(plot, without_gnuplot_the_script_is_kept_and_draws_the_same_picture) {
  sweep(gemms);
  cr_assert_eq(tilerank("plot rows.db --x m --y time_us -o a.svg").status, 0);
  const char *path = tr_format(test_arena(), "%s", getenv("PATH"));
  setenv("PATH", scratch_path(""), 1);
  outcome done = tilerank("plot rows.db --x m --y time_us -o b.svg");
  setenv("PATH", path, 1);
  cr_assert_eq(done.status, 1);
  assert_holds(done.err, "apt install gnuplot-nox");
  assert_holds(done.err, "gnuplot b.svg.gp > b.svg");
  cr_assert_not(scratch_exists("b.svg"));
  cr_assert_eq(
      system(tr_format(test_arena(), "cd '%s' && gnuplot -d b.svg.gp > b.svg", scratch_path(""))),
      0);
  cr_assert_str_eq(scratch_text("b.svg"), scratch_text("a.svg"));
}

Test(plot, a_suggested_command_quotes_the_users_text) {
  sweep(gemms);
  const char *path = tr_format(test_arena(), "%s", getenv("PATH"));
  setenv("PATH", scratch_path(""), 1);
  outcome done = tilerank("plot rows.db --x m --y time_us -o \"it's mine.svg\"");
  setenv("PATH", path, 1);
  assert_holds(done.err, "gnuplot 'it'\\''s mine.svg.gp' > 'it'\\''s mine.svg'");
}

Test(plot, a_title_stays_text) {
  sweep(gemms);
  outcome done = tilerank("plot rows.db --x m --y time_us -o a.svg --title "
                          "'`touch made`@ink\\n\"<b>_{x}%%s'");
  cr_assert_eq(done.status, 0, "%s", done.err);
  assert_holds(scratch_text("a.svg"), "`touch made`@ink\\n\"&lt;b>_{x}%s");
  cr_assert_not(scratch_exists("made"));
}

Test(parity, gives_each_series_its_mean_error) {
  tr_parity_point points[] = {{"a", 10, 11}, {"a", 100, 70}, {"b", 50, 52}};
  tr_figure figure = tr_parity_figure(test_arena(), points, 3);
  cr_assert_str_eq(figure.subtitle, "3 rows, mean error 14.7%, bias -5.3%");
  cr_assert_str_eq(figure.legend.items[0].text, "a: 20.0%");
  assert_near(figure.panels.items[1]->points.items[1].y, -30, 1e-9);
}

/* On the ideal machine each of 4 ranks sends 3 MB, in three rounds of a ring or in one. */
Test(plot, best_keeps_the_fastest_choice_that_fits_at_each_point) {
  sweep("op: all_gather\nmachine: ideal\nranks: 4\nbytes: [4MB, 4000GB]\n"
        "algorithm: [ring, direct]\n");
  tr_figure figure = figure_of((tr_plot_request){"bytes", "time_us", .best = true});
  cr_assert_eq(figure.panels.count, 1);
  cr_assert_eq(figure.panels.items[0]->points.count, 1);
  assert_near(figure.panels.items[0]->points.items[0].y, 1 + 60, 1e-9);
}

Test(plot, a_setting_is_shown_in_the_unit_in_which_it_was_typed) {
  sweep("op: all_gather\nmachine: ideal\nranks: 4\nbytes: 4MB\n"
        "set: {fabric.0.bandwidth: {from: 200 Gb/s, to: 800 Gb/s, times: 2}}\n");
  cr_assert_eq(tilerank("merge merged.db rows.db").status, 0);
  cr_assert_eq(rename(scratch_path("merged.db"), scratch_path("rows.db")), 0);
  tr_plot_axis x = figure_of((tr_plot_request){"fabric.0.bandwidth", "time_us"}).panels.items[0]->x;
  cr_assert_str_eq(x.ticks.items[1].text, "400 Gb/s");
  cr_assert_eq(x.ticks.items[1].at, 50);
}

Test(plot, shares_are_percentages_and_large_numbers_are_short) {
  cr_assert_str_eq(tr_amount(test_arena(), 0.452, TR_SHARE_UNIT, 3), "45.2%");
  cr_assert_str_eq(tr_amount(test_arena(), 1e7, "tokens/s", 3), "10M tokens/s");
  cr_assert_str_eq(tr_exact_amount(test_arena(), 1.4e12, NULL), "1.4T");
  cr_assert_str_eq(tr_exact_amount(test_arena(), 1 << 20, NULL), "1048576");
  cr_assert_str_eq(tr_exact_amount(test_arena(), 5400, "s"), "90 min");
}
