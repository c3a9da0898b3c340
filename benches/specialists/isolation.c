// Isolation on 7 by 7, with a spare column.
#include "minimax.h"

static u64 around[64];
static int isolation(u64 tiles, int mine, int theirs, int depth) {
  nodes++;
  u64 steps = around[mine] & tiles;
  if (!steps) return -100;
  if (!depth) return ONES(steps) - ONES(around[theirs] & tiles);
  int best = -100;
  for (; steps; steps &= steps - 1) {
    int to = __builtin_ctzll(steps);
    u64 left = tiles ^ 1ULL << to ^ 1ULL << mine;
    for (u64 t = left; t; t &= t - 1) BEST(-isolation(left ^ (t & -t), theirs, to, depth - 1));
  }
  return best;
}

static int from_start(int depth) {
  u64 board = 0;
  for (int r = 0; r < 7; r++) board |= 127ULL << 8 * r;
  for (int cell = 0; cell < 56; cell++) {
    u64 b = 1ULL << cell, row = b | b << 1 | b >> 1;
    around[cell] = (row | row << 8 | row >> 8) & board & ~b;
  }
  return isolation(board ^ 1ULL << 3 ^ 1ULL << 51, 3, 51, depth);
}
