#include "trace/stacks.h"

#include <string.h>

#include "launch/worker.h"
#include "support/files.h"
#include "trace/source_lines.h"
#include "trace/symbols.h"

enum role {
    ROLE_INSTRUMENT, /* the probe, and the loader that only passes calls on */
    ROLE_RUNTIME,    /* libraries that allocate on their callers' behalf */
    ROLE_CASE,
    ROLE_DRIVER,
    ROLE_OTHER,
};

struct module {
    uint64_t start, end, bias;
    const char *path, *name, *build_id;
    enum role role;
    enum cause loaded_by;
    uint32_t driver; /* as a site has it */
    bool was_opened;
    struct symbols *symbols;
};

struct named_address {
    uint64_t address;
    struct source_places places;
};

struct stack_reader {
    struct arena *arena;
    const struct wire_trace *trace;
    bool is_program;
    struct {
        struct module *items;
        size_t count;
    } modules;
    struct {
        struct named_address *items;
        size_t count;
    } named;
};

static bool is_path(const char *path, const char *other)
{
    return other && text_equal(path, other);
}

static enum role role_of(const struct module *module, const char *case_module, const struct device *device)
{
    static const char *const runtimes[] = {"libc.so", "libc-2.",    "ld-",       "libstdc++.",
                                           "libc++.", "libc++abi.", "libgcc_s.", "libpthread"};
    if (is_path(module->path, device->loader))
        return ROLE_INSTRUMENT;
    if (is_path(module->path, case_module))
        return ROLE_CASE;
    if (module->driver || is_path(module->path, device->library))
        return ROLE_DRIVER;
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        if (text_starts_with(module->name, runtimes[i]))
            return ROLE_RUNTIME;
    return ROLE_OTHER;
}

struct stack_reader *stacks_open(struct arena *arena, const struct wire_trace *trace, const char *case_module,
                                 const struct device *device)
{
    struct stack_reader *reader = arena_alloc(arena, sizeof *reader);
    reader->arena = arena;
    reader->trace = trace;
    reader->is_program = !case_module;
    case_module =
        case_module ? path_absolute(arena, case_module) : WIRE_TEXT(arena, trace->modules->library.path);
    for (size_t i = 0; i < trace->module_count && i < TRACE_MOST_MODULES; i++) {
        const struct wire_module *loaded = &trace->modules[i];
        struct module *module = APPEND(arena, &reader->modules);
        *module = (struct module){loaded->start, loaded->end, loaded->bias,
                                  .path = WIRE_TEXT(arena, loaded->library.path)};
        if (i < trace->modules_with_driver)
            module->loaded_by = i < trace->modules_before_driver ? CAUSE_HOST : CAUSE_DRIVER;
        module->name = path_last_part(module->path);
        module->build_id = *loaded->library.build_id ? WIRE_TEXT(arena, loaded->library.build_id) : NULL;
        for (uint32_t driver = 0; driver < trace_driver_count(trace); driver++)
            if (strncmp(module->path, trace->drivers[driver].library.path, WIRE_PATH_SIZE) == 0)
                module->driver = driver + 1;
        module->role = i == trace->probe_module ? ROLE_INSTRUMENT : role_of(module, case_module, device);
    }
    return reader;
}

void stacks_close(struct stack_reader *reader)
{
    for (size_t i = 0; i < reader->modules.count; i++)
        symbols_close(reader->modules.items[i].symbols);
}

/* NULL for generated code, and for a library that has been unloaded. */
static struct module *module_at(const struct stack_reader *reader, uint64_t address)
{
    for (size_t i = 0; i < reader->modules.count; i++)
        if (address >= reader->modules.items[i].start && address < reader->modules.items[i].end)
            return &reader->modules.items[i];
    return NULL;
}

static enum role role_at(const struct stack_reader *reader, uint64_t address)
{
    const struct module *module = module_at(reader, address);
    return module ? module->role : ROLE_OTHER;
}

static size_t depth_of(const struct wire_site *site)
{
    return site->depth < TRACE_MOST_FRAMES ? site->depth : TRACE_MOST_FRAMES;
}

static struct source_places places_at(struct stack_reader *reader, struct module *module, uint64_t address)
{
    for (size_t i = 0; i < reader->named.count; i++)
        if (reader->named.items[i].address == address)
            return reader->named.items[i].places;
    /* Unpacking the C library's debug information takes longer than all the rest, and tells nothing. */
    if (!module->was_opened)
        module->symbols = symbols_open(module->path, module->role != ROLE_RUNTIME);
    module->was_opened = true;
    struct source_places places = symbols_look_up(reader->arena, module->symbols, address - module->bias);
    *APPEND(reader->arena, &reader->named) = (struct named_address){address, places};
    return places;
}

static bool is_allocator(struct stack_reader *reader, uint64_t address)
{
    static const char *names[] = {"malloc",         "calloc",       "realloc",
                                  "reallocarray",   "memalign",     "aligned_alloc",
                                  "posix_memalign", "operator new", "operator new[]"};
    struct source_places places = places_at(reader, module_at(reader, address), address);
    const char *function = places.items[places.count - 1].function;
    return function && list_contains((struct string_list){names, COUNT_OF(names)}, function);
}

static bool is_in_sanitizer(struct stack_reader *reader, const struct wire_site *site, size_t frame)
{
    static const char *const starts[] = {"__asan", "__sanitizer", "__interceptor", "___interceptor"};
    struct module *module = module_at(reader, site->frames[frame]);
    if (!module || module->role != ROLE_CASE)
        return module &&
               (text_starts_with(module->name, "libasan.") || text_starts_with(module->name, "libclang_rt."));
    /* Clang links it into the program. */
    struct source_places places = places_at(reader, module, site->frames[frame]);
    const char *function = places.items[places.count - 1].function;
    for (size_t i = 0; function && i < COUNT_OF(starts); i++)
        if (text_starts_with(function, starts[i]))
            return true;
    return reader->is_program && site->is_in_driver;
}

/* A program's own malloc, which passes its calls on to the probe, serves the driver too. */
static size_t first_frame_outside_probe(struct stack_reader *reader, const struct wire_site *site)
{
    size_t frame = 0;
    while (frame < depth_of(site) && role_at(reader, site->frames[frame]) == ROLE_INSTRUMENT)
        frame++;
    while (reader->trace->has_sanitizer && site->kind == SITE_HEAP && frame + 1 < depth_of(site) &&
           (is_in_sanitizer(reader, site, frame) || role_at(reader, site->frames[frame]) == ROLE_INSTRUMENT))
        frame++;
    for (size_t at = frame; reader->is_program && at + 1 < depth_of(site) && at < frame + 3 &&
                            role_at(reader, site->frames[at]) == ROLE_CASE;
         at++)
        frame = is_allocator(reader, site->frames[at]) ? at + 1 : frame;
    return frame;
}

static bool has_case_frame(const struct stack_reader *reader, const struct wire_site *site, size_t first)
{
    for (size_t frame = first; frame < depth_of(site); frame++)
        if (role_at(reader, site->frames[frame]) == ROLE_CASE)
            return true;
    return false;
}

enum cause stacks_owner(struct stack_reader *reader, const struct wire_site *site)
{
    const struct module *outermost = NULL;
    for (size_t frame = first_frame_outside_probe(reader, site); frame < depth_of(site); frame++) {
        const struct module *module = module_at(reader, site->frames[frame]);
        enum role role = module ? module->role : ROLE_RUNTIME;
        /* The nearest decides, so that a callback's blocks are the case's. The probe's wrapper stands for the
         * driver. */
        if (role == ROLE_CASE ||
            (role == ROLE_INSTRUMENT && !site->is_in_driver && outermost && reader->is_program))
            return CAUSE_HOST;
        /* A call that the ledger does not follow may have made an object that the case still holds. */
        if (role == ROLE_DRIVER && !*site->call && has_case_frame(reader, site, frame))
            return CAUSE_UNKNOWN;
        if (role == ROLE_DRIVER || (role == ROLE_INSTRUMENT && *site->call))
            return CAUSE_DRIVER;
        if (role == ROLE_OTHER)
            outermost = module;
    }
    /* A stack too deep to reach the call, or a thread that some library has started. */
    if (*site->call || site->script_depth > 0)
        return *site->call ? CAUSE_DRIVER : CAUSE_HOST;
    return outermost ? outermost->loaded_by : CAUSE_UNKNOWN;
}

/* A driver's own threads are in no call. The outermost frame decides, since one driver may run on another. */
static uint32_t driver_of(const struct stack_reader *reader, const struct wire_site *site)
{
    uint32_t driver = site->driver;
    for (size_t frame = depth_of(site); !driver && frame-- > 0;) {
        const struct module *module = module_at(reader, site->frames[frame]);
        driver = module ? module->driver : 0;
    }
    return driver;
}

static bool is_users_source(const char *file)
{
    static const char *const others[] = {"/usr/include/", "/include/CL/",    "/include/c++/",
                                         "clleak/case.h", "/site-packages/", "/dist-packages/",
                                         "/lib/python3"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strstr(file, others[i]))
            return false;
    /* Code that a package has generated has a name in angle brackets. */
    return *file != '<' || text_equal(file, "<string>") || text_equal(file, "<stdin>") ||
           text_starts_with(file, "<ipython");
}

static void add_frame(struct stack_reader *reader, struct module *module, uint64_t address,
                      bool is_outside_call, struct finding *finding, struct stack *lines)
{
    struct arena *arena = reader->arena;
    if (!finding->library && module->role != ROLE_RUNTIME) {
        finding->library = module->name;
        finding->build_id = module->build_id;
    }
    struct source_places places = places_at(reader, module, address);
    struct frame in_library = {FRAME_IN_LIBRARY, .library = module->name, .build_id = module->build_id,
                               .offset = address - module->bias};
    for (size_t i = 0; i < places.count; i++) {
        struct source_place place = places.items[i];
        *APPEND(arena, &finding->stack) = frame_of_place(in_library, place);
        bool is_users =
            module->role == ROLE_CASE || (reader->is_program && is_outside_call &&
                                          module->role == ROLE_OTHER && finding->owner != CAUSE_DRIVER);
        if (is_users && place.file && is_users_source(place.file))
            *APPEND(arena, lines) = (struct frame){FRAME_IN_SOURCE, place.line, .file = place.file};
    }
}

/* The script's lines replace those of the binding, and its innermost stands in if none is the user's. */
static void add_script_frames(struct stack_reader *reader, const struct wire_site *site,
                              struct finding *finding, struct stack *lines)
{
    struct arena *arena = reader->arena;
    size_t innermost = finding->stack.count;
    *lines = (struct stack){0};
    for (size_t i = 0; i < site->script_depth && i < TRACE_MOST_SCRIPT_FRAMES; i++) {
        const struct wire_place *place = &reader->trace->places[site->script[i] % TRACE_MOST_PLACES];
        const char *file = WIRE_TEXT(arena, place->file);
        if (!*file)
            continue;
        struct frame frame = {FRAME_IN_SOURCE, (int)place->line,
                              .function = WIRE_TEXT(arena, place->function), .file = file};
        *APPEND(arena, &finding->stack) = frame;
        if (is_users_source(file))
            *APPEND(arena, lines) = frame;
    }
    if (lines->count == 0 && innermost < finding->stack.count)
        *APPEND(arena, lines) = finding->stack.items[innermost];
}

static bool is_interpreter(const struct module *module)
{
    return module &&
           (text_starts_with(module->name, "python") || text_starts_with(module->name, "libpython"));
}

struct stack stacks_describe(struct stack_reader *reader, const struct wire_site *site,
                             struct finding *finding)
{
    finding->call = *site->call ? WIRE_TEXT(reader->arena, site->call) : NULL;
    finding->driver = driver_of(reader, site);
    size_t first = first_frame_outside_probe(reader, site);
    /* What starts a thread or runs a case is the same in every stack. */
    size_t end = depth_of(site);
    while (end > first + 1 && (role_at(reader, site->frames[end - 1]) == ROLE_INSTRUMENT ||
                               role_at(reader, site->frames[end - 1]) == ROLE_RUNTIME))
        end--;

    /* Of the runtime libraries, only the function that was called says anything. */
    while (first + 1 < end && role_at(reader, site->frames[first]) == ROLE_RUNTIME &&
           role_at(reader, site->frames[first + 1]) == ROLE_RUNTIME)
        first++;

    struct stack lines = {0};
    bool call_is_shown = !finding->call;
    for (size_t frame = first; frame < end; frame++) {
        uint64_t address = site->frames[frame];
        struct module *module = module_at(reader, address);
        if (site->script_depth > 0 && is_interpreter(module))
            break;
        if (!module) {
            *APPEND(reader->arena, &finding->stack) =
                (struct frame){FRAME_IN_WORDS, .name = "code outside any library"};
        } else if (module->role != ROLE_INSTRUMENT) {
            add_frame(reader, module, address, call_is_shown, finding, &lines);
        } else if (!call_is_shown) {
            *APPEND(reader->arena, &finding->stack) = (struct frame){FRAME_OF_CALL, .name = finding->call};
            call_is_shown = true;
        }
    }
    if (site->script_depth > 0)
        add_script_frames(reader, site, finding, &lines);
    struct string_list path = {0};
    FOR_EACH (const struct frame, frame, lines)
        *APPEND(reader->arena, &path) = frame_line(reader->arena, frame);
    finding->frame_of_line = lines.items;
    finding->line = path.count > 0 ? path.items[0] : NULL;
    finding->path = path.count > 0 ? text_join(reader->arena, path, "\n") : NULL;
    return lines;
}

static void add_once(struct arena *arena, struct string_list *list, const char *text)
{
    if (!list_contains(*list, text))
        *APPEND(arena, list) = text;
}

/* A script has no build ID, so the checksum of its file stands in. */
void stacks_identify(struct stack_reader *reader, const struct wire_site *site, struct finding *finding)
{
    struct arena *arena = reader->arena;
    struct string_list builds = {0};
    const char *built_file = NULL;
    for (size_t i = 0; i < site->script_depth && i < TRACE_MOST_SCRIPT_FRAMES; i++) {
        const char *file = WIRE_TEXT(arena, reader->trace->places[site->script[i] % TRACE_MOST_PLACES].file);
        if (*file && is_users_source(file))
            add_once(arena, &builds, file);
    }
    for (size_t i = 0; i < builds.count; i++)
        builds.items[i] = source_file_checksum(arena, builds.items[i]);
    for (size_t frame = 0; frame < depth_of(site) && site->script_depth == 0; frame++) {
        struct module *module = module_at(reader, site->frames[frame]);
        if (!module || (module->role != ROLE_CASE && module->role != ROLE_OTHER))
            continue;
        bool has_lines = places_at(reader, module, site->frames[frame]).items->file != NULL;
        built_file = !built_file && has_lines ? module->path : built_file;
        if (has_lines || module->role == ROLE_CASE)
            add_once(arena, &builds, module->build_id ? module->build_id : "");
    }
    list_sort(builds);
    if (builds.count > 0 && !list_contains(builds, ""))
        finding->owner_build = short_checksum(arena, text_join(arena, builds, " "));
    if (finding->frame_of_line)
        finding->line_checksum = source_line_checksum(arena, finding->frame_of_line, built_file);
}

/* "numpy" of ".../site-packages/numpy/core/_multiarray.so"; NULL for a file of no package. */
static const char *package_of(struct arena *arena, const char *path)
{
    const char *start = strstr(path, "-packages/");
    start = start ? start + strlen("-packages/") : NULL;
    return start ? arena_copy(arena, start, strcspn(start, "/.")) : NULL;
}

/* The outermost frame that is not the user's own. */
static const char *called_script_function(struct stack_reader *reader, const struct wire_site *site,
                                          const char *package)
{
    const char *function = NULL;
    for (size_t i = 0; i < site->script_depth && i < TRACE_MOST_SCRIPT_FRAMES; i++) {
        const struct wire_place *place = &reader->trace->places[site->script[i] % TRACE_MOST_PLACES];
        if (!text_same(package_of(reader->arena, WIRE_TEXT(reader->arena, place->file)), package))
            break;
        function = WIRE_TEXT(reader->arena, place->function);
    }
    return function;
}

bool stacks_name_library(struct stack_reader *reader, const struct wire_site *site, struct finding *finding)
{
    size_t frame = first_frame_outside_probe(reader, site);
    while (frame < depth_of(site) && role_at(reader, site->frames[frame]) == ROLE_RUNTIME)
        frame++;
    struct module *module = frame < depth_of(site) ? module_at(reader, site->frames[frame]) : NULL;
    /* libffi only passes on the calls of another language. */
    if (!module || module->role != ROLE_OTHER || text_starts_with(module->name, "libffi") ||
        is_interpreter(module))
        return false;
    const char *package = package_of(reader->arena, module->path);
    finding->target = package ? package : module->name;
    finding->target_function = package ? called_script_function(reader, site, package) : NULL;
    bool is_named = finding->target_function != NULL;
    for (; !is_named && frame < depth_of(site) && module_at(reader, site->frames[frame]) == module; frame++) {
        struct source_places places = places_at(reader, module, site->frames[frame]);
        const char *function = places.items[places.count - 1].function;
        finding->target_function = function ? function : finding->target_function;
    }
    return site->script_depth > 0;
}

/* Without the number that a compiler gives a function's static variables, and a template's arguments. */
static const char *short_variable_name(struct arena *arena, const char *name)
{
    const char *after_arguments = strrchr(name, '>');
    return arena_format(arena, "%.*s%s", (int)strcspn(name, ".@<"), name,
                        after_arguments ? after_arguments + 1 : "");
}

static const char *name_root(struct stack_reader *reader, const struct wire_site *site)
{
    struct wire_holder holder = site->test ? site->left.holder : site->scanned.holder;
    struct module *module = module_at(reader, holder.address);
    if (holder.kind == HOLDER_CALLBACK)
        return "a callback that has not run";
    if (site->kind == SITE_HEAP && site->is_in_driver)
        return "the driver";
    if (site->script_depth > 0)
        return "objects of the script";
    if (holder.kind == HOLDER_BLOCK)
        return "an older block on the heap";
    if (!module)
        return holder.kind == HOLDER_STACK ? "a variable on a stack" : "memory outside the heap";
    struct source_places places = places_at(reader, module, holder.address);
    const char *name = places.items[places.count - 1].function;
    name = name ? arena_format(reader->arena, "the variable %s", short_variable_name(reader->arena, name))
                : "a variable";
    return module->role == ROLE_CASE ? name : arena_format(reader->arena, "%s of %s", name, module->name);
}

const char *stacks_name_holder(struct stack_reader *reader, const struct wire_site *site, const char *line)
{
    uint32_t between = site->scanned.holder.site;
    struct finding block = {0};
    if (between > 0 && between < trace_site_count(reader->trace) && site->script_depth == 0 &&
        !reader->trace->sites[between].is_in_driver)
        stacks_describe(reader, &reader->trace->sites[between], &block);
    const char *root = name_root(reader, site);
    return block.line && !text_same(block.line, line)
               ? arena_format(reader->arena, "%s, through a block from %s", root, block.line)
               : root;
}
