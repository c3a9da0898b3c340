// What the specialists of one game each share. They are built as specialists.c is, take a DEPTH, and print the value
// and the nodes of plain minimax. As in nimply, a state without a move is over, even at the depth limit.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef uint64_t u64;
typedef unsigned __int128 u128;
static u64 nodes;
#define ONES __builtin_popcountll
#define WIDE_ONES(b) (ONES((u64)(b)) + ONES((u64)((b) >> 64)))
#define BIT(i) ((u128)1 << (i))
#define BEST(v) do { int found = (v); if (found > best) best = found; } while (0)

static int from_start(int depth);

int main(int count, char **words) {
  if (count != 2) return 2;
  int value = from_start(atoi(words[1]));
  printf("%d %llu\n", value, (unsigned long long)nodes);
}
