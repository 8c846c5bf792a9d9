#include <dirent.h>

static double repro_read(void)
{
    DIR *folder = opendir(strcmp(repro_metric, "fds") == 0 ? "/proc/self/fd" : "/proc/self/task");
    if (!folder)
        return -1;
    double count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}
