/* The rest of this file cycles the case and watches the process's memory.
 *
 * Usage: ./repro [DEVICE [CYCLES]]
 *   DEVICE is an index, or part of a device's or platform's name. "-" is the device of the report.
 * Exit status: 1 if memory grows (or the case hangs), 0 if not, 2 on an error, 77 if it cannot tell. */
#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Live heap is counted in front of the allocator, because RSS can hide a leak. */

static atomic_llong repro_live_bytes;

#define REPRO_NEXT(name)                                                                                     \
    static __typeof__(name) *next;                                                                           \
    if (!next)                                                                                               \
    *(void **)&next = dlsym(RTLD_NEXT, #name)

static void *repro_count(void *block)
{
    repro_live_bytes += (long long)malloc_usable_size(block);
    return block;
}

void *malloc(size_t size)
{
    REPRO_NEXT(malloc);
    return repro_count(next(size));
}

void *calloc(size_t count, size_t size)
{
    /* An older dlsym asks for memory itself, and does without. */
    static volatile int looking_up;
    static void *(*next)(size_t, size_t);
    if (!next && !looking_up++)
        *(void **)&next = dlsym(RTLD_NEXT, "calloc");
    return next ? repro_count(next(count, size)) : NULL;
}

void *realloc(void *block, size_t size)
{
    REPRO_NEXT(realloc);
    long long old_size = (long long)malloc_usable_size(block);
    void *moved = repro_count(next(block, size));
    repro_live_bytes -= moved || size == 0 ? old_size : 0;
    return moved;
}

void *memalign(size_t alignment, size_t size)
{
    REPRO_NEXT(memalign);
    return repro_count(next(alignment, size));
}

void *aligned_alloc(size_t alignment, size_t size)
{
    REPRO_NEXT(aligned_alloc);
    return repro_count(next(alignment, size));
}

void *valloc(size_t size)
{
    return memalign((size_t)sysconf(_SC_PAGESIZE), size);
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    REPRO_NEXT(posix_memalign);
    int failure = next(block, alignment, size);
    repro_count(failure ? NULL : *block);
    return failure;
}

void free(void *block)
{
    if (!block)
        return;
    REPRO_NEXT(free);
    repro_live_bytes -= (long long)malloc_usable_size(block);
    next(block);
}

/* Valgrind, and allocators that serve C++ new themselves, get past the count. */
static int repro_heap_is_counted(void)
{
    void *(*allocate)(size_t);
    *(void **)&allocate = dlsym(RTLD_DEFAULT, sizeof(size_t) == 8 ? "_Znwm" : "_Znwj");
    if (!allocate)
        *(void **)&allocate = dlsym(RTLD_DEFAULT, "malloc");
    long long before = repro_live_bytes;
    return allocate(40000) && repro_live_bytes - before >= 40000;
}

/* Each metric; negative if it cannot be read. */

static double repro_statm_bytes(int field)
{
    char text[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file)
        return -1;
    char *at = fgets(text, sizeof text, file);
    fclose(file);
    double pages = -1;
    for (int i = 0; at && i <= field; i++)
        pages = strtod(at, &at);
    return pages * (double)sysconf(_SC_PAGESIZE);
}

/* RSS as if every mapping of up to 128 MiB were fully resident. A ring that fills does not raise this. */
static double repro_rss_bound(void)
{
    FILE *file = fopen("/proc/self/smaps", "r");
    if (!file)
        return -1;
    double total = 0;
    double size = 0;
    char line[4400];
    while (fgets(line, sizeof line, file)) {
        if (*line < 'A' || *line > 'Z')
            size = strstr(line, " ---") ? -1 : 0;
        if (strncmp(line, "Size:", 5) == 0 && size == 0)
            size = strtod(line + 5, NULL);
        if (strncmp(line, "Rss:", 4) == 0 && size > 0)
            total += size <= 128 * 1024 ? size : strtod(line + 4, NULL);
    }
    fclose(file);
    return total * 1024;
}

static double repro_count_lines(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return -1;
    double lines = 0;
    for (int character; (character = getc_unlocked(file)) != EOF;)
        lines += character == '\n';
    fclose(file);
    return lines;
}

static double repro_count_entries(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return -1;
    double count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

static double repro_read(const char *metric)
{
    if (strcmp(metric, "heap") == 0)
        return (double)repro_live_bytes;
    if (strcmp(metric, "rss") == 0 || strcmp(metric, "mapped") == 0)
        return repro_statm_bytes(strcmp(metric, "rss") == 0);
    if (strcmp(metric, "mappings") == 0)
        return repro_count_lines("/proc/self/maps");
    if (strcmp(metric, "fds") == 0)
        return repro_count_entries("/proc/self/fd");
    return strcmp(metric, "threads") == 0 ? repro_count_entries("/proc/self/task") : -1;
}

/* What the case needs of its surroundings. */

void clleak_fail(const char *file, int line, cl_int status, const char *what)
{
    fprintf(stderr, "%s:%d: %s (status %d)\n", file, line, what, status);
    _exit(2);
}

void clleak_skip(const char *reason)
{
    fprintf(stderr, "this device cannot run the case: %s\n", reason);
    _exit(77);
}

static void repro_on_alarm(int number)
{
    static const char message[] = "HANG: the case makes no progress\n";
    _exit(write(STDOUT_FILENO, message, sizeof message - 1) > 0 ? 1 : 2);
}

/* How well a device fits what was asked for; negative if not at all. */
static int repro_fit(const char *wanted, int index, const char *platform, const char *device)
{
    if (!wanted)
        return 2 * (strcmp(platform, repro_platform) == 0) + (strcmp(device, repro_device) == 0);
    if (strlen(wanted) <= 2 && wanted[strspn(wanted, "0123456789")] == '\0')
        return strtol(wanted, NULL, 10) == index ? 0 : -1;
    return strcasestr(platform, wanted) || strcasestr(device, wanted) ? 0 : -1;
}

static struct clleak_env repro_open(const char *wanted)
{
    enum {
        MOST = 64
    };
    struct clleak_env env = {.scratch_folder = "."};
    cl_platform_id platforms[MOST];
    cl_uint platform_count = 0;
    CHECK(clGetPlatformIDs(MOST, platforms, &platform_count));
    int index = 0;
    int best = -1;
    char chosen[1600] = "";
    for (cl_uint p = 0; p < platform_count && p < MOST; p++) {
        cl_device_id devices[MOST];
        cl_uint count = 0;
        clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST, devices, &count);
        for (cl_uint d = 0; d < count && d < MOST; d++, index++) {
            char names[3][512] = {""};
            clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof *names - 1, names[0], NULL);
            clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof *names - 1, names[1], NULL);
            clGetDeviceInfo(devices[d], CL_DRIVER_VERSION, sizeof *names - 1, names[2], NULL);
            int fit = repro_fit(wanted, index, names[0], names[1]);
            if (fit > best) {
                best = fit;
                env.platform = platforms[p];
                env.device = devices[d];
                snprintf(chosen, sizeof chosen, "%s %s on %s", names[0], names[2], names[1]);
            }
        }
    }
    if (best < 0)
        clleak_fail(__FILE__, __LINE__, CL_DEVICE_NOT_FOUND, "no such device");
    puts(chosen);

    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)env.platform, 0};
    cl_int status;
    env.context = clCreateContext(properties, 1, &env.device, NULL, NULL, &status);
    CHECK(status);
    env.queue = clleak_create_queue(&env, 0);
    return env;
}

enum {
    REPRO_PARTS = 8
};

/* Runs an eighth of the cycles, and returns the metric's floor: drivers free in batches. */
static double repro_run_part(struct clleak_env *env, cl_uint cycles)
{
    cl_uint cycles_a_reading = strcmp(repro_metric, "heap") == 0 ? 1 : cycles / 32 + 1;
    double floor = 1e300;
    for (cl_uint i = 0; i < cycles; i++) {
        env->cycle++;
        alarm(repro_seconds_to_hang);
        clleak_case.cycle(env);
        double value = i % cycles_a_reading == 0 ? repro_read(repro_metric) : floor;
        floor = value < floor ? value : floor;
    }
    printf("%10u %14.0f %14.0f %9.0f %6.0f %8.0f\n", env->cycle, repro_read("heap"), repro_read("rss"),
           repro_read("mappings"), repro_read("fds") - 1, repro_read("threads"));
    return floor;
}

/* A leak grows over the second quarter and over the second half, and a cache or a one-off step does not. */
static int repro_decide(const double floors[REPRO_PARTS], const double bounds[REPRO_PARTS],
                        cl_uint part_length)
{
    double earlier = (floors[3] - floors[1]) / (2.0 * part_length);
    double later = (floors[7] - floors[3]) / (4.0 * part_length);
    int grows = earlier > repro_threshold && later > repro_threshold;
    int is_bounded =
        grows && bounds[3] > 0 && (bounds[7] - bounds[3]) / (4.0 * part_length) <= repro_threshold;
    printf("%s: %s changes by %+.3g a cycle, then by %+.3g%s\n", grows && !is_bounded ? "LEAK" : "no leak",
           repro_metric, earlier, later, is_bounded ? ", but only inside mappings of fixed size" : "");
    return grows && !is_bounded;
}

int main(int argc, char **argv)
{
    unsigned long cycles = argc > 2 ? strtoul(argv[2], NULL, 10) : repro_cycles;
    if (argc > 3 || cycles < REPRO_PARTS || (argc > 1 && argv[1][0] == '-' && argv[1][1])) {
        fprintf(stderr, "usage: %s [DEVICE [CYCLES]], with at least %d cycles\n", argv[0], REPRO_PARTS);
        return 2;
    }
#ifdef REPRO_NO_EXECUTE
    clleak_no_execute = 1;
#endif
    setvbuf(stdout, NULL, _IONBF, 0);
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    signal(SIGALRM, repro_on_alarm);
    alarm(repro_seconds_to_hang);
    for (size_t i = 0; i < sizeof clleak_case.parameters / sizeof *clleak_case.parameters; i++)
        if (clleak_case.parameters[i].value)
            *clleak_case.parameters[i].value = repro_parameters[i];
    struct clleak_env env = repro_open(argc > 1 && strcmp(argv[1], "-") != 0 ? argv[1] : NULL);
    int can_tell =
        strcmp(repro_metric, "heap") == 0 ? repro_heap_is_counted() : repro_read(repro_metric) >= 0;
    if (clleak_case.setup)
        clleak_case.setup(&env);

    printf("%10s %14s %14s %9s %6s %8s\n", "cycle", "heap bytes", "rss bytes", "mappings", "fds", "threads");
    cl_uint part_length = (cl_uint)((cycles + REPRO_PARTS - 1) / REPRO_PARTS);
    double floors[REPRO_PARTS];
    double bounds[REPRO_PARTS];
    for (int part = 0; part < REPRO_PARTS; part++) {
        floors[part] = repro_run_part(&env, part_length);
        bounds[part] = strcmp(repro_metric, "rss") == 0 ? repro_rss_bound() : -1;
    }

    /* A leak is decided before teardown, which may free what leaked or crash on it. */
    if (*repro_metric && !can_tell) {
        printf("This program cannot read '%s' here. %s\n", repro_metric, repro_how_to_watch);
        _exit(77);
    }
    if (*repro_metric)
        _exit(repro_decide(floors, bounds, part_length));
    if (clleak_case.teardown)
        clleak_case.teardown(&env);
    CHECK(clReleaseCommandQueue(env.queue));
    CHECK(clReleaseContext(env.context));
    puts("no crash and no hang");
    _exit(0);
}
