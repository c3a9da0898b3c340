// Knightthrough on 8 by 8. The board is turned over after each move, so the mover always leaps upwards.
#include "minimax.h"

#define FILE_A 0x0101010101010101ULL
static int knightthrough(u64 mine, u64 theirs, int depth) {
  static const int steps[4] = {6, 10, 15, 17};
  static const u64 from[4] = {~(FILE_A * 3), ~(FILE_A * 192), ~FILE_A, ~(FILE_A * 128)};
  nodes++;
  if (theirs & 255) return -100;
  u64 targets[4], any = 0;
  for (int i = 0; i < 4; i++) any |= targets[i] = (mine & from[i]) << steps[i] & ~mine;
  if (!any) return -100;
  if (!depth) return ONES(mine) - ONES(theirs);
  int best = -100;
#pragma GCC unroll 4
  for (int i = 0; i < 4; i++) {
    for (u64 t = targets[i]; t; t &= t - 1) {
      u64 to = t & -t;
      BEST(-knightthrough(__builtin_bswap64(theirs & ~to), __builtin_bswap64(mine ^ to ^ to >> steps[i]), depth - 1));
    }
  }
  return best;
}

static int from_start(int depth) { return knightthrough(0xffff, 0xffffULL << 48, depth); }
