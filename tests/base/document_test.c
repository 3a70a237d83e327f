#include "model/base/document.h"

#include "model/base/text.h"
#include "tests/support/support.h"

static const tr_node *yaml(const char *text) {
  tr_error error;
  const tr_node *root = tr_parse_yaml(test_arena(), "in.yaml", text, &error);
  cr_assert(root, "%s", error.message);
  return root;
}

static void assert_yaml_refused(const char *text, const char *part) {
  tr_error error;
  cr_assert_null(tr_parse_yaml(test_arena(), "in.yaml", text, &error));
  cr_assert_eq(error.status, TR_BAD_INPUT);
  assert_holds(error.message, part);
}

Test(document, yaml_keeps_order_lines_and_aliases) {
  const tr_node *root = yaml("---\r\nb: &sizes [1, 2]\r\na: *sizes\r\nc:\r\nd: 'null'\r\n---\r\n");
  cr_assert_str_eq(root->children.items[0]->key, "b");
  cr_assert_eq(tr_node_get(root, "a")->line, 3);
  cr_assert_str_eq(tr_node_get(root, "a")->children.items[1]->text, "2");
  cr_assert_eq(tr_node_get(root, "c")->kind, TR_NODE_NULL);
  cr_assert_str_eq(text_at(root, "d"), "null");
}

Test(document, faulty_yaml_is_refused_with_its_line) {
  assert_yaml_refused("m: 1\nM: 2\n", "in.yaml:2: the key 'M' repeats line 1");
  assert_yaml_refused("a:\n\tb: 1\n", "in.yaml:2: not valid YAML");
  assert_yaml_refused("a: 1\nb: \xb5s\n", "in.yaml:2: ");
  assert_yaml_refused("a: 1\n---\nb: 2\n", "second document");
  assert_yaml_refused("a: &loop [*loop]\n", "*loop");
}

Test(document, nesting_and_aliases_are_limited) {
  tr_error error;
  char *deep = memset(TR_ARRAY(test_arena(), char, 200001), '[', 200000);
  assert_yaml_refused(deep, "nested more than");
  cr_assert_null(tr_parse_json(test_arena(), "in.json", deep, &error));
  const char *text = "a0: &a0 [x, x, x, x]\n";
  for (int i = 1; i < 20; i++)
    text = tr_format(test_arena(), "%sa%d: &a%d [*a%d, *a%d, *a%d]\n", text, i, i, i - 1, i - 1,
                     i - 1);
  assert_yaml_refused(text, "aliases expanded");
}

Test(document, json_scalars_become_text) {
  tr_error error;
  const char *path = scratch_file("in.JSON", "{\"a\": 12, \"b\": 0.1, \"c\": true, \"d\": null}");
  const tr_node *root = tr_read_document(test_arena(), path, &error);
  cr_assert(root, "%s", error.message);
  cr_assert_str_eq(text_at(root, "a"), "12");
  cr_assert_str_eq(text_at(root, "b"), "0.1");
  cr_assert_str_eq(text_at(root, "c"), "true");
  cr_assert_eq(tr_node_get(root, "d")->kind, TR_NODE_NULL);
  cr_assert_null(tr_parse_json(test_arena(), "in.json", "{\"a\": 1,\n\"a\": 2}", &error));
  assert_holds(error.message, "in.json:2");
}

Test(document, json_keeps_picoseconds_without_noise) {
  tr_node *list = tr_node_new(test_arena(), TR_NODE_LIST);
  tr_add_real(test_arena(), list, NULL, 0.1 + 0.2);
  tr_add_real(test_arena(), list, NULL, 123456789.000001);
  tr_add_real(test_arena(), list, NULL, INFINITY);
  tr_add_text(test_arena(), list, NULL, "caf\xe9");
  cr_assert_str_eq(tr_format_json(test_arena(), list),
                   "[\n  0.3,\n  123456789.000001,\n  null,\n  \"caf?\"\n]");
}

Test(document, any_text_survives_yaml) {
  static const char *const texts[] = {"",           "null", "a: b", "# c", "'\"",
                                      "two\nlines", " µ ",  "*x",   NULL};
  tr_node *list = tr_node_new(test_arena(), TR_NODE_LIST);
  for (int i = 0; texts[i]; i++)
    tr_add_text(test_arena(), list, NULL, texts[i]);
  const tr_node *again = yaml(tr_format_yaml(test_arena(), list));
  for (int i = 0; texts[i]; i++)
    cr_assert_str_eq(again->children.items[i]->text, texts[i]);
}

Test(document, a_maps_own_keys_override_merged_ones) {
  const tr_node *root = yaml("a: &a {m: 1, n: 2}\nb: &b {n: 5, k: 3}\nc: {<<: [*a, *b], m: 4}\n");
  const tr_node *merged = tr_node_get(root, "c");
  cr_assert_eq(merged->children.count, 3);
  cr_assert(number_at(merged, "m") == 4 && number_at(merged, "n") == 2 &&
            number_at(merged, "k") == 3);
  assert_yaml_refused("<<: 1\n", "<< takes maps");
}

Test(document, text_that_is_not_utf8_is_still_written) {
  tr_node *map = tr_node_new(test_arena(), TR_NODE_MAP);
  tr_add_text(test_arena(), map, "file", "caf\xe9.csv");
  cr_assert_str_eq(tr_format_yaml(test_arena(), map), "file: caf?.csv\n");
}

Test(document, json_may_hold_what_python_writes) {
  tr_error error;
  const tr_node *root =
      tr_parse_json(test_arena(), "in.json",
                    "{\"a\": [0.0, -Infinity, NaN], \"b\": \"\\\" NaN\", \"c\": Infinity}", &error);
  cr_assert(root, "%s", error.message);
  cr_assert_str_eq(tr_node_text(tr_node_item(tr_node_get(root, "a"), 1)), "-Infinity");
  cr_assert_str_eq(text_at(root, "b"), "\" NaN");
  cr_assert_str_eq(text_at(root, "c"), "Infinity");
}

Test(document, a_tab_is_named) {
  tr_error error;
  cr_assert_null(tr_parse_yaml(test_arena(), "in", "set:\n\tx: 1\n", &error));
  assert_holds(error.message, "in:2: not valid YAML: it has a tab");
  cr_assert_null(tr_parse_yaml(test_arena(), "in", "a: 1\n\tb: 1\n", &error));
  assert_holds(error.message, "in:2: not valid YAML: it has a tab");
}
