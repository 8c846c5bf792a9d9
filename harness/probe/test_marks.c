/* The probe's part of --per-test. What is made during a test gets sites of that test's own, so that clleak
 * can read from them what each test has left. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>

#include "probe/heap/blocks.h"
#include "probe/heap/kinds.h"
#include "probe/heap/tallies.h"
#include "probe/opencl/entries.h"
#include "probe/opencl/ledger.h"
#include "probe/scan/last_stack.h"
#include "probe/scan/schedule.h"
#include "probe/sites.h"
#include "probe/watch.h"

/* A driver makes its record of an object or a command first. A call that goes on may be compiling. */
enum {
    BLOCKS_TO_FOLLOW_IN_A_CALL = 32
};

static bool is_wanted;
static struct {
    struct wire_watch *watch;
    atomic_bool has_marks, awaits_exit, has_exited;
    uint32_t paused_test;
} state;

static void scan(enum scan_scope scope)
{
    watch_send_mark(MARK_SCAN, "", schedule_scan_what_is_left(scope), 0);
}

__attribute__((noinline)) static void look_for_the_last_time(void)
{
    blocks_follow_programs(false);
    entries_at_start_of_call = NULL;
    if (watch_send_mark(MARK_PROCESS_EXITS, "", 0, 0) == ANSWER_YES)
        scan(state.has_marks ? SCAN_ENDED_TESTS : SCAN_WHOLE_PROGRAM);
}

static void at_exit(void *unused)
{
    if (!state.watch || atomic_exchange(&state.has_exited, true))
        return;
    last_stack_wipe_below();
    look_for_the_last_time();
}

static void at_exit_of_process(void)
{
    at_exit(NULL);
}

/* What C++ calls for a thread's objects. */
int add_thread_destructor(void (*function)(void *), void *argument,
                          void *library) __asm__("__cxa_thread_atexit_impl");

/* The destructors of the first thread come before all else that exit runs, and so before static objects drop
 * their pointers. */
static void await_exit(void)
{
    if (atomic_exchange(&state.awaits_exit, true))
        return;
    inside_probe = true;
    if (syscall(SYS_gettid) == getpid())
        add_thread_destructor(at_exit, NULL, &state);
    atexit(at_exit_of_process);
    inside_probe = false;
}

static void before_call(enum function_index call)
{
    if (state.has_marks) {
        bool is_followed = current_test && !function_is_about_programs(&functions[call]);
        blocks_to_follow_in_call = is_followed ? BLOCKS_TO_FOLLOW_IN_A_CALL : 0;
        return;
    }
    /* The process is one test. An interpreter's own blocks are not, and it drops many as it ends. */
    if (!state.watch && (state.watch = watch_join())) {
        is_test_thread = true;
        await_exit();
        blocks_follow_programs(!state.watch->is_python);
        entries_at_start_of_call = state.watch->is_python ? NULL : last_stack_save;
    }
}

static void run_test(uint32_t test)
{
    current_test = test;
    blocks_follow_programs(test != 0);
}

static uint32_t end_test(const char *name, uint32_t ending)
{
    uint32_t ended = current_test;
    run_test(0);
    uint32_t answer = watch_send_mark(MARK_TEST_ENDS, name, ending, 0);
    ledger_lock();
    sites_recycle(ended);
    ledger_unlock();
    if (!state.watch->is_python)
        last_stack_save();
    return answer;
}

static uint32_t take_mark(enum test_mark mark, const char *name, uint32_t value)
{
    if (!state.has_marks) {
        state.has_marks = true;
        kinds_stop_promoting();
        entries_at_start_of_call = NULL;
        run_test(0);
        await_exit();
    }
    switch (mark) {
    case MARK_TEST_BEGINS:
        run_test(0);
        is_test_thread = true;
        run_test(watch_send_mark(mark, name, value, site_here(SITE_MARK, 0, 0)));
        return ANSWER_NO;
    case MARK_TEST_ENDS:
        return end_test(name, value);
    case MARK_TEST_PAUSES:
        state.paused_test = current_test;
        run_test(0);
        return ANSWER_NO;
    case MARK_TEST_RESUMES:
        run_test(state.paused_test);
        return ANSWER_NO;
    case MARK_SCAN:
        return ANSWER_YES;
    default:
        return watch_send_mark(mark, name, value, 0);
    }
}

__attribute__((noinline)) static uint32_t hear_mark(enum test_mark mark, const char *name, uint32_t value)
{
    int callers_errno = errno;
    if (is_wanted && !state.watch)
        state.watch = watch_join();
    uint32_t answer = state.watch ? take_mark(mark, name, value) : 0;
    if (answer == ANSWER_YES && (mark == MARK_TEST_ENDS || mark == MARK_SCAN))
        scan(SCAN_ENDED_TESTS);
    errno = callers_errno;
    return answer;
}

/* Called through clleak/test.h, and by the plugin for pytest. */
PROBE_EXPORT int clleak_mark(int mark, const char *name, int value);
PROBE_EXPORT int clleak_mark(int mark, const char *name, int value)
{
    /* Before any frame of the probe's lies over what the test has left below its caller. */
    if (mark == MARK_TEST_ENDS)
        last_stack_wipe_below();
    return (int)hear_mark((enum test_mark)mark, name ? name : "", (uint32_t)value);
}

static void start_over_in_child(void)
{
    memset(&state, 0, sizeof state);
    run_test(0);
    entries_at_start_of_call = NULL;
    last_stack_forget();
}

static void append_to_variable(const char *name, char separator, const char *entry)
{
    const char *old = getenv(name);
    char *value;
    if (!old || !*old) {
        setenv(name, entry, true);
    } else if (!strstr(old, entry) && asprintf(&value, "%s%c%s", old, separator, entry) > 0) {
        setenv(name, value, true);
        free(value);
    }
}

__attribute__((constructor)) static void start(void)
{
    const char *plugin_folder = getenv(TESTS_VARIABLE);
    if (!plugin_folder)
        return;
    int programs_errno = errno;
    is_wanted = true;
    watch_before_call = before_call;
    tallies_at_end_of_thread = last_stack_wipe_thread;
    pthread_atfork(NULL, NULL, start_over_in_child);
    /* Only now, since a script that starts Python may set either variable anew. */
    if (dlsym(RTLD_DEFAULT, "Py_GetVersion")) {
        append_to_variable("PYTHONPATH", ':', plugin_folder);
        append_to_variable("PYTEST_PLUGINS", ',', TESTS_PYTEST_PLUGIN);
    }
    dlerror();
    errno = programs_errno;
}
