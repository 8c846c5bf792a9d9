#include "report/test_names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "support/text.h"

/* What a process ran on is a finding of the night: it may have got no device, or leaked in another. */
static bool is_named_by_device(const struct result *result)
{
    return !result_is_of_a_program(result);
}

/* An id is the name of the driver's file and a number. ROCm's file is named like amdocl64_60002_115.icd. */
static const char *id_without_version(struct arena *arena, const char *id)
{
    char *kept = arena_alloc(arena, strlen(id) + 1);
    for (char *end = kept; *id;) {
        if ((*id == '-' || *id == '_') && isdigit((unsigned char)id[1]))
            id += 1 + strspn(id + 1, "0123456789");
        else
            *end++ = *id++;
    }
    return kept;
}

/* Mesa adds versions in brackets, as in "llvmpipe (LLVM 15.0.6, 256 bits)". */
static const char *name_without_version(struct arena *arena, const char *name)
{
    const char *brackets = strstr(name, " (");
    return brackets ? arena_copy(arena, name, (size_t)(brackets - name)) : name;
}

static const char *suite_of(struct arena *arena, const struct result *result)
{
    const struct device *device = &result->device;
    const char *name = result->kind == RESULT_LOG ? "log" : "watch";
    if (is_named_by_device(result))
        name = device->id ? id_without_version(arena, device->id) : name_without_version(arena, device->name);
    return arena_format(arena, "%s%s%s%s", device->machine ? device->machine : "", device->machine ? "." : "",
                        name, device->no_execute ? " no-execute" : "");
}

static const char *name_of(struct arena *arena, const struct result *result)
{
    const char *title = result_title(arena, result);
    /* A log that gives no names has its processes named by their pids. */
    if (result->pid > 0 &&
        text_equal(title, arena_format(arena, "log/%llu", (unsigned long long)result->pid)))
        title = "log/process";
    return result->rank ? arena_format(arena, "%s (rank %s)", title, result->rank) : title;
}

/* By the first of so many pairs of texts that differs. Numbers in them count by their value. */
static int compare_texts(const char *pairs[][2], size_t count)
{
    int order = 0;
    for (size_t i = 0; i < count && order == 0; i++)
        order = strverscmp(pairs[i][0] ? pairs[i][0] : "", pairs[i][1] ? pairs[i][1] : "");
    return order;
}

static int compare_devices(const struct device *a, const struct device *b)
{
    const char *pairs[][2] = {{a->id, b->id},
                              {a->pci_address, b->pci_address},
                              {a->platform, b->platform},
                              {a->name, b->name},
                              {a->driver_version, b->driver_version}};
    return compare_texts(pairs, COUNT_OF(pairs));
}

static bool are_in_one_suite(const struct named_test *a, const struct named_test *b)
{
    return text_equal(a->suite, b->suite) &&
           (!is_named_by_device(a->result) || compare_devices(&a->result->device, &b->result->device) == 0);
}

static int by_suite_and_place(const void *left, const void *right)
{
    const struct named_test *a = left;
    const struct named_test *b = right;
    int order = strverscmp(a->suite, b->suite);
    return order != 0 ? order : (a->result > b->result) - (a->result < b->result);
}

/* Puts namesakes side by side, in an order that does not depend on which ended first. A watched process's
 * folder is numbered by its start. */
static int by_identity(const void *left, const void *right)
{
    const struct named_test *a = left;
    const struct named_test *b = right;
    int devices = compare_devices(&a->result->device, &b->result->device);
    const char *later_keys[][2] = {{a->result->command, b->result->command},
                                   {a->result->folder, b->result->folder}};
    const int orders[] = {strverscmp(a->suite, b->suite),
                          is_named_by_device(a->result) - is_named_by_device(b->result),
                          is_named_by_device(a->result) ? devices : 0,
                          strverscmp(a->name, b->name),
                          devices,
                          compare_texts(later_keys, COUNT_OF(later_keys))};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return by_suite_and_place(a, b);
}

static const char *numbered(struct arena *arena, const char *name, size_t number)
{
    return number > 1 ? arena_format(arena, "%s #%zu", name, number) : name;
}

struct named_test *tests_of_run(struct arena *arena, const struct run *run)
{
    size_t count = run->results.count;
    struct named_test *tests = arena_alloc(arena, (count + 1) * sizeof *tests);
    for (size_t i = 0; i < count; i++) {
        const struct result *result = &run->results.items[i];
        tests[i] = (struct named_test){result, suite_of(arena, result), name_of(arena, result)};
    }
    qsort(tests, count, sizeof *tests, by_identity);
    struct named_test previous = {0};
    for (size_t i = 0, suite_number = 1, name_number = 1; i < count; i++) {
        bool shares_suite = i > 0 && are_in_one_suite(&previous, &tests[i]);
        if (!shares_suite)
            suite_number = text_same(previous.suite, tests[i].suite) ? suite_number + 1 : 1;
        name_number = shares_suite && text_equal(previous.name, tests[i].name) ? name_number + 1 : 1;
        previous = tests[i];
        tests[i].suite = numbered(arena, tests[i].suite, suite_number);
        tests[i].name = numbered(arena, tests[i].name, name_number);
    }
    qsort(tests, count, sizeof *tests, by_suite_and_place);
    return tests;
}
