/* Sorts in waves, each with at most one pass of a stage and none that feeds another. The processor
 * can then work on several passes of a replay at once. */
#include "sim/schedule/step/read/sorted.h"

#include "sim/schedule/step/memo.h"

typedef struct {
  tr_pass_cursor cursor;
  tr_stage_pass pass;
  bool has_pass;
  tr_sorted_pass *latest[2]; /* its last two so far, or NULL */
} stage_queue;

typedef struct {
  int wave; /* in which it was sent, from 1; else 0 */
  int mailbox;
} message;

typedef struct {
  const tr_lowering *lowering;
  tr_arena *scratch;
  message *messages; /* by outlet, then microbatch */
  TR_LIST(int) free_mailboxes;
  int wave;
  tr_sorted_pass *passes;
  tr_sorted_passes *sorted;
} sorter;

static message *message_of(const sorter *s, int chunk, tr_stage_pass pass, int half) {
  int outlet = tr_outlet(chunk, s->lowering->courses[pass.kind].kind->halves[half].phase);
  return &s->messages[(int64_t)outlet * s->lowering->order->microbatches + pass.microbatches[half]];
}

static bool has_inputs(const sorter *s, tr_stage_pass pass) {
  const int *sources = s->lowering->courses[pass.kind].sources;
  for (int half = 0; half < 2; half++) {
    const message *input = sources[half] < 0 ? NULL : message_of(s, sources[half], pass, half);
    if (input && (!input->wave || input->wave == s->wave))
      return false;
  }
  return true;
}

static void give_mailboxes(sorter *s, tr_stage_pass pass, tr_sorted_pass *made) {
  const tr_course *course = &s->lowering->courses[pass.kind];
  for (int half = 0; half < 2; half++)
    if (course->sources[half] >= 0)
      *TR_PUSH(s->scratch, &s->free_mailboxes) = made->inputs[half] =
          message_of(s, course->sources[half], pass, half)->mailbox;
  for (int half = 0; half < 2; half++) {
    if (course->targets[half] < 0)
      continue;
    made->outputs[half] = s->free_mailboxes.count
                              ? s->free_mailboxes.items[--s->free_mailboxes.count]
                              : s->sorted->mailboxes++;
    *message_of(s, course->kind->halves[half].chunk, pass, half) =
        (message){s->wave, made->outputs[half]};
  }
}

static void give_duties(const sorter *s, stage_queue *stage, tr_sorted_pass *made) {
  for (tr_when when = TR_ONCE; when < TR_WHENS; when++) {
    tr_data_duties duties =
        tr_duties_of(s->lowering->order, (tr_data_policy){when, when}, stage->pass);
    made->gathers[when] = (unsigned char)duties.gathers;
    made->sums[when] = (unsigned char)duties.sums;
  }
  made->is_near_an_end = made->gathers[TR_ONCE] || made->sums[TR_ONCE];
  for (int i = 0; made->gathers[TR_ONCE] && i < TR_COUNT(stage->latest) && stage->latest[i]; i++)
    stage->latest[i]->is_near_an_end = true;
}

static void take_pass(sorter *s, stage_queue *stage, int index) {
  tr_sorted_pass *made = &s->passes[s->sorted->count++];
  made->kind = stage->pass.kind;
  give_mailboxes(s, stage->pass, made);
  give_duties(s, stage, made);
  if (stage->latest[0])
    stage->latest[0]->next = (int)(made - stage->latest[0]);
  else
    s->sorted->firsts[index] = made;
  stage->latest[1] = stage->latest[0];
  stage->latest[0] = made;
  stage->has_pass = tr_next_pass(&stage->cursor, &stage->pass);
}

static int64_t count_passes(const tr_pipeline_order *order) {
  int64_t count = 0;
  for (int64_t kind = 0; kind < order->kinds.count; kind++)
    count += order->kinds.items[kind].times;
  return count;
}

static void sort_in_waves(sorter *s, int64_t count) {
  const tr_pipeline_order *order = s->lowering->order;
  stage_queue *stages = TR_ARRAY(s->scratch, stage_queue, order->stage_count);
  for (int i = 0; i < order->stage_count; i++) {
    stages[i].cursor.stage = &order->stages[i];
    stages[i].has_pass = tr_next_pass(&stages[i].cursor, &stages[i].pass);
  }
  for (s->wave = 1; s->sorted->count < count; s->wave++) {
    int64_t before = s->sorted->count;
    for (int i = 0; i < order->stage_count; i++)
      if (stages[i].has_pass && has_inputs(s, stages[i].pass))
        take_pass(s, &stages[i], i);
    assert(s->sorted->count > before); /* no order has a deadlock */
  }
}

static tr_sorted_passes *sort(const tr_lowering *lowering) {
  const tr_pipeline_order *order = lowering->order;
  tr_site site = lowering->pieces->site;
  tr_arena *lasting = site.memo->arena;
  int64_t count = count_passes(order);
  sorter s = {lowering, site.arena,
              TR_ARRAY(site.arena, message, (int64_t)2 * order->chunk_count * order->microbatches),
              .passes = TR_ARRAY(lasting, tr_sorted_pass, count),
              .sorted = TR_NEW(lasting, tr_sorted_passes)};
  s.sorted->passes = s.passes;
  s.sorted->firsts = TR_ARRAY(lasting, const tr_sorted_pass *, order->stage_count);
  sort_in_waves(&s, count);
  return s.sorted;
}

const tr_sorted_passes *tr_sort_passes(const tr_lowering *lowering) {
  struct {
    char tag[4];
    tr_pipeline_spec spec;
    uint64_t digest;
  } key = {"sort", lowering->step.pipeline, lowering->order->digest};
  _Static_assert(sizeof key == sizeof key.tag + sizeof key.spec + sizeof key.digest, "no padding");
  void **known = tr_map_at(lowering->pieces->site.memo, &key, sizeof key);
  if (!*known)
    *known = sort(lowering);
  return *known;
}

/* ---- What two sorts share */

static bool are_alike(const tr_sorted_pass *a, const tr_sorted_pass *b) {
  return memcmp(a, b, offsetof(tr_sorted_pass, is_near_an_end)) == 0;
}

/* A pass may prefetch for the next two of its stage. */
static bool see_the_same(const tr_sorted_pass *a, const tr_sorted_pass *b) {
  for (int ahead = 0; a && ahead < 2; ahead++) {
    a = tr_pass_after(a);
    b = tr_pass_after(b);
    if (!a || !b)
      return a == b;
    if (a->kind != b->kind || memcmp(a->gathers, b->gathers, sizeof a->gathers) != 0)
      return false;
  }
  return true;
}

static int64_t count_shared(const tr_sorted_passes *a, const tr_sorted_passes *b, int stages) {
  int64_t shared = 0, most = tr_min(a->count, b->count);
  while (shared < most && are_alike(&a->passes[shared], &b->passes[shared]) &&
         see_the_same(&a->passes[shared], &b->passes[shared]))
    shared++;
  for (int stage = 0; stage < stages; stage++) /* which gathers for its first pass at the start */
    if (a->firsts[stage] - a->passes >= shared)
      return 0;
  return shared;
}

int64_t tr_count_shared_passes(const tr_lowering *a, const tr_lowering *b) {
  tr_site site = a->pieces->site;
  const tr_sorted_passes *both[] = {tr_sort_passes(a), tr_sort_passes(b)};
  void **known = tr_recall(site, "shared", both, sizeof both);
  if (!*known) {
    int64_t shared = tr_have_same_kinds(a->order, b->order)
                         ? count_shared(both[0], both[1], a->order->stage_count)
                         : 0;
    *known = tr_keep(site.memo->arena, &shared, sizeof shared);
  }
  return *(int64_t *)*known;
}
