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

static void assert_read_as(const char *bytes, size_t size, const char *expected)
{
    char *text = NULL;
    assert_true(read_saved(bytes, size, 16 * MIB, &text));
    assert_string_equal(text, expected);
}

#define ASSERT_READ_AS(bytes, expected) assert_read_as(bytes, sizeof(bytes) - 1, expected)

static void a_lone_accent_is_not_taken_for_another_alphabet(void **state)
{
    ASSERT_READ_AS("Radeon™", "Radeon™");
    ASSERT_READ_AS("5 µs", "5 µs");
    ASSERT_READ_AS("😀", "😀");
    ASSERT_READ_AS("5 \xB5s", "5 µs");
    ASSERT_READ_AS("it\x92s", "it’s");
    ASSERT_READ_AS("caf\xE9", "café");
    ASSERT_READ_AS("→ \xE9 →", "→ é →");
    ASSERT_READ_AS("\033(B~{ab~}", "\033(B~{ab~}");
}

static void japanese_keeps_the_backslashes_of_c(void **state)
{
    ASSERT_READ_AS("/* \x83\x6F\x83\x62\x83\x74\x83\x40\x82\xF0\x89\xF0\x95\xFA\x82\xB7\x82\xE9 */ ~'\\n'",
                   "/* バッファを解放する */ ~'\\n'");
    /* Too short to recognise, which is no reason to refuse the code around it. */
    ASSERT_READ_AS("/* \x83\x81\x83\x82 */ '\\n'", "/* ƒ\uFFFDƒ‚ */ '\\n'");
}

static void empty_and_broken_files_are_told_apart(void **state)
{
    ASSERT_READ_AS("", "");
    ASSERT_READ_AS("\xEF\xBB\xBF", "");
    ASSERT_READ_AS("\xFF\xFE", "");
    ASSERT_READ_AS("\xFF\xFEz\0y", "z");
    char *text;
    assert_false(read_saved("\xFF\xFEz\0\0\xDCz\0", 8, 100, &text));
    assert_non_null(strstr(error.message, "not text"));
}

static void a_long_file_loses_nothing_between_its_parts(void **state)
{
    const size_t size = 3 * (size_t)MIB;
    char *arrows = arena_alloc(&arena, size + 1);
    for (char *at = arrows; at < arrows + size;)
        at = stpcpy(at, "→");
    const char *saved = arena_format(&arena, "%s\xE9", arrows);
    assert_read_as(saved, size + 1, arena_format(&arena, "%sé", arrows));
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
        cmocka_unit_test(a_lone_accent_is_not_taken_for_another_alphabet),
        cmocka_unit_test(japanese_keeps_the_backslashes_of_c),
        cmocka_unit_test(empty_and_broken_files_are_told_apart),
        cmocka_unit_test(a_long_file_loses_nothing_between_its_parts),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
