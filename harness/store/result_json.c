/* results.json, as docs/results.md describes it. */

#include "store/json.h"

#include <math.h>

#include "support/text.h"

static const struct field device_fields[] = {
    REQUIRED_FIELD("name", FIELD_TEXT, struct device, name),
    FIELD("platform", FIELD_TEXT, struct device, platform),
    FIELD("driver_version", FIELD_TEXT, struct device, driver_version),
    FIELD("id", FIELD_TEXT, struct device, id),
    FIELD("type", FIELD_TEXT, struct device, type),
    FIELD("vendor", FIELD_TEXT, struct device, vendor),
    FIELD("version", FIELD_TEXT, struct device, version),
    FIELD("platform_version", FIELD_TEXT, struct device, platform_version),
    FIELD("pci_address", FIELD_TEXT, struct device, pci_address),
    FIELD("library", FIELD_TEXT, struct device, library),
    FIELD("build_id", FIELD_TEXT, struct device, build_id),
    FIELD("checksum", FIELD_TEXT, struct device, checksum),
    FIELD("loader", FIELD_TEXT, struct device, loader),
    FIELD("clinfo", FIELD_TEXT, struct device, clinfo),
    FIELD("machine", FIELD_TEXT, struct device, machine),
    {0},
};

static const char *const ledger_names[LEDGER_ROUTE_COUNT] = {NULL, "layer", "interposition", "bypassed"};

static const struct field result_fields[] = {
    REQUIRED_FIELD("case", FIELD_TEXT, struct result, case_name),
    FIELD("summary", FIELD_TEXT, struct result, summary),
    CHOICE_FIELD("verdict", verdict_names, struct result, verdict),
    OPTIONAL_CHOICE_FIELD("decided_by", rule_names, struct result, decided_by),
    FIELD("reason", FIELD_TEXT, struct result, reason),
    FIELD("signal", FIELD_TEXT, struct result, signal),
    FIELD("expected", FIELD_FLAG, struct result, expected),
    FIELD("intended", FIELD_FLAG, struct result, intended),
    FIELD("unnamed", FIELD_FLAG, struct result, is_unnamed),
    FIELD("no_execute", FIELD_FLAG, struct result, device.no_execute),
    FIELD("fix", FIELD_TEXT, struct result, fix),
    FIELD("limit", FIELD_TEXT, struct result, limit),
    FIELD("cycles", FIELD_COUNT, struct result, cycles),
    FIELD("first_pass_cycles", FIELD_COUNT, struct result, first_stage_cycles),
    FIELD("traced_cycles", FIELD_COUNT, struct result, traced_cycles),
    FIELD("seconds", FIELD_NUMBER, struct result, seconds),
    OPTIONAL_CHOICE_FIELD("ledger", ledger_names, struct result, ledger),
    FIELD("advice", FIELD_TEXTS, struct result, advice),
    FIELD("calls", FIELD_TEXTS, struct result, calls),
    FIELD("call_details", FIELD_TEXTS, struct result, call_details),
    FIELD("backtrace", FIELD_STACK, struct result, backtrace),
    FIELD("sequences", FIELD_TEXTS, struct result, sequences),
    FIELD("coverage", FIELD_TEXTS, struct result, coverage),
    FIELD("unfinished_rows", FIELD_TEXTS, struct result, unfinished_rows),
    FIELD("recording", FIELD_TEXT, struct result, recording),
    FIELD("seal", FIELD_TEXT, struct result, seal),
    FIELD("command", FIELD_TEXT, struct result, command),
    FIELD("source", FIELD_TEXT, struct result, source),
    FIELD("folder", FIELD_TEXT, struct result, folder),
    FIELD("part", FIELD_TEXT, struct result, part),
    FIELD("position", FIELD_COUNT, struct result, position),
    FIELD("interrupted", FIELD_FLAG, struct result, interrupted),
    SPARSE_FIELD("did_not_repeat", FIELD_FLAG, struct result, did_not_repeat),
    {0},
};

static const char *const kind_names[RESULT_KIND_COUNT] = {"case",    "sequence", "screening",
                                                          "process", "test",     "log"};

static const struct field kind_fields[] = {
    CHOICE_FIELD("kind", kind_names, struct result, kind),
    {0},
};

static const char *const standing_names[STANDING_COUNT] = {"measured", "left out", "lost", "waived"};

static const struct field accepted_fields[] = {
    CHOICE_FIELD("standing", standing_names, struct result, standing),
    SPARSE_FIELD("lower_nights", FIELD_COUNT, struct result, lower_nights.count),
    SPARSE_FIELD("highest_share", FIELD_NUMBER, struct result, lower_nights.highest_share),
    SPARSE_FIELD("lower_on_new_driver", FIELD_FLAG, struct result, lower_nights.follow_new_driver),
    SPARSE_FIELD("intermittent", FIELD_FLAG, struct result, is_intermittent),
    {0},
};

static const struct field blame_fields[] = {
    CHOICE_FIELD("cause", cause_names, struct blame, cause),
    FIELD("cause_reason", FIELD_TEXT, struct blame, reason),
    {0},
};

static const struct field share_fields[] = {
    CHOICE_FIELD("cause", cause_names, struct cause_share, cause),
    FIELD("per_cycle", FIELD_NUMBER, struct cause_share, per_cycle),
    FIELD("reason", FIELD_TEXT, struct cause_share, reason),
    {0},
};

static const struct field unreleased_fields[] = {
    REQUIRED_FIELD("object", FIELD_TEXT, struct finding, object),
    REQUIRED_FIELD("count", FIELD_COUNT, struct finding, count),
    FIELD("bytes", FIELD_COUNT, struct finding, bytes),
    FIELD("call", FIELD_TEXT, struct finding, call),
    FIELD("line", FIELD_TEXT, struct finding, line),
    FIELD("made_at", FIELD_TEXT, struct finding, made_at),
    FIELD("retained_at", FIELD_TEXT, struct finding, retained_at),
    FIELD("library", FIELD_TEXT, struct finding, library),
    {0},
};

static const struct field left_fields[] = {
    REQUIRED_FIELD("count", FIELD_COUNT, struct finding, count),
    REQUIRED_FIELD("bytes", FIELD_COUNT, struct finding, bytes),
    OPTIONAL_CHOICE_FIELD("owner", cause_names, struct finding, owner),
    OPTIONAL_CHOICE_FIELD("state", finding_state_names, struct finding, state),
    FIELD("line", FIELD_TEXT, struct finding, line),
    FIELD("library", FIELD_TEXT, struct finding, library),
    {0},
};

static const struct field failure_fields[] = {
    CHOICE_FIELD("verdict", verdict_names, struct failure, verdict),
    REQUIRED_FIELD("reason", FIELD_TEXT, struct failure, reason),
    FIELD("signal", FIELD_TEXT, struct failure, signal),
    {0},
};

static const struct field known_fields[] = {
    CHOICE_FIELD("status", known_status_names, struct known_match, status),
    REQUIRED_FIELD("entry", FIELD_TEXT, struct known_match, entry),
    FIELD("note", FIELD_TEXT, struct known_match, note),
    FIELD("reason", FIELD_TEXT, struct known_match, reason),
    SPARSE_FIELD("own", FIELD_FLAG, struct known_match, is_users),
    SPARSE_FIELD("above_ceiling", FIELD_FLAG, struct known_match, is_above_ceiling),
    SPARSE_FIELD("by_rate_alone", FIELD_FLAG, struct known_match, is_by_rate_alone),
    SPARSE_FIELD("excludes_teardown", FIELD_FLAG, struct known_match, excludes_teardown),
    {0},
};

static const struct field baseline_fields[] = {
    CHOICE_FIELD("change", change_names, struct baseline_match, change),
    REQUIRED_FIELD("was", FIELD_TEXT, struct baseline_match, was),
    FIELD("driver_change", FIELD_TEXT, struct baseline_match, driver_change),
    FIELD("sequence", FIELD_TEXT, struct baseline_match, sequence),
    FIELD("reasons", FIELD_TEXTS, struct baseline_match, reasons),
    FIELD("unsettled", FIELD_FLAG, struct baseline_match, is_unsettled),
    FIELD("lost", FIELD_TEXTS, struct baseline_match, lost),
    SPARSE_FIELD("only_lost", FIELD_FLAG, struct baseline_match, has_only_lost),
    {0},
};

static const struct field process_fields[] = {
    FIELD("cycle", FIELD_TEXT, struct result, cycle),
    FIELD("rank", FIELD_TEXT, struct result, rank),
    OPTIONAL_CHOICE_FIELD("memory_verdict", verdict_names, struct result, memory_verdict),
    SPARSE_FIELD("pid", FIELD_COUNT, struct result, pid),
    SPARSE_FIELD("cancellations", FIELD_COUNT, struct result, cancellations),
    SPARSE_FIELD("cycles_per_second", FIELD_NUMBER, struct result, cycles_per_second),
    SPARSE_FIELD("seconds_until_full", FIELD_NUMBER, struct result, seconds_until_full),
    SPARSE_FIELD("thread_ids_reused_after", FIELD_COUNT, struct result, thread_ids_reused_after),
    {0},
};

static const struct field call_count_fields[] = {
    REQUIRED_FIELD("call", FIELD_TEXT, struct call_count, call),
    REQUIRED_FIELD("count", FIELD_COUNT, struct call_count, count),
    {0},
};

static const struct field figure_fields[] = {
    REQUIRED_FIELD("label", FIELD_TEXT, struct figure_outcome, label),
    FIELD("metric", FIELD_TEXT, struct figure_outcome, metric),
    FIELD("unit", FIELD_TEXT, struct figure_outcome, unit),
    OPTIONAL_CHOICE_FIELD("verdict", verdict_names, struct figure_outcome, verdict),
    FIELD("left_out", FIELD_TEXT, struct figure_outcome, left_out),
    FIELD("flags", FIELD_TEXT, struct figure_outcome, flags),
    SPARSE_FIELD("free", FIELD_FLAG, struct figure_outcome, is_free),
    FIELD("rows", FIELD_COUNT, struct figure_outcome, rows),
    FIELD("per_cycle", FIELD_NUMBER, struct figure_outcome, per_cycle),
    {0},
};

static const struct field shard_fields[] = {
    REQUIRED_FIELD("number", FIELD_COUNT, struct run, shard),
    REQUIRED_FIELD("of", FIELD_COUNT, struct run, shards),
    {0},
};

static const struct field unavailable_fields[] = {
    REQUIRED_FIELD("unavailable", FIELD_TEXT, struct assessment, unavailable),
    {0},
};

static const struct field judged_fields[] = {
    CHOICE_FIELD("verdict", verdict_names, struct assessment, verdict),
    REQUIRED_FIELD("tolerance", FIELD_NUMBER, struct assessment, tolerance),
    {0},
};

static const struct field growth_fields[] = {
    REQUIRED_FIELD("per_cycle", FIELD_NUMBER, struct growth, per_cycle),
    REQUIRED_FIELD("low", FIELD_NUMBER, struct growth, low),
    REQUIRED_FIELD("high", FIELD_NUMBER, struct growth, high),
    FIELD("from_cycle", FIELD_COUNT, struct growth, from_cycle),
    {0},
};

static const struct field filling_fields[] = {
    REQUIRED_FIELD("per_cycle", FIELD_NUMBER, struct filling, per_cycle),
    REQUIRED_FIELD("room", FIELD_NUMBER, struct filling, room),
    {0},
};

static const struct field cycle_time_fields[] = {
    FIELD("median_seconds", FIELD_NUMBER, struct result, median_cycle_seconds),
    FIELD("mean_seconds", FIELD_NUMBER, struct result, mean_cycle_seconds),
    {0},
};

static const struct field parameter_fields[] = {
    REQUIRED_FIELD("name", FIELD_TEXT, struct parameter_value, name),
    REQUIRED_FIELD("value", FIELD_COUNT, struct parameter_value, value),
    FIELD("set", FIELD_FLAG, struct parameter_value, was_set),
    {0},
};

const struct field finding_fields[] = {
    OPTIONAL_CHOICE_FIELD("kind", finding_kind_names, struct finding, kind),
    OPTIONAL_CHOICE_FIELD("owner", cause_names, struct finding, owner),
    REQUIRED_FIELD("per_cycle", FIELD_NUMBER, struct finding, per_cycle),
    FIELD("bytes_per_cycle", FIELD_NUMBER, struct finding, bytes_per_cycle),
    FIELD("blocks_per_cycle", FIELD_NUMBER, struct finding, blocks_per_cycle),
    FIELD("trimmed_bytes", FIELD_NUMBER, struct finding, trimmed_bytes),
    FIELD("object", FIELD_TEXT, struct finding, object),
    OPTIONAL_CHOICE_FIELD("state", finding_state_names, struct finding, state),
    FIELD("held_by", FIELD_TEXT, struct finding, held_by),
    FIELD("freed_at_exit", FIELD_AFTER_EXIT, struct finding, freed_at_exit),
    SPARSE_FIELD("waits_for_callback", FIELD_FLAG, struct finding, waits_for_callback),
    FIELD("target", FIELD_TEXT, struct finding, target),
    FIELD("target_function", FIELD_TEXT, struct finding, target_function),
    FIELD("call", FIELD_TEXT, struct finding, call),
    FIELD("line", FIELD_TEXT, struct finding, line),
    FIELD("missing_call", FIELD_TEXT, struct finding, missing_call),
    FIELD("made_at", FIELD_TEXT, struct finding, made_at),
    FIELD("other_retains", FIELD_TEXTS, struct finding, other_retains),
    FIELD("kept_after", FIELD_TEXT, struct finding, kept_after),
    FIELD("retained_by", FIELD_TEXT, struct finding, retained_by),
    FIELD("retained_at", FIELD_TEXT, struct finding, retained_at),
    FIELD("library", FIELD_TEXT, struct finding, library),
    FIELD("build_id", FIELD_TEXT, struct finding, build_id),
    FIELD("stack", FIELD_STACK, struct finding, stack),
    FIELD("owner_build", FIELD_TEXT, struct finding, owner_build),
    FIELD("line_checksum", FIELD_TEXT, struct finding, line_checksum),
    SPARSE_FIELD("intermittent", FIELD_FLAG, struct finding, is_intermittent),
    {0},
};

static const struct field reference_fields[] = {
    REQUIRED_FIELD("object", FIELD_TEXT, struct reference_count, object),
    REQUIRED_FIELD("taken", FIELD_COUNT, struct reference_count, taken),
    REQUIRED_FIELD("released", FIELD_COUNT, struct reference_count, released),
    {0},
};

static const struct field kernel_memory_fields[] = {
    SPARSE_FIELD("before", FIELD_COUNT, struct kernel_memory, slab_before),
    SPARSE_FIELD("after", FIELD_COUNT, struct kernel_memory, slab_after),
    SPARSE_FIELD("repeat_cycles", FIELD_COUNT, struct kernel_memory, repeat_cycles),
    {0},
};

static const struct field kernel_part_fields[] = {
    SPARSE_FIELD("slab", FIELD_NUMBER, struct kernel_memory, parts[KERNEL_SLAB]),
    SPARSE_FIELD("vmalloc", FIELD_NUMBER, struct kernel_memory, parts[KERNEL_VMALLOC]),
    SPARSE_FIELD("shared", FIELD_NUMBER, struct kernel_memory, parts[KERNEL_SHARED]),
    SPARSE_FIELD("unaccounted", FIELD_NUMBER, struct kernel_memory, parts[KERNEL_UNACCOUNTED]),
    {0},
};

static const struct field memory_source_fields[] = {
    FIELD("source", FIELD_TEXT, struct memory_source_info, name),
    FIELD("device_wide", FIELD_FLAG, struct memory_source_info, is_device_wide),
    FIELD("step", FIELD_COUNT, struct memory_source_info, step),
    {0},
};

static const struct field run_fields[] = {
    FIELD("clleak_version", FIELD_TEXT, struct run, clleak_version),
    FIELD("started", FIELD_TEXT, struct run, started),
    FIELD("complete", FIELD_FLAG, struct run, complete),
    FIELD("machine", FIELD_TEXT, struct run, machine),
    FIELD("private_words", FIELD_TEXTS, struct run, private_words),
    FIELD("left_out", FIELD_TEXTS, struct run, left_out),
    FIELD("notes", FIELD_TEXTS, struct run, notes),
    FIELD("baseline", FIELD_TEXT, struct run, baseline_folder),
    FIELD("device_selectors", FIELD_TEXTS, struct run, device_selectors),
    {0},
};

/* Writing */

static json_t *object_of(const struct field *fields, const void *record)
{
    return fields_write(json_object(), fields, record);
}

json_t *finding_to_json(const struct finding *finding)
{
    return object_of(finding_fields, finding);
}

json_t *device_to_json(const struct device *device)
{
    return object_of(device_fields, device);
}

json_t *rate_to_json(const struct result *result, enum metric metric)
{
    static const struct field fields[] = {
        CHOICE_FIELD("verdict", verdict_names, struct result, verdict),
        FIELD("reason", FIELD_TEXT, struct result, reason),
        FIELD("driver_version", FIELD_TEXT, struct result, device.driver_version),
        FIELD("build_id", FIELD_TEXT, struct result, device.build_id),
        FIELD("no_execute", FIELD_FLAG, struct result, device.no_execute),
        {0},
    };
    json_t *object = object_of(fields, result);
    bool has_growth = metric < METRIC_COUNT && result->metrics[metric].has_growth;
    return has_growth ? fields_write(object, growth_fields, &result->metrics[metric].growth) : object;
}

static json_t *metric_to_json(const struct result *result, enum metric metric)
{
    const struct assessment *assessment = &result->metrics[metric];
    if (assessment->unavailable)
        return object_of(unavailable_fields, assessment);
    json_t *object =
        metric_info[metric].is_evidence_only ? json_object() : object_of(judged_fields, assessment);
    if (assessment->is_ignored)
        json_object_set_new(object, "ignored", json_true());
    if (assessment->has_growth)
        fields_write(object, growth_fields, &assessment->growth);
    if (assessment->has_growth && result->cycles_per_second > 0)
        json_object_set_new(object, "per_second",
                            json_real(assessment->growth.per_cycle * result->cycles_per_second));
    if (result->baseline.accepted[metric].high > 0)
        json_object_set_new(object, "accepted", object_of(growth_fields, &result->baseline.accepted[metric]));
    if (assessment->filling.per_cycle > 0)
        json_object_set_new(object, "filling", object_of(filling_fields, &assessment->filling));
    if (metric == METRIC_DEVICE_MEMORY && result->memory_source.name)
        fields_write(object, memory_source_fields, &result->memory_source);
    if (result->trends[metric].known) {
        json_t *floors = json_array();
        for (size_t i = 0; i < TREND_LENGTH; i++)
            json_array_append_new(floors, json_integer((json_int_t)result->trends[metric].floors[i]));
        json_object_set_new(object, "trend", floors);
    }
    if (result->trends[metric].has_slowed)
        json_object_set_new(object, "slowed_to", json_real(result->trends[metric].slowed_to));
    return object;
}

static void write_kernel_memory(json_t *metric, const struct kernel_memory *kernel)
{
    fields_write(metric, kernel_memory_fields, kernel);
    json_t *parts = object_of(kernel_part_fields, kernel);
    if (json_object_size(parts) > 0)
        json_object_set(metric, "parts", parts);
    json_decref(parts);
    if (kernel->after_exit != AFTER_EXIT_UNKNOWN)
        json_object_set_new(metric, "freed_at_exit", json_boolean(kernel->after_exit == AFTER_EXIT_FREED));
}

static json_t *result_to_json(const struct result *result)
{
    json_t *object = fields_write(object_of(kind_fields, result), result_fields, result);
    fields_write(object, process_fields, result);
    if (!result->has_memory_verdict)
        json_object_del(object, "memory_verdict");
    if (result->screened.count > 0)
        json_object_set_new(object, "screened", screened_to_json(result->screened));
    if (result->call_counts.count > 0)
        json_object_set_new(object, "call_counts", ARRAY_OF(call_count_fields, result->call_counts));
    if (result->figures.count > 0)
        json_object_set_new(object, "figures", ARRAY_OF(figure_fields, result->figures));
    if (result->verdict == VERDICT_LEAK)
        fields_write(object, blame_fields, &result->blame);
    if (result->verdict == VERDICT_LEAK && result->causes.count > 0) {
        json_object_set_new(object, "causes", ARRAY_OF(share_fields, result->causes));
        if (result->causes.unexplained >= 0)
            json_object_set_new(object, "unexplained_per_cycle", json_real(result->causes.unexplained));
    }
    if (result->call_counts.count > 0 || result->unreleased.count > 0)
        json_object_set_new(object, "unreleased", ARRAY_OF(unreleased_fields, result->unreleased));
    if (result->heap_left.count > 0)
        json_object_set_new(object, "heap_left", ARRAY_OF(left_fields, result->heap_left));
    if (result_caveat(result))
        json_object_set_new(object, "caveat", json_from_text(result_caveat(result)));
    if (result->known.entry)
        json_object_set_new(object, "known", object_of(known_fields, &result->known));
    if (result->baseline.was)
        json_object_set_new(object, "baseline", object_of(baseline_fields, &result->baseline));
    if (result->teardown.reason)
        json_object_set_new(object, "teardown", object_of(failure_fields, &result->teardown));
    json_object_set_new(object, "parameters", ARRAY_OF(parameter_fields, result->parameters));
    json_object_set_new(object, "device", device_to_json(&result->device));

    json_t *metrics = json_object();
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        json_object_set_new(metrics, metric_info[metric].name, metric_to_json(result, metric));
    if (result->median_cycle_seconds > 0)
        json_object_set_new(metrics, "cycle_time", object_of(cycle_time_fields, result));
    write_kernel_memory(json_object_get(metrics, "kernel_memory"), &result->kernel_memory);
    json_object_set_new(object, "metrics", metrics);
    json_object_set_new(object, "references", ARRAY_OF(reference_fields, result->references));
    json_object_set_new(object, "findings", ARRAY_OF(finding_fields, result->findings));
    return object;
}

static json_t *texts_to_json(struct named_texts texts)
{
    json_t *object = json_object();
    for (size_t i = 0; i < texts.count; i++)
        json_object_set_new(object, texts.items[i].name, json_from_text(texts.items[i].text));
    return object;
}

json_t *run_to_json(const struct run *run)
{
    json_t *document = fields_write(json_pack("{s:i}", "format", RESULTS_FORMAT), run_fields, run);
    json_object_set_new(document, "settings", texts_to_json(run->settings));
    if (run->shards > 0)
        json_object_set_new(document, "shard", object_of(shard_fields, run));
    json_object_set_new(document, "plan", texts_to_json(run->plan));
    json_object_set_new(document, "system", texts_to_json(run->system));
    json_object_set_new(document, "environment", texts_to_json(run->environment));
    json_t *results = json_array();
    for (size_t i = 0; i < run->results.count; i++)
        json_array_append_new(results, result_to_json(&run->results.items[i]));
    json_object_set_new(document, "results", results);
    if (run->devices.count > 0)
        json_object_set_new(document, "devices", ARRAY_OF(device_fields, run->devices));
    json_t *accepted = json_array();
    FOR_EACH (const struct result, entry, run->accepted)
        json_array_append_new(accepted, fields_write(result_to_json(entry), accepted_fields, entry));
    if (run->accepted.count > 0)
        json_object_set(document, "accepted", accepted);
    json_decref(accepted);
    return document;
}

/* Reading */

static bool read_optional(struct arena *arena, const json_t *parent, const char *key,
                          const struct field *fields, void *record, struct error *error)
{
    const json_t *object = json_object_get(parent, key);
    return !object || fields_read(arena, object, fields, record, error) || IN_CONTEXT(error, "%s", key);
}

static bool metric_from_json(struct arena *arena, const json_t *object, enum metric metric,
                             struct result *result, struct error *error)
{
    struct assessment *assessment = &result->metrics[metric];
    const json_t *why = json_object_get(object, "unavailable");
    /* Before kernel_memory had a verdict, it had only the slab before and after. */
    if (why ? text_same(json_string_value(why), NOT_RECORDED)
            : !object || (metric == METRIC_KERNEL_MEMORY && !json_object_get(object, "verdict"))) {
        *assessment = (struct assessment){.unavailable = NOT_RECORDED, .was_not_recorded = true};
        return true;
    }
    if (why)
        return fields_read(arena, object, unavailable_fields, assessment, error);

    const json_t *floors = json_object_get(object, "trend");
    result->trends[metric].known = json_array_size(floors) == TREND_LENGTH;
    for (size_t i = 0; i < TREND_LENGTH; i++)
        result->trends[metric].floors[i] = json_number_value(json_array_get(floors, i));
    result->trends[metric].has_slowed = json_is_number(json_object_get(object, "slowed_to"));
    result->trends[metric].slowed_to = json_number_value(json_object_get(object, "slowed_to"));
    assessment->is_ignored = json_is_true(json_object_get(object, "ignored"));
    assessment->has_growth = json_object_get(object, "per_cycle") != NULL;
    if (assessment->has_growth && !fields_read(arena, object, growth_fields, &assessment->growth, error))
        return false;
    return read_optional(arena, object, "filling", filling_fields, &assessment->filling, error) &&
           read_optional(arena, object, "accepted", growth_fields, &result->baseline.accepted[metric],
                         error) &&
           (metric_info[metric].is_evidence_only ||
            fields_read(arena, object, judged_fields, assessment, error));
}

static bool read_kernel_memory(struct arena *arena, const json_t *metrics, struct kernel_memory *kernel,
                               struct error *error)
{
    const json_t *metric = json_object_get(metrics, "kernel_memory");
    const json_t *freed = json_object_get(metric, "freed_at_exit");
    if (json_is_boolean(freed))
        kernel->after_exit = json_is_true(freed) ? AFTER_EXIT_FREED : AFTER_EXIT_KEPT;
    return read_optional(arena, metrics, "kernel_memory", kernel_memory_fields, kernel, error) &&
           read_optional(arena, metric, "parts", kernel_part_fields, kernel, error);
}

static bool lists_from_json(struct arena *arena, const json_t *object, struct result *result,
                            struct error *error)
{
    READ_LIST("parameters", parameter_fields, result->parameters, (struct parameter_value){0})
    READ_LIST("references", reference_fields, result->references, (struct reference_count){0})
    READ_LIST("call_counts", call_count_fields, result->call_counts, (struct call_count){0})
    const struct figure_outcome blank = {.verdict = VERDICT_COUNT, .per_cycle = NAN};
    READ_LIST("figures", figure_fields, result->figures, blank)
    READ_LIST("causes", share_fields, result->causes, (struct cause_share){.per_cycle = NAN})
    READ_LIST("unreleased", unreleased_fields, result->unreleased, finding_of(FINDING_OBJECT, 0))
    READ_LIST("heap_left", left_fields, result->heap_left, finding_of(FINDING_HEAP, 0))
    const json_t *unexplained = json_object_get(object, "unexplained_per_cycle");
    result->causes.unexplained = json_is_number(unexplained) ? json_number_value(unexplained) : NAN;
    READ_LIST("findings", finding_fields, result->findings, finding_of(FINDING_OBJECT, 0))
    return screened_from_json(arena, json_object_get(object, "screened"), &result->screened, error);
}

/* For the results of releases that stored no kind, or one that this release does not have. */
static enum result_kind derive_kind(const struct result *result)
{
    if (text_same(result->cycle, CYCLE_OF_LOG) || text_starts_with(result->case_name, "log/"))
        return RESULT_LOG;
    if (result->cycle || text_starts_with(result->case_name, "watch/"))
        return RESULT_PROCESS;
    if (text_equal(result->case_name, SCREENING_CASE))
        return RESULT_SCREENING;
    return text_starts_with(result->case_name, EXPLORE_FAMILY) ? RESULT_SEQUENCE : RESULT_CASE;
}

static bool result_from_json(struct arena *arena, const json_t *object, struct result *result,
                             struct error *error)
{
    if (!fields_read(arena, object, result_fields, result, error) ||
        !fields_read(arena, object, process_fields, result, error))
        return false;
    if (!fields_read(arena, object, kind_fields, result, &(struct error){0}))
        result->kind = derive_kind(result);
    result->has_memory_verdict = json_is_string(json_object_get(object, "memory_verdict"));
    result->is_against_time = text_same(result->cycle, CYCLE_OF_TIME);
    if (!fields_read(arena, json_object_get(object, "device"), device_fields, &result->device, error))
        return IN_CONTEXT(error, "device");
    if (json_object_get(object, "cause") && !fields_read(arena, object, blame_fields, &result->blame, error))
        return false;
    const json_t *metrics = json_object_get(object, "metrics");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (!metric_from_json(arena, json_object_get(metrics, metric_info[metric].name), metric, result,
                              error))
            return IN_CONTEXT(error, "%s", metric_info[metric].name);
    return read_optional(arena, metrics, "cycle_time", cycle_time_fields, result, error) &&
           read_kernel_memory(arena, metrics, &result->kernel_memory, error) &&
           read_optional(arena, metrics, "device_memory", memory_source_fields, &result->memory_source,
                         error) &&
           read_optional(arena, object, "baseline", baseline_fields, &result->baseline, error) &&
           read_optional(arena, object, "known", known_fields, &result->known, error) &&
           read_optional(arena, object, "teardown", failure_fields, &result->teardown, error) &&
           lists_from_json(arena, object, result, error);
}

static struct named_texts texts_from_json(struct arena *arena, json_t *object)
{
    struct named_texts texts = {0};
    for (void *member = json_object_iter(object); member; member = json_object_iter_next(object, member)) {
        const char *text = json_string_value(json_object_iter_value(member));
        if (text)
            *APPEND(arena, &texts) = (struct named_text){
                arena_format(arena, "%s", json_object_iter_key(member)), arena_format(arena, "%s", text)};
    }
    return texts;
}

static bool run_lists_from_json(struct arena *arena, const json_t *object, struct run *run,
                                struct error *error)
{
    READ_LIST("devices", device_fields, run->devices, (struct device){0})
    const json_t *accepted = json_object_get(object, "accepted");
    for (size_t i = 0; i < json_array_size(accepted); i++) {
        struct result *entry = APPEND(arena, &run->accepted);
        if (!result_from_json(arena, json_array_get(accepted, i), entry, error) ||
            !fields_read(arena, json_array_get(accepted, i), accepted_fields, entry, error))
            return IN_CONTEXT(error, "accepted entry %zu", i + 1);
    }
    return true;
}

bool run_from_json(struct arena *arena, json_t *document, struct run *run, struct error *error)
{
    double format = json_number_value(json_object_get(document, "format"));
    const json_t *results = json_object_get(document, "results");
    if (format > RESULTS_FORMAT)
        return BAD_INPUT(error, "it has format %g, and this clleak reads up to %d; use a newer one", format,
                         RESULTS_FORMAT);
    if (format != RESULTS_FORMAT || !json_is_array(results))
        return BAD_INPUT(error, "these are not clleak's results: \"format\" or \"results\" is missing");

    *run = (struct run){
        .complete = true,
        .settings = texts_from_json(arena, json_object_get(document, "settings")),
        .plan = texts_from_json(arena, json_object_get(document, "plan")),
        .system = texts_from_json(arena, json_object_get(document, "system")),
        .environment = texts_from_json(arena, json_object_get(document, "environment")),
    };
    for (size_t i = 0; i < json_array_size(results); i++)
        if (!result_from_json(arena, json_array_get(results, i), APPEND(arena, &run->results), error))
            return IN_CONTEXT(error, "result %zu", i + 1);
    return fields_read(arena, document, run_fields, run, error) &&
           run_lists_from_json(arena, document, run, error) &&
           read_optional(arena, document, "shard", shard_fields, run, error);
}
