#include "launch/trust.h"

#include "store/privacy.h"
#include "store/seal.h"
#include "support/text.h"

/* Without `libraries`, among the installed drivers. */
static struct listed_device *find_same_device(const struct workspace *workspace, const struct device *wanted,
                                              struct string_list libraries)
{
    struct drivers drivers;
    struct inventory inventory;
    struct error ignored;
    if (!drivers_find(workspace, libraries, &drivers, &ignored) ||
        !devices_list(workspace, drivers, &inventory, &ignored))
        return NULL;
    struct listed_device *found = NULL;
    FOR_EACH (struct listed_device, device, inventory.devices) {
        device->details.no_execute = wanted->no_execute;
        struct device here = device->details;
        here.id = wanted->id;
        here.machine = wanted->machine;
        bool same_build = !wanted->build_id || (here.build_id && text_equal(here.build_id, wanted->build_id));
        bool same_number =
            wanted->id && text_ends_with(wanted->id, arena_format(workspace->arena, ".%u", device->number));
        if (same_build && devices_are_same(&here, wanted) && (!found || same_number))
            found = device;
    }
    return found;
}

struct rerun trust_prepare_rerun(const struct workspace *workspace, const struct run *run,
                                 const struct result *result, struct stored_code code, bool trust)
{
    struct arena *arena = workspace->arena;
    const char *library = result->device.library;
    if (!code.text || !library)
        return (struct rerun){.refusal = "the results hold no source or no driver for it"};
    if (!trust && !privacy_is_this_machine(run))
        return (struct rerun){.refusal =
                                  "the results come from another machine or user; --trust runs it anyway"};
    if (!trust && code.kind == CODE_OTHER)
        return (struct rerun){.refusal =
                                  "its source is not that of an installed case; --trust runs it anyway"};

    struct rerun rerun = {.workspace = *workspace};
    if (trust || (result->seal && text_same(result->seal, seal_of_result(arena, run, result, code.text)))) {
        rerun.workspace.user_environment = (struct string_list){0};
        FOR_EACH (const struct named_text, variable, run->environment)
            *APPEND(arena, &rerun.workspace.user_environment) =
                arena_format(arena, "%s=%s", variable->name, variable->text);
        rerun.device = find_same_device(&rerun.workspace, &result->device, (struct string_list){&library, 1});
        rerun.refusal =
            rerun.device ? NULL : "that build of the driver, or that device, is not on this machine";
        return rerun;
    }
    /* An installed case on an installed driver takes nothing from the results but numbers and names. */
    if (code.kind == CODE_INSTALLED)
        rerun.device = find_same_device(workspace, &result->device, (struct string_list){0});
    rerun.refusal = rerun.device ? NULL
                                 : "nothing proves that this user's clleak saved its code, driver and "
                                   "environment as they are now; --trust runs it anyway";
    return rerun;
}
