#include "probe/opencl/ledger.h"

#include <pthread.h>

#include "probe/opencl/entries.h"
#include "probe/opencl/queues.h"
#include "probe/side_stack.h"
#include "probe/sites.h"
#include "probe/table.h"

struct held_object {
    uintptr_t handle;
    unsigned references : 31, is_lost : 1;
    uint16_t site;  /* where it was made, and all its references are counted */
    uint16_t visit; /* of that site */
    int64_t bytes;
    /* Of an event, until it is proven to have ended; a command buffer's queue. Other records end before it.
     */
    struct ticket command;
};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct wire_holdings own_holdings;
static struct wire_holdings *holdings = &own_holdings;
/* One table a type: an SVM block and its map share an address. */
static struct table tables[OBJECT_TYPE_COUNT] = {
#define OBJECT(identifier, ...)                                                                              \
    {.record_size = OBJECT_##identifier == OBJECT_EVENT || OBJECT_##identifier == OBJECT_COMMAND_BUFFER      \
                        ? sizeof(struct held_object)                                                         \
                        : offsetof(struct held_object, command)},
#define TYPE(...)
#include "wire/types.inc"
};

void ledger_lock(void)
{
    pthread_mutex_lock(&lock);
}

bool ledger_try_lock(void)
{
    return pthread_mutex_trylock(&lock) == 0;
}

void ledger_unlock(void)
{
    holdings->commands = queues_read();
    pthread_mutex_unlock(&lock);
}

/* Under the lock, so no locked instruction is needed. */
static void advance(_Atomic uint64_t *clock)
{
    atomic_store_explicit(clock, atomic_load_explicit(clock, memory_order_relaxed) + 1, memory_order_relaxed);
}

static void note_work(void)
{
    holdings->work++;
    advance(&program_work);
}

void ledger_count_in(struct wire_holdings *shared)
{
    shared = shared ? shared : &own_holdings;
    *shared = *holdings;
    holdings = shared;
}

void ledger_forget_sites(void)
{
    for (int type = 0; type < OBJECT_TYPE_COUNT; type++)
        for (size_t slot = 0; slot < tables[type].capacity; slot++)
            ((struct held_object *)table_slot(&tables[type], slot))->site = 0;
    queues_forget_sites();
}

static void count_at_site(const struct held_object *object, int64_t references, bool is_only_one)
{
    struct wire_site *site = site_of_references(object->site);
    if (!site)
        return;
    site->live.count += references;
    site->live.bytes += is_only_one ? references * object->bytes : 0;
    site->objects += is_only_one ? references : 0;
    site->most_objects = site->objects > site->most_objects ? site->objects : site->most_objects;
    site->floor.count = site->live.count < site->floor.count ? site->live.count : site->floor.count;
    if (references > 0) {
        site->taken += is_only_one;
        site->bytes_ever += is_only_one ? (uint64_t)object->bytes : 0;
        site_note_rise(site, 1);
    }
    site->scanned.is_distrusted |= object->is_lost;
}

/* Returns NULL when memory has run out. */
static struct held_object *hold(enum object_type type, const void *handle, size_t size)
{
    struct held_object *object = table_insert(&tables[type], (uintptr_t)handle);
    if (!object)
        return NULL;
    object->references += 1;
    if (object->references == 1) {
        object->site = (uint16_t)site_here(SITE_OBJECT, type, 0);
        object->bytes = (int64_t)size;
    }
    holdings->references[type]++;
    holdings->ever_taken[type]++;
    note_work();
    count_at_site(object, 1, object->references == 1);
    if (object->references == 1 && object->site)
        object->visit = (uint16_t)site_of_references(object->site)->rise.visits;
    return object;
}

static void CL_CALLBACK on_destroyed(cl_mem memory, void *site)
{
    site_add((uint32_t)(uintptr_t)site, 0, -1);
}

/* Released is not freed: only this callback shows that the runtime has let go too. */
static void watch_for_destruction(cl_mem memory)
{
    inside_probe = true;
    uint32_t site = site_here(SITE_UNDESTROYED, OBJECT_MEMORY, 0);
    if (site && api_below->clSetMemObjectDestructorCallback(memory, on_destroyed, (void *)(uintptr_t)site) ==
                    CL_SUCCESS)
        site_add(site, 0, 1);
    inside_probe = false;
}

struct size_question {
    cl_mem memory;
    size_t size;
};

static void ask_size(void *argument)
{
    struct size_question *question = argument;
    inside_probe = true;
    api_below->clGetMemObjectInfo(question->memory, CL_MEM_SIZE, sizeof question->size, &question->size,
                                  NULL);
    inside_probe = false;
}

static size_t size_of(cl_mem memory)
{
    struct size_question question = {memory, 0};
    side_stack_run(ask_size, &question);
    return question.size;
}

void ledger_created(enum object_type type, const void *handle, size_t size)
{
    if (!handle)
        return;
    if (entries_observer.created)
        entries_observer.created(type, handle);
    size_t asked = type == OBJECT_MAP ? 0 : size;
    /* An image's size follows from too many of its arguments. */
    if (type == OBJECT_MEMORY && size == 0 && sites_trace())
        size = size_of((cl_mem)handle);
    ledger_lock();
    holdings->buffer_bytes += (int64_t)asked;
    holdings->programs_made += type == OBJECT_PROGRAM;
    /* The events of commands do not come this way. */
    holdings->user_events_unset += type == OBJECT_EVENT;
    hold(type, handle, size);
    ledger_unlock();
    if (type == OBJECT_MEMORY && sites_trace() && sites_trace()->follows_destruction)
        watch_for_destruction((cl_mem)handle);
}

struct ledger_release ledger_before_release(enum object_type type, const void *handle)
{
    ledger_lock();
    struct held_object *object = table_find(&tables[type], (uintptr_t)handle);
    if (object) {
        holdings->references[type]--;
        advance(&program_activity);
        object->references -= 1;
        count_at_site(object, -1, object->references == 0);
        if (object->references == 0) {
            table_remove(&tables[type], object);
            if (type == OBJECT_QUEUE)
                queues_released((uintptr_t)handle);
        }
    }
    ledger_unlock();
    return (struct ledger_release){type, handle, object != NULL};
}

cl_int ledger_after_release(struct ledger_release release, cl_int status)
{
    if (status != CL_SUCCESS && release.was_held) {
        ledger_lock();
        hold(release.type, release.handle, 0);
        ledger_unlock();
    }
    return status;
}

cl_int ledger_after_retain(enum object_type type, const void *handle, cl_int status)
{
    if (status != CL_SUCCESS || !handle)
        return status;
    ledger_lock();
    struct held_object *object = table_find(&tables[type], (uintptr_t)handle);
    struct wire_site *retain =
        object && object->site ? site_of_references(site_here(SITE_RETAIN, type, object->site)) : NULL;
    if (retain)
        retain->taken++;
    /* An unknown handle came from a query, and is held from now on. Root devices alone have no count. */
    if (object || type != OBJECT_DEVICE)
        hold(type, handle, 0);
    ledger_unlock();
    return status;
}

cl_int ledger_after_command(struct enqueued command, cl_int status)
{
    if (status != CL_SUCCESS)
        return status;
    ledger_lock();
    note_work();
    advance(&program_activity);
    struct table *events = &tables[OBJECT_EVENT];
    struct ticket ticket = queues_enqueued((uintptr_t)command.queue);
    for (cl_uint i = 0; command.wait_list && i < command.wait_count; i++) {
        const struct held_object *awaited = table_find(events, (uintptr_t)command.wait_list[i]);
        if (awaited && awaited->command.number)
            queues_add_dependency(ticket, awaited->command);
        else if (awaited)
            queues_add_user_event(ticket, (uintptr_t)command.wait_list[i]);
    }
    if (command.blocks)
        queues_command_ended(ticket, true);
    struct held_object *event =
        command.event && *command.event ? hold(OBJECT_EVENT, *command.event, 0) : NULL;
    if (event && !command.blocks)
        event->command = ticket;
    ledger_unlock();
    return status;
}

bool ledger_before_freeing(cl_uint count, void **blocks)
{
    bool any_held = false;
    for (cl_uint i = 0; blocks && i < count; i++)
        any_held |= ledger_before_release(OBJECT_SVM_BLOCK, blocks[i]).was_held;
    return any_held;
}

void ledger_after_freeing(cl_uint count, void **blocks, bool any_held, cl_int status)
{
    for (cl_uint i = 0; blocks && i < count; i++)
        ledger_after_release((struct ledger_release){OBJECT_SVM_BLOCK, blocks[i], any_held}, status);
}

void ledger_note_queue(cl_command_queue queue, bool out_of_order)
{
    ledger_lock();
    queues_created((uintptr_t)queue, out_of_order);
    ledger_unlock();
}

void ledger_note_command_buffer(const void *buffer, cl_command_queue queue)
{
    ledger_lock();
    struct held_object *object = table_find(&tables[OBJECT_COMMAND_BUFFER], (uintptr_t)buffer);
    if (object)
        object->command.queue = (uintptr_t)queue;
    ledger_unlock();
}

cl_command_queue ledger_queue_of_command_buffer(const void *buffer)
{
    ledger_lock();
    const struct held_object *object = table_find(&tables[OBJECT_COMMAND_BUFFER], (uintptr_t)buffer);
    cl_command_queue queue = object ? (cl_command_queue)object->command.queue : NULL;
    ledger_unlock();
    return queue;
}

void ledger_queue_finished(cl_command_queue queue)
{
    ledger_lock();
    advance(&program_activity);
    queues_finished((uintptr_t)queue);
    ledger_unlock();
}

void ledger_event_ended(cl_event handle, bool proven)
{
    ledger_lock();
    struct held_object *event = table_find(&tables[OBJECT_EVENT], (uintptr_t)handle);
    if (event) {
        queues_command_ended(event->command, proven);
        if (proven)
            event->command = (struct ticket){0};
    }
    ledger_unlock();
}

void ledger_before_cancelling(void)
{
    ledger_lock();
    holdings->cancellations++;
    ledger_unlock();
}

cl_int ledger_after_cancelling(cl_event user_event, cl_int status)
{
    ledger_lock();
    if (status == CL_SUCCESS)
        queues_cancel((uintptr_t)user_event);
    else
        holdings->cancellations--;
    ledger_unlock();
    return status;
}

void ledger_note_unfollowed(const char *function)
{
    ledger_lock();
    holdings->unfollowed[0] = '\0';
    strncat(holdings->unfollowed, function, sizeof holdings->unfollowed - 1);
    ledger_unlock();
}

void ledger_user_event_set(void)
{
    ledger_lock();
    holdings->user_events_unset--;
    ledger_unlock();
}

void ledger_count_callbacks(int change)
{
    holdings->callbacks_waiting += change;
}

bool ledger_holds_a_context(void)
{
    return holdings->references[OBJECT_CONTEXT] > 0;
}

void ledger_walk(void (*action)(void *context, struct ledger_object object), void *context)
{
    for (enum object_type type = 0; type < OBJECT_TYPE_COUNT; type++) {
        for (size_t slot = 0; slot < tables[type].capacity; slot++) {
            const struct held_object *object = table_slot(&tables[type], slot);
            if (object->handle && object->site)
                action(context, (struct ledger_object){object->handle, object->bytes, type, object->site,
                                                       object->visit, object->is_lost});
        }
    }
}

void ledger_set_lost(enum object_type type, uintptr_t handle, bool is_lost)
{
    struct held_object *object = table_find(&tables[type], handle);
    if (object)
        object->is_lost = is_lost;
}

struct wire_holdings ledger_read(void)
{
    ledger_lock();
    struct wire_holdings copy = *holdings;
    ledger_unlock();
    return copy;
}
