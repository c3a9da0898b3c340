// Hex on 9 by 9, with a spare column. Each side keeps the stones that are joined to its first edge, and a new stone
// floods only if it touches them.
#include "minimax.h"

static const char *DIAGRAM[9] = {
  "..w.b....", "...wb....", "...b.....", "ww.bw....", ".ww.b.w..", "..b.bw...", "...b..b..", "..w......", "..b......",
};
static u128 first_edge[2], last_edge[2];

static inline u128 around(u128 b) { return b << 1 | b >> 1 | b << 9 | b >> 9 | b << 10 | b >> 10; }
static inline u128 flooded(u128 joined, u128 frontier, u128 stones) {
  for (; frontier; frontier = around(frontier) & stones & ~joined) joined |= frontier;
  return joined;
}
static int hex(int mover, u128 empty, u128 mine, u128 theirs, u128 my_chain, u128 their_chain, int depth) {
  nodes++;
  if (their_chain & last_edge[!mover]) return -1000;
  if (!depth) return WIDE_ONES(my_chain) - WIDE_ONES(their_chain);
  int best = -1000;
  u128 touching = around(my_chain) | first_edge[mover];
  for (u128 left = empty; left; left &= left - 1) {
    u128 stone = left & -left;
    BEST(-hex(!mover, empty ^ stone, theirs, mine | stone, their_chain, flooded(my_chain, stone & touching, mine), depth - 1));
  }
  return best;
}

static int from_start(int depth) {
  u128 empty = 0, black = 0, white = 0;
  for (int r = 0; r < 9; r++) {
    for (int c = 0; c < 9; c++) *(DIAGRAM[r][c] == 'b' ? &black : DIAGRAM[r][c] == 'w' ? &white : &empty) |= BIT(10 * r + c);
    first_edge[0] |= BIT(r), last_edge[0] |= BIT(80 + r), first_edge[1] |= BIT(10 * r), last_edge[1] |= BIT(10 * r + 8);
  }
  return hex(0, empty, black, white, flooded(0, black & first_edge[0], black), flooded(0, white & first_edge[1], white), depth);
}
