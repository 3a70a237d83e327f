/* The groups and shape commands, from outside. */
#include "model/base/integer.h"
#include "model/base/text.h"
#include "tests/support/support.h"

/* What the command prints with --json, without its spaces. */
static const char *compact(const char *arguments) {
  outcome done = tilerank("%s --json", arguments);
  cr_assert_eq(done.status, 0, "%s", done.err);
  char *text = tr_format(test_arena(), "%s", done.out), *end = text;
  for (const char *letter = done.out; *letter; letter++)
    if (!strchr(" \n", *letter))
      *end++ = *letter;
  *end = '\0';
  return text;
}

Test(groups, lists_every_kind_of_the_mode) {
  const char *json = compact("groups --world 8 --pipeline 2 --tensor 4 --mode 2D");
  assert_holds(json, "\"pipeline\":[[0,4],[1,5],[2,6],[3,7]]");
  assert_holds(json, "\"row\":[[0,1],[2,3],[4,5],[6,7]],\"col\":[[0,2],[1,3],[4,6],[5,7]]");
  assert_holds(json, "\"dep\":[]");
  assert_holds(compact("groups --world 4 --pipeline 2"), "\"data\":[[0,2],[1,3]]");
  assert_holds(compact("groups --world 4 --pipeline 2 --order tp-dp-pp"), "\"data\":[[0,1],[2,3]]");
}

Test(groups, lists_context_and_expert_groups) {
  const char *json = compact("groups --world 16 --pipeline 2 --tensor 2 --cp 2 --ep 4");
  assert_holds(json, "\"data\":[[0,4],[1,5],[2,6],[3,7],[8,12],");
  assert_holds(json, "\"context\":[[0,2],[1,3],[4,6],[5,7],[8,10],");
  assert_holds(json, "\"context_data\":[[0,2,4,6],[1,3,5,7],[8,");
  assert_holds(json, "\"expert\":[[0,1,2,3],[4,5,6,7],[8,");
  assert_holds(json, "\"expert_data\":[[0,4],[1,5],[2,6],[3,7],[8,12],");
  json = compact("groups --world 16 --pipeline 2 --ep 2 --expert-tp 2");
  assert_holds(json, "\"expert\":[[0,2],[1,3],[4,6],[5,7],[8,10],");
  assert_holds(json, "\"expert_tensor\":[[0,1],[2,3],");
  assert_refused("groups --world 16 --pipeline 2 --ep 3", "8 ranks of a stage");
}

Test(groups, a_config_equals_its_flags) {
  scratch_file("a.json", "{\"epochs\": 2, \"parallel\": {\"pipeline\": {\"size\": 2}, "
                         "\"tensor\": {\"size\": 8, \"mode\": \"2.5d\", \"depth\": 2}}}");
  scratch_file("b.yaml", "pipeline: 2\ntensor: {size: 8, mode: 2.5d, depth: 2}\n");
  scratch_file("c.yaml", "tensor: {size: 4, mode: None}\n");
  const char *want = compact("groups --world 16 --pipeline 2 --tensor 8 --mode 2.5d --depth 2");
  assert_holds(want, "\"xz\":[[0,2,4,6],[1,3,5,7],[8,10,12,14],[9,11,13,15]]");
  cr_assert_str_eq(compact("groups --world 16 --config a.json"), want);
  cr_assert_str_eq(compact("groups --world 16 --config b.yaml"), want);
  assert_holds(compact("groups --world 4 --config c.yaml --tensor 2"), "\"tensor\":[[0,1],[2,3]]");
}

Test(groups, faults_in_a_config_name_their_key) {
  const char *cases[][2] = {
      {"tensr: 4", "did you mean 'tensor'"},
      {"tensor: true", "p.yaml: tensor: "},
      {"pipeline: [2]", "pipeline: expected an"},
      {"tensor: {size: 0}", "tensor: size: "},
      {"tensor: {mode: 2d}", "needs a size"},
      {"tensor: {size: 4, mode: 4d}", "unknown mode"},
      {"parallel = dict(tensor=4)", "parallel section, such as"},
  };
  for (int i = 0; i < TR_COUNT(cases); i++) {
    scratch_file("p.yaml", cases[i][0]);
    assert_refused("groups --world 8 --config p.yaml", cases[i][1]);
  }
}

Test(groups, gives_a_grouping_and_its_comm_group) {
  cr_assert_str_eq(compact("groups --world 4 --comm-group consecutive:2 --transpose"),
                   "{\"groups\":[[0,2],[1,3]],\"stride\":2,\"group_size\":2,"
                   "\"comm_group\":{\"type\":\"orthogonal\",\"size\":2}}");
  assert_holds(compact("groups --world 8 --stride 2 --group-size 2"), "\"comm_group\":null");
  assert_holds(compact("groups --world 8 --stride 2"), "\"group_size\":4");
  assert_refused("groups --world 12 --stride 3 --group-size 2 --transpose", "no single stride");
  assert_refused("groups --world 8 --tensor 2 --stride 2", "one kind");
  assert_refused("groups --world 8 --comm-group all --stride 2", "not both");
  assert_refused("groups --tensor 2", "--world");
}

Test(groups, shortens_long_lists_for_people) {
  assert_holds(tilerank("groups --world 1024 --tensor 64").out,
               "data: 64 groups of 16, stride 64\n  {0,64,...,960} {1,65,...,961} ... {63,");
}

Test(groups, shape_takes_its_ranks_from_a_group) {
  assert_holds(compact("shape ag_matmul --x1 5x7 --x2 3x7 --trans-b --ranks 2"),
               "\"y\":[10,3],\"gather_out\":[0]");
  assert_holds(compact("shape ag-matmul --x1 5x7 --x2 7x3 --ranks -1 --world 8 --comm-group "
                       "orthogonal:4 --gather-out true"),
               "\"y\":[20,3],\"gather_out\":[20,7]");
  assert_holds(tilerank("shape matmul_rs --x1 8x7 --x2 7x3 --ranks 0 --world 8 --tensor 2").out,
               "y           4x3\nthe global problem: m=8 n=3 k=14");
  assert_refused("shape matmul_rs --x1 8x7 --x2 7x3 --ranks 0", "--world");
  assert_refused("shape matmul_rs --x1 8x7 --ranks 2", "--x2 is required");
  assert_refused("shape matmul_rs --x1 8x7 --x2 7x3 --ranks 2 --m 8", "takes no --m");
}

Test(groups, shape_does_not_drop_a_group_flag_that_lacks_its_world) {
  assert_refused("shape matmul_rs --x1 8x8 --x2 8x4 --ranks 2 --tensor 4", "world");
}
