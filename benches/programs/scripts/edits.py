def main(n=4000):
    a = [k * k % 1009 % 4 for k in range(n)]
    b = [k * k % 1013 % 4 for k in range(n)]
    cost = [[i + j for j in range(n + 1)] for i in range(n + 1)]
    for i in range(1, n + 1):
        for j in range(1, n + 1):
            cost[i][j] = min(cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]))
    print(cost[n][n])


main()
