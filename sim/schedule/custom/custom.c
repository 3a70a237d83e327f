/* Turns a program's statements into a plan, which the op's plan calls with all its arguments. */
#include "sim/schedule/custom/custom.h"

#include "model/base/map.h"
#include "sim/schedule/custom/program.h"
#include "sim/schedule/gemm.h"

enum { MOST_RANKS = 16384 };

typedef struct {
  tr_plan plan;
  const tr_statements *streams;
} table;

static tr_region region_of(tr_area area) {
  return (tr_region){area.buffer, area.row, area.col, area.rows, area.cols};
}

static int64_t bytes_of(const tr_plan *plan, tr_area area) {
  return tr_product(tr_product(area.rows, area.cols), plan->buffers[area.buffer].element_bytes);
}

static bool emit_statement(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  const tr_statements *statements =
      &((const table *)plan)->streams[at.rank * TR_PROGRAM_STREAMS + at.stream];
  if (at.step >= statements->count)
    return false;
  const tr_statement *statement = &statements->items[at.step];
  tr_region first = region_of(statement->areas[0]), second = region_of(statement->areas[1]);
  switch (statement->kind) {
  case TR_PUT_STATEMENT:
    tr_put(batch, statement->peer, statement->counter, (double)bytes_of(plan, statement->areas[0]),
           first, second)
        ->accumulate = statement->adds;
    return true;
  case TR_COPY_STATEMENT:
    return tr_run(batch, statement->worker, TR_ON(first, second));
  case TR_MULTIPLY_STATEMENT:
    return tr_call(batch, statement->worker, TR_ON(first, second, region_of(statement->areas[2])));
  case TR_SIGNAL_STATEMENT:
    return tr_signal_peer(batch, statement->peer, statement->counter);
  default:
    return tr_await(batch, statement->counter, statement->at_least);
  }
}

static bool emit_call(const tr_plan *plan, tr_cursor at, tr_batch *batch) {
  tr_region arguments[TR_MAX_OPERANDS];
  for (int i = 0; i < plan->arguments; i++)
    arguments[i] = tr_whole(plan, i);
  return at.step == 0 && tr_call(batch, plan->callees, arguments, plan->arguments);
}

typedef struct {
  tr_site site;
  tr_plan *plan;
  tr_dtype dtype;
  tr_map workers; /* by kind and size, so that equal statements share one */
  int most_puts;  /* of any one stream so far */
} preparation;

static bool find_worker(preparation *p, tr_statement *statement, tr_error *error) {
  tr_area x = statement->areas[0], w = statement->areas[1];
  const int64_t key[] = {statement->kind, statement->adds, x.rows, x.cols, w.cols};
  void **known = tr_map_at(&p->workers, key, sizeof key);
  if (!*known && statement->kind == TR_COPY_STATEMENT) {
    *known = TR_NEW(p->site.arena, tr_kernel);
    int64_t bytes = tr_min(bytes_of(p->plan, x), INT64_MAX / 4);
    *(tr_kernel *)*known = statement->adds ? tr_sum_kernel(bytes) : tr_copy_kernel(bytes);
  } else if (!*known) {
    tr_gemm gemm = {x.rows, w.cols, x.cols, p->dtype, .accumulate = statement->adds};
    *known = (void *)tr_add_gemm(p->site, p->plan, gemm, error);
  }
  return (statement->worker = *known);
}

/* Also tells the cost model of the messages, judging by the stream and the rank that send most. */
static bool prepare_rank(preparation *p, tr_statements *streams, tr_error *error) {
  tr_transport *transport = &p->plan->transport;
  int lanes = 0;
  for (int stream = 0; stream < p->plan->streams; stream++) {
    int puts = 0;
    for (int64_t i = 0; i < streams[stream].count; i++) {
      tr_statement *statement = &streams[stream].items[i];
      if ((statement->kind == TR_COPY_STATEMENT || statement->kind == TR_MULTIPLY_STATEMENT) &&
          !find_worker(p, statement, error))
        return false;
      if (statement->kind == TR_PUT_STATEMENT && ++puts > p->most_puts) {
        p->most_puts = puts;
        transport->piece_bytes = (double)bytes_of(p->plan, statement->areas[0]);
      }
    }
    lanes += puts > 0;
  }
  transport->lanes = (int)tr_max(transport->lanes, lanes);
  return true;
}

static bool write_program(tr_site site, const tr_custom *custom, table *made, tr_dtype dtype,
                          tr_error *error) {
  tr_plan *plan = &made->plan;
  if (plan->ranks > MOST_RANKS)
    return tr_impossible(error, "it may have at most %d ranks", MOST_RANKS);
  tr_program program = {
      site.arena, plan,
      TR_ARRAY(site.arena, tr_statements, (int64_t)plan->ranks * TR_PROGRAM_STREAMS)};
  custom->write(&program, custom->context);
  if (program.mistake.status != TR_OK) {
    *error = program.mistake;
    return error->status == TR_BAD_INPUT &&
           tr_error_at(error, "rank %d, stream %d", program.rank, program.stream);
  }
  made->streams = program.streams;
  preparation p = {site, plan, dtype, {site.arena}};
  for (int64_t rank = 0; rank < plan->ranks; rank++)
    if (!prepare_rank(&p, program.streams + rank * TR_PROGRAM_STREAMS, error))
      return false;
  plan->transport.level = (int)tr_max(tr_outermost_tier(site.cluster, site.group), 0);
  return true;
}

bool tr_fill_custom(tr_site site, const tr_custom *custom, tr_plan *plan, tr_dtype dtype,
                    tr_error *error) {
  table *made = TR_NEW(site.arena, table);
  plan->name = custom->name;
  plan->streams = 1;
  made->plan = *plan;
  made->plan.emit = emit_statement;
  made->plan.transport.lanes = 0;
  if (!write_program(site, custom, made, dtype, error))
    return tr_error_at(error, "schedule %.100s", custom->name);
  plan->launch = TR_LAUNCH_NOTHING;
  plan->emit = emit_call;
  tr_add_callee(site.arena, plan, &made->plan, (tr_group){1, plan->ranks});
  return true;
}
