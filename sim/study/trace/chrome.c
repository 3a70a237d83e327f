/* Chrome's trace format. Events are written one at a time, since a trace can hold very many. */
#include "sim/study/trace/trace_file.h"

#include "model/base/file.h"
#include "model/base/task.h"
#include "model/base/text.h"
#include "sim/study/plot/looks.h"
#include "sim/study/trace/tracks.h"

#include <jansson.h>
#include <stdlib.h>

enum { MOST_TRACKS = 8192, MOST_SPANS = 200000 }; /* about 30 MB */

typedef struct {
  tr_arena *arena;
  const tr_trace *trace;
  const tr_tracks *laid;
  FILE *stream;
  int64_t events;
  int *thread_of; /* for each span of the trace; 0 if it is left out */
  bool lost_event;
} writer;

/* Takes the reference. */
static void put_json(writer *w, json_t *value) {
  char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
  w->lost_event |= !text;
  fputs(text ? text : "", w->stream);
  free(text);
  json_decref(value);
}

static void put_event(writer *w, json_t *event) {
  fputs(w->events++ ? ",\n" : "\n", w->stream);
  put_json(w, event);
}

static void put_metadata(writer *w, const char *name, int rank, int thread, json_t *arguments) {
  put_event(w, json_pack("{ss ss si si so}", "ph", "M", "name", name, "pid", rank, "tid", thread,
                         "args", arguments));
}

/* Viewers count in nanoseconds. Rounding both ends here keeps spans that touch from overlapping. */
static int64_t nanoseconds(int64_t time_ps) {
  return (time_ps + 500) / 1000;
}

static double start_us(const tr_span *span) {
  return (double)nanoseconds(span->start_ps) / 1e3;
}

static json_t *describe(const tr_span *span) {
  const tr_mark *mark = span->mark && span->mark->in_pass ? span->mark : NULL;
  bool is_part = mark && !span->is_pass;
  return json_pack("{so* so* ss* ss* so* ss* so* so*}", "bytes",
                   span->bytes ? json_integer(span->bytes) : NULL, "critical",
                   span->critical ? json_true() : NULL, "shape", span->shape, "operation",
                   is_part ? mark->name : NULL, "layer",
                   is_part && mark->layer >= 0 ? json_integer(mark->layer) : NULL, "phase",
                   mark ? tr_phase_name(mark->phase) : NULL, "microbatch",
                   mark ? json_integer(mark->microbatch) : NULL, "chunk",
                   mark ? json_integer(mark->chunk) : NULL);
}

static void put_span(writer *w, const tr_span *span, int thread) {
  const char *account = tr_looks[tr_look_of(span)].label;
  double duration_us = (double)(nanoseconds(span->end_ps) - nanoseconds(span->start_ps)) / 1e3;
  put_event(w, json_pack("{ss ss ss si si sf sf so}", "ph", "X", "name", span->name, "cat", account,
                         "pid", span->rank, "tid", thread, "ts", start_us(span), "dur", duration_us,
                         "args", describe(span)));
  w->thread_of[span - w->trace->spans.items] = thread;
}

static void put_rank(writer *w, int rank) {
  const tr_tracks *laid = w->laid;
  const char *name =
      w->trace->fold_factor > 1
          ? tr_format(w->arena, "rank %d (stands for %d ranks)", rank, w->trace->fold_factor)
          : tr_format(w->arena, "rank %d", rank);
  put_metadata(w, "process_name", rank, 0, json_pack("{ss}", "name", name));
  put_metadata(w, "process_sort_index", rank, 0, json_pack("{si}", "sort_index", rank));
  for (int64_t i = 0; rank == laid->tracks.items[0]->rank && i < laid->notes.count; i++)
    put_metadata(w, "process_labels", rank, 0, json_pack("{ss}", "labels", laid->notes.items[i]));
}

static void put_track(writer *w, const tr_track *track, int first_thread) {
  for (int lane = 0; lane < track->lanes; lane++) {
    int thread = first_thread + lane;
    const char *name =
        lane ? tr_format(w->arena, "%s (lane %d)", track->name, lane + 1) : track->name;
    put_metadata(w, "thread_name", track->rank, thread, json_pack("{ss}", "name", name));
    put_metadata(w, "thread_sort_index", track->rank, thread,
                 json_pack("{si}", "sort_index", thread));
  }
  for (int64_t i = 0; i < track->spans.count; i++)
    put_span(w, track->spans.items[i].span, first_thread + track->spans.items[i].lane);
}

/* An end of an arrow. It stands in the middle of its span, where it can bind to no other. */
static void put_flow(writer *w, const char *phase, int64_t id, int64_t index) {
  const tr_span *span = &w->trace->spans.items[index];
  double middle_us = (double)nanoseconds(span->start_ps / 2 + span->end_ps / 2) / 1e3;
  put_event(w, json_pack("{ss ss ss ss sI si si sf}", "ph", phase, "bp", "e", "name",
                         "critical path", "cat", "critical", "id", (json_int_t)id, "pid",
                         span->rank, "tid", w->thread_of[index], "ts", middle_us));
}

static void put_critical_path(writer *w) {
  for (int64_t i = 0; i < w->trace->spans.count; i++) {
    const tr_span *span = &w->trace->spans.items[i];
    if (span->critical && span->cause >= 0 && w->thread_of[i] && w->thread_of[span->cause]) {
      put_flow(w, "s", i, span->cause);
      put_flow(w, "f", i, i);
    }
  }
}

static bool put_trace(void *context, tr_error *error) {
  writer *w = context;
  const tr_tracks *laid = w->laid;
  json_t *notes = json_array();
  for (int64_t i = 0; i < laid->notes.count; i++)
    json_array_append_new(notes, json_string(laid->notes.items[i]));
  fputs("{\"displayTimeUnit\":\"ns\",\"otherData\":", w->stream);
  put_json(w, json_pack("{ss si si so}", "program", "tilerank " TR_VERSION, "ranks",
                        w->trace->ranks, "fold_factor", w->trace->fold_factor, "notes", notes));
  fputs(",\"traceEvents\":[", w->stream);
  int thread = w->trace->ranks + 1; /* Perfetto takes a tid that equals a pid for its main thread */
  for (int64_t i = 0; i < laid->tracks.count; i++) {
    const tr_track *track = laid->tracks.items[i];
    if (!i || track->rank != laid->tracks.items[i - 1]->rank)
      put_rank(w, track->rank);
    put_track(w, track, thread);
    thread += track->lanes;
    tr_advance_task(w->arena, i + 1, laid->tracks.count);
  }
  put_critical_path(w);
  fputs("\n]}\n", w->stream);
  return !w->lost_event || tr_fail(error, "out of memory, or a span's name is not UTF-8");
}

bool tr_write_chrome_trace(tr_arena *arena, const tr_trace *trace, const char *path,
                           tr_error *error) {
  tr_tracks laid = tr_lay_out_tracks(arena, trace, (tr_track_limits){MOST_TRACKS, MOST_SPANS});
  writer w = {arena, trace, &laid, .thread_of = TR_ARRAY(arena, int, trace->spans.count)};
  tr_output output;
  if (!tr_output_open(arena, path, &output, error))
    return false;
  w.stream = output.stream;
  tr_begin_task(arena, "writing the trace");
  bool written = tr_guard(arena, put_trace, &w, error);
  tr_end_task(arena);
  if (written)
    return tr_output_commit(&output, error);
  tr_output_discard(&output);
  return tr_error_at(error, "%.400s", path);
}
