/* The manual's commands work, and print what it says that they print. */
#include "model/base/file.h"
#include "model/base/text.h"
#include "tests/support/support.h"

#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

static const char *read_file(const char *path) {
  tr_error error;
  const char *text = tr_read_text(test_arena(), path, &error);
  cr_assert(text, "%s", error.message);
  return text;
}

static const char *run_block(const char *commands) {
  const char *script = scratch_file("block.sh", commands);
  int status =
      system(tr_format(test_arena(), "cd '%s' && PATH=$PWD/build:$PATH bash -e '%s' >out 2>err",
                       scratch_path(""), script));
  cr_assert_eq(status, 0, "%s\n%s", commands, read_file(scratch_path("err")));
  return read_file(scratch_path("out"));
}

static void expect_lines(const char *output, char *shown) {
  char *rest;
  for (char *line = strtok_r(shown, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
    assert_holds(output, line);
}

/* Runs each ```sh block in a folder that looks like the checkout. A ```text block that follows at
 * once is an excerpt of its output. */
static void run_page(const char *page) {
  cr_assert_eq(symlink(TR_CHECKOUT "/data", scratch_path("data")), 0);
  cr_assert_eq(symlink(dirname(tr_format(test_arena(), TR_PROGRAM)), scratch_path("build")), 0);
  const char opening[] = "```sh\n", excerpt[] = "```\n```text\n";
  int blocks = 0;
  for (const char *at = read_file(page); (at = strstr(at, opening)); blocks++) {
    const char *start = at + strlen(opening);
    at = strstr(start, "```");
    const char *output = run_block(tr_copy_text(test_arena(), start, at - start));
    if (strncmp(at, excerpt, strlen(excerpt)) == 0) {
      start = at + strlen(excerpt);
      expect_lines(output, tr_copy_text(test_arena(), start, strstr(start, "```") - start));
    }
  }
  cr_assert_gt(blocks, 0);
}

Test(manual, the_readme_runs) {
  run_page(TR_CHECKOUT "/README.md");
}

Test(manual, the_tutorial_runs) {
  run_page(TR_CHECKOUT "/docs/tutorial.md");
}

Test(manual, planning_runs) {
  run_page(TR_CHECKOUT "/docs/planning.md");
}

Test(manual, the_demo_runs) {
  run_block(TR_CHECKOUT "/docs/examples/demo.sh " TR_PROGRAM " demo >demo.txt");
  assert_holds(read_file(scratch_path("demo.txt")), "Where overlap starts to pay");
  assert_holds(read_file(scratch_path("demo/experts.html")), "<svg");
  assert_holds(read_file(scratch_path("demo/machines.html")), "The cheapest is");
}

Test(manual, the_examples_run) {
  const char *folder = dirname(tr_format(test_arena(), TR_PROGRAM));
  assert_holds(run_block(tr_format(test_arena(), "'%s/tests/example-ask'", folder)), "m = 16384: ");
  assert_holds(run_block(tr_format(test_arena(), "'%s/tests/example-schedule'", folder)),
               "push: verified true");
}

Test(manual, the_man_page_has_every_command) {
  const char *page = read_file(TR_CHECKOUT "/docs/tilerank.1");
  int commands = 0;
  for (const char *line = tilerank("--help").out; (line = strstr(line, "\n  ")); commands++) {
    line += strlen("\n  ");
    assert_holds(page, tr_format(test_arena(), ".TP\n\\fB%.*s", (int)strcspn(line, " "), line));
  }
  cr_assert_gt(commands, 10);
}
