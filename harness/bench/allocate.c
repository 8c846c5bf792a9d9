/* Eight threads that do nothing but allocate. Usage: allocate PAIRS_A_THREAD */
#include <pthread.h>
#include <stdlib.h>

enum {
    THREADS = 8,
    LIVE_BLOCKS = 64
};

static long pairs;

static void *allocate(void *unused)
{
    void *volatile blocks[LIVE_BLOCKS] = {NULL};
    for (long i = 0; i < pairs + LIVE_BLOCKS; i++) {
        free(blocks[i % LIVE_BLOCKS]);
        blocks[i % LIVE_BLOCKS] = i < pairs ? malloc(16 + (size_t)i % 31 * 16) : NULL;
    }
    return NULL;
}

int main(int argc, char **argv)
{
    pairs = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, allocate, NULL) != 0)
            return 1;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
