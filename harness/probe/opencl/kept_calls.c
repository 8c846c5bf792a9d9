#include "probe/opencl/kept_calls.h"

#include "probe/opencl/api.h"
#include "probe/system.h"
#include "probe/table.h"

enum {
    SLOTS = sizeof((struct wire_program_calls *)0)->kept / sizeof(struct wire_call),
    NO_SLOT = -1
};

struct entry {
    uintptr_t key; /* a handle, or the key of a setting */
    int slot;
};

static struct call_log_parts parts;
static struct table entries;
static int first_free;
static struct {
    int references; /* the program's, and one for each object that was made from this one */
    int parent;
    int next; /* of the free slots, or of the calls that changed an object */
} slots[SLOTS];

void kept_calls_start(struct call_log_parts new_parts)
{
    parts = new_parts;
    entries = (struct table){.record_size = sizeof(struct entry)};
    for (int slot = 0; slot < SLOTS; slot++)
        slots[slot].next = slot + 1 < SLOTS ? slot + 1 : NO_SLOT;
    first_free = 0;
}

static int slot_of(uint64_t key)
{
    const struct entry *entry = key ? table_find(&entries, (uintptr_t)key) : NULL;
    return entry ? entry->slot : NO_SLOT;
}

/* A later call with the same key replaces an earlier one. Each recorded command has its own. */
static uint64_t key_of(const struct wire_call *call)
{
    const struct function *function = &functions[call->function];
    if (function->effect == EFFECT_CREATE)
        return call->result;
    uint64_t which = (uint64_t)call->function << 32;
    if (function->effect == EFFECT_RECORD)
        which = call->serial;
    if (function->effect == EFFECT_SET_ARGUMENT)
        which = call->arguments[function_parameter(function, TYPE_NUMBER)];
    return hash_mix(hash_mix(0, call->arguments[0]), which) | 1;
}

static int keep(const struct wire_call *call)
{
    struct entry *entry = first_free == NO_SLOT ? NULL : table_insert(&entries, (uintptr_t)key_of(call));
    if (!entry) {
        parts.log->calls_not_kept++;
        return NO_SLOT;
    }
    int slot = entry->slot = first_free;
    first_free = slots[slot].next;
    slots[slot].next = slots[slot].parent = NO_SLOT;
    parts.kept[slot] = *call;
    return slot;
}

static void release(int slot)
{
    while (slot != NO_SLOT && --slots[slot].references == 0) {
        int parent = slots[slot].parent;
        for (int next; slot != NO_SLOT; slot = next) {
            struct entry *entry = table_find(&entries, (uintptr_t)key_of(&parts.kept[slot]));
            if (entry && entry->slot == slot)
                table_remove(&entries, entry);
            parts.kept[slot].serial = 0;
            next = slots[slot].next;
            slots[slot].next = first_free;
            first_free = slot;
        }
        slot = parent;
    }
}

static void keep_creation(const struct wire_call *call)
{
    int slot = keep(call);
    if (slot == NO_SLOT)
        return;
    slots[slot].references = 1;
    slots[slot].parent = slot_of(call->arguments[0]);
    if (slots[slot].parent != NO_SLOT)
        slots[slots[slot].parent].references++;
}

static void keep_change(const struct wire_call *call, int owner)
{
    int slot = slot_of(key_of(call));
    if (slot != NO_SLOT) {
        parts.kept[slot] = *call;
    } else if ((slot = keep(call)) != NO_SLOT) {
        slots[slot].next = slots[owner].next;
        slots[owner].next = slot;
    }
}

void kept_calls_take(const struct wire_call *call)
{
    if (call->function >= FUNCTION_COUNT || !call->has_arguments || call->status != CL_SUCCESS)
        return;
    const struct function *function = &functions[call->function];
    enum function_effect effect = function->effect;
    if (effect == EFFECT_CREATE && function_returns(function) && function_returns(function) != TYPE_EVENT)
        keep_creation(call);
    if (function_releases(function))
        release(slot_of(call->arguments[function_released_parameter(function)]));
    if (effect == EFFECT_ENQUEUE_FREE && !call->arguments[function_parameter(function, TYPE_FREE_CALLBACK)]) {
        int blocks = function_parameter(function, TYPE_BLOCKS_TO_FREE);
        for (size_t i = 0; i < wire_list_length(parts, call, blocks); i++)
            release(slot_of(wire_list_item(parts, call, blocks, i)));
    }

    bool changes = function_sets_up_object(function);
    int owner = changes || effect == EFFECT_RETAIN ? slot_of(call->arguments[0]) : NO_SLOT;
    if (owner != NO_SLOT && changes)
        keep_change(call, owner);
    else if (owner != NO_SLOT)
        slots[owner].references++;
}
