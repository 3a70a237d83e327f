/* Kernels into calls, and calls into entries. An operator's own duration is the host's, so a call
 * takes the sum of its kernels. */
#include "model/base/text.h"
#include "sim/ops/question/field.h"
#include "sim/study/import/trace/profile.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* What an operator's kernels add up to. A linear module's backward pass has two parts, and others
 * one. */
typedef struct {
  float part_ns[2];
  uint8_t products; /* main kernels, counted up to 3 */
  bool beside_traffic[2];
  uint8_t seen; /* the parts that have been added to their entries */
} call;

typedef struct {
  tr_profile *profile;
  const tr_recording *recording;
  call *calls; /* by operator */
} tally;

static void omit(tr_profile *p, tr_omission why, const char *name, double time_us) {
  assert(why != TR_HAS_ROW);
  tr_omitted *omitted = &p->omitted[why];
  omitted->by_name.arena = p->arena;
  struct named {
    const char *name;
    double total_us;
  } **own = (struct named **)tr_map_at(&omitted->by_name, name, strlen(name));
  if (!*own)
    (*own = TR_NEW(p->arena, struct named))->name = tr_short_kernel_name(p->arena, name);
  omitted->kernels++;
  omitted->total_us += time_us;
  (*own)->total_us += time_us;
  if ((*own)->total_us >= omitted->longest_us) {
    omitted->longest = (*own)->name;
    omitted->longest_us = (*own)->total_us;
  }
}

static void add_call(tr_profile *p, tr_work work, bool beside_traffic, const char *kernel,
                     double time_us) {
  struct {
    tr_work work;
    int64_t beside_traffic;
  } key = {work, beside_traffic};
  tr_profile_entry **entry = (tr_profile_entry **)tr_map_at(&p->entry_index, &key, sizeof key);
  if (!*entry) {
    *TR_PUSH(p->arena, &p->entries) = *entry = TR_NEW(p->arena, tr_profile_entry);
    **entry = (tr_profile_entry){work, beside_traffic, .least_us = INFINITY,
                                 .kernel = tr_short_kernel_name(p->arena, kernel)};
  }
  (*entry)->calls++;
  (*entry)->total_us += time_us;
  (*entry)->least_us = fmin((*entry)->least_us, time_us);
}

/* ---- Collectives */

const tr_traced_shape *tr_collective_of(const tr_recording *r, const tr_traced_kernel *kernel) {
  const tr_kernel_label *label = tr_label_of(r, kernel);
  int shape = label->shape < 0 && kernel->caller >= 0 ? r->operators.items[kernel->caller].shape
                                                      : label->shape;
  return label->traits.is_library && shape >= 0 &&
                 r->shapes.items[shape].call.form == TR_CALL_COLLECTIVE
             ? &r->shapes.items[shape]
             : NULL;
}

static tr_omission add_collective(const tally *t, const tr_traced_kernel *kernel) {
  const tr_kernel_label *label = tr_label_of(t->recording, kernel);
  const tr_traced_shape *shape = tr_collective_of(t->recording, kernel);
  if (!shape)
    return !label->traits.is_library   ? TR_ODD_TRAFFIC
           : label->traits.is_sendrecv ? TR_POINT_TO_POINT
                                       : TR_NO_SHAPE;
  tr_work work = shape->call.work;
  int ranks = t->recording->world == 2 ? 2 : t->profile->group_ranks;
  if (shape->call.omission == TR_NO_GROUP && ranks && work.bytes <= TR_MAX_BYTES / ranks) {
    work.bytes *= strcmp(work.op, "all_gather") == 0 ? ranks : 1;
    work.ranks = ranks;
    work.stride = 1;
  } else if (shape->call.omission) {
    return (tr_omission)shape->call.omission;
  }
  add_call(t->profile, work, false, label->name, kernel->duration_ns / 1e3);
  return TR_HAS_ROW;
}

/* ---- GEMMs and attention */

static bool is_linear(const tr_call_shape *shape) {
  return shape->form != TR_CALL_GEMM && shape->form != TR_CALL_ATTENTION;
}

/* Not a copy or a sum beside the kernel that does the work. */
static bool is_main(tr_kernel_traits traits) {
  return traits.kind != TR_OTHER_KERNEL && !traits.is_epilogue;
}

/* The operator whose work the kernel is part of, or NULL. */
static const tr_call_shape *owner_of(const tr_recording *r, const tr_traced_kernel *kernel) {
  tr_kernel_class kind = tr_class_of(r, kernel);
  if (kernel->caller < 0 || r->operators.items[kernel->caller].is_wrapper)
    return NULL;
  const tr_call_shape *shape = tr_shape_of(r, &r->operators.items[kernel->caller]);
  bool owns = shape->form == TR_CALL_ATTENTION
                  ? kind == TR_ATTENTION_KERNEL
                  : kind == TR_GEMM_KERNEL && shape->form != TR_CALL_COLLECTIVE;
  return owns ? shape : NULL;
}

static void add_to_call(const tally *t, const tr_traced_kernel *kernel) {
  const tr_call_shape *shape = owner_of(t->recording, kernel);
  if (!shape)
    return;
  call *own = &t->calls[kernel->caller];
  tr_kernel_traits traits = tr_label_of(t->recording, kernel)->traits;
  if (is_main(traits) && own->products < 3)
    own->products++;
  int part = shape->form == TR_CALL_LINEAR_BACKWARD && own->products > 1;
  own->part_ns[part] += kernel->duration_ns;
  own->beside_traffic[part] |= kernel->beside_traffic;
}

/* Y = X W' has the gradients dX = dY W and dW = dY' X. A linear module's own arguments are in 16
 * bits whatever it multiplies in. */
static tr_work work_of(const tr_call_shape *shape, int part, tr_kernel_traits traits) {
  tr_work y = shape->work;
  if (is_linear(shape) && traits.narrow != TR_BF16)
    y.dtype = tr_dtype_names[traits.narrow];
  y.flash2 = traits.is_flash2 && y.dtype != tr_dtype_names[TR_FP32];
  if (shape->form == TR_CALL_WEIGHT_GRADIENT || part == 1)
    return (tr_work){y.op, y.dtype, .m = y.n, .n = y.k, .k = y.m, .trans_a = true};
  if (shape->form == TR_CALL_LINEAR_BACKWARD)
    return (tr_work){y.op, y.dtype, .m = y.m, .n = y.k, .k = y.n};
  return y;
}

/* A call is added at its main kernel, which names it; or at its first, if no name tells. */
static tr_omission add_owned(const tally *t, const tr_traced_kernel *kernel,
                             const tr_call_shape *shape) {
  call *own = &t->calls[kernel->caller];
  const tr_kernel_label *label = tr_label_of(t->recording, kernel);
  int parts = shape->form == TR_CALL_LINEAR_BACKWARD ? 2 : 1, part = own->seen;
  if (shape->omission)
    return (tr_omission)shape->omission;
  if (is_linear(shape) && own->products != parts)
    return TR_IN_PIECES;
  if (shape->work.m && shape->work.dtype == tr_dtype_names[TR_FP32] &&
      label->traits.on_matrix_cores)
    return TR_ODD_TYPE; /* a machine's fp32 is that of its plain cores */
  if ((!own->products || is_main(label->traits)) && part < parts && own->part_ns[part] > 0) {
    own->seen++;
    t->profile->assumes_mask |= shape->assumes_mask != 0;
    add_call(t->profile, work_of(shape, part, label->traits), own->beside_traffic[part],
             label->name, own->part_ns[part] / 1e3);
  }
  return TR_HAS_ROW;
}

static tr_omission add_kernel(const tally *t, const tr_traced_kernel *kernel) {
  const tr_call_shape *shape = owner_of(t->recording, kernel);
  tr_kernel_class kind = tr_class_of(t->recording, kernel);
  tr_omission why = shape                       ? add_owned(t, kernel, shape)
                    : kind == TR_TRAFFIC_KERNEL ? add_collective(t, kernel)
                    : kind == TR_OTHER_KERNEL   ? TR_NO_OP
                                                : TR_NO_SHAPE;
  return why && kernel->caller == TR_UNLAUNCHED ? TR_NO_LAUNCH
         : why && kernel->caller == TR_REPLAYED ? TR_IN_GRAPH
                                                : why;
}

void tr_tally_calls(tr_profile *profile, const tr_recording *r) {
  tally t = {profile, r, TR_ARRAY(r->arena, call, r->operators.count)};
  for (int64_t i = 0; i < r->kernels.count; i++)
    add_to_call(&t, &r->kernels.items[i]);
  for (const tr_traced_kernel *k = r->kernels.items; k < r->kernels.items + r->kernels.count; k++) {
    if (tr_label_of(r, k)->is_copy || k->duration_ns == 0)
      continue;
    tr_omission why = add_kernel(&t, k);
    profile->kernel_us += k->duration_ns / 1e3;
    if (why)
      omit(profile, why, tr_label_of(r, k)->name, k->duration_ns / 1e3);
  }
}
