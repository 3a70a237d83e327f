/* The tile mapping of a transpose. Whole matrices can be transposed on the tiles that hold them.
 * Otherwise the source lies evenly over the tiles, and an exchange brings each tile its pieces.
 * Either way a result stays where it was made, since a tensor may lie on any tiles.
 *
 * Piece shapes are tried with the rows-first split, so that a better split changes only the
 * worklists. There are at most MOST_GRAINS^2 shapes, and most fall to a bound. */
#include "model/cost/ipu_vertex.h"
#include "sim/schedule/transpose/on_tiles.h"

#include <assert.h>
#include <inttypes.h>

enum { MOST_GRAINS = 64 }; /* in a piece's side */

typedef struct {
  tr_site site;
  const tr_ipu *ipu;
  tr_transpose spec;
  tr_tile_mapping *best;
  int64_t best_cycles;
  bool best_fits;
} search;

static int64_t count_pieces(tr_transpose spec, int64_t rows, int64_t cols) {
  return tr_product(spec.matrices, tr_ceil_div(spec.rows, rows) * tr_ceil_div(spec.cols, cols));
}

static void try_pieces(search *s, int64_t rows, int64_t cols, bool exchanged) {
  tr_transpose spec = s->spec;
  int64_t pieces = count_pieces(spec, rows, cols);
  tr_matrices held = {rows, cols, tr_ceil_div(pieces, spec.tiles), spec.element_bytes};
  int64_t bytes = tr_product(held.count, rows * cols * spec.element_bytes);
  int64_t source_bytes =
      tr_product(tr_ceil_div(tr_transpose_elements(spec), spec.tiles), spec.element_bytes);
  int64_t tile_bytes = tr_sum(tr_product(2, bytes), exchanged ? source_bytes : 0);
  int64_t exchange_cycles = exchanged ? tr_exchange_cycles(s->ipu, bytes, false) : 0;
  int64_t waiting = exchanged ? tr_sum(s->ipu->sync_cycles, exchange_cycles) : 0;
  bool fits = (double)tile_bytes <= s->ipu->tile_bytes;
  bool wins_anyway = !s->best->tiles || fits > s->best_fits;
  if (!wins_anyway &&
      (fits < s->best_fits || tr_sum(waiting, bytes / TR_WORKER_BYTES_PER_CYCLE) >= s->best_cycles))
    return;
  tr_worklist list;
  tr_make_worklist(s->site.arena, s->ipu, held, TR_ROWS_FIRST, &list);
  if (!wins_anyway && tr_sum(waiting, list.cycles) >= s->best_cycles)
    return;
  *s->best = (tr_tile_mapping){tr_ceil_div(pieces, held.count), exchange_cycles, tile_bytes, list};
  s->best_cycles = tr_sum(waiting, list.cycles);
  s->best_fits = fits;
}

/* Multiples of the grain that cut a side with the least padding, longest first; then a side
 * below the grain as it is. */
static int list_sides(int64_t whole, int64_t grain, int64_t *sides) {
  int64_t grains = tr_ceil_div(whole, grain), size = MOST_GRAINS + 1;
  int count = 0;
  do {
    size = tr_ceil_div(grains, tr_ceil_div(grains, size - 1));
    sides[count++] = size * grain;
  } while (size > 1);
  if (whole < grain)
    sides[count++] = whole;
  return count;
}

/* As in PopLibs, it cuts no finer than gives each worker a piece. Finer cuts would scatter the
 * exchange into short messages, whose cost is not known. */
static void try_exchanges(search *s) {
  int64_t grain = tr_transpose_block(s->ipu, s->spec.element_bytes);
  int64_t heights[MOST_GRAINS], widths[MOST_GRAINS];
  int height_count = list_sides(s->spec.rows, grain, heights);
  int width_count = list_sides(s->spec.cols, grain, widths);
  int64_t fewest = tr_round_up(count_pieces(s->spec, heights[0], widths[0]), s->spec.tiles);
  for (int i = 0; i < height_count; i++)
    for (int j = 0; j < width_count; j++)
      if (count_pieces(s->spec, heights[i], widths[j]) <= tr_product(fewest, s->ipu->workers))
        try_pieces(s, heights[i], widths[j], true);
}

bool tr_map_transpose(tr_site site, tr_transpose spec, tr_tile_mapping *mapping, tr_error *error) {
  assert(spec.tiles > 0);
  search s = {site, &tr_site_machine(site)->chip.ipu, spec, mapping};
  mapping->tiles = 0;
  if (tr_max(spec.rows, spec.cols) <= TR_MOST_16_BIT)
    try_pieces(&s, spec.rows, spec.cols, false);
  if (spec.tiles > 1)
    try_exchanges(&s);
  if (!mapping->tiles)
    return tr_impossible(error,
                         "%s: a tile's kernels keep a side in 16 bits, so up to %d and not %" PRId64
                         "; give more tiles",
                         spec.rows > TR_MOST_16_BIT ? "rows" : "cols", TR_MOST_16_BIT,
                         spec.rows > TR_MOST_16_BIT ? spec.rows : spec.cols);
  tr_make_worklist(site.arena, s.ipu, mapping->worklist.held, spec.split, &mapping->worklist);
  return true;
}
