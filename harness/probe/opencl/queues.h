/* Counts the commands that the program cannot know to have finished. The ledger does the locking. */
#ifndef CLLEAK_PROBE_OPENCL_QUEUES_H
#define CLLEAK_PROBE_OPENCL_QUEUES_H

#include <stdbool.h>

#include "wire/records.h"

/* A command's place in its queue. The number 0 stands for no command. */
struct ticket {
    uintptr_t queue;
    uint64_t number;
};

void queues_created(uintptr_t queue, bool out_of_order);
void queues_released(uintptr_t queue);
struct ticket queues_enqueued(uintptr_t queue);
void queues_add_dependency(struct ticket command, struct ticket awaited);
/* Takes any event that is no pending command's. */
void queues_add_user_event(struct ticket command, uintptr_t event);
/* A user event that fails ends the commands that wait for it. */
void queues_cancel(uintptr_t user_event);
/* `proven` is false when the program has only asked to be told of the end. */
void queues_command_ended(struct ticket command, bool proven);
void queues_finished(uintptr_t queue);

struct wire_commands queues_read(void);

void queues_forget_sites(void);

#endif
