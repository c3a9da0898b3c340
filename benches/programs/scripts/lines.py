import sys


def main():
    read, write = sys.stdin.readline, sys.stdout.write
    total = 0
    for _ in range(int(read())):
        total += int(read())
        write(f"{total}\n")


main()
