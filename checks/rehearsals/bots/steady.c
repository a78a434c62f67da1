/* A Pentago bot whose moves follow from the board and from -DSTYLE=N alone.
 *
 * -DTHINK_MS=N makes it use that much processor time for each move.
 * -DSPINNERS=N starts that many processes that spin for the whole match.
 * -DHOARD_MB=N starts one that fills that much memory, frees it, and begins again.
 */
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifndef STYLE
#define STYLE 0
#endif
#ifndef THINK_MS
#define THINK_MS 0
#endif
#ifndef SPINNERS
#define SPINNERS 0
#endif
#ifndef HOARD_MB
#define HOARD_MB 0
#endif

static void start_nuisances(void) {
    for (int started = 0; started < SPINNERS; started++) {
        if (fork() == 0) {
            for (;;) {}
        }
    }
    if (HOARD_MB > 0 && fork() == 0) {
        size_t bytes = (size_t)HOARD_MB << 20;
        for (;;) {
            munmap(mmap(NULL, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0), bytes);
        }
    }
}

int main(void) {
    char board[37];
    if (scanf("%*d %*d %*d") == EOF) return 1;
    start_nuisances();
    while (scanf("%*d %*d") != EOF) {
        for (int row = 0; row < 6; row++) {
            if (scanf("%6s", board + 6 * row) != 1) return 1;
        }
        clock_t until = clock() + THINK_MS * (CLOCKS_PER_SEC / 1000);
        while (clock() < until) {}
        unsigned hash = STYLE;
        for (int cell = 0; cell < 36; cell++) hash = (hash ^ (unsigned)board[cell]) * 16777619u;
        unsigned cell = (hash >> 8) % 36;
        while (board[cell] != '-') cell = (cell + 1) % 36;
        printf("%u %u %u %u\n", cell % 6, cell / 6, (hash >> 20) % 4, (hash >> 24) % 2);
        fflush(stdout);
    }
    return 0;
}
