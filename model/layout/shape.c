#include "model/layout/shape.h"

#include "model/base/integer.h"
#include "model/base/invariant.h"
#include "model/base/text.h"
#include "model/base/units.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MAX_SIZE INT32_MAX /* of an axis, as in MC2 */

const char *const tr_shape_op_names[] = {"ag_matmul", "matmul_rs", "matmul_ar", NULL};
TR_ASSERT_NAMES(tr_shape_op_names, TR_SHAPE_MATMUL_AR);

bool tr_parse_shape(const char *text, tr_shape *shape, tr_error *error) {
  *shape = (tr_shape){0};
  for (const char *rest = text;; rest++) {
    char size[32];
    size_t length = strcspn(rest, "xX");
    if (shape->axes == TR_MAX_AXES)
      return tr_refuse(error, "'%.100s' has too many axes; an operand is 2-D: ROWSxCOLS", text);
    if (length >= sizeof size)
      return tr_refuse(error, "'%.100s' is too long for ROWSxCOLS, such as 512x4096", text);
    snprintf(size, sizeof size, "%.*s", (int)length, rest);
    if (!tr_parse_integer(size, TR_DYNAMIC, MAX_SIZE, &shape->sizes[shape->axes++], error))
      return tr_error_at(error, "'%.100s' is not ROWSxCOLS, such as 512x4096", text);
    rest += length;
    if (!*rest)
      return true;
  }
}

const char *tr_format_shape(tr_arena *arena, tr_shape shape) {
  const char *text = "";
  for (int axis = 0; axis < shape.axes; axis++)
    text = tr_format(arena, "%s%s%" PRId64, text, axis ? "x" : "", shape.sizes[axis]);
  return text;
}

static tr_shape matrix(int64_t rows, int64_t cols) {
  return (tr_shape){2, {rows, cols}};
}

static bool check_form(const tr_shape_query *query, tr_error *error) {
  bool may_batch = query->op == TR_SHAPE_MATMUL_AR && !query->trans_a;
  if (query->x1.axes != 2 && !(may_batch && query->x1.axes == 3))
    return tr_refuse(error, "x1 must be 2-D, as ROWSxCOLS, not %d-D", query->x1.axes);
  if (query->x2.axes != 2)
    return tr_refuse(error, "x2 must be 2-D, as ROWSxCOLS, not %d-D", query->x2.axes);
  if (query->gather_out && query->op != TR_SHAPE_AG_MATMUL)
    return tr_refuse(error, "%s gathers nothing; only ag_matmul takes gather_out",
                     tr_shape_op_names[query->op]);
  return true;
}

/* An operand as the matmul reads it: transposed if so stored, and a batch folded into the rows. */
static tr_shape as_read(tr_shape stored, bool transposed) {
  const int64_t *size = stored.sizes;
  if (stored.axes == 2)
    return transposed ? matrix(size[1], size[0]) : stored;
  bool dynamic = size[0] == TR_DYNAMIC || size[1] == TR_DYNAMIC;
  return matrix(dynamic ? TR_DYNAMIC : size[0] * size[1], size[2]);
}

static bool check_sizes(tr_shape left, tr_shape right, tr_error *error) {
  if (left.sizes[1] == TR_DYNAMIC || right.sizes[0] == TR_DYNAMIC || right.sizes[1] == TR_DYNAMIC)
    return tr_refuse(error, "only m may be dynamic (-1); give k and n as numbers");
  if (left.sizes[1] != right.sizes[0])
    return tr_refuse(error,
                     "k is %" PRId64 " in x1 but %" PRId64 " in x2; they must be equal once "
                     "trans_a and trans_b are applied",
                     left.sizes[1], right.sizes[0]);
  return left.sizes[1] || tr_refuse(error, "k is zero; the summed axis may not be empty");
}

bool tr_infer_shapes(const tr_shape_query *query, tr_inferred *inferred, tr_error *error) {
  assert(query->ranks >= 1);
  if (!check_form(query, error))
    return false;
  tr_shape left = as_read(query->x1, query->trans_a);
  tr_shape right = as_read(query->x2, query->trans_b);
  if (!check_sizes(left, right, error))
    return false;
  int64_t m = left.sizes[0], k = left.sizes[1], n = right.sizes[1], ranks = query->ranks;
  bool dynamic = m == TR_DYNAMIC;
  *inferred = (tr_inferred){.y = matrix(m, n), .gather_out = {1, {0}}, m, n, k * ranks};
  if (query->op == TR_SHAPE_AG_MATMUL) {
    m = dynamic ? m : m * ranks;
    *inferred = (tr_inferred){matrix(m, n), query->gather_out ? matrix(m, k) : inferred->gather_out,
                              m, n * ranks, k};
  } else if (query->op == TR_SHAPE_MATMUL_RS && !dynamic) {
    if (m % ranks)
      return tr_impossible(
          error, "%" PRId64 " ranks do not divide m = %" PRId64 "; the next multiple is %" PRId64,
          ranks, m, tr_round_up(m, ranks));
    inferred->y = matrix(m / ranks, n);
  } else if (query->x1.axes == 3) {
    inferred->y = (tr_shape){3, {query->x1.sizes[0], query->x1.sizes[1], n}};
  }
  return true;
}

bool tr_check_concrete(const tr_inferred *inferred, int64_t most, tr_error *error) {
  if (inferred->m == TR_DYNAMIC)
    return tr_refuse(error, "a dynamic m (-1) has no time; give x1 its number of rows");
  if (!inferred->m || !inferred->n)
    return tr_refuse(error, "the product is empty; m and n must be at least 1");
  int64_t longest = tr_max(inferred->m, tr_max(inferred->n, inferred->k));
  return longest <= most ||
         tr_refuse(error, "x1 and x2 give a global side of %" PRId64 "; the limit is %" PRId64,
                   longest, most);
}
