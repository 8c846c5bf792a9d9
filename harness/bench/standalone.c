/* Cycles one case with nothing of clleak's: no probe, no worker and no judge. ci/confirm builds it. */
#include <malloc.h>

#include "bare.h"

/* The allocator's own figure, which includes a header of 8 bytes on each block. */
static double heap_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

static double count_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    EXPECT(maps != NULL);
    double lines = 0;
    for (int character; (character = getc(maps)) != EOF;)
        lines += character == '\n';
    fclose(maps);
    return lines;
}

int main(int argc, char **argv)
{
    enum {
        PARTS = 8,
        READINGS_PER_PART = 512
    };
    EXPECT(argc == 2);
    cl_uint part_length = ((cl_uint)strtoul(argv[1], NULL, 10) + PARTS - 1) / PARTS;
    struct clleak_env env = bare_set_up();

    double floors[PARTS];
    double mappings[PARTS];
    for (int part = 0; part < PARTS; part++) {
        floors[part] = 1e300;
        for (cl_uint i = 0; i < part_length; i++) {
            env.cycle++;
            clleak_case.cycle(&env);
            double heap = i % (part_length / READINGS_PER_PART + 1) == 0 ? heap_in_use() : floors[part];
            floors[part] = heap < floors[part] ? heap : floors[part];
        }
        mappings[part] = count_mappings();
    }

    /* The first part is warm-up. A leak that goes on shows in every later one, or in ever larger steps. */
    double cycles = (double)part_length * (PARTS - 2);
    printf("%u cycles: heap %+.0f B, mappings %+.2f a cycle; heap by eighth:", env.cycle,
           (floors[PARTS - 1] - floors[1]) / cycles, (mappings[PARTS - 1] - mappings[1]) / cycles);
    for (int part = 2; part < PARTS; part++)
        printf(" %+.0f", (floors[part] - floors[part - 1]) / part_length);
    printf("\n");
    fflush(stdout);
    _Exit(0);
}
