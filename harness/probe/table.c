#include "probe/table.h"

#include <stdbool.h>
#include <string.h>

#include "probe/own_memory.h"

enum {
    FIRST_CAPACITY = 1024
};

static uintptr_t *record_at(const struct table *table, size_t slot)
{
    return (uintptr_t *)(table->records + slot * table->record_size);
}

void *table_slot(const struct table *table, size_t slot)
{
    return record_at(table, slot);
}

static size_t home_slot(const struct table *table, uintptr_t key)
{
    return (size_t)((key * UINT64_C(0x9E3779B97F4A7C15)) >> 32) & (table->capacity - 1);
}

/* The record with this key, or the empty one where it belongs. */
static uintptr_t *search(const struct table *table, uintptr_t key)
{
    size_t slot = home_slot(table, key);
    while (*record_at(table, slot) != key && *record_at(table, slot) != 0)
        slot = (slot + 1) & (table->capacity - 1);
    return record_at(table, slot);
}

static bool grow(struct table *table)
{
    struct table larger = *table;
    larger.capacity =
        table->capacity ? 2 * table->capacity : (size_t)FIRST_CAPACITY / (table->record_size > 256 ? 16 : 1);
    larger.records = own_memory_take(larger.capacity * table->record_size);
    if (!larger.records)
        return false;
    for (size_t slot = 0; slot < table->capacity; slot++) {
        const uintptr_t *record = record_at(table, slot);
        if (*record)
            memcpy(search(&larger, *record), record, table->record_size);
    }
    own_memory_give_back(table->records);
    *table = larger;
    return true;
}

void *table_find(const struct table *table, uintptr_t key)
{
    uintptr_t *record = table->records && key ? search(table, key) : NULL;
    return record && *record ? record : NULL;
}

void *table_insert(struct table *table, uintptr_t key)
{
    if (2 * table->count >= table->capacity && !grow(table))
        return NULL;
    uintptr_t *record = search(table, key);
    if (*record == 0) {
        *record = key;
        table->count++;
    }
    return record;
}

void table_remove(struct table *table, void *record)
{
    /* Later records move up into the hole, so that no tombstones pile up in a long run. */
    size_t mask = table->capacity - 1;
    size_t hole = (size_t)((char *)record - table->records) / table->record_size;
    for (size_t slot = (hole + 1) & mask; *record_at(table, slot); slot = (slot + 1) & mask) {
        size_t displacement = (slot - home_slot(table, *record_at(table, slot))) & mask;
        if (displacement >= ((slot - hole) & mask)) {
            memcpy(record_at(table, hole), record_at(table, slot), table->record_size);
            hole = slot;
        }
    }
    memset(record_at(table, hole), 0, table->record_size);
    table->count--;
}

void table_clear(struct table *table)
{
    memset(table->records, 0, table->capacity * table->record_size);
    table->count = 0;
}
