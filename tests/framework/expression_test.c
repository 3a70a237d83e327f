/* The expressions and the words of a framework file. */
#include "model/base/document.h"
#include "model/base/text.h"
#include "sim/ops/launch/words.h"
#include "tests/support/support.h"

/* tp 4 and pp 2 of 64 ranks in fp8. cp and zero are open. */
static tr_subject subject(void) {
  static tr_row row;
  tr_set_integer(&row, TR_RANKS, 64);
  tr_set_integer(&row, TR_TP, 4);
  tr_set_integer(&row, TR_PP, 2);
  tr_set_text(&row, TR_DTYPE, "fp8");
  tr_set_text(&row, TR_MODE, "best");
  tr_set_text(&row, TR_CHOSEN_MODE, "2d");
  tr_set_text(&row, TR_RECOMPUTE_MODULES, "moe_act+mlp");
  tr_set_text(&row, TR_PIPELINE_FILE, "a b;$(c).csv");
  return (tr_subject){built_in_machine("h100-sxm"), &row, NULL, test_arena()};
}

static const tr_node *yaml(const char *text) {
  tr_error error;
  const tr_node *node = tr_parse_yaml(test_arena(), "text", text, &error);
  cr_assert(node, "%s", error.message);
  return node;
}

static tr_scope scope(void) {
  return (tr_scope){test_arena(),
                    yaml("{both: tp * pp, loop: 1 + loop, flags: [-a, '{both}'], "
                         "echo: ['{echo}']}"),
                    {test_arena()}};
}

/* The value, "open", or the error. */
static const char *value_of(const char *text) {
  tr_error error;
  tr_scope names = scope();
  tr_subject asked = subject();
  const tr_expression *expression = tr_parse_expression(&names, text, &error);
  const char *spelt = expression ? tr_spell(expression, &asked) : error.message;
  return tr_format(test_arena(), "%s", spelt ? spelt : "open");
}

static const char *words_of(const char *text) {
  tr_error error;
  tr_scope names = scope();
  tr_subject asked = subject();
  int line;
  const tr_words *words = tr_parse_words(&names, yaml(text), &line, &error);
  const char *written = words ? tr_write_words(words, &asked, &error) : NULL;
  return tr_format(test_arena(), "%s", written ? written : error.message);
}

static void expect_values(const char *const *pairs) {
  for (; *pairs; pairs += 2)
    cr_expect_str_eq(value_of(pairs[0]), pairs[1], "%s is %s", pairs[0], value_of(pairs[0]));
}

// clang-format off
Test(expression, operators_bind_as_in_python) {
  expect_values((const char *[]){
      "1 + 2 * 3", "7",           "(1 + 2) * 3", "9",        "20 - 5 - 3", "12",
      "64 / 4 / 2", "8",          "7 / 2 + 7 % 4", "6",      "true or true and false", "1",
      "not 1 == 2 and 0", "0",    "2 <= 2 and 2 >= 2", "1",  "2 < 2 or 2 > 2 or 2 != 2", "0",
      "both + copies", "16",      "host_ranks", "8",         "chip == 'gpu' and not has_fp4", "1",
      NULL});
}

Test(expression, what_is_open_stays_open_unless_it_cannot_matter) {
  expect_values((const char *[]){
      "cp > 1", "open",           "not cp > 1", "open",      "tp * cp", "open",
      "cp > 1 and tp > 1", "open", "cp > 1 and tp > 4", "0", "cp > 1 or tp > 1", "1",
      "cp > 1 or tp > 4", "open", "has cp", "0",             "not has cp and has tp", "1",
      "cp else 1 + tp else 9", "5", "tp / 0", "open",        "microbatches", "open",
      "9000000000000000000 * tp", "open",
      NULL});
}

Test(expression, texts_are_compared_whole_and_quoted_for_a_shell) {
  expect_values((const char *[]){
      "dtype in 'fp4+fp8'", "1",  "dtype in 'fp16'", "0",    "mode", "2d",
      "'moe' in recompute_modules", "0",                     "'mlp' in recompute_modules", "1",
      "pipeline_file", "'a b;$(c).csv'",                     "model else pipeline_file", "'a b;$(c).csv'",
      NULL});
}

Test(expression, mistakes_are_named) {
  static const char *const pairs[] = {
      "microbach > 1", "did you mean 'microbatch'",          "dtype == 'fp9'", "unknown value 'fp9'",
      "dtype == 'FP8'", "write 'fp8'",                       "dtype == 8", "a text on one side",
      "dtype + 1", "does not take a text",                   "tp = 1", "expected an operator",
      "(tp", "expected ')' at the end",                      "tp >", "expected a name",
      "'open", "a closing quote",                            "loop", "use itself",
      "flags > 1", "stands for words",                       "imbalance", "no whole number",
      NULL};
  for (const char *const *pair = pairs; *pair; pair += 2)
    assert_holds(value_of(pair[0]), pair[1]);
}
// clang-format on

Test(words, a_list_joins_and_a_map_chooses) {
  cr_assert_str_eq(words_of("['--tp {tp}', {cp > 1: never}, {tp > 8: a, tp > 2: b, else: c}, "
                            "'{flags}', \"x\\n\", '{{y}']"),
                   "--tp 4 b -a 8 x\n{y}");
}

Test(words, mistakes_are_named) {
  assert_holds(words_of("['--cp {cp}']"), "{cp} has no value");
  assert_holds(words_of("['{tp']"), "not closed");
  assert_holds(words_of("[{tp}]"), "needs quotes");
  assert_holds(words_of("[{else: a, tp: b}]"), "nothing can follow");
  assert_holds(words_of("[{dtype: a}]"), "a text is no condition");
  assert_holds(words_of("['{echo}']"), "use itself");
}

Test(words, definitions_cannot_multiply_without_end) {
  const char *sums = "a0: tp\n", *lists = "a0: [x]\n";
  for (int i = 1; i <= 20; i++) {
    sums = tr_format(test_arena(), "%sa%d: a%d+a%d\n", sums, i, i - 1, i - 1);
    lists = tr_format(test_arena(), "%sa%d: ['{a%d}{a%d}']\n", lists, i, i - 1, i - 1);
  }
  tr_error error;
  int line;
  cr_assert_null(
      tr_parse_expression(&(tr_scope){test_arena(), yaml(sums), {test_arena()}}, "a20", &error));
  assert_holds(error.message, "terms");
  cr_assert_null(tr_parse_words(&(tr_scope){test_arena(), yaml(lists), {test_arena()}},
                                yaml("['{a20}']"), &line, &error));
  assert_holds(error.message, "pieces");
}
