/* Names the stripped frames of stored results afterwards, from debug files with the same build ID. */
#ifndef CLLEAK_TRACE_DEBUG_FILES_H
#define CLLEAK_TRACE_DEBUG_FILES_H

#include "store/result.h"

/* Those that are installed are always used. */
struct debug_sources {
    struct string_list paths; /* of debug files, and of folders with them */
    bool asks_debuginfod;
};

bool debug_sources_check(struct debug_sources sources, struct error *error);
/* Returns a sentence for each library whose debug file was asked for and not found. */
struct string_list debug_files_name_frames(struct arena *arena, struct debug_sources sources,
                                           struct result *results, size_t count);

#endif
