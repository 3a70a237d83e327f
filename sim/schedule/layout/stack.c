#include "sim/schedule/layout/stack.h"

static tr_linear linear_after(tr_linear first) {
  tr_linear second = first;
  second.n = first.k;
  second.k = first.n;
  second.style = first.style == TR_STYLE_COLUMN ? TR_STYLE_ROW : TR_STYLE_COLUMN;
  second.swapped = !first.swapped;
  return second;
}

tr_grain tr_stack_grain(const tr_stack *spec, const tr_tensor_grid *grid) {
  tr_linear second = linear_after(spec->first);
  tr_grain a = tr_linear_grain(&spec->first, grid), b = tr_linear_grain(&second, grid);
  return spec->pair ? (tr_grain){tr_max(a.m, b.m), tr_max(a.n, b.k), tr_max(a.k, b.n)} : a;
}

/* A projection's X and dX are the Y and dY of the one before it. */
static void add_buffers(tr_stack_plan *stack, int index) {
  tr_plan *plan = &stack->plan;
  tr_stacked_linear *l = &stack->linears[index];
  for (int matrix = 0; matrix < TR_LINEAR_MATRICES; matrix++) {
    if (matrix == TR_X && index > 0) {
      l->held[TR_X] = l[-1].held[TR_Y];
      l->gradients[TR_X] = l[-1].gradients[TR_Y];
      continue;
    }
    bool needed = matrix != TR_Y || stack->spec.forward || index + 1 < stack->count;
    l->held[matrix] = needed ? tr_add_argument(plan, l->shards.held[matrix]) : TR_NO_BUFFER;
    l->gradients[matrix] = stack->spec.backward
                               ? tr_add_argument(plan, tr_gradient_of(&l->shards, matrix))
                               : TR_NO_BUFFER;
  }
  for (int matrix = TR_X; matrix <= TR_W; matrix++)
    l->kept[matrix] = l->linear.mode == TR_MODE_3D ? tr_add_argument(plan, l->shards.kept[matrix])
                                                   : l->held[matrix];
  if (l->linear.gradients == TR_DX_FIRST)
    l->handed = tr_add_argument(plan, l->shards.handed);
}

static bool add_pass(tr_stack_plan *stack, tr_stacked_linear *l, bool backward, tr_gradients made,
                     tr_error *error) {
  tr_action_list *list = &stack->list;
  tr_linear linear = l->linear;
  linear.backward = backward;
  linear.gradients = made;
  linear.choices = &l->choices[backward];
  const tr_plan *pass = tr_plan_linear(list->site, linear, error);
  if (!pass)
    return false;
  stack->bound_s += tr_linear_bound_s(list->site, &linear, &l->shards.grid);
  const int *held = l->held, *kept = l->kept, *gradients = l->gradients;
  tr_operand forward_on[] = {{held[TR_X]}, {held[TR_W]}, {held[TR_Y]}, {kept[TR_X]}, {kept[TR_W]}};
  tr_operand backward_on[] = {{kept[TR_X]},      {kept[TR_W]},      {gradients[TR_Y]},
                              {gradients[TR_X]}, {gradients[TR_W]}, {l->handed}};
  return tr_enqueue_plan(list, pass, backward ? backward_on : forward_on, pass->arguments);
}

const tr_stack_plan *tr_plan_stack(tr_site site, tr_stack spec, const tr_stack_plan *like,
                                   tr_error *error) {
  tr_tensor_grid grid;
  if (!tr_make_tensor_grid(spec.first.mode, site.group.size, spec.first.depth, &grid, error) ||
      !tr_check_grain(&spec.first, &grid, tr_stack_grain(&spec, &grid), error))
    return NULL;
  tr_stack_plan *stack = TR_NEW(site.arena, tr_stack_plan);
  *stack = (tr_stack_plan){.spec = spec, .count = spec.pair ? 2 : 1};
  tr_start_action_list(&stack->list, site, "linear");
  for (int i = 0; i < stack->count; i++) {
    tr_stacked_linear *l = &stack->linears[i];
    if (like)
      *l = like->linears[i];
    l->linear = i ? linear_after(spec.first) : spec.first;
    if (!tr_shard_linear(&l->linear, grid.size, &l->shards, error))
      return NULL;
    add_buffers(stack, i);
  }
  for (int i = 0; spec.forward && i < stack->count; i++)
    if (!add_pass(stack, &stack->linears[i], false, TR_BOTH_GRADIENTS, error))
      return NULL;
  for (int i = stack->count - 1; spec.backward && i >= 0; i--)
    if (!add_pass(stack, &stack->linears[i], true, spec.first.gradients, error))
      return NULL;
  for (int i = 0; spec.first.gradients == TR_DX_FIRST && i < stack->count; i++)
    if (!add_pass(stack, &stack->linears[i], true, TR_DW_AFTER, error))
      return NULL;
  return stack;
}
