import sys
from functools import cache

sys.setrecursionlimit(10_000)
COINS = [k * k * 37 % 101 for k in range(1, 2001)]


@cache
def lead(low, high):
    return 0 if low > high else max(COINS[low] - lead(low + 1, high), COINS[high] - lead(low, high - 1))


print(lead(0, len(COINS) - 1))
