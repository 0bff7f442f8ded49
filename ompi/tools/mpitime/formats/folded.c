/* A result as folded stacks, for flame graphs: "solve;stencil 1480000000". */
#include "ompi/tools/mpitime/formats/render.h"
#include "ompi/tools/mpitime/formats/selection.h"
#include "opal/profile/unit.h"
#include "opal/util/display.h"

#include <stdlib.h>

/* flamegraph.pl takes a number at the end of a stack, after a blank, for a second weight. */
static void join_last_number(char *name, size_t length)
{
    size_t start = length;
    while (start > 0 && strchr("0123456789.", name[start - 1])) {
        start--;
    }
    if (start > 0 && start < length && name[start - 1] == ' ') {
        name[start - 1] = '_';
    }
}

static void add_frame(struct mpitime_buffer *stack, const char *name)
{
    struct mpitime_buffer shown = {0};
    mpitime_display_text(&shown, *name ? name : "\"\"", SIZE_MAX);
    join_last_number(shown.data, shown.length);
    for (size_t i = 0; i < shown.length; i++) {
        /* Readers drop blanks around a stack, and then one name would become another. */
        bool at_edge = i == 0 || i + 1 == shown.length;
        if (shown.data[i] == ';' || (shown.data[i] == ' ' && at_edge)) {
            mpitime_buffer_printf(stack, "\\x%02x", shown.data[i]);
        } else {
            mpitime_buffer_add(stack, &shown.data[i], 1);
        }
    }
    stack->error = stack->error ? stack->error : shown.error;
    mpitime_buffer_free(&shown);
}

void render_folded(struct mpitime_buffer *out, const struct mpitime_result *result)
{
    struct entries entries;
    struct mpitime_buffer stack = {.error = selection_list(result, &entries)};
    size_t ends[MPITIME_MOST_LEVELS + 1] = {0}; /* of the stack, by its number of frames */
    double scale = mpitime_job_counts(&result->job) ? 1 : 1e9;
    for (size_t i = 0; i < entries.count && stack.error == 0; i++) {
        const struct entry *entry = &entries.at[i];
        stack.length = ends[entry->depth];
        mpitime_buffer_repeat(&stack, ';', entry->depth > 0);
        add_frame(&stack, entry->name);
        ends[entry->depth + 1] = stack.length;
        uint64_t weight = (uint64_t)MPITIME_MIN(entry->own * scale + 0.5, 1e19);
        if (weight > 0) {
            mpitime_buffer_text(out, mpitime_buffer_string(&stack));
            mpitime_buffer_text(out, " ");
            mpitime_number_integer(out, weight);
            mpitime_buffer_text(out, "\n");
        }
    }
    out->error = out->error ? out->error : stack.error;
    mpitime_buffer_free(&stack);
    free(entries.at);
}
