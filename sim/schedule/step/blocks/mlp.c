/* A dense MLP. The activation keeps its inputs. */
#include "sim/schedule/step/blocks/blocks.h"

static tr_tensor project_up(tr_graph_writer *w, tr_tensor x, const char *name, int64_t cols,
                            bool follows) {
  return tr_project(w, x,
                    (tr_projection_spec){name, TR_STYLE_COLUMN, cols, w->model->hidden,
                                         w->model->mlp_bias, .follows = follows});
}

tr_tensor tr_mlp_block(tr_graph_writer *w, tr_tensor x) {
  const tr_transformer *model = w->model;
  int inputs = 1 + tr_is_gated(model);
  double elements = w->tokens * (double)tr_cut_by_grid(w, "ffn", model->ffn, w->grid.side);
  bool apart = tr_is_gated(model) && tr_projects_apart(w);
  tr_tensor gate = apart ? project_up(w, x, "mlp gate", model->ffn, true) : TR_NO_TENSOR;
  tr_tensor up = project_up(w, x, "mlp up", (int64_t)(apart ? 1 : inputs) * model->ffn, false);
  tr_graph_node *activation =
      tr_add_passes(w, tr_is_gated(model) ? "swiglu" : "gelu", up, tr_add_tensor(w, elements),
                    elements, inputs + 1, 2 * inputs + 1);
  activation->inputs[1] = gate;
  activation->saves = TR_SAVES_INPUTS;
  return tr_project(
      w, activation->output,
      (tr_projection_spec){"mlp down", TR_STYLE_ROW, model->hidden, model->ffn, model->mlp_bias});
}
