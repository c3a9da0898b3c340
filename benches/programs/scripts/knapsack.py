def main(capacity=100_000):
    best = [0] * (capacity + 1)
    for k in range(1, 1001):
        weight, worth = k * k % 991 + 1, k * 7919 % 1009
        for room in reversed(range(weight, capacity + 1)):
            best[room] = max(best[room], best[room - weight] + worth)
    print(best[capacity])


main()
