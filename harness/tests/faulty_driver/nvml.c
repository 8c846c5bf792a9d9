/* A stand-in for libnvidia-ml.so.1. Under CLLEAK_FAULTY_NVML, a card is a folder named by its PCI address,
 * with a file for each process that holds the bytes it uses. */
#include <dirent.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SUCCESS = 0,
    NO_PERMISSION = 4,
    NOT_FOUND = 6,
    INSUFFICIENT_SIZE = 7
};

struct process {
    unsigned pid;
    unsigned long long used;
    unsigned gpu_instance, compute_instance;
};

int nvmlInit_v2(void);
int nvmlDeviceGetHandleByPciBusId_v2(const char *address, void **card);
int nvmlDeviceGetComputeRunningProcesses_v3(void *card, unsigned *count, struct process *processes);
int nvmlDeviceGetMemoryInfo(void *card, unsigned long long memory[3]);
int nvmlDeviceGetMigDeviceHandleByIndex(void *card, unsigned index, void **instance);

static char instance_folder[PATH_MAX];

static bool has_quirk(const char *name)
{
    const char *quirks = getenv("CLLEAK_FAULTY_NVML_QUIRKS");
    return quirks && strstr(quirks, name);
}

int nvmlInit_v2(void)
{
    if (has_quirk("crashes"))
        abort();
    return SUCCESS;
}

int nvmlDeviceGetMigDeviceHandleByIndex(void *card, unsigned index, void **instance)
{
    if (!has_quirk("mig") || index != 2)
        return NOT_FOUND;
    snprintf(instance_folder, sizeof instance_folder, "%s", (char *)card);
    *instance = instance_folder;
    return SUCCESS;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, void **card)
{
    static char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/%s", getenv("CLLEAK_FAULTY_NVML"), address);
    *card = folder;
    return access(folder, F_OK) == 0 ? SUCCESS : NOT_FOUND;
}

static unsigned long long used_by(const char *card, const char *pid)
{
    char path[PATH_MAX];
    char text[32] = "";
    snprintf(path, sizeof path, "%s/%s", card, pid);
    FILE *file = fopen(path, "re");
    bool was_read = file && fgets(text, sizeof text, file);
    if (file)
        fclose(file);
    return was_read && !has_quirk("stuck") ? strtoull(text, NULL, 10) : 1 << 20;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *card, unsigned *count, struct process *processes)
{
    while (has_quirk("hangs") && *count == 0)
        pause();
    if (has_quirk("mig") && card != instance_folder)
        return NO_PERMISSION;
    unsigned room = *count;
    *count = 0;
    DIR *folder = opendir(card);
    if (!folder)
        return NOT_FOUND;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        long pid = strtol(entry->d_name, NULL, 10);
        if (pid <= 0 || kill((pid_t)pid, 0) != 0)
            continue;
        /* In a container, NVML gives the host's process ids. */
        if (*count < room)
            processes[*count] = (struct process){(unsigned)pid + (has_quirk("container") ? 1U << 30 : 0),
                                                 used_by(card, entry->d_name), 0, 0};
        ++*count;
    }
    closedir(folder);
    return *count > room ? INSUFFICIENT_SIZE : SUCCESS;
}

int nvmlDeviceGetMemoryInfo(void *card, unsigned long long memory[3])
{
    static unsigned long long neighbour;
    struct process processes[64];
    unsigned count = 64;
    int status = nvmlDeviceGetComputeRunningProcesses_v3(card, &count, processes);
    memory[2] = neighbour += has_quirk("busy") ? 4096 : 0;
    for (unsigned i = 0; i < count && status == SUCCESS; i++)
        memory[2] += processes[i].used;
    memory[0] = 16ULL << 30;
    memory[1] = has_quirk("crowded") ? 200 << 20 : memory[0] - memory[2];
    return status;
}
