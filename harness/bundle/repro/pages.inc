static double repro_read(void)
{
    double mapped, resident;
    FILE *file = fopen("/proc/self/statm", "r");
    int was_read = file && fscanf(file, "%lf %lf", &mapped, &resident) == 2;
    if (file)
        fclose(file);
    return was_read ? (strcmp(repro_metric, "rss") == 0 ? resident : mapped) * (double)sysconf(_SC_PAGESIZE)
                    : -1;
}

/* RSS as if every mapping of up to 128 MiB were fully resident. A ring that fills does not raise this. */
static double repro_bound(double reading)
{
    FILE *file = strcmp(repro_metric, "rss") == 0 ? fopen("/proc/self/smaps", "r") : NULL;
    if (!file)
        return reading;
    double total = 0, size = 0;
    for (char line[4400]; fgets(line, sizeof line, file);) {
        if (*line < 'A' || *line > 'Z')
            size = strstr(line, " ---") ? -1 : 0;
        if (strncmp(line, "Size:", 5) == 0 && size == 0)
            size = strtod(line + 5, NULL);
        if (strncmp(line, "Rss:", 4) == 0 && size > 0)
            total += size <= 128 * 1024 ? size : strtod(line + 4, NULL);
    }
    fclose(file);
    return total * 1024;
}
