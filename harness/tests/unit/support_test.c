#include "testing.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/files.h"
#include "support/text.h"
#include "support/units.h"

static struct arena arena;
static struct error error;

static void sizes_are_read_as_people_type_them(void **state)
{
    static const struct {
        const char *text;
        double bytes;
    } sizes[] = {{"512", 512}, {"4k", 4096},  {"4 KiB", 4096}, {"1.5MB", 1500000}, {" 2 mib ", 2097152},
                 {"0.5", 0.5}, {"1e3", 1000}, {"16 B", 16},    {"0", 0},           {"1G", 1073741824}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        double bytes = -1;
        assert_true(parse_size(sizes[i].text, &bytes, &error));
        assert_true(bytes == sizes[i].bytes);
    }
    static const char *const bad[] = {"",      "k",     "-1",    "nan",  "inf", "0x10",
                                      "1.2.3", "4 k b", "1,5MB", "1e99", "4kk", "."};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        double bytes;
        assert_false(parse_size(bad[i], &bytes, &error));
        assert_non_null(strstr(error.message, bad[i]));
    }
}

static void durations_and_counts_are_read(void **state)
{
    double seconds;
    assert_true(parse_duration("90", &seconds, &error) && seconds == 90);
    assert_true(parse_duration("5m", &seconds, &error) && seconds == 300);
    assert_true(parse_duration("2 h", &seconds, &error) && seconds == 7200);
    assert_false(parse_duration("0", &seconds, &error));
    uint64_t count;
    assert_true(parse_count("20k", &count, &error) && count == 20000);
    assert_true(parse_count("1e6", &count, &error) && count == 1000000);
    assert_false(parse_count("1.5", &count, &error));
    assert_false(parse_count("1,00", &count, &error));
}

static void printed_counts_read_back_and_bounds_stay_true(void **state)
{
    struct random random = {1};
    for (int i = 0; i < 2000; i++) {
        uint64_t count = 1 + (random_next(&random) >> random_next(&random) % 48);
        uint64_t read_back = 0;
        assert_true(parse_count(format_count(count).text, &read_back, &error));
        assert_int_equal(read_back, count);

        double rate = (double)random_between(&random, 1, 900000) / 1000;
        double bound = 0;
        assert_true(parse_size(format_bytes_bound(rate).text, &bound, &error));
        assert_true(bound >= rate - 1e-9 && bound <= rate * 1.11);
    }
}

static void any_bytes_become_harmless_text(void **state)
{
    struct random random = {2};
    for (int round = 0; round < 2000; round++) {
        char bytes[24] = {0};
        for (size_t i = 0; i + 1 < sizeof bytes; i++)
            bytes[i] = (char)random_between(&random, 1, 255);
        assert_true(text_is_utf8(text_as_utf8(&arena, bytes, sizeof bytes)));
        assert_null(strpbrk(text_as_file_name(&arena, bytes), "/. \n"));

        char printed[256] = {0};
        FILE *stream = fmemopen(printed, sizeof printed, "w");
        text_print_safely(stream, bytes);
        fclose(stream);
        assert_true(text_is_utf8(printed));
        assert_null(strpbrk(printed, "\033\r\n\a\b"));
        assert_null(strstr(printed, "\xC2\x9B"));
    }
    assert_string_equal(text_as_utf8(&arena, "Radeon™ 显卡", 100), "Radeon™ 显卡");
    assert_string_equal(text_as_shell_word(&arena, "it's $x"), "'it'\\''s $x'");
}

static void the_nearest_name_is_suggested(void **state)
{
    const char *names[] = {"--cycles", "--tolerance", "--timeout"};
    struct string_list known = {names, COUNT_OF(names)};
    assert_string_equal(text_nearest("--cylces", known), "--cycles");
    assert_string_equal(text_nearest("--tol", known), "--tolerance");
}

static bool read_saved(const char *bytes, size_t size, size_t limit, char **text)
{
    char path[] = "text-XXXXXX";
    close(mkstemp(path));
    assert_true(file_replace(path, bytes, size, &error));
    bool read = file_read_text(&arena, path, limit, text, &error);
    unlink(path);
    return read;
}

static void text_files_read_the_same_however_they_were_saved(void **state)
{
#define SAVED(bytes)                                                                                         \
    {                                                                                                        \
        bytes, sizeof(bytes) - 1                                                                             \
    }
    static const struct {
        const char *bytes;
        size_t size;
    } files[] = {SAVED("é\nz\n"), SAVED("\xEF\xBB\xBFé\r\nz\r\n"), SAVED("\xE9\rz\r"),
                 SAVED("\xFF\xFE\xE9\0\r\0\n\0z\0\n\0"), SAVED("\xFE\xFF\0\xE9\0\n\0z\0\n")};
    char *text = NULL;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_true(read_saved(files[i].bytes, files[i].size, 100, &text));
        assert_string_equal(text, "é\nz\n");
    }
    assert_false(read_saved("a\0b", 3, 100, &text));
    assert_non_null(strstr(error.message, "not text"));
    assert_false(read_saved("abcdef", 6, 5, &text));
    assert_non_null(strstr(error.message, "limit"));
    assert_false(file_read_text(&arena, "/dev/zero", 100000, &text, &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_read_as_people_type_them),
        cmocka_unit_test(durations_and_counts_are_read),
        cmocka_unit_test(printed_counts_read_back_and_bounds_stay_true),
        cmocka_unit_test(any_bytes_become_harmless_text),
        cmocka_unit_test(the_nearest_name_is_suggested),
        cmocka_unit_test(text_files_read_the_same_however_they_were_saved),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
