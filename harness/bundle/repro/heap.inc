#define repro_read() ((double)repro_heap)
/* Valgrind, and allocators that serve C++ new themselves, get past the count. */
static int repro_can_read(void)
{
    void *(*allocate)(size_t) =
        (void *(*)(size_t))dlsym(RTLD_DEFAULT, sizeof(size_t) == 8 ? "_Znwm" : "_Znwj");
    long long before = repro_heap;
    return (allocate ? allocate : (void *(*)(size_t))dlsym(RTLD_DEFAULT, "malloc"))(1 << 20) &&
           repro_heap - before > 1 << 19;
}
