// Amazons on 10 by 10. Each row, column and diagonal is a word of its free cells, and a table says how far an amazon
// sees along such a line.
#include "minimax.h"

static const int STEPS[4] = {1, 10, 11, 9};
static unsigned short free_cells[60];
static unsigned char line[100][4], place[100][4], behind[10][1024], both_ways[10][1024];
static int amazon[2][4] = {{60, 93, 96, 69}, {30, 3, 6, 39}};

static inline void toggle(int cell) {
  for (int d = 0; d < 4; d++) free_cells[line[cell][d]] ^= 1 << place[cell][d];
}
#define LOOK(table, cell, d) table[place[cell][d]][free_cells[line[cell][d]]]
#define FOR_SEEN(to, from) \
  for (int d = 0; d < 4; d++) \
    for (int to = from - LOOK(behind, from, d) * STEPS[d], last = to + LOOK(both_ways, from, d) * STEPS[d]; to <= last; to += STEPS[d]) \
      if (to != from)
static inline int mobility(int side) {
  int total = 0;
  for (int k = 0; k < 4; k++) for (int d = 0; d < 4; d++) total += LOOK(both_ways, amazon[side][k], d);
  return total;
}
static int amazons(int side, int depth) {
  nodes++;
  if (!depth) {
    int moves = mobility(side);
    return moves ? moves - mobility(!side) : -1000;
  }
  int best = -1000;
  for (int k = 0; k < 4; k++) {
    int from = amazon[side][k];
    toggle(from);
    FOR_SEEN(to, from) {
      toggle(amazon[side][k] = to);
      FOR_SEEN(arrow, to) {
        toggle(arrow);
        BEST(-amazons(!side, depth - 1));
        toggle(arrow);
      }
      toggle(to);
    }
    toggle(amazon[side][k] = from);
  }
  return best;
}

static int from_start(int depth) {
  for (int cell = 0; cell < 100; cell++) {
    int r = cell / 10, c = cell % 10, lines[4] = {r, 10 + c, 29 + r - c, 40 + r + c};
    for (int d = 0; d < 4; d++) line[cell][d] = lines[d], place[cell][d] = d ? r : c;
    toggle(cell);
  }
  for (int at = 0; at < 10; at++) for (int open = 0; open < 1024; open++) {
    int low = at, high = at;
    while (low > 0 && open >> (low - 1) & 1) low--;
    while (open >> (high + 1) & 1) high++;
    behind[at][open] = at - low, both_ways[at][open] = high - low;
  }
  for (int k = 0; k < 4; k++) toggle(amazon[0][k]), toggle(amazon[1][k]);
  return amazons(0, depth);
}
