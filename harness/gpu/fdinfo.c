/* One file of /proc/PID/fdinfo, as the kernel's drm-usage-stats describes it. */
#include "gpu/sources.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/text.h"
#include "support/units.h"

/* Far above any card, and low enough for sums not to overflow. */
static const int64_t most_bytes = (int64_t)1 << 50;

static int64_t amount_of(const char *value)
{
    if (!isdigit((unsigned char)*value))
        return -1;
    char *end;
    int64_t number = strtoll(value, &end, 10);
    end += strspn(end, " \t");
    int64_t unit = *end == '\n' || *end == '\0';
    if (text_starts_with(end, "KiB") || text_starts_with(end, "kB"))
        unit = KIB;
    else if (text_starts_with(end, "MiB"))
        unit = MIB;
    return unit > 0 && number <= most_bytes / unit ? number * unit : -1;
}

bool fdinfo_parse(const char *text, struct drm_client *client)
{
    /* Each counts the same buffers, so only the first that is there is taken. The total keeps evicted ones.
     */
    static const char *const families[] = {"drm-total-", "drm-resident-", "drm-memory-"};
    int64_t sums[] = {-1, -1, -1};
    *client = (struct drm_client){.id = -1, .bytes = -1};
    for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line != '\0') {
        const char *value = line + strcspn(line, ":\n");
        if (*value++ != ':' || text_starts_with(line, "drm-total-cycles-"))
            continue;
        value += strspn(value, " \t");
        int64_t amount = amount_of(value);
        if (text_starts_with(line, "drm-pdev:"))
            snprintf(client->pci_address, sizeof client->pci_address, "%.*s", (int)strcspn(value, " \n"),
                     value);
        if (text_starts_with(line, "drm-client-id:"))
            client->id = amount;
        for (size_t i = 0; i < COUNT_OF(families); i++)
            if (text_starts_with(line, families[i]) && amount >= 0 && sums[i] <= most_bytes)
                sums[i] = (sums[i] > 0 ? sums[i] : 0) + amount;
    }
    for (size_t i = 0; i < COUNT_OF(sums) && client->bytes < 0; i++)
        client->bytes = sums[i];
    return client->bytes >= 0;
}
