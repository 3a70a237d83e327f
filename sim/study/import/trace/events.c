#include "sim/study/import/trace/events.h"

#include "model/base/document.h"
#include "model/base/file.h"
#include "model/base/integer.h"
#include "model/base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

enum {
  MOST_GIBIBYTES = 32,
  MOST_MEBIBYTES_BETWEEN_EVENTS = 32,
  MOST_NODES = 1 << 16, /* of a tree; an operator on thousands of tensors loses its last ones */
  LONGEST_TEXT = 1000,  /* a kernel's name can hold pages of template arguments */
  EVENT_DEPTH = 2,      /* inside the file's map and its list of events */
};

typedef struct {
  tr_arena *arena, *scratch; /* for the other keys, and for one event */
  tr_source *source;
  tr_event_handler *handler;
  void *context;
  tr_error *error;
  yajl_handle parser;

  tr_node *header;
  tr_node *open[TR_MAX_NESTING]; /* the lists and maps being read; NULL for one that is not kept */
  int depth;
  const char *key; /* of the coming value */
  int64_t nodes;   /* of the tree that is being built */
  bool in_events, has_events, in_frame;
  int64_t bytes, bytes_at_event; /* read so far, and when the last event ended */
  const char *sought;            /* the rest of EVENT_START while a broken frame is skipped */
} stream;

static const char EVENT_START[] = "\"ph\"";

bool tr_looks_like_trace(const char *start) {
  start = tr_after_byte_order_mark(start);
  return start[strspn(start, " \t\r\n")] == '{' &&
         (strstr(start, "\"traceEvents\"") || strstr(start, "\"deviceProperties\"") ||
          strstr(start, "\"distributedInfo\""));
}

const tr_node *tr_member(const tr_node *map, const char *key) {
  for (int64_t i = 0; map && map->kind == TR_NODE_MAP && i < map->children.count; i++)
    if (strcmp(map->children.items[i]->key, key) == 0)
      return map->children.items[i];
  return NULL;
}

const char *tr_event_text(const tr_node *node) {
  const char *text = tr_node_text(node);
  return text ? text : "";
}

int64_t tr_event_integer(const tr_node *node, int64_t otherwise) {
  const char *text = tr_event_text(node);
  char *end;
  int64_t value = strtoll(text, &end, 10);
  return end > text && (!*end || strcmp(end, ".0") == 0) ? value : otherwise;
}

/* ---- YAJL's callbacks, which return 0 to stop */

static tr_arena *holder(const stream *s) {
  return s->in_events ? s->scratch : s->arena;
}

/* The list or map that keeps the coming value, or NULL. */
static tr_node *keeper(const stream *s) {
  return s->depth && !s->in_frame && s->nodes < MOST_NODES ? s->open[s->depth - 1] : NULL;
}

static tr_node *add(stream *s, tr_node_kind kind) {
  tr_node *parent = keeper(s);
  s->nodes += parent != NULL;
  return parent ? tr_add_node(holder(s), parent, parent->kind == TR_NODE_MAP ? s->key : NULL, kind)
                : NULL;
}

static char *copy(const stream *s, const void *text, size_t length) {
  return tr_copy_text(holder(s), text, length < LONGEST_TEXT ? length : LONGEST_TEXT);
}

static int on_number(void *context, const char *text, size_t length) {
  stream *s = context;
  tr_node *node = add(s, TR_NODE_TEXT);
  if (!node)
    return 1;
  node->text = copy(s, text, length);
  s->in_frame = s->in_events && s->depth == EVENT_DEPTH + 1 && node->key &&
                strcmp(node->key, "cat") == 0 && strcmp(node->text, "python_function") == 0;
  return 1;
}

static int on_string(void *context, const unsigned char *text, size_t length) {
  return on_number(context, (const char *)text, length);
}

static int on_bool(void *context, int value) {
  return value ? on_number(context, "True", 4) : on_number(context, "False", 5);
}

static int on_null(void *context) {
  add(context, TR_NODE_NULL);
  return 1;
}

static int on_key(void *context, const unsigned char *text, size_t length) {
  stream *s = context;
  if (s->depth == 1 && length == strlen("traceEvents") && !memcmp(text, "traceEvents", length))
    s->key = NULL;
  else
    s->key = keeper(s) ? copy(s, text, length) : "";
  s->open[0] = s->key ? s->header : NULL;
  return 1;
}

static int on_open(stream *s, tr_node_kind kind) {
  if (s->depth == TR_MAX_NESTING)
    return tr_refuse(s->error, "it is nested more than %d deep, as no trace is", TR_MAX_NESTING);
  tr_node *opened = add(s, kind);
  if (s->depth == 1 && !s->key && kind == TR_NODE_LIST)
    s->in_events = s->has_events = true;
  if (s->in_events && s->depth == EVENT_DEPTH) {
    tr_arena_reset(s->scratch);
    opened = tr_node_new(s->scratch, kind);
    s->nodes = 0;
  }
  s->open[s->depth++] = opened;
  return 1;
}

static int on_map(void *context) {
  return on_open(context, TR_NODE_MAP);
}

static int on_list(void *context) {
  return on_open(context, TR_NODE_LIST);
}

static int on_close(void *context) {
  stream *s = context;
  const tr_node *closed = s->open[--s->depth];
  if (!s->in_events || s->depth > EVENT_DEPTH)
    return 1;
  bool was_frame = s->in_frame;
  s->in_frame = false;
  s->in_events = s->depth == EVENT_DEPTH;
  if (was_frame || tr_member(closed, "ts"))
    s->bytes_at_event = s->bytes;
  return was_frame || !s->in_events || s->handler(s->context, closed, s->error);
}

/* ---- The stream */

static bool start_parser(stream *s, const char *opening, tr_error *error) {
  static const yajl_callbacks callbacks = {
      on_null, on_bool, NULL,     NULL,    on_number, on_string,
      on_map,  on_key,  on_close, on_list, on_close,
  };
  if (s->parser)
    yajl_free(s->parser);
  s->parser = yajl_alloc(&callbacks, NULL, s);
  if (!s->parser)
    return tr_fail(error, "out of memory");
  yajl_config(s->parser, yajl_dont_validate_strings, 1);
  s->depth = 0;
  s->in_events = s->in_frame = false;
  s->sought = NULL;
  yajl_parse(s->parser, (const unsigned char *)opening, strlen(opening));
  return true;
}

/* Older profilers did not escape the quotes in a frame's name. Frames are of no use here, so the
 * parser starts afresh at the next event, which those profilers open with "ph". */
static bool skip_broken_frame(stream *s, const char **next, const char *end, tr_error *error) {
  for (; *next < end && *s->sought; ++*next)
    s->sought = **next == *s->sought ? s->sought + 1 : EVENT_START + (**next == '"');
  return *s->sought || start_parser(s, "{\"traceEvents\":[{\"ph\"", error);
}

static bool parse_piece(stream *s, const char *next, const char *end, tr_error *error) {
  while (next < end) {
    if (s->sought && !skip_broken_frame(s, &next, end, error))
      return false;
    yajl_status status =
        s->sought ? yajl_status_ok
                  : yajl_parse(s->parser, (const unsigned char *)next, (size_t)(end - next));
    if (status != yajl_status_error)
      return status == yajl_status_ok;
    next += yajl_get_bytes_consumed(s->parser);
    if (!s->in_frame)
      return tr_refuse(error, "the JSON is broken at byte %" PRId64 ", before '%.*s'",
                       s->bytes - (end - next), (int)tr_min((int64_t)strcspn(next, "\r\n"), 40),
                       next);
    s->sought = EVENT_START;
  }
  return true;
}

static bool check_growth(const stream *s, tr_error *error) {
  if (s->bytes - s->bytes_at_event > (int64_t)MOST_MEBIBYTES_BETWEEN_EVENTS << 20)
    return tr_refuse(error, "it expands without end: %d MiB of it hold no event",
                     MOST_MEBIBYTES_BETWEEN_EVENTS);
  return s->bytes <= (int64_t)MOST_GIBIBYTES << 30 ||
         tr_refuse(error, "it expands beyond the limit of %d GiB; profile fewer steps",
                   MOST_GIBIBYTES);
}

static bool parse(void *context, tr_error *error) {
  stream *s = context;
  tr_source *source = s->source;
  if (!start_parser(s, "", error))
    return false;
  for (const char *next = tr_after_byte_order_mark(source->piece); source->length;
       next = source->piece) {
    s->bytes += source->length;
    tr_advance_with_source(source);
    if (!parse_piece(s, next, source->piece + source->length, error) || !check_growth(s, error) ||
        !tr_next_piece(source, error))
      return false;
  }
  if (s->sought || s->depth)
    return tr_refuse(error, "the trace is cut short; was the job ended while it was written?");
  return s->has_events || tr_refuse(error, "it has no traceEvents");
}

const tr_node *tr_stream_events(tr_arena *arena, tr_source *source, tr_event_handler *handler,
                                void *context, tr_error *error) {
  stream s = {arena,
              tr_arena_new(arena),
              source,
              handler,
              context,
              error,
              .header = tr_node_new(arena, TR_NODE_MAP)};
  bool parsed = tr_guard(arena, parse, &s, error);
  if (s.parser)
    yajl_free(s.parser);
  tr_arena_free(s.scratch);
  return parsed ? s.header : NULL;
}
