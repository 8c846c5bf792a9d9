/* What a bug report will need to know about the machine, saved while it is still as it was. */
#include "launch/devices.h"

#include "launch/environment.h"
#include "store/vendor.h"
#include "support/files.h"
#include "support/text.h"

static bool save_output(struct command command, double timeout, const char *path, struct error *error)
{
    struct tool_run tool = {0};
    tool_start(&tool, command, timeout, path);
    return tool_finish(&tool, error);
}

bool system_start_clinfo(const struct workspace *workspace, const struct driver *driver, const char *path,
                         struct tool_run *clinfo, struct error *error)
{
    const char *program = "clinfo";
    struct command command = {.arguments = {&program, 1},
                              .environment = environment_inherited(workspace->arena)};
    if (driver &&
        !environment_for_driver(workspace->arena, workspace, driver, NULL, &command.environment, error))
        return false;
    tool_start(clinfo, command, workspace->timeout, path);
    return true;
}

bool system_save_details(const struct workspace *workspace, const struct device *device, const char *folder,
                         struct error *error)
{
    struct arena own = {0};
    bool saved = true;
    const struct system_detail *detail;
    for (size_t i = 0; saved && (detail = vendor_detail(vendor_of(device), i)); i++) {
        const char *path = path_join(&own, folder, vendor_detail_path(&own, device, detail));
        struct command command = {text_split(&own, detail->command, ' '),
                                  .environment = environment_inherited(&own)};
        const char **last = &command.arguments.items[command.arguments.count - 1];
        if (text_equal(*last, "LIBRARY"))
            *last = device->library ? device->library : "libOpenCL.so";
        if (text_equal(*last, "PCI_ADDRESS"))
            *last = device->pci_address ? device->pci_address : "*:*.*";
        saved = path_exists(path) || save_output(command, workspace->timeout, path, error);
    }
    arena_free(&own);
    return saved;
}
