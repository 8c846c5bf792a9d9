/* Usage: large MAPPINGS BUFFERS CYCLES. Cycles a case beside so many of each, and prints its RSS in KiB. */
#include <sys/mman.h>
#include <sys/resource.h>

#include "bare.h"

int main(int argc, char **argv)
{
    EXPECT(argc == 4);
    struct clleak_env env = bare_set_up();
    /* Neighbours differ, or the kernel would merge them. */
    for (long i = strtol(argv[1], NULL, 10); i > 0; i--)
        EXPECT(mmap(NULL, 1, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
               MAP_FAILED);
    for (long i = strtol(argv[2], NULL, 10); i > 0; i--)
        EXPECT(clCreateBuffer(env.context, CL_MEM_READ_WRITE, 64, NULL, NULL));
    bare_cycle(&env, strtol(argv[3], NULL, 10));
    struct rusage usage;
    EXPECT(getrusage(RUSAGE_SELF, &usage) == 0);
    printf("%ld\n", usage.ru_maxrss);
    return 0;
}
