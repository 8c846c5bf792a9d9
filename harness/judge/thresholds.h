/* Every figure on which a verdict, a cause or a warning turns, with its reason. */
#ifndef CLLEAK_JUDGE_THRESHOLDS_H
#define CLLEAK_JUDGE_THRESHOLDS_H

#include "support/units.h"

/* Default tolerances, in bytes a cycle. Live heap is exact. Pages come and go with the allocator, and address
 * space takes steps of 64 MiB. */
#define HEAP_TOLERANCE 1
#define PAGES_TOLERANCE 128
#define ADDRESS_SPACE_TOLERANCE 4096
/* A program that keeps one timing a launch adds 9 B of its own, and Python's garbage adds 2 B. */
#define OWN_HEAP_TOLERANCE 16

/* ---- The shape of growth ---- */

/* The first of so many parts of a run is warm-up. A suspect runs so many first stages for the same reason. */
#define WARM_UP_PARTS 4
/* Few enough for each to hold a tooth of Clover's sawtooth, and enough to tell a step from a slope. */
#define GROWTH_WINDOWS 6
/* Two windows' floors can lie half a window apart, so each needs to show only this share of the rate. */
#define LEAST_SHARE_IN_A_WINDOW 0.25
/* Growth is levelling off when its later half is slower than this share of its earlier half. */
#define STEADY_SHARE 0.8
/* Growth has stopped after a pause so many times its longest. An array that doubles pauses twice as long. */
#define PAUSE_THAT_ENDS_GROWTH 2.5
/* Growth in steps must show in so many spans that double, since two steps can be chance. */
#define DOUBLINGS_FOR_A_LEAK 3
/* An array that doubles cannot be flat from this share of a run on, but an early step can. */
#define SETTLED_FROM_SHARE 0.4
/* Growth is even if the bottom of its interval is this share of its rate. A start-up is not. */
#define EVEN_SHARE 0.75

/* ---- Pages ---- */

/* With nothing leaking, an allocator goes on touching fresh pages for a thousand cycles or so. */
#define LEAST_LEAK_OF_PAGES (1.0 * MIB)
/* Leaked heap costs up to this many times its bytes in pages: an array that doubles leaves its old copies. */
#define MOST_PAGES_PER_HEAP_BYTE 2.0
/* What the smallest blocks cost with their headers. Pages beyond that are worth a look at the mappings. */
#define USUAL_PAGES_PER_HEAP_BYTE 1.5
/* More untouched room is a reserved arena, and no bound. glibc's arenas have 64 MiB, and Mesa's rings 8. */
#define LARGEST_BOUNDING_ROOM (128 * MIB)
/* radeonsi and nouveau map buffers of 512 KiB to 2 MiB until they have 4 to 10 MiB to reuse. */
#define LARGEST_BUFFER_POOL (32.0 * MIB)
#define SMALLEST_POOLED_BUFFER (256.0 * KIB)
/* Filling that is slower than this share of the tolerance cannot change a verdict. */
#define NOTICEABLE_FILLING 0.25

/* ---- Cases ---- */

/* The largest known kernel cache has 128 entries. A first stage fills it, and a leak must outlast it. */
#define FEWEST_CYCLES_IN_A_FIRST_STAGE 128
#define FEWEST_CYCLES_FOR_A_LEAK 512
/* Where those take too long. With fewer than 48, one block or page is more than the tolerances allow. */
#define FEWEST_SLOW_CYCLES_IN_A_FIRST_STAGE 48
#define FEWEST_SLOW_CYCLES_FOR_A_LEAK 192
/* A first stage of slower cycles is limited by time. Launches take a twentieth of this on PoCL. */
#define SECONDS_OF_A_SLOW_CYCLE 1e-3
/* Drivers free in batches of up to some thousand commands, and a shorter run takes that for a leak. */
#define CYCLES_TO_OUTLAST_BATCHES 16000
/* Enough to measure what each unreleased object costs. */
#define CYCLES_OF_A_DELIBERATE_LEAK 1024
/* A doubt that so many times the cycles for a leak do not clear will stay. */
#define LONGEST_RUN_IN_CONFIRMATIONS 16
/* A case that merely needs much memory meets a ceiling at once, or creeps over it. A runaway does not. */
#define FEWEST_CYCLES_FOR_A_RUNAWAY 3
#define RUNAWAY_SHARE_OF_CEILING 0.25
/* Any driver grows a little in its first cycles, so less than this is not what it ran out of. */
#define BYTES_TO_RUN_OUT (16.0 * MIB)
#define COUNT_TO_RUN_OUT 64

/* ---- Programs ---- */

/* What a clean program may add now and then: a late buffer, a thread with its arena, a log file. */
#define NEGLIGIBLE_BYTES (1.0 * MIB)
#define NEGLIGIBLE_ADDRESS_SPACE (256.0 * MIB)
#define NEGLIGIBLE_MAPPINGS 32
#define NEGLIGIBLE_COUNT 8
/* So many references, taken steadily, are the cause of a leak however short the run is. */
#define REFERENCES_THAT_SHOW_A_CAUSE 16
/* Clean PyOpenCL and CLBlast loops look like leaks until about 750 launches, but do not gain 64 MiB. */
#define PROGRAM_CYCLES_FOR_A_LEAK 2000
#define UNMISTAKABLE_BYTES (64.0 * MIB)
#define PROGRAM_CYCLES_FOR_A_LARGE_LEAK 32
/* The same in ticks of 10 ms. Uneven growth needs longest, since a start-up looks just like it. */
#define TICKS_FOR_A_PASS 200
#define TICKS_FOR_AN_EVEN_LEAK 400
#define TICKS_FOR_ANY_LEAK 1000
/* Loading a driver and a first build take hundreds of MiB in fewer calls than this. */
#define CALLS_OF_A_SET_UP 200
/* With live heap flat, malloc still adds to its pool what so many cycles allocate, up to a share of RSS. */
#define CYCLES_IN_AN_ALLOCATORS_POOL 32
#define POOL_SHARE_OF_RSS (1.0 / 3)
/* A program that makes no cycle for longer, and for most of its time, is judged against time. */
#define SECONDS_WITHOUT_A_CYCLE 2

/* A driver keeps up to this for each cached kernel. For a tiny one PoCL 7.1 keeps 3 KiB, 27 KiB and 4. */
#define HEAP_OF_A_CACHED_KERNEL (16.0 * KIB)
#define PAGES_OF_A_CACHED_KERNEL (256.0 * KIB)
#define MAPPINGS_OF_A_CACHED_KERNEL 8
/* A compiler's second to fourth builds still enlarge the allocator's pool, by 10 MiB on PoCL 7.1. */
#define PAGES_OF_FIRST_BUILDS (16.0 * MIB)
/* Growth that has stopped is a phase, such as loading, once the run is flat from this share on. */
#define FLAT_FROM_SHARE_AFTER_A_PHASE (2.0 / 3)
/* Memory that is given back for good after this share of the cycles belongs to the clean-up. */
#define SHARE_BEFORE_A_CLEAN_UP (15.0 / 16)
/* A load phase looks like a leak while it lasts, so a warning waits for so long or for so much. */
#define SECONDS_BEFORE_A_WARNING 60
#define BYTES_BEFORE_A_WARNING (256.0 * MIB)
/* Python collects after up to 2,000 new objects, however large their buffers are, so it may hold more until
 * then. */
#define CYCLES_BEFORE_A_COLLECTION 2000
#define GARBAGE_BEFORE_A_WARNING (768.0 * MIB)

/* ---- Sites ---- */

/* People report leaks from loops of 40 iterations, of which a warm-up may take half. */
#define VISITS_FOR_A_LEAK 20
/* What is released at the end may be one batch, and needs more. Libraries also empty their caches then. */
#define VISITS_FOR_A_LEAK_THAT_IS_CLEANED_UP 64
/* Without anything between them, fewer references than this are a set-up. */
#define REFERENCES_FOR_A_LEAK_WITHOUT_VISITS 512
/* A count is still rising if the program has since worked for less than this share of the rise. */
#define QUIET_SHARE_OF_A_RISE 0.25
/* A count is levelling off if its later half is slower than this share. Twenty rises at random vary so. */
#define STEADY_SHARE_OF_A_COUNT 0.5

/* ---- Tests ---- */

/* A cache is filled by the first run, and one that keeps its last two entries by the second. */
#define FEWEST_RUNS_FOR_A_LEAK 4
/* Runs double, and must go on to outlast a cache of recent results, unless that takes too much time or
 * memory. */
#define MOST_RUNS_OF_A_TEST 32
#define SECONDS_THAT_END_REPEATS 10
#define BYTES_THAT_END_REPEATS (512.0 * MIB)
/* What each run must add. A cache that fills up between two checks adds less, and so does a framework's
 * record. */
#define REFERENCES_OF_A_RISING_TEST 0.5
#define HEAP_OF_A_RISING_TEST 1024
/* Nearly every test in Python leaves less, in the interpreter's own caches. */
#define HEAP_WORTH_A_REPEAT 65536
/* A driver's threads or its first calls may each lose a block once. */
#define TESTS_THAT_PROVE_A_LOSS 3
/* Fewer tests that each keep something from one line are filling a cache. */
#define TESTS_THAT_SHOW_A_TREND 5

/* ---- Memory that the kernel keeps ---- */

/* A process that starts or ends elsewhere on the machine moves a counter by a few hundred KiB. */
#define LEAST_KERNEL_GROWTH (512.0 * KIB)
/* Pages that nothing accounts for are the difference of large counters, which move with every program. */
#define NOISE_OF_UNACCOUNTED_PAGES 2
/* The most that a file, an fd or a mapping costs in slab, and a thread in each counter. */
#define SLAB_OF_A_FILE (4.0 * KIB)
#define KERNEL_BYTES_OF_A_THREAD (32.0 * KIB)
/* Another program's pace depends a little on the load, so this share of its growth can seem to follow the
 * loop. */
#define SWAY_OF_OTHER_PROGRAMS 0.25
/* One that shares a core with the loop may be twice as fast in a pause, so only this share of its growth is
 * taken off what a pass rules out. */
#define SURE_SHARE_OF_OTHERS 0.5
/* A short pause may catch so many times fewer of another program's bursts than the cycles did. */
#define SWAY_OF_BURSTS 3
/* The kernel frees many objects only after a grace period of a few timer ticks. */
#define SECONDS_TO_SETTLE 0.01
/* Drivers free what a process held from a work queue, up to a second after its end. */
#define SECONDS_FOR_THE_KERNEL_TO_FREE 1.5
/* Memory came back if less than this share is left, and stayed if less than this share is gone. */
#define SHARE_LEFT_AFTER_EXIT (1.0 / 3)

/* Evidence that growth follows the loop, in standard deviations. Chance gives the first in one look of
 * 300,000, the second in one of 700, and the third in one of six. */
#define SCORE_OF_A_KERNEL_LEAK 4.5
#define SCORE_OF_A_SUSPECT 3
#define SCORE_WORTH_MORE_ROUNDS 1
/* One burst of another program gives a score of 1, and two steps of the loop's own give 1.4. */
#define SCORE_OF_GROWTH_THAT_GOES_ON 1.3
#define DEVIATIONS_OF_AN_INTERVAL 3
/* Fewer give no spread to judge by. */
#define FEWEST_CHANGES_OF_PACE 4
/* Equal bursts of another program fall into the cycles and miss the pauses of so many rounds once in 16
 * million. */
#define FEWEST_ROUNDS_FOR_A_LEAK 12
/* Each look at a repeat may end it, so they are few. */
#define ROUNDS_BETWEEN_LOOKS 8
/* By then a leak shows even where every second round has a burst. */
#define MOST_ROUNDS_WITHOUT_A_SIGN 32
/* The cycles of a round add at most so many times the least growth. Longer rounds catch more bursts. */
#define RESOLUTIONS_IN_A_ROUND 4
/* In lower quartiles of the distance from the fit, which is four standard deviations of ordinary noise. */
#define QUARTILES_OF_AN_OUTLIER 10
/* Outliers are the loop's own steps if the cycles have so many for each one in the pauses, and so many more.
 */
#define FEWEST_STEPS_OF_A_LOOP 4
/* A long pause shows what other programs do once the kernel has freed what it frees late. */
#define READINGS_OF_A_LONG_PAUSE 12
/* Growth of which this share is seen to be freed again is a backlog or a batch. Bursts hide the rest. */
#define FREED_SHARE_OF_NO_LEAK 0.25
/* It may never come back, so a repeat that has shown a leak ends there, however wide its interval. */
#define MOST_SPENT_ON_A_KERNEL_LEAK (256.0 * MIB)

/* A busy machine slows a program and its neighbours together, but by less or for a shorter time than this. */
#define FACTOR_OF_A_CHANGE_OF_PACE 3
#define SECONDS_OF_A_SLOW_STRETCH 0.1
/* The time between two slow cycles is no pause. */
#define CYCLES_OF_A_FAST_STRETCH 8

/* ---- Logs ---- */

/* Fewer rows cannot be in a surprising order. */
#define FEWEST_ROWS 8
/* Kendall's score, in standard deviations, that shuffled rows reach about once in a thousand times. */
#define SURPRISING_ORDER 3.1
/* Rounding of the last digit alone can give two steps. */
#define LEAST_STEPS_OF_A_LEAK 3
/* Of the whole growth, what a leak adds at least from third to third, and in records of the last third. */
#define LEAST_RISE_OF_A_THIRD (1.0 / 8)
#define LEAST_LATE_RECORD (1.0 / 6)
/* The share of its size by which an idle process wanders. */
#define NEGLIGIBLE_SHARE_OF_LEVEL 0.005
/* A program that works in batches may take one that is three times as large as any before. Growth that starts
 * late must end further above all earlier figures than that, in multiples of the most that was ever given
 * back. */
#define LATE_RISE_OVER_EARLIER_FALLS 3

/* ---- Causes ---- */

/* The share of the growth that must be shown to be someone's before it is called theirs. */
#define CONVINCING_SHARE 0.8
/* Findings that add up to more of the growth include a pool or a cache that was only turning over. */
#define MOST_CREDIBLE_SHARE 1.25
/* malloc gives a block a mapping of its own from 128 KiB on, so this much heap explains a mapping. */
#define HEAP_PER_MAPPING (64.0 * KIB)
/* Stacks stay on until their findings add up to between these shares of the growth. */
#define LEAST_EXPLAINED_SHARE 0.93
#define MOST_EXPLAINED_SHARE 1.1
/* Beside a larger cause, the program's own growth is named from this rate, or from NOTICEABLE_SHARE. */
#define NOTICEABLE_OWN_BYTES (4.0 * KIB)
/* An unreleased buffer or event does not hold more blocks than this from one stack of another call. */
#define MOST_BLOCKS_OF_AN_OBJECT 8
/* pybind11's table of wrappers takes 25 B for each, and a Python list 9 B. */
#define BYTES_TO_LIST_AN_OBJECT 40
/* A group of mappings, fds or threads with less of the growth is not worth a finding. */
#define NOTICEABLE_SHARE 0.05

/* ---- Two rates ---- */

/* An interval covers the noise of one run. This covers what differs between two, such as path lengths. */
#define FACTOR_BETWEEN_RUNS 1.1
/* A rate is the same as an earlier one only if its interval lies within this factor of it. */
#define FACTOR_OF_THE_SAME_RATE 1.5
/* A parameter also changes how blocks are rounded. A leak that does not double with it does not scale. */
#define FACTOR_THAT_SCALES 1.2
#define FACTOR_THAT_STAYS_LEVEL 2
/* Room for an accepted leak to measure a little higher on another day. */
#define CEILING_HEADROOM 1.25
/* malloc hands out a free block that is up to this much larger than the one that it would cut. */
#define SLACK_OF_A_BLOCK 16
/* A site that was not accepted is news if it loses a block in about every cycle, or has this share of the
 * leak. */
#define BLOCKS_OF_A_STEADY_SITE 0.9
#define SHARE_OF_AN_UNEVEN_SITE 0.25
/* An accepted leak is lowered or dropped once so many nights in a row agree. One that was seen to come and go
 * needs a new driver as well. */
#define NIGHTS_TO_LOWER 5
#define NIGHTS_TO_LOWER_AN_INTERMITTENT_LEAK 30

/* ---- Warnings ---- */

/* A busy machine can slow even the fastest cycles by less than this. */
#define SLOWDOWN_FACTOR 2
#define SLOWDOWN_NANOSECONDS 20000
/* Other programs move the kernel's memory by a few MiB. */
#define NOTICEABLE_KERNEL_MEMORY (16.0 * MIB)

/* ---- Stacks ---- */

/* One leak is reached from many calls, so a whole stack tells too much apart. Its first frame is often only
 * an allocator, and its second a constructor. */
#define FRAMES_OF_A_SIGNATURE 3
/* The user's line, and enough of its callers to get past a helper that allocates for everybody. */
#define FRAMES_OF_A_USERS_SITE 4
/* Shrinking must not slip from one leak to another, and in rusticl 22.3 four frames are the allocator's. */
#define FRAMES_OF_A_LONG_SIGNATURE 8

#endif
