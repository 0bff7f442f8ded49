/* Notes the operations of each MPI call, and adds them to its event in the timeline.
 *
 * The two ends of a message get one id from their communicator, ranks and tag, and from the number
 * of such messages before. A collective's is its number on the communicator.
 */
#include "ompi/modules/trace/details.h"
#include "ompi/comm/bytes.h"
#include "ompi/modules/functions/names.h"
#include "ompi/modules/sites/sites.h"
#include "opal/modules/trace/events.h"
#include "opal/util/display.h"

#include <inttypes.h>

enum role {
    CALL, /* the first note of each */
    SENDS,
    SENT, /* it completes the send */
    RECEIVES,
    RECEIVED,
    JOINS,
    JOINED,
    ROLES
};

struct note {
    uint64_t start; /* of its call, which it shares with the event */
    uint64_t value; /* the id; for a call, its size */
    int32_t peer;
    uint16_t site;
    uint8_t role;
};

static struct {
    struct mpitime_buffer notes;
    struct mpitime_map counts;                         /* of messages */
    struct mpitime_buffer callers[MPITIME_MOST_SITES]; /* as JSON, once they are needed */
} trace;

static uint64_t id_of(const struct mpitime_operation *operation)
{
    uint64_t id = mpitime_hash_mix(operation->comm->id, (uint32_t)operation->tag);
    if (mpitime_operation_is_collective(operation)) {
        return id | 1;
    }
    if (operation->world_peer == MPI_UNDEFINED ||
        (operation->tag == MPI_ANY_TAG && !operation->status)) {
        return 0;
    }
    bool sends = operation->kind == MPITIME_OPERATION_SEND;
    uint64_t rank = (uint32_t)mpitime_comm_info_find(MPI_COMM_WORLD)->own_rank;
    uint64_t peer = (uint32_t)operation->world_peer;
    int tag = operation->tag == MPI_ANY_TAG ? operation->status->MPI_TAG : operation->tag;
    id = mpitime_hash_mix(mpitime_hash_mix(operation->comm->id, (uint32_t)tag),
                          sends ? rank << 32 | peer : peer << 32 | rank);
    union mpitime_map_value *count = mpitime_map_add(&trace.counts, id + sends);
    return count ? mpitime_hash_mix(id, count->number++) | 1 : 0;
}

static void add(const struct mpitime_context *context, enum role role, uint64_t value, int peer)
{
    if (context->is_timed) {
        /* A poll's own start may have been moved back to the end of the one before. */
        struct note note = {context->open.node->start, value, peer, (uint16_t)context->site,
                            (uint8_t)role};
        mpitime_buffer_add(&trace.notes, &note, sizeof note);
    }
}

static void done(struct mpitime_context *context, size_t slot)
{
    if (trace.notes.length / sizeof(struct note) >= 3 * mpitime_events_limit() ||
        trace.counts.table.count >= mpitime_events_limit() || trace.notes.error) {
        return;
    }
    int saved = errno;
    const struct mpitime_operation *only = context->operations;
    add(context, CALL, only ? context->size : UINT64_MAX,
        only && !only->next ? only->world_peer : MPI_UNDEFINED);
    MPITIME_EACH_OPERATION (operation, context) {
        uint64_t *id = MPITIME_OWN(uint64_t, operation, slot);
        bool is_collective = mpitime_operation_is_collective(operation);
        bool is_done = operation->state == MPITIME_OPERATION_DONE;
        if (!operation->comm || !mpitime_comm_info_find(MPI_COMM_WORLD) ||
            (operation->kind > MPITIME_OPERATION_MATCH && !is_collective)) {
            continue;
        }
        enum role begins = is_collective                               ? JOINS
                           : operation->kind == MPITIME_OPERATION_SEND ? SENDS
                                                                       : RECEIVES;
        if (operation->is_new || (is_done && !*id)) {
            *id = id_of(operation);
        }
        if (*id && operation->is_new) {
            add(context, begins, *id, operation->world_peer);
        }
        if (*id && is_done) {
            add(context, begins + 1, *id, operation->world_peer);
        }
    }
    errno = saved;
}

const struct mpitime_observer mpitime_trace_observer = {.done = done, .keeps_data = true};

static int by_start(const void *left, const void *right)
{
    const struct note *one = left;
    const struct note *other = right;
    return one->start != other->start ? (one->start > other->start) - (one->start < other->start)
                                      : one->role - other->role;
}

void mpitime_trace_details_sort(void)
{
    if (trace.notes.length > 0) {
        qsort(trace.notes.data, trace.notes.length / sizeof(struct note), sizeof(struct note),
              by_start);
    }
}

/* The innermost callers, which see through most wrappers. */
static const char *caller_of(uint16_t site)
{
    enum {
        MOST_CALLERS = 3
    };
    struct mpitime_buffer *json = &trace.callers[site];
    if (json->length == 0 && site > 0) {
        struct mpitime_buffer callers = {0};
        struct mpitime_buffer text = {0};
        mpitime_site_callers(mpitime_collected_names(), &mpitime_own_sites->at[site], &callers);
        mpitime_callers_print(&text, &callers, MOST_CALLERS);
        mpitime_display_json(json, mpitime_buffer_string(&text));
        mpitime_buffer_free(&callers);
        mpitime_buffer_free(&text);
    }
    return json->length > strlen("\"\"") && !json->error ? mpitime_buffer_string(json) : "null";
}

static void add_arrow(struct mpitime_buffer *text, const struct note *note, const char *lead)
{
    if (note->role == SENDS || note->role == RECEIVED) {
        mpitime_buffer_printf(text,
                              "},\n{\"ph\":%s,%s,\"cat\":\"message\",\"name\":\"message\",\"id\":"
                              "\"0x%" PRIx64 "\"",
                              note->role == SENDS ? "\"s\"" : "\"f\",\"bp\":\"e\"", lead,
                              note->value);
    }
}

void mpitime_trace_details_add(struct mpitime_buffer *text, uint64_t start, const char *at_start,
                               const char *at_end)
{
    enum {
        MOST_NOTES = 200 /* of one event, which must fit into a piece's slack */
    };
    static const char *const keys[ROLES] = {"",         "sends", "sent",  "receives",
                                            "received", "joins", "joined"};
    const struct note *end = (const void *)(trace.notes.data + trace.notes.length);
    const struct note *call =
        trace.notes.length > 0 ? bsearch(&(struct note){.start = start}, trace.notes.data,
                                         trace.notes.length / sizeof *call, sizeof *call, by_start)
                               : NULL;
    if (!call) {
        return;
    }
    end = end - call > MOST_NOTES ? call + MOST_NOTES : end;
    mpitime_buffer_printf(text, ",\"args\":{\"caller\":%s", caller_of(call->site));
    if (call->value != UINT64_MAX) {
        mpitime_buffer_printf(text, ",\"bytes\":%" PRIu64, call->value);
    }
    const struct note *note = call + 1;
    int peer = call->peer;
    for (; note < end && note->start == start && note->role != CALL; note++) {
        mpitime_buffer_printf(text, "%s",
                              note->role == note[-1].role ? ","
                              : note[-1].role             ? "]"
                                                          : "");
        if (note->role != note[-1].role) {
            mpitime_buffer_printf(text, ",\"%s\":[", keys[note->role]);
        }
        mpitime_buffer_printf(text, "\"0x%" PRIx64 "\"", note->value);
        peer = note == call + 1 || note->peer == peer ? note->peer : MPI_UNDEFINED;
    }
    mpitime_buffer_text(text, note > call + 1 ? "]" : "");
    if (peer != MPI_UNDEFINED) {
        mpitime_buffer_printf(text, ",\"peer\":%d", peer);
    }
    mpitime_buffer_text(text, "}");
    for (const struct note *each = call + 1; each < note; each++) {
        add_arrow(text, each, each->role == SENDS ? at_start : at_end);
    }
}
