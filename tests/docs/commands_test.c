/* The manual's commands work and print what it says that they print, and its links are sound. */
#include "model/base/file.h"
#include "model/base/text.h"
#include "tests/support/support.h"

#include <ctype.h>
#include <glob.h>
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

/* Makes the scratch folder look like the checkout. */
static void link_checkout(void) {
  cr_assert_eq(symlink(TR_CHECKOUT "/data", scratch_path("data")), 0);
  cr_assert_eq(symlink(TR_CHECKOUT "/docs", scratch_path("docs")), 0);
  cr_assert_eq(symlink(dirname(tr_format(test_arena(), TR_PROGRAM)), scratch_path("build")), 0);
}

/* Runs each ```sh block, and returns their number. A ```text block that follows at once is an
 * excerpt of its output. */
static int run_page(const char *page) {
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
  return blocks;
}

Test(manual, the_readme_runs) {
  link_checkout();
  cr_assert_geq(run_page(TR_CHECKOUT "/README.md"), 3);
}

Test(manual, the_pages_run) {
  link_checkout();
  glob_t pages;
  cr_assert_eq(glob(TR_CHECKOUT "/docs/*.md", 0, NULL, &pages), 0);
  int blocks = 0;
  for (size_t i = 0; i < pages.gl_pathc; i++)
    blocks += run_page(pages.gl_pathv[i]);
  globfree(&pages);
  cr_assert_gt(blocks, 10);
}

/* What GitHub makes of a heading: "## Days, cost" has the anchor "days-cost". */
static const char *anchor_of(const char *heading) {
  heading += strspn(heading, "# ");
  char *anchor = tr_copy_text(test_arena(), heading, strcspn(heading, "\n")), *end = anchor;
  for (const char *c = anchor; *c; c++)
    if (isalnum((unsigned char)*c) || strchr(" -_", *c))
      *end++ = (char)(*c == ' ' ? '-' : tolower((unsigned char)*c));
  *end = '\0';
  return anchor;
}

static bool has_anchor(const char *page, const char *anchor) {
  for (const char *at = read_file(page); (at = strstr(at, "\n#")); at++)
    if (strcmp(anchor_of(at + 1), anchor) == 0)
      return true;
  return false;
}

static void expect_link(const char *page, const char *link) {
  int length = (int)strcspn(link, "#");
  const char *folder = dirname(tr_format(test_arena(), "%s", page));
  const char *file = length ? tr_format(test_arena(), "%s/%.*s", folder, length, link) : page;
  cr_assert_eq(access(file, R_OK), 0, "%s links to the missing %s", page, link);
  cr_assert(!link[length] || has_anchor(file, link + length + 1), "%s: no heading for %s", page,
            link);
}

static void expect_links(const char *page) {
  for (const char *at = read_file(page); (at = strstr(at, "]("));) {
    at += strlen("](");
    const char *link = tr_copy_text(test_arena(), at, strcspn(at, ")"));
    if (!strstr(link, "://"))
      expect_link(page, link);
  }
}

Test(manual, every_link_leads_somewhere) {
  expect_links(TR_CHECKOUT "/README.md");
  glob_t pages;
  cr_assert_eq(glob(TR_CHECKOUT "/docs/*.md", 0, NULL, &pages), 0);
  for (size_t i = 0; i < pages.gl_pathc; i++)
    expect_links(pages.gl_pathv[i]);
  globfree(&pages);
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
