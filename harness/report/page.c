/* What all HTML pages share. Each is one file, without scripts, that needs no network. */

#include "report/markup.h"
#include "style.css.h"

void page_begin(FILE *stream, const char *title)
{
    fprintf(stream,
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\"\n"
            " content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<link rel=\"icon\" href=\"data:,\">\n<title>clleak: %s</title>\n<style>\n%s</style>\n",
            title, style_css);
}

const char *page_class_of(const struct result *result)
{
    if (result->expected)
        return result->verdict == VERDICT_PASS || result->verdict == VERDICT_SKIP ? "calm" : "";
    return result->verdict == VERDICT_INCONCLUSIVE ? "doubt" : "bad";
}

void page_put_lines(struct arena *arena, FILE *stream, struct string_list lines)
{
    for (size_t i = 0; i < lines.count; i++)
        fprintf(stream, "%s%s%s", i == 0 ? "<pre>" : "\n", as_html(arena, lines.items[i]),
                i + 1 == lines.count ? "</pre>\n" : "");
}
