/* A Pentago bot that plays a random legal move.
 *
 *   cc -O2 -o pentago-bot examples/pentago.c
 *   matchline-adapter pentago --vs house-random -- ./pentago-bot
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    int width, height, seat, turn, milliseconds_left;
    char rows[6][7];
    struct timespec now;

    timespec_get(&now, TIME_UTC);
    srand((unsigned)now.tv_nsec);
    if (scanf("%d %d %d", &width, &height, &seat) != 3) return 0;
    while (scanf("%d %d", &turn, &milliseconds_left) == 2) {
        int x, y;
        for (y = 0; y < 6; y++)
            if (scanf("%6s", rows[y]) != 1) return 0;
        do {
            x = rand() % 6;
            y = rand() % 6;
        } while (rows[y][x] != '-');
        printf("%d %d %d %d\n", x, y, rand() % 4, rand() % 2);
        fflush(stdout); /* without this, the referee never sees the move */
    }
    return 0;
}
