/* tilerank plot: a picture of a results database. */
#include "sim/study/plot/plot.h"
#include "sim/cli/command.h"

static bool run(tr_arena *arena, const tr_arguments *arguments, tr_error *error) {
  tr_plot_request request = {.z = tr_option_value(arguments, "z"),
                             .by = tr_option_value(arguments, "by"),
                             .title = tr_option_value(arguments, "title"),
                             .best = tr_option_value(arguments, "best")};
  tr_settings filters = {0};
  if (!(request.x = tr_required_option(arguments, "x", error)) ||
      !(request.y = tr_required_option(arguments, "y", error)) ||
      !tr_pair_options(arena, arguments, "where", &filters, error))
    return false;
  request.filters = filters.items;
  request.filter_count = filters.count;
  const char *path = tr_required_option(arguments, "o", error);
  return path && tr_plot(arena, arguments->operands.items[0], &request, path, error);
}

const tr_command tr_plot_command = {
    .name = "plot",
    .usage =
        "DB --x FIELD --y FIELD [--by FIELD | --z FIELD] [--where FIELD=VALUE]... [--best] -o FILE",
    .summary = "draw a database's rows, with a panel for each value of any other field that varies",
    .example = "overlap.db --x m --y time_us --by schedule --where ranks=8 -o overlap.png",
    .options =
        (const tr_option[]){
            {"x", "FIELD", "across: a number gives lines, and a name gives bars"},
            {"y", "FIELD", "up"},
            {"by", "FIELD", "a line or a bar for each of its values"},
            {"z", "FIELD", "a heat map of it over --x and --y"},
            {"where", "FIELD=VALUE", "only these rows; repeat a field to allow several values",
             .repeats = true},
            {"best", NULL,
             "at each point, only the fastest row that fits, over the layouts or schedules"},
            {"title", "TEXT", "in place of the title that is made up"},
            {"o", "FILE", "the picture: .png, .svg or .pdf"},
            {0},
        },
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
