def main(n=12_000, mod=1_000_000_007):
    ways = [0] * (n + 1)
    ways[0] = 1
    for part in range(1, n + 1):
        for total in range(part, n + 1):
            ways[total] = (ways[total] + ways[total - part]) % mod
    print(ways[n])


main()
