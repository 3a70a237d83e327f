/* A dense MLP. The activation keeps its inputs. */
#include "model/base/invariant.h"
#include "sim/schedule/step/blocks/blocks.h"

static tr_tensor project_up(tr_graph_writer *w, tr_tensor x, const char *name, int64_t cols,
                            bool follows) {
  return tr_project(w, x,
                    (tr_projection_spec){name, TR_STYLE_COLUMN, cols, w->model->hidden,
                                         w->model->mlp_bias, .follows = follows});
}

/* Unfused, a gate is a function and a product, and the first one's result is kept too. */
tr_graph_node *tr_activate(tr_graph_writer *w, tr_tensor up, double elements) {
  static const char *const names[] = {"gelu", "swiglu", "relu2"};
  TR_ASSERT_ROWS(names, TR_RELU2);
  int inputs = 1 + tr_is_gated(w->model);
  bool in_two = inputs > 1 && !w->sharded->software.fuses_activation;
  tr_graph_node *node =
      tr_add_elementwise(w, names[w->model->activation], up, tr_add_tensor(w, elements), elements,
                         in_two ? 5 : inputs + 1, in_two ? 9 : 2 * inputs + 1);
  node->saves = TR_SAVES_INPUTS;
  node->extra = in_two ? tr_add_tensor(w, elements) : TR_NO_TENSOR;
  return node;
}

tr_tensor tr_mlp_block(tr_graph_writer *w, tr_tensor x, bool shared) {
  const tr_transformer *model = w->model;
  int64_t ffn = shared ? model->shared_ffn : model->ffn;
  int64_t own = tr_cut_by_grid(w, shared ? "the shared experts' width" : "ffn", ffn, w->grid.side);
  bool apart = tr_is_gated(model) && tr_projects_apart(w);
  tr_tensor gate = apart ? project_up(w, x, "mlp gate", ffn, true) : TR_NO_TENSOR;
  tr_tensor up = project_up(w, x, shared ? "shared up" : "mlp up",
                            (apart ? 1 : 1 + tr_is_gated(model)) * ffn, false);
  tr_graph_node *activation = tr_activate(w, up, w->tokens * (double)own);
  activation->inputs[1] = gate;
  return tr_project(w, activation->output,
                    (tr_projection_spec){shared ? "shared down" : "mlp down", TR_STYLE_ROW,
                                         model->hidden, ffn, model->mlp_bias});
}
