/* The frames are read from the interpreter's own structures, since its functions need a lock that the thread
 * may have released, and cannot be called from malloc. Only a thread itself changes its frames. */
#include "probe/python.h"

#include <stdio.h>
#include <stdlib.h>

#include "probe/sites.h"

/* Offsets in bytes, for a 64-bit build with the usual lock. One that a version lacks is 0. */
static const struct layout {
    int minor_version;
    unsigned thread_frame; /* of the thread's state; before 3.13 this leads to `cframe_frame` */
    int cframe_frame;      /* -1 if there is no such step */
    unsigned previous, code, position, owner; /* of a frame */
    unsigned file, function, instructions;    /* of a code object */
    unsigned ascii_text, other_text;          /* of a string */
} layouts[] = {
    {9, 24, -1, 24, 32, 104, 0, 104, 112, 0, 48, 72},   {10, 24, -1, 24, 32, 96, 0, 104, 112, 0, 48, 72},
    {11, 56, 8, 48, 32, 56, 69, 112, 120, 184, 48, 72}, {12, 56, 0, 8, 0, 56, 70, 112, 120, 192, 40, 56},
    {13, 72, -1, 8, 0, 56, 70, 112, 120, 200, 40, 56},  {14, 72, -1, 8, 0, 56, 74, 112, 120, 208, 40, 56},
};

enum {
    LAST_OWNER_WITH_CODE = 2, /* the other frames only mark where the interpreter was entered */
    OBJECT_TYPE = 8,
    STRING_LENGTH = 16,
    STRING_STATE = 32
};

static const struct layout *layout;
static struct {
    const char *(*Py_GetVersion)(void);
    int (*Py_IsInitialized)(void);
    const char *(*PyGILState_GetThisThreadState)(void);
    int (*PyCode_Addr2Line)(const void *, int);
    const char *PyCode_Type;
} python;

static const char *pointer_at(const char *record, unsigned offset)
{
    return *(const char *const *)(record + offset);
}

static const char *code_of(const char *frame)
{
    /* From 3.14 on, the lowest bit says who owns the reference. */
    return (const char *)((uintptr_t)pointer_at(frame, layout->code) & ~(uintptr_t)1);
}

/* In bytes from the start of the code. */
static int position_of(const char *frame)
{
    if (layout->instructions)
        return (int)(pointer_at(frame, layout->position) - code_of(frame) - layout->instructions);
    return *(const int *)(frame + layout->position) * (layout->minor_version == 10 ? 2 : 1);
}

static uint32_t list_frames(struct script_frame *frames, uint64_t *hash)
{
    const char *thread = python.Py_IsInitialized() ? python.PyGILState_GetThisThreadState() : NULL;
    const char *frame = thread ? pointer_at(thread, layout->thread_frame) : NULL;
    if (frame && layout->cframe_frame >= 0)
        frame = pointer_at(frame, (unsigned)layout->cframe_frame);
    uint32_t count = 0;
    for (; frame && count < TRACE_MOST_SCRIPT_FRAMES; frame = pointer_at(frame, layout->previous)) {
        const char *code =
            !layout->owner || frame[layout->owner] <= LAST_OWNER_WITH_CODE ? code_of(frame) : NULL;
        if (!code || pointer_at(code, OBJECT_TYPE) != python.PyCode_Type)
            continue;
        /* With its names, since a code object that is freed gives its address to another. */
        uintptr_t position =
            hash_mix(hash_mix((uintptr_t)code, (uintptr_t)pointer_at(code, layout->file)),
                     (uintptr_t)pointer_at(code, layout->function) + (unsigned)position_of(frame));
        *hash = hash_mix(*hash, position);
        if (frames)
            frames[count] = (struct script_frame){frame, position};
        count++;
    }
    return count;
}

/* Writes as much of the string's end as fits, in UTF-8. */
static void copy_text(const char *string, char *text, size_t size)
{
    unsigned state = *(const unsigned *)(string + STRING_STATE);
    unsigned width = state >> 2 & 7;
    bool is_compact = state >> 5 & 1;
    const char *characters = string + (state >> 6 & 1 ? layout->ascii_text : layout->other_text);
    char *start = text + size - 1;
    *start = '\0';
    for (size_t i = is_compact ? *(const size_t *)(string + STRING_LENGTH) : 0;
         i-- > 0 && start - text >= 4;) {
        uint32_t character = 0;
        memcpy(&character, characters + i * width, width);
        unsigned further_bytes =
            (unsigned)(character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
        for (unsigned byte = 0; byte < further_bytes; byte++, character >>= 6)
            *--start = (char)(0x80 | (character & 0x3F));
        *--start = (char)(character | (further_bytes > 0 ? 0xFF80U >> further_bytes : 0));
    }
    memmove(text, start, (size_t)(text + size - start));
}

static void describe(const void *frame, struct wire_place *place)
{
    const char *code = code_of(frame);
    copy_text(pointer_at(code, layout->file), place->file, sizeof place->file);
    copy_text(pointer_at(code, layout->function), place->function, sizeof place->function);
    place->line = python.PyCode_Addr2Line(code, position_of(frame));
}

#define FIND(name) (python.name = (__typeof__(python.name))dlsym(RTLD_DEFAULT, #name))

bool python_find(void)
{
    if (!FIND(Py_GetVersion) || !FIND(Py_IsInitialized) || !FIND(PyGILState_GetThisThreadState) ||
        !FIND(PyCode_Addr2Line) || !FIND(PyCode_Type))
        return false;
    const char *version = python.Py_GetVersion();
    bool is_usual_build = sizeof(void *) == 8 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ &&
                          strncmp(version, "3.", 2) == 0 && !strstr(version, "free-threading") &&
                          !dlsym(RTLD_DEFAULT, "_Py_PrintReferences");
    for (size_t i = 0; is_usual_build && i < sizeof layouts / sizeof *layouts; i++) {
        if (layouts[i].minor_version == strtol(version + 2, NULL, 10)) {
            layout = &layouts[i];
            sites_script = (struct script_reader){list_frames, describe};
        }
    }
    return true;
}
