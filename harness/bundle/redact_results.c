/* The members of a result that are known to be safe. */
#include "bundle/redaction.h"

#include <string.h>

#include "launch/environment.h"
#include "store/json.h"
#include "support/files.h"
#include "support/text.h"

/* Whose code was measured, which decides what its stacks may show. */
enum author {
    AUTHOR_CLLEAK,
    AUTHOR_OF_PACKED_SOURCE,
    AUTHOR_OF_PRIVATE_CODE
};

struct redactor {
    struct arena *arena;
    const struct result *result; /* as it was */
    enum author author;
};

const char *redact_case_name(const struct result *result)
{
    if (result_is_of_a_program(result))
        return result->kind == RESULT_LOG ? "log/process" : "watch/program";
    return result_is_of_own_case(result) ? "own/case" : result->case_name;
}

static enum author author_of(const struct result *result)
{
    if (!result_is_of_a_program(result) && !result_is_of_own_case(result))
        return AUTHOR_CLLEAK;
    return result->source ? AUTHOR_OF_PACKED_SOURCE : AUTHOR_OF_PRIVATE_CODE;
}

/* Takes a file, and whatever follows its name, such as a line. */
static const char *redact_place(const struct redactor *redactor, const char *place)
{
    struct arena *arena = redactor->arena;
    if (!place || (redactor->author == AUTHOR_CLLEAK && text_starts_with(place, "cases/")))
        return place;
    const char *name = path_last_part(place);
    const char *ending = strrchr(name, '.');
    bool is_the_case = redactor->author == AUTHOR_OF_PACKED_SOURCE && ending &&
                       text_equal(text_as_file_name(arena, path_stem(arena, name)),
                                  path_last_part(redactor->result->case_name));
    return is_the_case ? arena_format(arena, "case%s", ending) : name;
}

static bool is_in_a_script(const struct frame *frame)
{
    return frame->file && (text_ends_with(frame->file, ".py") || text_ends_with(frame->file, ">"));
}

/* The innermost frames, as far as they are known to be the driver's. */
static size_t count_driver_frames(const struct redactor *redactor, struct stack stack, enum cause owner)
{
    const char *library = redactor->result->device.library;
    size_t count = 0;
    for (size_t i = 0; i < stack.count && owner != CAUSE_HOST && !is_in_a_script(&stack.items[i]); i++) {
        if (stack.items[i].kind == FRAME_OF_CALL)
            return i + 1;
        if (owner == CAUSE_DRIVER || (library && text_same(stack.items[i].library, path_last_part(library))))
            count = i + 1;
    }
    return count;
}

static struct stack redact_stack(const struct redactor *redactor, struct stack stack, enum cause owner)
{
    size_t count = redactor->author == AUTHOR_OF_PRIVATE_CODE ? count_driver_frames(redactor, stack, owner)
                                                              : stack.count;
    struct stack redacted = stack_copy(redactor->arena, (struct stack){stack.items, count});
    FOR_EACH (struct frame, frame, redacted) {
        frame->name = redact_place(redactor, frame->name);
        frame->file = redact_place(redactor, frame->file);
        frame->library = redact_place(redactor, frame->library);
    }
    if (count < stack.count)
        *APPEND(redactor->arena, &redacted) = (struct frame){FRAME_IN_WORDS, .name = "(the calling program)"};
    return redacted;
}

static const char *redact_target(const struct redactor *redactor, const struct finding *finding)
{
    static const char *const of_the_system[] = {"anonymous memory", "[heap]",   "[stack]",     "anon_inode:",
                                                "socket:",          "pipe:",    "/dev/null",   "/dev/zero",
                                                "/dev/dri/",        "/dev/kfd", "/dev/nvidia", "/dmabuf"};
    const char *target = finding->target;
    if (!target || finding->kind == FINDING_KEPT)
        return target;
    if (finding->kind == FINDING_THREAD)
        return redactor->author == AUTHOR_CLLEAK ? target : "...";
    if (finding->kind != FINDING_MAPPING && finding->kind != FINDING_FD)
        return "a library";
    for (size_t i = 0; i < COUNT_OF(of_the_system); i++)
        if (text_starts_with(target, of_the_system[i]))
            return target;
    if (text_starts_with(target, "/memfd:"))
        return "a memfd";
    return strstr(path_last_part(target), ".so") ? "a shared library" : "a file";
}

static struct findings redact_findings(const struct redactor *redactor, struct findings findings)
{
    bool is_private = redactor->author == AUTHOR_OF_PRIVATE_CODE;
    findings = findings_copy(redactor->arena, findings);
    FOR_EACH (struct finding, finding, findings) {
        /* That these two are one line says that the retain is to blame. */
        bool blames_retain = finding->line && text_same(finding->line, finding->retained_at);
        const char **places[] = {&finding->line, &finding->made_at, &finding->retained_at};
        for (size_t i = 0; i < COUNT_OF(places); i++)
            *places[i] = is_private ? NULL : redact_place(redactor, *places[i]);
        if (is_private && blames_retain)
            finding->line = finding->retained_at = "a line of the program";
        finding->other_retains.count = is_private ? 0 : finding->other_retains.count;
        for (size_t i = 0; i < finding->other_retains.count; i++)
            finding->other_retains.items[i] = redact_place(redactor, finding->other_retains.items[i]);
        enum cause owner_of_stack = finding->waits_for_callback ? CAUSE_HOST : finding->owner;
        if (is_private && owner_of_stack != CAUSE_DRIVER)
            finding->library = finding->build_id = NULL;
        finding->library = redact_place(redactor, finding->library);
        finding->target = redact_target(redactor, finding);
        finding->stack = redact_stack(redactor, finding->stack, owner_of_stack);
    }
    return findings;
}

/* The members that only the kind of result tells how to treat. */
static struct result redact_result(struct arena *arena, const struct result *original)
{
    struct redactor redactor = {arena, original, author_of(original)};
    struct result result = *original;
    result.case_name = redact_case_name(original);
    result.screened = (struct screened_sequences){0};
    result.findings = redact_findings(&redactor, original->findings);
    result.unreleased = redact_findings(&redactor, original->unreleased);
    result.heap_left.count = 0; /* it says nothing about the driver */
    result.backtrace = redact_stack(&redactor, original->backtrace, CAUSE_UNKNOWN);
    result.device.library = original->device.library ? path_last_part(original->device.library) : NULL;
    result.device.loader = original->device.loader ? path_last_part(original->device.loader) : NULL;
    if (redactor.author != AUTHOR_CLLEAK) {
        result.call_details = (struct string_list){0};
        for (size_t i = 0; i < original->call_details.count; i++)
            *APPEND(arena, &result.call_details) = redact_call(arena, original->call_details.items[i]);
    }
    result.figures.count = 0; /* their labels are a log's text */
    if (original->kind == RESULT_LOG)
        result.summary = result.device.name = "a saved log";
    /* It may name the user's lines. */
    result.known.reason = redactor.author == AUTHOR_CLLEAK ? original->known.reason : NULL;
    if (original->known.entry && !text_starts_with(original->known.entry, "known-leaks.ini:"))
        result.known.entry = "the reporter's own list";
    return result;
}

/* By the keys of results.json. A text that has none of these keys is left out, so a new member is private
 * until it is listed. */
static const char names_of_choices[] =
    "verdict memory_verdict cause owner kind status change state decided_by ledger";
static const char facts[] =
    "clleak_version started profile cycles metrics no-execute timeout memory-limit unit "
    "os kernel architecture libc cpu cores memory "
    "name platform driver_version id type vendor version platform_version pci_address library build_id "
    "checksum loader "
    "case summary signal fix calls call_details backtrace sequences unfinished_rows cycle entry "
    "object target call kept_after line missing_call made_at other_retains retained_by retained_at stack";
static const char messages[] = "reason cause_reason limit advice coverage unavailable was";

struct member_filter {
    struct arena *arena;
    struct scrubber scrubber;
    struct string_list names_of_choices, facts, messages;
};

/* Returns whether the node stays. */
static bool filter_node(const struct member_filter *filter, json_t *node, // NOLINT(misc-no-recursion)
                        const char *key)
{
    /* The names of choices must stay readable even for a user who is called "host". */
    if (json_is_string(node) && !list_contains(filter->names_of_choices, key)) {
        const char *text = json_string_value(node);
        if (list_contains(filter->messages, key))
            text = redact_message(filter->arena, text);
        else if (!list_contains(filter->facts, key))
            return false;
        json_string_set(node, scrub(filter->arena, filter->scrubber, text));
    }
    for (size_t i = 0; i < json_array_size(node); i++)
        if (!filter_node(filter, json_array_get(node, i), key))
            return false;
    const char *name;
    json_t *member;
    void *next;
    json_object_foreach_safe(node, next, name, member) if (!filter_node(filter, member, name))
        json_object_del(node, name);
    return true;
}

bool redact_run(struct arena *arena, struct scrubber scrubber, const struct run *run, struct run *redacted,
                struct error *error)
{
    struct run part = {run->clleak_version, run->started, .complete = true, .settings = run->settings,
                       .system = run->system};
    FOR_EACH (const struct result, result, run->results)
        *APPEND(arena, &part.results) = redact_result(arena, result);
    struct member_filter filter = {arena, scrubber, text_split(arena, names_of_choices, ' '),
                                   text_split(arena, facts, ' '), text_split(arena, messages, ' ')};
    json_t *document = run_to_json(&part);
    filter_node(&filter, document, "");
    bool read = run_from_json(arena, document, redacted, error);
    json_decref(document);
    /* Its key is also that of a path. */
    for (size_t i = 0; read && i < run->results.count; i++)
        redacted->results.items[i].memory_source = run->results.items[i].memory_source;
    FOR_EACH (const struct named_text, variable, run->environment)
        if (read && environment_may_be_saved(arena_format(arena, "%s=", variable->name)))
            *APPEND(arena, &redacted->environment) = (struct named_text){
                scrub(arena, scrubber, variable->name), redact_variable(arena, variable->text)};
    return read;
}
