/* A hash table from addresses to records, kept off the counted heap. The caller does the locking. */
#ifndef CLLEAK_PROBE_TABLE_H
#define CLLEAK_PROBE_TABLE_H

#include <stddef.h>
#include <stdint.h>

/* A record starts with its uintptr_t key, which is never 0. Set `record_size`; leave the rest zero. */
struct table {
    size_t record_size;
    size_t count;
    size_t capacity;
    char *records;
};

/* A record's address holds until the next insertion or removal. */
void *table_find(const struct table *table, uintptr_t key);
/* Finds the record or adds a zeroed one; NULL when memory has run out. */
void *table_insert(struct table *table, uintptr_t key);
void table_remove(struct table *table, void *record);

/* Any slot below the capacity; an empty one has the key 0. */
void *table_slot(const struct table *table, size_t slot);

void table_clear(struct table *table);

#endif
