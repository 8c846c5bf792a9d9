/* clleak devices */
#include "launch/devices.h"
#include "cli/command.h"
#include "gpu/memory_source.h"
#include "launch/unusable_gpus.h"
#include "store/json.h"
#include "support/text.h"

static json_t *listed_device_to_json(const struct listed_device *device)
{
    json_t *probes = json_object();
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const char *reason = device->unavailable[metric];
        json_object_set_new(
            probes, metric_info[metric].name,
            reason ? json_pack("{s:b,s:o}", "available", false, "unavailable", json_from_text(reason))
                   : json_pack("{s:b}", "available", true));
    }
    const struct memory_source *source = device->calibration.source;
    if (source)
        json_object_update_new(json_object_get(probes, metric_info[METRIC_DEVICE_MEMORY].name),
                               json_pack("{s:s,s:b,s:I}", "source", source->name, "device_wide",
                                         source->is_device_wide, "step",
                                         (json_int_t)device->calibration.step));
    json_t *object = json_pack("{s:I}", "index", (json_int_t)device->index);
    json_object_update_new(object, device_to_json(&device->details));
    json_object_set_new(object, "probes", probes);
    return object;
}

static void print_json(struct arena *arena, const struct inventory *inventory, struct unusable_cards cards)
{
    static const struct field card_fields[] = {
        FIELD("pci_address", FIELD_TEXT, struct unusable_card, pci_address),
        FIELD("device_file", FIELD_TEXT, struct unusable_card, device_file),
        FIELD("vendor", FIELD_TEXT, struct unusable_card, vendor),
        FIELD("reason", FIELD_TEXT, struct unusable_card, reason),
        {0},
    };
    json_t *devices = json_array();
    for (size_t i = 0; i < inventory->devices.count; i++)
        json_array_append_new(devices, listed_device_to_json(&inventory->devices.items[i]));
    json_t *unusable = json_array();
    FOR_EACH (const struct unusable_driver, driver, inventory->unusable)
        json_array_append_new(unusable,
                              json_pack("{s:o,s:s,s:o}", "driver", json_from_text(driver->driver->origin),
                                        "verdict", verdict_names[driver->failure.verdict], "reason",
                                        json_from_text(driver->failure.reason)));
    json_t *document = json_pack("{s:o,s:o,s:o}", "devices", devices, "unusable_drivers", unusable,
                                 "unusable_gpus", ARRAY_OF(card_fields, cards));
    json_print(arena, stdout, document);
}

static void print_row(const char *label, const char *text)
{
    printf("     %-12s ", label);
    text_print_line(stdout, "", text);
}

static void print_device(struct arena *arena, const struct listed_device *device)
{
    const struct device *details = &device->details;
    printf("%3zu  ", device->index);
    text_print_line(stdout, "",
                    arena_format(arena, "%s (%s, %s)", details->name, details->type, details->id));
    print_row("platform", arena_format(arena, "%s %s", details->platform, details->driver_version));
    print_row("version", details->version);
    print_row("library", details->library ? details->library : device->driver->library);
    if (device->driver->is_unregistered)
        print_row("note", "no .icd file names this driver, so other programs will not find it");
    struct string_list working = {0};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (!device->unavailable[metric])
            *APPEND(arena, &working) = metric_info[metric].name;
    print_row("measures", text_join(arena, working, ", "));
    if (device->calibration.source)
        print_row("memory from", arena_format(arena, "%s, in steps of %s", device->calibration.source->name,
                                              format_bytes((double)device->calibration.step).text));
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (device->unavailable[metric])
            print_row("unavailable",
                      arena_format(arena, "%s: %s", metric_info[metric].name, device->unavailable[metric]));
}

static void print_text(struct arena *arena, const struct inventory *inventory, struct unusable_cards cards)
{
    for (size_t i = 0; i < inventory->devices.count; i++)
        print_device(arena, &inventory->devices.items[i]);
    FOR_EACH (const struct unusable_driver, driver, inventory->unusable) {
        text_print_line(stdout, "  -  ", driver->driver->origin);
        print_row(driver->failure.verdict == VERDICT_SKIP ? "no device"
                                                          : verdict_names[driver->failure.verdict],
                  driver->failure.reason);
    }
    for (size_t i = 0; i < cards.count; i++) {
        text_print_line(stdout, "  -  ", card_name(arena, &cards.items[i]));
        print_row("unusable", cards.items[i].reason);
    }
}

enum exit_status command_devices(struct invocation *invocation)
{
    struct drivers drivers;
    struct inventory inventory;
    if (!drivers_find(&invocation->workspace, invocation->options.drivers, &drivers, &invocation->error) ||
        !devices_list(&invocation->workspace, drivers, &inventory, &invocation->error))
        return exit_status_of_error(&invocation->error);

    for (size_t i = 0; i < inventory.devices.count; i++)
        device_calibrate(&invocation->workspace, &inventory.devices.items[i]);
    /* With --icd, the other cards' drivers were left out on purpose. */
    struct unusable_cards cards = invocation->options.drivers.count == 0
                                      ? cards_find_unusable(&invocation->workspace, &inventory)
                                      : (struct unusable_cards){0};
    (invocation->options.json ? print_json : print_text)(invocation->arena, &inventory, cards);
    if (inventory.devices.count == 0) {
        error_set(&invocation->error, ERROR_FAILURE, "%s",
                  devices_explain_none(invocation->arena, &inventory));
        return EXIT_TROUBLE;
    }
    for (size_t i = 0; i < inventory.unusable.count; i++)
        if (inventory.unusable.items[i].failure.verdict != VERDICT_SKIP &&
            !inventory.unusable.items[i].driver->is_unregistered)
            return EXIT_TROUBLE;
    return EXIT_AS_EXPECTED;
}
