/* Usage: peers psleak|regrtest|rss-line CYCLES. Exits with 1 if that rule calls the case a leak.
 *
 * These are re-implementations of the rules from their descriptions, and not the tools. With 0 cycles a rule
 * has its own defaults. docs/benchmarks.md describes each. */
#include <dirent.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

#include "bare.h"

/* regrtest counts Python's blocks. Here those of malloc stand for them. */
static atomic_long live_blocks;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's names for what these stand
 * in front of */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void *counted(void *block)
{
    live_blocks += block != NULL;
    return block;
}

void *malloc(size_t size)
{
    return counted(__libc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
    return counted(__libc_calloc(count, size));
}

void *realloc(void *block, size_t size)
{
    live_blocks -= block != NULL;
    return counted(__libc_realloc(block, size));
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return counted(__libc_memalign(alignment, size));
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    *block = aligned_alloc(alignment, size);
    return *block == NULL;
}

void free(void *block)
{
    live_blocks -= block != NULL;
    __libc_free(block);
}

static double figure_in(const char *path, const char *label, double unit)
{
    char text[4096];
    int fd = open(path, O_RDONLY);
    ssize_t length = read(fd, text, sizeof text - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    const char *at = strstr(text, label);
    EXPECT(at != NULL);
    return strtod(at + strlen(label), NULL) * unit;
}

static double rss(void)
{
    return figure_in("/proc/self/statm", " ", (double)sysconf(_SC_PAGESIZE));
}

static long count_fds(void)
{
    DIR *folder = opendir("/proc/self/fd");
    EXPECT(folder != NULL);
    long count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

enum {
    PSLEAK_METRICS = 5
};

static void sample_as_psleak(double figures[PSLEAK_METRICS])
{
    malloc_trim(0);
    struct mallinfo2 heap = mallinfo2();
    figures[0] = (double)heap.uordblks;
    figures[1] = (double)heap.hblkhd;
    figures[2] = rss();
    figures[3] = figure_in("/proc/self/smaps_rollup", "Private_Clean:", 1024) +
                 figure_in("/proc/self/smaps_rollup", "Private_Dirty:", 1024);
    figures[4] = figure_in("/proc/self/statm", "", (double)sysconf(_SC_PAGESIZE));
}

static bool psleak(struct clleak_env *env, long cycles)
{
    enum {
        ROUNDS = 10
    };
    static const double allowed_per_call[PSLEAK_METRICS] = {16, 4096, 1024, 1024, 1024};
    bare_cycle(env, cycles ? cycles / 4 : 10);
    for (int round = 0, small_rounds = 0; round < ROUNDS; round++) {
        long own_default = round < 2 ? 200 + 100 * round : 400;
        long calls = cycles ? cycles * 3 / 4 / ROUNDS : own_default;
        double before[PSLEAK_METRICS];
        double after[PSLEAK_METRICS];
        sample_as_psleak(before);
        bare_cycle(env, calls);
        sample_as_psleak(after);
        bool grew = false;
        bool is_small = true;
        for (int i = 0; i < PSLEAK_METRICS; i++) {
            grew = grew || after[i] > before[i];
            is_small = is_small && after[i] - before[i] < allowed_per_call[i] * (double)calls;
        }
        small_rounds += is_small;
        if (!grew || small_rounds == 2)
            return false;
    }
    return true;
}

static bool regrtest(struct clleak_env *env, long cycles)
{
    enum {
        WARM_UP_ROUNDS = 5,
        MEASURED_ROUNDS = 4
    };
    long calls = cycles ? cycles / (WARM_UP_ROUNDS + MEASURED_ROUNDS) : 1;
    bare_cycle(env, WARM_UP_ROUNDS * calls);
    bool always_rose = true;
    bool fds_changed = false;
    for (int round = 0; round < MEASURED_ROUNDS; round++) {
        long fds = count_fds();
        long blocks = live_blocks;
        bare_cycle(env, calls);
        always_rose = always_rose && live_blocks > blocks;
        fds_changed = fds_changed || count_fds() != fds;
    }
    return always_rose || fds_changed;
}

/* Against clleak's own tolerance for RSS. */
static bool rss_line(struct clleak_env *env, long cycles)
{
    enum {
        READINGS = 100
    };
    cycles = cycles ? cycles : 1000;
    bare_cycle(env, cycles / 4);
    long stride = cycles * 3 / 4 / READINGS;
    double moment = 0;
    double spread = 0;
    for (int i = 0; i < READINGS; i++) {
        bare_cycle(env, stride);
        double offset = (i - (READINGS - 1) / 2.0) * (double)stride;
        moment += offset * rss();
        spread += offset * offset;
    }
    return moment / spread > 128;
}

int main(int argc, char **argv)
{
    EXPECT(argc == 3);
    struct clleak_env env = bare_set_up();
    long cycles = strtol(argv[2], NULL, 10);
    if (strcmp(argv[1], "psleak") == 0)
        _Exit(psleak(&env, cycles));
    if (strcmp(argv[1], "regrtest") == 0)
        _Exit(regrtest(&env, cycles));
    EXPECT(strcmp(argv[1], "rss-line") == 0);
    _Exit(rss_line(&env, cycles));
}
