#include "sim/schedule/step/read/positions.h"

#include <assert.h>

typedef struct {
  tr_tally *runs;   /* before each run, and after the last */
  tr_tally *passes; /* before each pass of the list, as if no run repeated; and after the last */
} stage_index;

struct tr_positions {
  const tr_lowering *lowering;
  const int *const *asides;
  tr_tally *visits; /* what each has, by its index */
  stage_index *stages;
};

static void add(tr_tally *sum, const tr_tally *more, int64_t times) {
  for (int measure = 0; measure < TR_MEASURES; measure++)
    sum->of[measure] += times * more->of[measure];
}

static tr_tally between(const tr_tally *from, const tr_tally *to) {
  tr_tally gap = *to;
  add(&gap, from, -1);
  return gap;
}

static stage_index index_stage(const tr_positions *p, const tr_stage_order *order) {
  tr_arena *arena = p->lowering->pieces->site.arena;
  stage_index index = {TR_ARRAY(arena, tr_tally, order->runs.count + 1),
                       TR_ARRAY(arena, tr_tally, order->passes.count + 1)};
  for (int64_t i = 0; i < order->passes.count; i++) {
    const tr_tour *tour = p->lowering->courses[order->passes.items[i].kind].tour;
    index.passes[i + 1] = index.passes[i];
    index.passes[i + 1].of[TR_PASSES]++;
    for (int turn = 0; turn < tour->count; turn++)
      add(&index.passes[i + 1], &p->visits[tour->visits[turn]->index], 1);
  }
  for (int64_t i = 0; i < order->runs.count; i++) {
    const tr_pass_run *run = &order->runs.items[i];
    tr_tally once = between(&index.passes[run->first], &index.passes[run->first + run->count]);
    index.runs[i + 1] = index.runs[i];
    add(&index.runs[i + 1], &once, run->repeats);
  }
  return index;
}

const tr_positions *tr_index_positions(const tr_lowering *lowering, const int *const *asides) {
  tr_arena *arena = lowering->pieces->site.arena;
  tr_positions *p = TR_NEW(arena, tr_positions);
  *p = (tr_positions){lowering, asides, TR_ARRAY(arena, tr_tally, lowering->parts->visits.count),
                      TR_ARRAY(arena, stage_index, lowering->order->stage_count)};
  for (int64_t i = 0; i < lowering->parts->visits.count; i++) {
    int64_t items = lowering->parts->visits.items[i]->items.count;
    p->visits[i] = (tr_tally){{[TR_VISITS] = 1, [TR_ITEMS] = items}};
    for (int64_t item = 0; item < items; item++)
      p->visits[i].of[TR_ASIDES] += asides[i][item];
  }
  for (int stage = 0; stage < lowering->order->stage_count; stage++)
    p->stages[stage] = index_stage(p, &lowering->order->stages[stage]);
  return p;
}

int64_t tr_count_in_stage(const tr_positions *p, int stage, tr_measure measure) {
  return p->stages[stage].runs[p->lowering->order->stages[stage].runs.count].of[measure];
}

/* The last of the `count` tallies that is at most `index`. */
static int last_within(const tr_tally *tallies, int64_t count, tr_measure measure, int64_t index) {
  int low = 0;
  for (int high = (int)count - 1; low < high;) {
    int middle = (low + high + 1) / 2;
    if (tallies[middle].of[measure] <= index)
      low = middle;
    else
      high = middle - 1;
  }
  return low;
}

static void enter_pass(const tr_positions *p, tr_position *at, tr_measure measure, int64_t index) {
  const tr_bucket_visit *const *visits = at->course->tour->visits;
  while (at->before.of[measure] + p->visits[visits[at->turn]->index].of[measure] <= index)
    add(&at->before, &p->visits[visits[at->turn++]->index], 1);
  for (; at->before.of[measure] < index; at->before.of[TR_ITEMS]++)
    at->before.of[TR_ASIDES] += p->asides[visits[at->turn]->index][at->item++];
}

tr_position tr_find_position(const tr_positions *p, int stage, tr_measure measure, int64_t index) {
  assert(index < tr_count_in_stage(p, stage, measure));
  const tr_stage_order *order = &p->lowering->order->stages[stage];
  const stage_index *own = &p->stages[stage];
  int number = last_within(own->runs, order->runs.count, measure, index);
  const tr_pass_run *run = &order->runs.items[number];
  const tr_tally *first = &own->passes[run->first];
  tr_tally once = between(first, first + run->count), before = own->runs[number];
  int64_t into_run = index - before.of[measure], repeat = into_run / once.of[measure];
  int pass =
      last_within(first, run->count, measure, first->of[measure] + into_run % once.of[measure]);
  tr_tally into_repeat = between(first, first + pass);
  add(&before, &once, repeat);
  add(&before, &into_repeat, 1);
  tr_position at = {tr_pass_of_run(order, run, (int)repeat, pass), .before = before};
  at.course = &p->lowering->courses[at.pass.kind];
  if (measure != TR_PASSES)
    enter_pass(p, &at, measure, index);
  return at;
}
