/* 2d and 2.5d: SUMMA, double-buffered. Each product takes q steps, in which the blocks of Y or dY
 * stay where they are and the others travel from or to position u of their row or column:
 *
 *   Y    broadcast X(r,u) in the row     broadcast W(u,c) in the column
 *   dX   reduce dX(r,u) in the row       broadcast W(u,c) in the column
 *   dW   broadcast X(r,u) in the row     reduce dW(u,c) in the column
 *
 * A broadcast runs one step ahead of the GEMM and a reduce one behind. With step times c and g, a
 * product costs c + g + (q - 1) max(c, g). In 2.5d every plane of the grid does this with its own
 * rows of X, and dW is then summed over the depth. */
#include "sim/schedule/estimate.h"
#include "sim/schedule/layout/pass.h"

#include <assert.h>
#include <math.h>

/* Streams and counters: those that move X and W have the matrix's number. */
enum { MOVERS = 2, MULTIPLIER = MOVERS, IN_FLIGHT = 2 };
static_assert(TR_X == 0 && TR_W == 1 && TR_Y == (int)MOVERS,
              "a matrix's number is that of its stream");

typedef struct {
  tr_group group;
  const tr_callee **from_root; /* the broadcast or reduce of each step */
  int first_spare;             /* of IN_FLIGHT buffers for other ranks' blocks */
} mover;

/* Its arguments are X, W and Y, or the gradients in their places. */
typedef struct {
  tr_plan plan;
  int result, side;
  bool accumulate;
  mover movers[MOVERS];
  const tr_callee *first_gemm, *adding_gemm;
} summa;

/* The GEMM's left and right operands, by its result. */
static const int factors[TR_LINEAR_MATRICES][2] = {
    [TR_X] = {TR_Y, TR_W}, [TR_W] = {TR_X, TR_Y}, [TR_Y] = {TR_X, TR_W}};

static bool is_root(const summa *self, int matrix, tr_cursor at) {
  return matrix == TR_Y || tr_group_index(self->movers[matrix].group, at.rank) == at.step;
}

static tr_region block_in_step(const summa *self, int matrix, tr_cursor at) {
  return tr_whole(&self->plan, is_root(self, matrix, at)
                                   ? matrix
                                   : self->movers[matrix].first_spare + (int)at.step % IN_FLIGHT);
}

/* A consumer waits for this step of its producer; a producer, for a buffer to come free. */
static int64_t steps_needed(bool consumes, int64_t step) {
  return step + 1 - (consumes ? 0 : IN_FLIGHT);
}

static tr_action *multiply(const summa *self, tr_cursor at, tr_batch *batch) {
  int result = self->result;
  bool adds = result == TR_Y ? at.step > 0 : self->accumulate && is_root(self, result, at);
  tr_action *gemm =
      tr_call(batch, adds ? self->adding_gemm : self->first_gemm,
              TR_ON(block_in_step(self, factors[result][0], at),
                    block_in_step(self, factors[result][1], at), block_in_step(self, result, at)));
  for (int matrix = 0; matrix < MOVERS; matrix++)
    tr_after(gemm, matrix, steps_needed(matrix != result, at.step));
  return gemm;
}

static tr_action *move(const summa *self, int matrix, tr_cursor at, tr_batch *batch) {
  return tr_after(tr_call(batch, self->movers[matrix].from_root[at.step],
                          TR_ON(block_in_step(self, matrix, at))),
                  MULTIPLIER, steps_needed(matrix == self->result, at.step));
}

static bool emit(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const summa *self = (const summa *)plan;
  if (at.step >= self->side)
    return false;
  tr_action *action =
      at.stream == MULTIPLIER ? multiply(self, at, batch) : move(self, at.stream, at, batch);
  action->signal = at.stream;
  return true;
}

/* On a line of links, only the chain from the first rank has no need to double back. */
static int typical_root(const mover *m) {
  return m->group.size / 2;
}

static const tr_callee *typical_step(const mover *m) {
  return m->from_root[typical_root(m)];
}

static bool add_mover(const tr_linear_pass *pass, summa *self, int matrix) {
  mover *m = &self->movers[matrix];
  tr_buffer block = pass->shards.held[matrix];
  block.name = matrix == TR_X ? "row buffer" : "column buffer";
  m->group = tr_travel_group(&pass->linear, &pass->shards.grid, matrix);
  m->first_spare = self->plan.buffer_count;
  for (int i = 0; i < IN_FLIGHT; i++)
    tr_add_scratch(&self->plan, block);
  m->from_root = TR_ARRAY(pass->list->site.arena, const tr_callee *, self->side);
  tr_collective spec = {matrix == self->result ? TR_REDUCE : TR_BROADCAST, block.rows, block.cols,
                        block.element_bytes};
  for (int i = 0; i < self->side; i++) {
    spec.root = (typical_root(m) + i) % self->side;
    m->from_root[spec.root] = tr_pass_collective(pass, &self->plan, m->group, matrix, spec);
    if (!m->from_root[spec.root])
      return false;
  }
  return true;
}

static bool add_gemms(const tr_linear_pass *pass, summa *self) {
  tr_gemm forward = tr_linear_gemm(&pass->linear, &pass->shards.grid);
  assert(forward.k % self->side == 0);
  forward.k /= self->side;
  tr_gemm gemm = tr_product_for(self->result, forward);
  self->first_gemm = self->adding_gemm =
      tr_add_gemm(pass->list->site, &self->plan, gemm, pass->error);
  gemm.accumulate = self->result == TR_Y || self->accumulate;
  if (self->first_gemm && gemm.accumulate)
    self->adding_gemm = tr_add_gemm(pass->list->site, &self->plan, gemm, pass->error);
  return self->adding_gemm;
}

/* A ring passes its segments down a chain of q ranks. The next root is the chain's second rank, so
 * the next step starts one hop after the last segment has left, and does not wait for it to arrive.
 */
static tr_summary steady_step(const mover *m) {
  const tr_collective_plan *typical = (const tr_collective_plan *)typical_step(m)->plan;
  tr_summary step = typical->plan.estimate;
  if (typical->spec.algorithm == TR_ALGORITHM_RING && typical->spec.rings == 1) {
    double q = m->group.size, segments = step.messages_per_rank * q / (q - 1);
    step.time_s -= (step.time_s - step.overhead_s) * fmax(q - 3, 0) / (segments + q - 2);
  }
  return step;
}

/* A step in the row beside one in the column. On shared ports each is held up by the other's bytes,
 * of which a rank that is no root gets q / (q - 1) of the mean. */
static tr_summary both(tr_site site, const summa *self, tr_summary in_row, tr_summary in_column) {
  tr_port_use x = tr_estimate_ports(site, typical_step(&self->movers[TR_X]));
  tr_port_use w = tr_estimate_ports(site, typical_step(&self->movers[TR_W]));
  tr_summary step = tr_beside(in_row, in_column);
  double q = self->side;
  if (x.tier == w.tier)
    step.time_s =
        fmax(in_row.time_s + w.busy_s * q / (q - 1), in_column.time_s + x.busy_s * q / (q - 1));
  return step;
}

static tr_summary estimate(tr_site site, const summa *self) {
  const mover *x = &self->movers[TR_X], *w = &self->movers[TR_W];
  tr_summary in_row = typical_step(x)->plan->estimate, in_column = typical_step(w)->plan->estimate;
  bool forward = self->result == TR_Y;
  tr_summary exposed = forward ? both(site, self, in_row, in_column) : tr_then(in_row, in_column);
  const tr_plan *steady = (forward ? self->adding_gemm : self->first_gemm)->plan;
  tr_summary gemm = steady->estimate;
  for (const mover *m = self->movers; m < self->movers + MOVERS; m++)
    gemm = tr_then(gemm, tr_kernel_loss(site, tr_only_kernel(steady),
                                        tr_neighbour_of(site, typical_step(m)->plan),
                                        steady_step(m).time_s));
  tr_summary step = tr_beside(both(site, self, steady_step(x), steady_step(w)), gemm);
  return tr_then(tr_then(exposed, self->first_gemm->plan->estimate),
                 tr_repeated(step, self->side - 1));
}

/* `x` and `w` are the list's buffers for the two matrices that travel. */
static bool write_product(const tr_linear_pass *pass, int result, int x, int w) {
  tr_action_list *list = pass->list;
  const tr_tensor_grid *grid = &pass->shards.grid;
  int buffers[] = {x, w, TR_Y};
  if (grid->side == 1)
    return tr_pass_multiply(pass, result, buffers[factors[result][0]], buffers[factors[result][1]],
                            buffers[result]);
  summa *self = TR_NEW(list->site.arena, summa);
  *self = (summa){{"summa", grid->side * grid->side, MOVERS + 1, MOVERS + 1, emit},
                  result,
                  grid->side,
                  result == TR_W && pass->linear.accumulate};
  for (int matrix = 0; matrix < TR_LINEAR_MATRICES; matrix++)
    tr_add_argument(&self->plan, pass->shards.held[matrix]);
  if (!add_gemms(pass, self) || !add_mover(pass, self, TR_X) || !add_mover(pass, self, TR_W))
    return false;
  self->plan.estimate = estimate(list->site, self);
  tr_group plane = {1, self->plan.ranks};
  return tr_enqueue_call(list, TR_MAIN,
                         tr_add_callee(list->site.arena, &list->plan, &self->plan, plane),
                         TR_WITH({x}, {w}, {TR_Y}));
}

bool tr_write_summa(const tr_linear_pass *pass) {
  if (!pass->linear.backward)
    return write_product(pass, TR_Y, TR_X, TR_W);
  tr_group copies = pass->linear.accumulate ? TR_ALONE : pass->shards.grid.dep;
  if (tr_makes_dx(pass) && !write_product(pass, TR_X, TR_DX, TR_W))
    return false;
  return !tr_makes_dw(pass) || (write_product(pass, TR_W, TR_X, TR_DW) &&
                                tr_pass_all_reduce(pass, TR_MAIN, copies, TR_W, TR_DW));
}
