/* Framework files, from outside. */
#include "model/base/text.h"
#include "model/machine/framework.h"
#include "tests/support/support.h"

#define STEP                                                                                       \
  "--machine h100-sxm --model llama3-8b --layers 4 --seq 1024 --ranks 4 --global-batch 8 "         \
  "--fidelity estimate "

static void write_mine(const char *lines) {
  scratch_file("mine.yaml", tr_format(test_arena(), "format: 1\nname: mine\n%s", lines));
}

static void expect_refusal(const char *lines, const char *part) {
  write_mine(lines);
  assert_refused("frameworks mine.yaml", part);
}

Test(framework, each_built_in_one_is_listed_and_reads_back_as_itself) {
  const char *list = tilerank("frameworks").out;
  for (const char *const *name = tr_framework_names(test_arena()); *name; name++) {
    const char *file = tilerank("frameworks %s", *name).out;
    assert_holds(list, tr_format(test_arena(), "  %s ", *name));
    assert_holds(file, tr_format(test_arena(), "\nname: %s\n", *name));
    scratch_file("copy.yaml", file);
    cr_assert_str_eq(tilerank("frameworks copy.yaml").out, file);
  }
}

Test(framework, a_variant_changes_costs_and_adds_and_removes_limits) {
  write_mine("base: megatron\nfitted: {host_launch: 7 us}\nlimits:\n  tp > 2: our tp stops at 2\n"
             "  recompute == 'per_op':\n");
  assert_holds(tilerank("frameworks mine.yaml").out, "host_launch: 7 us");
  assert_holds(tilerank("sim step " STEP "--framework mine.yaml --tp 4").out,
               "Megatron-LM cannot run this layout: our tp stops at 2.");
  assert_holds(tilerank("sim step " STEP "--framework megatron --recompute per_op").out,
               "cannot run");
  cr_assert_null(strstr(tilerank("sim step " STEP "--framework mine.yaml --recompute per_op").out,
                        "cannot run"));
  assert_refused("explore " STEP "--framework mine.yaml --tp 4", "our tp stops at 2");
  assert_refused("explore " STEP "--framework mine.yaml --mode 2d", "1d only");
}

Test(framework, a_file_of_its_own_pins_limits_and_launches) {
  write_mine("release: '2.1'\npins: {zero: 1}\nlimits: {tp != 2 or pp > 1 or cp > 1: no}\n"
             "command: ['train --tp {tp} --zero {zero}', {copies > 1: '--dp {copies}'}]\n");
  const tr_node *best = tr_node_get(tilerank_json("explore " STEP "--framework mine.yaml"), "best");
  cr_assert_str_eq(text_at(tr_node_item(best, 0), "command"),
                   "# mine 2.1\ntrain --tp 2 --zero 1 --dp 2");
}

static const char *digest_under(const char *framework) {
  return text_at(tilerank_json("sim step " STEP "%s", framework), "input_digest");
}

Test(framework, its_content_and_its_bases_enter_the_digest) {
  scratch_file("base.yaml", "format: 1\nname: base\n");
  write_mine("base: base.yaml\n");
  const char *first = digest_under("--framework mine.yaml");
  write_mine("# a remark\r\nbase:   base.yaml\r\n");
  cr_assert_str_eq(digest_under("--framework mine.yaml"), first);
  scratch_file("base.yaml", "format: 1\nname: base\nfitted: {slowdown: 2}\n");
  cr_assert_str_neq(digest_under("--framework mine.yaml"), first);
  cr_assert_str_eq(digest_under("--framework any"), digest_under(""));
}

Test(framework, a_sweep_takes_it_as_an_axis) {
  write_mine("");
  scratch_file("s.yaml",
               "{op: step, machine: h100-sxm, model: llama3-8b, layers: 2, seq: 512, ranks: 2,"
               " global_batch: 2, fidelity: estimate, framework: [colossal, mine.yaml]}");
  outcome done = tilerank("sweep s.yaml --db s.db");
  cr_assert_eq(done.status, 0, "%s", done.err);
  cr_assert_eq(tilerank("report s.db -o s.html").status, 0);
  assert_holds(tilerank("--version >/dev/null; cat s.html").out, "mine.yaml");
}

Test(framework, mistakes_are_named_with_their_line) {
  expect_refusal("fitted: {slowdwn: 2}\n",
                 "mine.yaml:3: unknown key 'fitted.slowdwn'; did you mean");
  expect_refusal("fitted: {slowdown: 0}\n", "beyond the limits");
  expect_refusal("base: mine.yaml\n", "its own base");
  expect_refusal("base: megatorn\n", "did you mean 'megatron'");
  expect_refusal("limits:\n  tp > 1: no\n  ppp > 1: no\n",
                 "mine.yaml:5: limits: ppp > 1: unknown name");
  expect_refusal("limits: [tp]\n", "give a map");
  expect_refusal("limits: {tp > 1: [a]}\n", "give the reason");
  expect_refusal("pins: {zero: 9}\n", "pins: zero");
  expect_refusal("pins: {ranks: 8}\n", "no choice of a step");
  expect_refusal("define: {tp: 2}\n", "has a meaning already");
  expect_refusal("command:\n- a\n- b {c}\n", "mine.yaml:5: command: unknown name 'c'");
  expect_refusal("suggest: [nemo]\n", "unknown framework 'nemo'");
  scratch_file("new.yaml", "format: 2\nname: new\n");
  assert_refused("frameworks new.yaml", "reads format 1, not 2");
  assert_refused("sim gemm --machine ideal --m 1 --n 1 --k 1 --framework megatron",
                 "no field framework");
}

Test(framework, runs_vouch_for_an_edited_copy_only_as_for_a_variant) {
  const char *file = tilerank("frameworks megatron").out;
  scratch_file("copy.yaml", file);
  cr_assert_null(strstr(tilerank("frameworks copy.yaml").out, "inherited_from"));
  const char *cost = strstr(file, "\n  slowdown: ");
  scratch_file("copy.yaml", tr_format(test_arena(), "%.*s\n  slowdown: 3%s", (int)(cost - file),
                                      file, strchr(cost + 1, '\n')));
  assert_holds(tilerank("frameworks copy.yaml").out, "inherited_from: megatron");
}
