/* Usage: loop CYCLES. Cycles a case, prints its RSS in KiB, and ends in good order, for tools that look at
 * the end. */
#include <unistd.h>

#include "bare.h"

int main(int argc, char **argv)
{
    EXPECT(argc == 2);
    struct clleak_env env = bare_set_up();
    bare_cycle(&env, strtol(argv[1], NULL, 10));
    char pages[128];
    FILE *statm = fopen("/proc/self/statm", "r");
    EXPECT(statm && fgets(pages, sizeof pages, statm));
    fclose(statm);
    printf("%ld\n", strtol(pages + strcspn(pages, " "), NULL, 10) * sysconf(_SC_PAGESIZE) / 1024);
    bare_tear_down(&env);
    return 0;
}
