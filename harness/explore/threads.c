/* Keeps several screening workers busy at once, with a thread to wait for each. */
#include "explore/searcher.h"

/* A thread holds it except while it waits for its worker, so no other code has to be safe for threads. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

struct screening_thread {
    struct searcher *searcher;
    struct screener *screener;
    screener_task *task;
    pthread_t id;
    bool has_started;
};

void searcher_share_out_rows(struct searcher *searcher)
{
    struct row_state *rows = searcher->rows.items;
    for (size_t i = 0, subjects = 0; i < searcher->rows.count; i++) {
        subjects += i > 0 && rows[i].row->subject != rows[i - 1].row->subject;
        rows[i].screener = searcher->screeners.items[subjects % searcher->screeners.count];
    }
}

/* A worker dies with the thread that started it, so it is stopped here. */
static void *do_task(void *given)
{
    const struct screening_thread *thread = given;
    pthread_mutex_lock(&lock);
    screener_set_lock(thread->screener, &lock);
    screener_stop(thread->screener);
    thread->task(thread->searcher, thread->screener);
    screener_stop(thread->screener);
    screener_set_lock(thread->screener, NULL);
    pthread_mutex_unlock(&lock);
    return NULL;
}

void searcher_use_all_screeners(struct searcher *searcher, screener_task *task)
{
    size_t count = searcher->screeners.count;
    struct screening_thread *threads = arena_alloc(searcher->arena, count * sizeof *threads);
    for (size_t i = 0; i < count; i++) {
        threads[i] = (struct screening_thread){searcher, searcher->screeners.items[i], .task = task};
        threads[i].has_started = i > 0 && pthread_create(&threads[i].id, NULL, do_task, &threads[i]) == 0;
    }
    for (size_t i = 0; i < count; i++)
        if (threads[i].has_started)
            pthread_join(threads[i].id, NULL);
        else
            do_task(&threads[i]);
}
