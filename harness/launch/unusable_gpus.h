/* The GPUs that the machine has, but that no driver offers as a device. */
#ifndef CLLEAK_LAUNCH_UNUSABLE_GPUS_H
#define CLLEAK_LAUNCH_UNUSABLE_GPUS_H

#include "launch/devices.h"

struct unusable_card {
    const char *pci_address, *device_file; /* one of the two */
    const char *vendor;
    const char *reason;
};

struct unusable_cards {
    struct unusable_card *items;
    size_t count;
};

/* Takes the inventory of all installed drivers. */
struct unusable_cards cards_find_unusable(const struct workspace *workspace,
                                          const struct inventory *inventory);
/* "NVIDIA GPU at 0000:03:00.0" */
const char *card_name(struct arena *arena, const struct unusable_card *card);
/* "the NVIDIA GPU at 0000:03:00.0 is unusable: ..." */
const char *card_explain(struct arena *arena, const struct unusable_card *card);

#endif
