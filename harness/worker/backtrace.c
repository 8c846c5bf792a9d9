#include "worker/backtrace.h"

#include <signal.h>
#include <sys/mman.h>
#include <unwind.h>

#include "probe/library.h"
#include "probe/sites.h"

static struct wire_backtrace *shared;

/* A driver's own handler may come between the fault and this one, so the outermost signal counts. */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *was_interrupted)
{
    int is_exact = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &is_exact);
    if (is_exact)
        shared->depth = 0;
    *(bool *)was_interrupted |= is_exact;
    if (address && *(bool *)was_interrupted)
        shared->frames[shared->depth++] = address - !is_exact;
    return address && shared->depth < WIRE_BACKTRACE_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* The first is the worker itself. */
static void add_modules(void)
{
    struct wire_trace *all =
        mmap(NULL, sizeof *all, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (all == MAP_FAILED)
        return;
    library_update_list(all);
    for (uint32_t i = 0; i < all->module_count && shared->module_count < WIRE_BACKTRACE_MODULES; i++) {
        bool is_used = i == 0;
        for (uint32_t frame = 0; frame < shared->depth; frame++)
            is_used |=
                shared->frames[frame] >= all->modules[i].start && shared->frames[frame] < all->modules[i].end;
        if (is_used)
            shared->modules[shared->module_count++] = all->modules[i];
    }
}

static void take_backtrace(int number)
{
    static atomic_flag is_taken = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_taken))
        pause();
    strncat(shared->call, current_call ? current_call : "", sizeof shared->call - 1);
    _Unwind_Backtrace(add_frame, &(bool){false});
    add_modules();
    signal(number, SIG_DFL);
    raise(number);
}

void backtrace_prepare(struct wire_backtrace *backtrace)
{
    /* For a crash that is the overflow of the main thread's stack. */
    static char spare_stack[1 << 16];
    shared = backtrace;
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    struct sigaction action = {.sa_handler = take_backtrace, .sa_flags = SA_ONSTACK};
    /* Blocked, so that a fault in the handler ends the process. */
    sigfillset(&action.sa_mask);
    const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, WIRE_HANG_SIGNAL};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaction(numbers[i], &action, NULL);
}
