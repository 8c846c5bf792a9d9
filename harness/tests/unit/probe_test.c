/* The probe's bookkeeping, without the parts that stand in for malloc and OpenCL. */
#include "testing.h"

#include "probe/heap/block_map.h"
#include "probe/opencl/queues.h"
#include "probe/own_memory.h"
#include "probe/table.h"

struct record {
    uintptr_t key;
    int64_t value;
};

static void a_table_agrees_with_an_array(void **state)
{
    enum {
        KEYS = 5000
    };
    static int64_t expected[KEYS];
    struct table table = {.record_size = sizeof(struct record)};
    struct random random = {1};
    for (int64_t step = 1; step <= 200000; step++) {
        size_t index = random_next(&random) % KEYS;
        uintptr_t key = (index + 1) * 4096;
        struct record *found = table_find(&table, key);
        assert_int_equal(found ? found->value : 0, expected[index]);
        expected[index] = found && step % 2 ? 0 : step;
        if (expected[index])
            ((struct record *)table_insert(&table, key))->value = step;
        else
            table_remove(&table, found);
    }
    assert_in_range(own_memory_bytes(), 1, 4 * (size_t)KEYS * sizeof(struct record));
}

struct walk {
    const size_t *sizes;
    uintptr_t last;
    size_t count;
};

/* Far apart too, so that they differ at every level of the map. */
static uintptr_t address_of(size_t index)
{
    return index * index * index * index * 4096 + index * 48 + 8 * (index % 2);
}

static void check_block(void *context, uintptr_t address, block_slot *slot, union block_entry entry)
{
    struct walk *walk = context;
    assert_true(address > walk->last && address == address_of(entry.index));
    assert_in_range(block_entry_size(entry), walk->sizes[entry.index], walk->sizes[entry.index] + 4095);
    walk->last = address;
    walk->count++;
}

static void the_block_map_gives_each_block_back_in_order(void **state)
{
    enum {
        BLOCKS = 400
    };
    size_t sizes[BLOCKS];
    struct random random = {2};
    for (size_t index = BLOCKS; index-- > 1;) {
        sizes[index] = 1 + random_next(&random) % ((size_t)1 << index % 37);
        *block_map_extend(address_of(index)) =
            block_entry_of(address_of(index), sizes[index], (uint16_t)index, 1).bits;
    }
    struct walk walk = {.sizes = sizes};
    block_map_walk(check_block, &walk);
    assert_int_equal(walk.count, BLOCKS - 1);
}

static void expect_commands(int64_t unawaited, int64_t unproven)
{
    assert_int_equal(queues_read().unawaited, unawaited);
    assert_int_equal(queues_read().unproven, unproven);
}

static void waiting_in_order_ends_all_earlier_commands(void **state)
{
    queues_created(1, false);
    queues_enqueued(1);
    struct ticket second = queues_enqueued(1);
    queues_enqueued(1);
    expect_commands(3, 3);
    queues_command_ended(second, true);
    expect_commands(1, 1);
    queues_finished(1);
    expect_commands(0, 0);
}

static void waiting_out_of_order_proves_only_that_command(void **state)
{
    queues_created(2, true);
    queues_enqueued(2);
    queues_command_ended(queues_enqueued(2), true);
    expect_commands(0, 1);
    queues_finished(2);
    expect_commands(0, 0);
}

static void a_pipeline_across_queues_stays_bounded(void **state)
{
    queues_created(3, false);
    queues_created(4, false);
    struct ticket previous = {0};
    for (int frame = 0; frame < 1000; frame++) {
        struct ticket launch = queues_enqueued(3);
        struct ticket read = queues_enqueued(4);
        queues_add_dependency(read, launch);
        queues_command_ended(previous, true);
        previous = read;
        assert_in_range(queues_read().unproven, 0, 4);
    }
    queues_finished(4);
    expect_commands(0, 0);
}

static void an_old_event_says_nothing_of_a_new_queue_at_the_same_address(void **state)
{
    queues_created(5, false);
    struct ticket old = queues_enqueued(5);
    queues_released(5);
    expect_commands(1, 1);
    queues_created(5, false);
    queues_enqueued(5);
    queues_command_ended(old, true);
    expect_commands(1, 1);
    queues_finished(5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_agrees_with_an_array),
        cmocka_unit_test(the_block_map_gives_each_block_back_in_order),
        cmocka_unit_test(waiting_in_order_ends_all_earlier_commands),
        cmocka_unit_test(waiting_out_of_order_proves_only_that_command),
        cmocka_unit_test(a_pipeline_across_queues_stays_bounded),
        cmocka_unit_test(an_old_event_says_nothing_of_a_new_queue_at_the_same_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
