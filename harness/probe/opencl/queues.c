#include "probe/opencl/queues.h"

#include "probe/sites.h"
#include "probe/table.h"

enum {
    MOST_AWAITED_QUEUES = 8,
    MOST_PENDING_SITES = 16,
    NUMBER_BITS = 36
};

/* Once this queue has got to `number`, another has got to `awaited_number`. */
struct dependency {
    uint64_t number;
    uint64_t awaited_number;
};

/* The oldest is kept as well, or a program that always runs ahead would never resolve any. */
struct awaited_queue {
    uintptr_t queue;
    struct dependency oldest, newest;
};

struct queue {
    uintptr_t handle;
    uint64_t enqueued, awaited, proven; /* command numbers */
    struct pending_site {
        uint32_t site, count;
    } pending[MOST_PENDING_SITES]; /* of the commands that are not awaited */
    uintptr_t user_event;          /* the latest that a command waits for, and that command */
    uint64_t behind_user_event;
    bool out_of_order;
    bool released;
    struct awaited_queue awaits[MOST_AWAITED_QUEUES];
};

static struct table queues = {.record_size = sizeof(struct queue)};
static struct wire_commands totals;
static uint64_t queues_ever_created;

static void advance(uint64_t *mark, uint64_t number, int64_t *total)
{
    if (number > *mark) {
        *total -= (int64_t)(number - *mark);
        *mark = number;
    }
}

static void forget_if_done(struct queue *queue)
{
    if (queue->released && queue->awaited == queue->enqueued) {
        advance(&queue->proven, queue->enqueued, &totals.unproven);
        table_remove(&queues, queue);
    }
}

static void count_at(uint32_t index, int64_t commands)
{
    struct wire_site *site = site_of_references(index);
    if (!site)
        return;
    site->live.count += commands;
    site->floor.count = site->live.count < site->floor.count ? site->live.count : site->floor.count;
    if (commands > 0)
        site_note_rise(site, commands);
}

/* Where a loop has too many lines, the last that fits stands for the others. */
static void add_pending(struct queue *queue, uint32_t site)
{
    struct pending_site *place = queue->pending;
    while (place < queue->pending + MOST_PENDING_SITES - 1 && place->count > 0 && place->site != site)
        place++;
    place->site = place->count > 0 ? place->site : site;
    place->count++;
    count_at(place->site, 1);
}

/* The order of the commands is not kept, so each site loses its share. */
static void remove_pending(struct queue *queue, uint64_t ended)
{
    uint64_t left = queue->enqueued - queue->awaited;
    for (size_t i = 0; i < MOST_PENDING_SITES && ended > 0 && left > 0; i++) {
        struct pending_site *place = &queue->pending[i];
        uint64_t share = (place->count * ended + left - 1) / left;
        share = share < place->count ? share : place->count;
        left -= place->count < left ? place->count : left;
        ended -= share < ended ? share : ended;
        place->count -= (uint32_t)share;
        count_at(place->site, -(int64_t)share);
    }
}

/* Takes the dependency that `number` has resolved, if any. */
static struct ticket resolve(struct awaited_queue *other, uint64_t number)
{
    struct ticket ended = {other->queue, 0};
    if (other->queue && other->newest.number <= number) {
        ended.number = other->newest.awaited_number;
        other->queue = 0;
    } else if (other->queue && other->oldest.number <= number) {
        ended.number = other->oldest.awaited_number;
        other->oldest = other->newest;
    }
    return ended;
}

/* Recurses along dependencies, each of which is used up on the way. */
static void reach(struct ticket command, bool proves_all) // NOLINT(misc-no-recursion)
{
    struct queue *queue = table_find(&queues, command.queue);
    if (!queue || command.number > queue->enqueued)
        return;
    if (command.number > queue->awaited)
        remove_pending(queue, command.number - queue->awaited);
    advance(&queue->awaited, command.number, &totals.unawaited);
    if (proves_all)
        advance(&queue->proven, command.number, &totals.unproven);

    struct ticket ended[MOST_AWAITED_QUEUES];
    for (size_t i = 0; i < MOST_AWAITED_QUEUES; i++)
        ended[i] = resolve(&queue->awaits[i], command.number);
    forget_if_done(queue);
    for (size_t i = 0; i < MOST_AWAITED_QUEUES; i++)
        if (ended[i].number)
            queues_command_ended(ended[i], proves_all);
}

void queues_command_ended(struct ticket command, bool proven) // NOLINT(misc-no-recursion)
{
    struct queue *queue = command.number ? table_find(&queues, command.queue) : NULL;
    if (!queue)
        return;
    /* Out of order, the end of a command proves nothing about those before it. */
    if (proven && queue->out_of_order && queue->proven < command.number && queue->proven < queue->enqueued)
        advance(&queue->proven, queue->proven + 1, &totals.unproven);
    reach(command, proven && !queue->out_of_order);
}

void queues_finished(uintptr_t handle)
{
    const struct queue *queue = table_find(&queues, handle);
    if (queue)
        reach((struct ticket){handle, queue->enqueued}, true);
}

void queues_created(uintptr_t handle, bool out_of_order)
{
    /* A driver reuses a queue's address only when all its commands have ended. */
    queues_finished(handle);
    struct queue *queue = table_insert(&queues, handle);
    /* No two queues share numbers, so an event that outlives its queue says nothing about a new one. */
    uint64_t first = ++queues_ever_created << NUMBER_BITS;
    if (queue)
        *queue = (struct queue){handle, first, first, first, .out_of_order = out_of_order};
}

void queues_released(uintptr_t handle)
{
    struct queue *queue = table_find(&queues, handle);
    if (queue) {
        queue->released = true;
        forget_if_done(queue);
    }
}

struct ticket queues_enqueued(uintptr_t handle)
{
    struct queue *queue = table_find(&queues, handle);
    if (!queue)
        return (struct ticket){0};
    if (sites_trace())
        add_pending(queue, site_here(SITE_COMMAND, 0, 0));
    totals.unawaited++;
    totals.unproven++;
    return (struct ticket){handle, ++queue->enqueued};
}

void queues_add_dependency(struct ticket command, struct ticket awaited)
{
    struct queue *queue = table_find(&queues, command.queue);
    if (!queue || !awaited.number || awaited.queue == command.queue)
        return;
    struct dependency dependency = {command.number, awaited.number};
    struct awaited_queue *unused = NULL;
    for (size_t i = 0; i < MOST_AWAITED_QUEUES; i++) {
        struct awaited_queue *other = &queue->awaits[i];
        if (other->queue == awaited.queue) {
            if (awaited.number > other->newest.awaited_number)
                other->newest = dependency;
            return;
        }
        if (!other->queue)
            unused = other;
    }
    if (unused)
        *unused = (struct awaited_queue){awaited.queue, dependency, dependency};
    else /* Rather miss a pile of commands than blame a program that does wait. */
        queues_command_ended(awaited, false);
}

void queues_add_user_event(struct ticket command, uintptr_t event)
{
    struct queue *queue = table_find(&queues, command.queue);
    if (queue) {
        queue->user_event = event;
        queue->behind_user_event = command.number;
    }
}

void queues_cancel(uintptr_t user_event)
{
    for (size_t slot = 0; slot < queues.capacity;) {
        struct queue *queue = table_slot(&queues, slot);
        if (!queue->handle || queue->user_event != user_event) {
            slot++;
            continue;
        }
        queue->user_event = 0;
        /* It proves nothing about earlier commands. The slot may hold another queue afterwards. */
        queues_command_ended((struct ticket){queue->handle, queue->behind_user_event},
                             queue->proven + 1 == queue->behind_user_event);
    }
}

struct wire_commands queues_read(void)
{
    return totals;
}

void queues_forget_sites(void)
{
    for (size_t slot = 0; slot < queues.capacity; slot++)
        memset(((struct queue *)table_slot(&queues, slot))->pending, 0,
               MOST_PENDING_SITES * sizeof(struct pending_site));
}
