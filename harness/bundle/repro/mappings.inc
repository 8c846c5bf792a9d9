static double repro_read(void)
{
    FILE *file = fopen("/proc/self/maps", "r");
    if (!file)
        return -1;
    double lines = 0;
    for (int character; (character = getc_unlocked(file)) != EOF;)
        lines += character == '\n';
    fclose(file);
    return lines;
}
