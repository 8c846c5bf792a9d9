#include "probe/opencl/ledger.h"

#include <pthread.h>

#include "probe/opencl/entries.h"
#include "probe/opencl/queues.h"
#include "probe/sites.h"
#include "probe/table.h"

struct held_object {
    uintptr_t handle;
    int64_t references;
    uint32_t site; /* that all its references are counted at */
    bool was_retained;
    struct ticket command; /* of an event, until it is proven to have ended; a command buffer's queue */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct wire_holdings own_holdings;
static struct wire_holdings *holdings = &own_holdings;
/* One table a type: an SVM block and its map share an address. */
#define EMPTY_TABLE(identifier, name) {.record_size = sizeof(struct held_object)},
static struct table tables[OBJECT_TYPE_COUNT] = {WIRE_OBJECT_TYPES(EMPTY_TABLE)};

void ledger_lock(void)
{
    pthread_mutex_lock(&lock);
}

void ledger_unlock(void)
{
    holdings->commands = queues_read();
    pthread_mutex_unlock(&lock);
}

void ledger_count_in(struct wire_holdings *shared)
{
    shared = shared ? shared : &own_holdings;
    *shared = *holdings;
    holdings = shared;
}

static void add_references(enum object_type type, struct held_object *object, int64_t count)
{
    object->references += count;
    holdings->references[type] += count;
    holdings->ever_taken[type] += count > 0;
    site_add(object->site, 0, count);
}

/* Returns NULL when memory has run out. */
static struct held_object *hold(enum object_type type, const void *handle)
{
    struct held_object *object = table_insert(&tables[type], (uintptr_t)handle);
    if (object && object->references == 0)
        object->site = site_here(SITE_OBJECT, type, 0);
    if (object)
        add_references(type, object, 1);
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
    if (site && api_below.clSetMemObjectDestructorCallback(memory, on_destroyed, (void *)(uintptr_t)site) ==
                    CL_SUCCESS)
        site_add(site, 0, 1);
    inside_probe = false;
}

void ledger_created(enum object_type type, const void *handle)
{
    if (!handle)
        return;
    ledger_lock();
    /* A first call that makes a context is seen twice: by its export, and by the layer that it then starts.
     */
    if (type != OBJECT_CONTEXT || !table_find(&tables[type], (uintptr_t)handle))
        hold(type, handle);
    ledger_unlock();
    if (entries_observer.created)
        entries_observer.created(type, handle);
    if (type == OBJECT_MEMORY && sites_are_on())
        watch_for_destruction((cl_mem)handle);
}

struct ledger_release ledger_before_release(enum object_type type, const void *handle)
{
    ledger_lock();
    struct held_object *object = table_find(&tables[type], (uintptr_t)handle);
    if (object) {
        add_references(type, object, -1);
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
        hold(release.type, release.handle);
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
    if (object && !object->was_retained) {
        /* Either call may be the one that lacks its release, so the site names both. */
        site_add(object->site, 0, -object->references);
        object->site = site_here(SITE_OBJECT, type, object->site);
        object->was_retained = true;
        site_add(object->site, 0, object->references);
    }
    /* An unknown handle came from a query, and is held from now on. Root devices alone have no count. */
    if (object || type != OBJECT_SUB_DEVICE)
        hold(type, handle);
    ledger_unlock();
    return status;
}

cl_int ledger_after_command(struct enqueued command, cl_int status)
{
    if (status != CL_SUCCESS)
        return status;
    ledger_lock();
    struct table *events = &tables[OBJECT_EVENT];
    struct ticket ticket = queues_enqueued((uintptr_t)command.queue);
    for (cl_uint i = 0; command.wait_list && i < command.wait_count; i++) {
        const struct held_object *awaited = table_find(events, (uintptr_t)command.wait_list[i]);
        if (awaited)
            queues_add_dependency(ticket, awaited->command);
    }
    if (command.blocks)
        queues_command_ended(ticket, true);
    struct held_object *event = command.event && *command.event ? hold(OBJECT_EVENT, *command.event) : NULL;
    if (event && !command.blocks)
        event->command = ticket;
    ledger_unlock();
    return status;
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

void ledger_count_buffer_bytes(size_t size)
{
    ledger_lock();
    holdings->buffer_bytes += (int64_t)size;
    ledger_unlock();
}

struct wire_holdings ledger_read(void)
{
    ledger_lock();
    struct wire_holdings copy = *holdings;
    ledger_unlock();
    return copy;
}
