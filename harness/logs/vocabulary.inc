/* The words of labels, in any letter case. A blank follows each. */
static const struct entry {
    unsigned words;
    const char *text;
} vocabulary[] = {
    {WORD_RESIDENT | WORD_PREFERRED, "rss res rsz resident vmrss rssize rmem "},
    {WORD_RESIDENT, "pss uss working ws workingset wss footprint "},
    {WORD_RESIDENT | WORD_PART, "maxrss vmhwm "},
    {WORD_DEVICE, "vram fb gpumem gmem hbm "},
    {WORD_CARD, "gpu cuda card device xpu "},
    {WORD_HOST, "host system sysmem "},
    {WORD_HOST | WORD_OTHER, "cpu "},
    {WORD_HOST | WORD_MEMORY, "ram physical phys "},
    {WORD_HEAP, "heap malloc "},
    {WORD_MAPPED, "vsz vsize virt virtual vms vmsize vmem vss address "},
    {WORD_MAPPED | WORD_PART, "mapped vmpeak "},
    {WORD_MEMORY, "mem memory "},
    {WORD_ALLOCATED, "alloc allocated "},
    {WORD_USED, "used usage use using uses inuse current cur now real consumption consumed "},
    {WORD_FREE, "free unused remaining left "},
    {WORD_FREE | WORD_PREFERRED, "avail available "},
    {WORD_PART | WORD_SUMMARY, "total sum average avg mean "},
    {WORD_PART, "peak max maximum minimum hwm high highest reserved committed commit cache cached buff "
                "buffers shared shr "
                "shmem anon file dirty clean active inactive wired idle sys external private slab stack "
                "vmalloc huge cma "
                "leaked bar sz initial baseline "},
    {WORD_NEVER,
     "delta diff difference change changed growth grew grown gain gained increase increased decrease "
     "decreased "
     "freed released saved totalalloc cumulative limit quota capacity threshold request requests "
     "requested percent percentage pct perc pmem ratio util utilization utilisation rate per bandwidth "
     "throughput speed count num number allocations faults swap swapped swpd clocks temp temperature mhz "
     "hz "},
    {WORD_OTHER, "io net network disk read write written sent received rx tx download downloaded upload "
                 "uploaded loss acc "
                 "accuracy lr fps load power pwr threads fds mappings objects pids ppid tid uid gid tgid "
                 "pgid sid port pri "
                 "pr ni year latency duration took nanoseconds "},
    {WORD_COUNTER,
     "i n no iter iters iteration iterations step steps round cycle frame batch loop run pass sample "
     "id "},
    {WORD_COUNTER | WORD_CARD_KEY, "index idx "},
    {WORD_NAME | WORD_CARD_KEY, "uuid bus "},
    {WORD_COUNTER | WORD_EPOCH, "epoch "},
    {WORD_WHEN, "before "},
    {WORD_WHEN | WORD_PREFERRED, "after "},
    {WORD_PID, "pid "},
    {WORD_NAME, "name names process proc container pod service instance metric worker rank "},
    {WORD_NAME | WORD_COMMAND | WORD_OF_PS, "command cmd args "},
    {WORD_NAME | WORD_OF_PS, "comm "},
    {WORD_OF_PS | WORD_OTHER, "tty stat minflt "},
    {WORD_TIME, "time datetime date t ts "},
    {WORD_TIME | WORD_WALL_TIME, "timestamp elapsed "},
    {WORD_TIME | WORD_WALL_TIME | WORD_SECONDS, "etime etimes "},
    {WORD_TIME | WORD_SECONDS, "seconds "},
    {WORD_TIME | WORD_MINUTES, "minutes "},
    {WORD_PART | WORD_MINUTES, "min "},
    {WORD_SECONDS, "s sec secs "},
    {WORD_MILLISECONDS, "ms "},
    {WORD_PLAIN, "size set space "},
    {WORD_FILLER, "is was of in the to at info debug warn warning trace "},
};
