#include "probe/own_memory.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Tables double and the block map grows by a quarter, so a terabyte takes fewer. */
enum {
    MOST_PIECES = 256
};

static struct {
    _Atomic uintptr_t start;
    _Atomic size_t size;
} pieces[MOST_PIECES];
static _Atomic int64_t own_count;
static _Atomic(_Atomic int64_t *) bytes_in_use = &own_count;

static bool add_piece(void *memory, size_t size)
{
    for (size_t i = 0; i < MOST_PIECES; i++) {
        if (atomic_compare_exchange_strong(&pieces[i].start, &(uintptr_t){0}, (uintptr_t)memory)) {
            pieces[i].size = size;
            *bytes_in_use += (int64_t)size;
            return true;
        }
    }
    return false;
}

void *own_memory_take(size_t size)
{
    int callers_errno = errno;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size = (size + page - 1) / page * page;
    /* Straight from the kernel: this may run inside a malloc that another library's mmap has called. */
    void *memory = (void *)syscall(SYS_mmap, NULL, size, (long)(PROT_READ | PROT_WRITE),
                                   (long)(MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE), -1L, 0L);
    bool is_taken = memory != MAP_FAILED && add_piece(memory, size);
    if (memory != MAP_FAILED && !is_taken)
        syscall(SYS_munmap, memory, size);
    errno = callers_errno;
    return is_taken ? memory : NULL;
}

void own_memory_give_back(void *memory)
{
    for (size_t i = 0; memory && i < MOST_PIECES; i++) {
        if (pieces[i].start != (uintptr_t)memory)
            continue;
        size_t size = atomic_exchange(&pieces[i].size, 0);
        pieces[i].start = 0;
        *bytes_in_use -= (int64_t)size;
        syscall(SYS_munmap, memory, size);
        return;
    }
}

int64_t own_memory_bytes(void)
{
    return *bytes_in_use;
}

void own_memory_count_in(_Atomic int64_t *count)
{
    count = count ? count : &own_count;
    *count = *bytes_in_use;
    bytes_in_use = count;
}

struct address_range own_memory_from(uintptr_t address)
{
    struct address_range lowest = {UINTPTR_MAX, UINTPTR_MAX};
    for (size_t i = 0; i < MOST_PIECES; i++) {
        struct address_range piece = {pieces[i].start, pieces[i].size};
        piece.end += piece.start;
        if (piece.start && piece.end > address && piece.start < lowest.start)
            lowest = piece;
    }
    return lowest;
}
