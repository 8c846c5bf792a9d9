#include "probe/ledger.h"

#include <pthread.h>

#include "probe/queues.h"
#include "probe/table.h"

struct held_object {
    uintptr_t handle;
    int64_t references;
    struct ticket command; /* of an event, until it is proven to have ended */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct wire_holdings holdings;
/* One table a type: an SVM block and its map share an address. */
#define EMPTY_TABLE(identifier, name) {.record_size = sizeof(struct held_object)},
static struct table tables[OBJECT_TYPE_COUNT] = {WIRE_OBJECT_TYPES(EMPTY_TABLE)};

static void add_reference(enum object_type type, struct held_object *object)
{
    if (object) {
        object->references++;
        holdings.references[type]++;
    }
}

void ledger_created(enum object_type type, const void *handle)
{
    if (!handle)
        return;
    pthread_mutex_lock(&lock);
    add_reference(type, table_insert(&tables[type], (uintptr_t)handle));
    pthread_mutex_unlock(&lock);
}

struct ledger_release ledger_before_release(enum object_type type, const void *handle)
{
    pthread_mutex_lock(&lock);
    struct held_object *object = table_find(&tables[type], (uintptr_t)handle);
    if (object) {
        holdings.references[type]--;
        if (--object->references == 0) {
            table_remove(&tables[type], object);
            if (type == OBJECT_QUEUE)
                queues_released((uintptr_t)handle);
        }
    }
    pthread_mutex_unlock(&lock);
    return (struct ledger_release){type, handle, object != NULL};
}

cl_int ledger_after_release(struct ledger_release release, cl_int status)
{
    if (status != CL_SUCCESS && release.was_held)
        ledger_created(release.type, release.handle);
    return status;
}

cl_int ledger_after_retain(enum object_type type, const void *handle, cl_int status)
{
    if (status != CL_SUCCESS || !handle)
        return status;
    pthread_mutex_lock(&lock);
    /* An unknown handle came from a query, and is held from now on. Root devices alone have no count. */
    add_reference(type, type == OBJECT_SUB_DEVICE ? table_find(&tables[type], (uintptr_t)handle)
                                                  : table_insert(&tables[type], (uintptr_t)handle));
    pthread_mutex_unlock(&lock);
    return status;
}

cl_int ledger_after_command(struct enqueued command, cl_int status)
{
    if (status != CL_SUCCESS)
        return status;
    pthread_mutex_lock(&lock);
    struct table *events = &tables[OBJECT_EVENT];
    struct ticket ticket = queues_enqueued((uintptr_t)command.queue);
    for (cl_uint i = 0; command.wait_list && i < command.wait_count; i++) {
        const struct held_object *awaited = table_find(events, (uintptr_t)command.wait_list[i]);
        if (awaited)
            queues_add_dependency(ticket, awaited->command);
    }
    if (command.blocks)
        queues_command_ended(ticket, true);
    struct held_object *event =
        command.event && *command.event ? table_insert(events, (uintptr_t)*command.event) : NULL;
    add_reference(OBJECT_EVENT, event);
    if (event && !command.blocks)
        event->command = ticket;
    pthread_mutex_unlock(&lock);
    return status;
}

void ledger_note_queue(cl_command_queue queue, bool out_of_order)
{
    pthread_mutex_lock(&lock);
    queues_created((uintptr_t)queue, out_of_order);
    pthread_mutex_unlock(&lock);
}

void ledger_queue_finished(cl_command_queue queue)
{
    pthread_mutex_lock(&lock);
    queues_finished((uintptr_t)queue);
    pthread_mutex_unlock(&lock);
}

void ledger_event_ended(cl_event handle, bool proven)
{
    pthread_mutex_lock(&lock);
    struct held_object *event = table_find(&tables[OBJECT_EVENT], (uintptr_t)handle);
    if (event) {
        queues_command_ended(event->command, proven);
        if (proven)
            event->command = (struct ticket){0};
    }
    pthread_mutex_unlock(&lock);
}

void ledger_count_buffer_bytes(size_t size)
{
    pthread_mutex_lock(&lock);
    holdings.buffer_bytes += (int64_t)size;
    pthread_mutex_unlock(&lock);
}

struct wire_holdings ledger_read(void)
{
    pthread_mutex_lock(&lock);
    struct wire_holdings copy = holdings;
    copy.commands = queues_read();
    pthread_mutex_unlock(&lock);
    return copy;
}
