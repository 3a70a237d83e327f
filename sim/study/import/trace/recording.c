#include "sim/study/import/trace/recording.h"

#include "model/base/integer.h"
#include "model/base/text.h"
#include "model/machine/machine.h"
#include "sim/study/import/trace/events.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_EVENTS = 1 << 24, MOST_DISTINCT = 1 << 18 }; /* of each sort */

/* An event that is an interval. */
typedef struct {
  const char *name;
  const tr_node *event, *arguments;
  int64_t start_ns, duration_ns;
} interval;

static void *grown(void *items, int64_t *capacity, size_t size) {
  int64_t larger = tr_max(2 * *capacity, 1024);
  void *moved = larger <= MOST_EVENTS ? realloc(items, (size_t)larger * size) : NULL;
  *capacity = moved ? larger : *capacity;
  return moved ? moved : items;
}

/* False if the list can grow no more. */
#define APPEND(list, item)                                                                         \
  ((list)->count == (list)->capacity                                                               \
       ? (list)->items = grown((list)->items, &(list)->capacity, sizeof *(list)->items)            \
       : NULL,                                                                                     \
   (list)->count < (list)->capacity && ((list)->items[(list)->count++] = (item), true))

/* Numbers the keys of a map in the order in which they come. */
static int index_of(tr_map *map, const void *key, size_t size) {
  int **index = (int **)tr_map_at(map, key, size);
  if (!*index)
    *(*index = TR_NEW(map->arena, int)) = (int)map->count - 1;
  return **index;
}

int tr_shape_index(tr_recording *r, const tr_call_shape *call, const char *group) {
  char key[sizeof *call + 512];
  size_t length = strnlen(group, sizeof key - sizeof *call);
  memcpy(key, call, sizeof *call);
  memcpy(key + sizeof *call, group, length);
  int index = index_of(&r->shape_index, key, sizeof *call + length);
  if (index == r->shapes.count)
    *TR_PUSH(r->arena, &r->shapes) =
        (tr_traced_shape){*call, tr_copy_text(r->arena, group, length)};
  return index;
}

static const char *argument(const interval *in, const char *key) {
  return tr_event_text(tr_member(in->arguments, key));
}

static int collective_of(tr_recording *r, const interval *in) {
  tr_call_shape call;
  char group[512];
  if (!tr_read_collective(in->arguments, &call))
    return TR_NO_CALLER;
  snprintf(group, sizeof group, "%s%s", argument(in, "Process Group Name"),
           argument(in, "Process Group Ranks"));
  return tr_shape_index(r, &call, group);
}

static unsigned thread_of(tr_recording *r, const interval *in) {
  const char *thread = tr_event_text(tr_member(in->event, "tid"));
  return (unsigned)index_of(&r->thread_index, thread, strlen(thread));
}

static uint32_t correlation_of(const interval *in) {
  return (uint32_t)tr_event_integer(tr_member(in->arguments, "correlation"), -1);
}

static unsigned label_of(tr_recording *r, const interval *in, bool is_copy) {
  int64_t device = tr_event_integer(tr_member(in->arguments, "device"),
                                    tr_event_integer(tr_member(in->event, "pid"), 0));
  struct {
    int device, shape;
    char name[256];
  } key = {(uint8_t)device, is_copy ? TR_NO_CALLER : collective_of(r, in)};
  strncpy(key.name, in->name, sizeof key.name - 1);
  int index = index_of(&r->label_index, &key, 2 * sizeof(int) + strlen(key.name));
  if (index == r->labels.count)
    *TR_PUSH(r->arena, &r->labels) =
        (tr_kernel_label){tr_format(r->arena, "%s", key.name),
                          is_copy ? (tr_kernel_traits){TR_OTHER_KERNEL} : tr_traits_of(key.name),
                          is_copy, key.device, key.shape};
  return (unsigned)index;
}

static bool add_device_work(tr_recording *r, const interval *in, bool is_copy) {
  tr_traced_kernel kernel = {in->start_ns,
                             (float)in->duration_ns,
                             {correlation_of(in)},
                             .label = label_of(r, in, is_copy) % MOST_EVENTS};
  return APPEND(&r->kernels, kernel);
}

static bool add_host_call(tr_recording *r, const interval *in) {
  if (!strstr(in->name, "Launch") && !strstr(in->name, "Memcpy") && !strstr(in->name, "Memset"))
    return true;
  tr_traced_launch launch = {in->start_ns, correlation_of(in), thread_of(r, in) % MOST_EVENTS,
                             strstr(in->name, "GraphLaunch") != NULL};
  return APPEND(&r->launches, launch);
}

static bool add_operator(tr_recording *r, const interval *in) {
  if (tr_starts_with(in->name, "ProfilerStep#"))
    *TR_PUSH(r->arena, &r->steps) = (tr_traced_step){in->start_ns, in->start_ns + in->duration_ns};
  tr_call_shape call;
  int shape = tr_read_operator(in->name, in->arguments, &call) ||
                      tr_read_collective_range(in->name, in->arguments, &call)
                  ? tr_shape_index(r, &call, "")
                  : collective_of(r, in);
  if (shape == TR_NO_CALLER)
    return true;
  int64_t sequence = tr_event_integer(tr_member(in->arguments, "Sequence number"), -1);
  tr_traced_operator op = {in->start_ns, (float)in->duration_ns, (int32_t)(sequence % INT32_MAX),
                           shape, thread_of(r, in) % MOST_EVENTS};
  return APPEND(&r->operators, op);
}

/* Microseconds since 1970, to three decimals, are too many digits for a double. */
static bool read_ns(const tr_node *node, long double most_ns, int64_t *ns) {
  const char *text = tr_event_text(node);
  char *end;
  long double value = strtold(text, &end) * 1000;
  bool is_time = end > text && value >= 0 && value < most_ns;
  *ns = is_time ? llroundl(value) : 0;
  return is_time;
}

#define IS(category, ...) (tr_find_name((const char *const[]){__VA_ARGS__, NULL}, category) >= 0)

/* The last name of each category is that of 2021. */
static bool add_event(void *context, const tr_node *event, tr_error *error) {
  tr_recording *r = context;
  const char *category = tr_event_text(tr_member(event, "cat"));
  interval in = {tr_event_text(tr_member(event, "name")), event, tr_member(event, "args")};
  if (strcmp(tr_event_text(tr_member(event, "ph")), "X") != 0 ||
      !read_ns(tr_member(event, "ts"), 0x1p62L, &in.start_ns) ||
      !read_ns(tr_member(event, "dur"), 0x1p52L, &in.duration_ns))
    return true;
  bool added = true;
  if (IS(category, "cpu_op", "user_annotation", "operator"))
    added = add_operator(r, &in);
  else if (IS(category, "cuda_runtime", "cuda_driver", "runtime"))
    added = add_host_call(r, &in);
  else if (IS(category, "kernel", "gpu_memcpy", "gpu_memset", "memcpy", "memset"))
    added = add_device_work(r, &in, !tr_same_name(category, "kernel"));
  int64_t distinct = r->labels.count + r->shapes.count + r->steps.count + r->thread_index.count;
  return (added && distinct < MOST_DISTINCT) ||
         tr_refuse(error, "it has more events than memory can hold; profile fewer steps");
}

bool tr_read_recording(tr_source *source, tr_recording *r, tr_error *error) {
  r->label_index = r->shape_index = r->thread_index = (tr_map){r->arena};
  const tr_node *header = tr_stream_events(r->arena, source, add_event, r, error);
  if (!header)
    return false;
  const tr_node *job = tr_member(header, "distributedInfo");
  int64_t rank = tr_event_integer(tr_member(job, "rank"), -1);
  int64_t world = tr_event_integer(tr_member(job, "world_size"), 0);
  r->rank = rank >= 0 && rank < TR_MAX_RANKS ? (int)rank : -1;
  r->world = world > 0 && world <= TR_MAX_RANKS ? (int)world : 0;
  r->chip =
      tr_event_text(tr_member(tr_node_item(tr_member(header, "deviceProperties"), 0), "name"));
  return r->kernels.count ||
         tr_refuse(error, "the trace has no kernels; profile with ProfilerActivity.CUDA");
}

void tr_free_recording(tr_recording *r) {
  free(r->kernels.items);
  free(r->launches.items);
  free(r->operators.items);
  *r = (tr_recording){r->arena};
}

tr_kernel_class tr_class_of(const tr_recording *r, const tr_traced_kernel *kernel) {
  const tr_kernel_label *label = tr_label_of(r, kernel);
  if (kernel->caller < 0 || label->is_copy || label->traits.kind == TR_TRAFFIC_KERNEL)
    return label->traits.kind;
  const tr_traced_operator *op = &r->operators.items[kernel->caller];
  int64_t form = op->is_wrapper ? TR_CALL_LINEAR : tr_shape_of(r, op)->form;
  return form == TR_CALL_GEMM        ? TR_GEMM_KERNEL
         : form == TR_CALL_ATTENTION ? TR_ATTENTION_KERNEL
                                     : label->traits.kind;
}
