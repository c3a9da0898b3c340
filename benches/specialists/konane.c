// Konane on 10 by 10. A stone never leaves its colour of square, so each side's 50 squares fit in a word: square
// 11 * row + column is bit square / 2 of side square % 2. All jumps of one direction are found at once.
#include "minimax.h"

static const int STEPS[4] = {1, -1, 11, -11};
static u64 squares[2];

static inline u64 shifted(u64 b, int by) { return by > 0 ? b << by : b >> -by; }
// From a stone of `side` to the bit of the enemy one step away.
static inline int over(int side, int step) { return (step + 2 * side - 1) / 2; }
static inline u64 landings(int side, u64 from, u64 theirs, u64 holes, int step) {
  return shifted(from, step) & shifted(theirs, step - over(side, step)) & holes;
}
static inline int mobility(int side, u64 mine, u64 theirs) {
  int total = 0;
#pragma GCC unroll 4
  for (int d = 0; d < 4; d++) total += ONES(landings(side, mine, theirs, squares[side] ^ mine, STEPS[d]));
  return total;
}
static int black(u64 mine, u64 theirs, int depth), white(u64 mine, u64 theirs, int depth);
static inline __attribute__((always_inline)) int konane(int side, u64 mine, u64 theirs, int depth) {
  nodes++;
  if (!depth) {
    int jumps = mobility(side, mine, theirs);
    return jumps ? jumps - mobility(!side, theirs, mine) : -1000;
  }
  int best = -1000;
  u64 holes = squares[side] ^ mine;
#pragma GCC unroll 4
  for (int d = 0; d < 4; d++) {
    int step = STEPS[d];
    for (u64 t = landings(side, mine, theirs, holes, step); t; t &= t - 1) {
      u64 from = shifted(t & -t, -step), taken = 0;
      for (u64 to = t & -t; to; to = landings(side, to, theirs, holes, step)) {
        taken |= shifted(to, over(side, step) - step);
        BEST(-(side ? black : white)(theirs ^ taken, mine ^ from ^ to, depth - 1));
      }
    }
  }
  return best;
}
static int black(u64 mine, u64 theirs, int depth) { return konane(0, mine, theirs, depth); }
static int white(u64 mine, u64 theirs, int depth) { return konane(1, mine, theirs, depth); }

static int from_start(int depth) {
  for (int r = 0; r < 10; r++) for (int c = 0; c < 10; c++) squares[(r + c) % 2] |= 1ULL << (11 * r + c) / 2;
  return black(squares[0] ^ 1ULL << (11 * 5 + 5) / 2, squares[1] ^ 1ULL << (11 * 5 + 4) / 2, depth);
}
