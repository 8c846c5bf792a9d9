#include "probe/resident.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "probe/system.h"

static int source_fd = -1;
static const char *figure_follows;
static int64_t bytes_per_unit;

int64_t resident_read(void)
{
    char text[256];
    ssize_t length = pread(source_fd, text, sizeof text - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    const char *label = strstr(text, figure_follows);
    int64_t bytes = label ? strtoll(label + strlen(figure_follows), NULL, 10) * bytes_per_unit : 0;
    return bytes > 0 ? bytes : -1;
}

static int64_t measure_step(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    enum {
        MOST_PAGES = 4096,
        STEPS_TO_SEE = 4
    };
    char *pages = mmap(NULL, MOST_PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return 0;
    int64_t smallest = 0;
    int64_t before = resident_read();
    for (size_t i = 0, steps = 0; i < MOST_PAGES && steps < STEPS_TO_SEE; i++) {
        pages[i * page] = 1;
        int64_t after = resident_read();
        if (after > before && (steps++ == 0 || after - before < smallest))
            smallest = after - before;
        before = after;
    }
    munmap(pages, MOST_PAGES * page);
    return smallest;
}

void resident_close(bool fd_is_still_ours)
{
    if (source_fd >= 0 && fd_is_still_ours)
        close(source_fd);
    source_fd = -1;
}

static void use_source(const char *path, const char *label, int64_t unit)
{
    resident_close(true);
    source_fd = fd_move_aside(open(path, O_RDONLY | O_CLOEXEC));
    figure_follows = label;
    bytes_per_unit = unit;
}

static void use_quick_source(void)
{
    use_source("/proc/self/statm", " ", sysconf(_SC_PAGESIZE));
}

int64_t resident_read_anew(void)
{
    use_source("/proc/thread-self/statm", " ", sysconf(_SC_PAGESIZE));
    return resident_read();
}

int64_t resident_open(char *reason, size_t size)
{
    /* Huge pages would turn the figure into steps of 2 MiB. */
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);

    use_quick_source();
    int64_t step = measure_step();
    if (step == 0)
        snprintf(reason, size, "/proc/self/statm %s",
                 source_fd < 0 ? "cannot be read" : "did not move when pages were touched");
    return step;
}

int64_t resident_prefer_exact(int64_t step)
{
    if (step <= sysconf(_SC_PAGESIZE))
        return step;
    use_source("/proc/self/smaps_rollup", "\nRss:", 1024);
    int64_t exact_step = source_fd < 0 ? 0 : measure_step();
    if (exact_step > 0 && exact_step < step)
        return exact_step;
    use_quick_source();
    return step;
}
