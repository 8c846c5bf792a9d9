/* What a results folder holds. Strings belong to an arena, and an absent one is NULL. */
#ifndef CLLEAK_STORE_RESULT_H
#define CLLEAK_STORE_RESULT_H

#include "judge/judge.h"
#include "store/screened.h"

/* The case of a result that stands for a driver or a device that is not there to be measured. */
#define LISTING_CASE "driver/list-devices"

#define EXPLORE_FAMILY "explore/"
/* The result that stands for all the sequences of explore that were flat. */
#define SCREENING_CASE EXPLORE_FAMILY "screening"

/* Why a metric is unavailable in the results of a release that did not have it. */
#define NOT_RECORDED "it was not recorded"

/* In a reason, comes before the words of a driver or a program. */
#define BEFORE_LAST_OUTPUT "; it last printed: "

#define NO_EXECUTE_NOTE "--no-execute: data not checked"

#define SHORT_CAVEAT "the specification allows it after a cancelled command"

enum {
    RESULTS_FORMAT = 1,
    TREND_LENGTH = 8
};

struct parameter_value {
    const char *name;
    uint64_t value;
    bool was_set; /* by the user */
};

struct parameter_values {
    struct parameter_value *items;
    size_t count;
};

struct device {
    const char *id; /* the driver's name and the device's number in it: pocl.0 */
    const char *name;
    const char *type;
    const char *vendor;
    const char *version;
    const char *driver_version;
    const char *platform;
    const char *platform_version;
    const char *pci_address;
    const char *library; /* the file that really loaded */
    const char *build_id;
    const char *checksum; /* of a library that has no build ID */
    const char *loader;
    const char *clinfo;  /* a file in the results folder */
    const char *machine; /* a label, where the runs of several were merged */
    bool no_execute;     /* it was taken to run no commands, so no data was checked */
};

enum known_status {
    KNOWN_AS_LISTED,
    KNOWN_EXCEEDED,
    KNOWN_FIXED,
    KNOWN_UNSURE,
    KNOWN_STATUS_COUNT
};

extern const char *const known_status_names[KNOWN_STATUS_COUNT];

struct known_match {
    enum known_status status;
    const char *entry; /* file:line; NULL if no entry is about the result */
    const char *note;
    const char *reason;     /* what was exceeded, or why it is not sure */
    bool is_users;          /* the entry is not a built-in one */
    bool is_above_ceiling;  /* which no baseline then overrules, if the entry is the user's */
    bool is_by_rate_alone;  /* the entry or the result has no site */
    bool excludes_teardown; /* its failure has no entry */
};

/* From a baseline. */
enum change {
    CHANGE_REGRESSED,
    CHANGE_WORSE,
    CHANGE_UNKNOWN,
    CHANGE_REMOVED,
    CHANGE_ADDED,
    CHANGE_FIXED,
    CHANGE_BETTER,
    CHANGE_SAME,
    CHANGE_COUNT
};

extern const char *const change_names[CHANGE_COUNT];

struct baseline_match {
    enum change change;
    const char *was;           /* the baseline's result and driver, in words; NULL without a baseline */
    const char *driver_change; /* in words; NULL for the same build */
    const char *sequence;      /* of explore, that the change is about */
    struct string_list reasons;
    bool is_unsettled;       /* it could not be told whether it got worse */
    struct string_list lost; /* what the baseline measured and this result did not, in words */
    bool has_only_lost;      /* but for that, it would be expected */
    struct growth
        accepted[METRIC_COUNT]; /* the rate that later runs are judged against; zeroed for the result's own */
};

/* How an entry that a run hands on to later ones relates to that run. */
enum standing {
    STANDING_MEASURED,
    STANDING_LEFT_OUT, /* on purpose, or since this release does not have it */
    STANDING_LOST,     /* the run should have measured it, and could not */
    STANDING_WAIVED,   /* such a loss was accepted, so later runs may lack it too */
    STANDING_COUNT
};

/* What goes with that metric. A member that was not measured is 0. */
struct kernel_memory {
    uint64_t slab_before, slab_after; /* of the whole machine */
    double parts[KERNEL_PARTS];       /* of its growth, per cycle */
    enum after_exit after_exit;
    uint64_t repeat_cycles;
};

/* Where the figure for device memory came from. */
struct memory_source_info {
    const char *name; /* NULL if there was none */
    bool is_device_wide;
    uint64_t step;
};

/* Over the cycles, without setup. */
struct reference_count {
    const char *object;
    uint64_t taken, released;
};

struct call_count {
    const char *call;
    uint64_t count;
};

/* The value of a result's `cycle` where it was judged against time. */
#define CYCLE_OF_TIME "10 ms"
#define CYCLE_OF_LOG "row"
#define CYCLE_OF_TEST "run of the test"

/* What became of one figure of a log. It has either a verdict or a reason to be left out. */
struct figure_outcome {
    const char *label;
    const char *metric, *unit;
    const char *left_out;
    const char *flags;    /* that judge it, if it was left out and grows */
    enum verdict verdict; /* VERDICT_COUNT if it was left out */
    bool is_free;         /* memory, whose fall is the growth */
    uint64_t rows;
    double per_cycle; /* in its own rows; NAN if there is no rate */
};

/* How the probe saw OpenCL calls. */
enum ledger_route {
    LEDGER_UNUSED,
    LEDGER_AS_LAYER,
    LEDGER_INTERPOSED,
    LEDGER_BYPASSED, /* the process had loaded a driver that it could call unseen */
    LEDGER_ROUTE_COUNT
};

enum result_kind {
    RESULT_CASE,
    RESULT_SEQUENCE,  /* a finding of explore, which was run as a written case */
    RESULT_SCREENING, /* all other sequences of explore */
    RESULT_PROCESS,
    RESULT_TEST,
    RESULT_LOG,
    RESULT_KIND_COUNT
};

struct result {
    const char *case_name;
    const char *summary;
    struct parameter_values parameters;
    struct device device;

    enum result_kind kind;
    enum ledger_route ledger;
    enum verdict verdict;
    enum rule decided_by;
    enum standing standing;      /* of what a run hands on */
    enum verdict memory_verdict; /* of a program that failed */
    bool has_memory_verdict;
    bool expected;
    bool intended;   /* the case leaks on purpose */
    bool is_unnamed; /* it ran with its family, a pattern or the whole catalogue */
    bool interrupted;
    bool is_against_time;
    bool did_not_repeat;  /* it was worse than the baseline, and a second run was not */
    bool is_intermittent; /* of what a run hands on */
    const char *reason;
    const char *signal;
    struct known_match known;
    struct baseline_match baseline;
    struct blame blame; /* the first of the causes */
    struct causes causes;
    const char *fix;
    const char *limit; /* the one that ended the run */
    struct failure teardown;
    uint64_t cancellations; /* user events that were set to an error */

    uint64_t pid;     /* 0 for a case, and for a log that gives none */
    const char *rank; /* under MPI */
    struct findings unreleased, heap_left;
    const char *cycle;        /* what one is; NULL for a case */
    double cycles_per_second; /* these two are 0 if unknown */
    double seconds_until_full;
    uint64_t thread_ids_reused_after; /* cycles; 0 unless a leak's loop starts threads and ended before that
                                         showed */
    struct {
        struct call_count *items;
        size_t count;
    } call_counts;
    struct {
        struct figure_outcome *items;
        size_t count;
    } figures; /* of a log */

    uint64_t cycles;
    uint64_t first_stage_cycles;
    double seconds;
    uint64_t traced_cycles; /* of the repeat with stacks */
    double median_cycle_seconds, mean_cycle_seconds;
    struct assessment metrics[METRIC_COUNT];
    struct {
        double floors[TREND_LENGTH];
        bool known, has_slowed;
        double slowed_to; /* a cycle, at the very end of a leak */
    } trends[METRIC_COUNT];
    struct kernel_memory kernel_memory;
    struct memory_source_info memory_source;

    struct findings findings;
    struct string_list advice;
    struct string_list calls,
        call_details;                   /* of one cycle: their names, and each with arguments and status */
    struct stack backtrace;             /* of a crash or a hang */
    struct string_list sequences;       /* of explore, that this result stands for */
    struct screened_sequences screened; /* of those; for the screening, all that have no other result */
    struct string_list coverage;        /* what explore did and did not try, in words */
    struct string_list unfinished_rows; /* of its matrix, for lack of time */
    const char *recording;              /* of a program's calls, in the results folder */
    const char *seal;                   /* see store/seal.h */
    struct {
        struct reference_count *items;
        size_t count;
    } references;

    const char *command; /* that repeats it */
    const char *source;  /* these two are in the results folder */
    const char *folder;
    const char *part;  /* after a merge, the folder of the run that it came from */
    uint64_t position; /* among the jobs of all shards, from 1 */

    struct lower_nights lower_nights; /* of what a run hands on */
};

struct results {
    struct result *items;
    size_t count;
};

struct run {
    const char *clleak_version;
    const char *started;
    bool complete;
    const char *machine; /* these two are hashes; see store/privacy.h */
    struct string_list private_words;
    struct named_texts settings;
    struct named_texts plan;  /* what must be the same for the run to be resumed */
    uint64_t shard, shards;   /* both 0 for a whole run */
    struct string_list notes; /* of a merge, and of GPUs that could not be tested */
    struct named_texts system;
    struct named_texts environment;
    struct string_list left_out; /* cases too slow for the profile */
    const char *baseline_folder;
    struct string_list device_selectors;
    struct {
        struct device *items;
        size_t count;
    } devices; /* all that were listed, also those that were not selected */
    struct results results;
    struct results accepted; /* what later runs are judged against, where that is not the run's own result */
};

/* Of a process, a test or a log, whose calls clleak did not choose. */
bool result_is_of_a_program(const struct result *result);
/* Such a result has no curves. That of a process with a long loop has its own cycles, though it is a test
 * too. */
bool result_counts_runs_of_a_test(const struct result *result);
bool result_is_of_explore(const struct result *result);
/* Of explore, and with its sequences, which those in results/reference leave out. */
bool result_has_sequences(const struct result *result);
/* It stands for a driver or a device that is not there. */
bool result_is_of_listing(const struct result *result);
bool result_is_of_own_case(const struct result *result);
bool device_is_cpu(const struct device *device);
bool devices_are_same(const struct device *a, const struct device *b);
/* NAME=VALUE for each parameter that the user set. */
struct string_list result_settings(struct arena *arena, const struct result *result);
/* The case's name with those: "buffer/fill size=4096". */
const char *result_title(struct arena *arena, const struct result *result);
/* The same with the process, for people. */
const char *result_label(struct arena *arena, const struct result *result);
void result_note_trend(struct result *result, enum metric metric, const struct series *series);
void result_note_kernel_growth(struct result *result, const struct kernel_judgement *judgement,
                               enum after_exit after_exit);
struct judgement result_judgement(const struct result *result);
/* Has the judge name the causes of a leak, and takes the findings that belong to them. */
void result_set_causes(struct arena *arena, struct result *result, struct evidence *evidence);
/* For a problem that may be the driver's and came after a cancelled command; otherwise NULL. */
const char *result_caveat(const struct result *result);
bool result_has_cause(const struct result *result, enum cause cause);
void result_set_judgement(struct result *result, struct judgement judgement);
/* Marks every metric as unavailable, for a result that measured nothing. */
void result_set_unmeasured(struct result *result, const char *reason);

#endif
