/* What the text and the JSON say of placement. */
#include "opal/report/placement.h"
#include "opal/placement/nodes.h"
#include "opal/report/json.h"

enum {
    HOST_COLUMNS = 40
};

/* Above this balance between nodes, naming the slowest would only mislead. */
static const double good_balance = 0.95;

static void add_balance(struct mpitime_buffer *out, const struct mpitime_result *result)
{
    struct mpitime_node_balance balance = mpitime_nodes_balance(result);
    if (balance.between <= 0) {
        return;
    }
    mpitime_buffer_printf(
        out, "  load balance %s = between nodes %s x within a node %s\n",
        mpitime_word_percent(mpitime_work_efficiency(&result->job.work).load_balance).text,
        mpitime_word_percent(balance.between).text, mpitime_word_percent(balance.within).text);
    if (balance.between < good_balance) {
        mpitime_buffer_text(out, "  the slowest node is ");
        mpitime_display_text(out, balance.slowest, HOST_COLUMNS);
        mpitime_buffer_printf(out, ": its ranks work %sx the mean\n",
                              mpitime_word_fixed(1 / balance.between, 2).text);
    }
}

/* Where memory is equally near to all cores, this costs too little for a warning. Both Open MPI's
 * and MPICH's mpirun take the flag. */
static void mention_unbound(struct mpitime_buffer *out, const struct mpitime_result *result)
{
    size_t unbound = 0;
    for (size_t i = 0; i < result->rank_count; i++) {
        const struct mpitime_seat *seat = &result->ranks[i].seat;
        unbound += mpitime_seat_is_unbound(seat) && seat->threads == 1;
    }
    MPITIME_EACH_STRING (warning, &result->warnings) {
        unbound = strstr(warning, MPITIME_PLACEMENT_WARNING) ? 0 : unbound;
    }
    if (unbound > 0) {
        mpitime_buffer_printf(out,
                              "  %zu of %zu ranks %s unbound; for steadier times, use mpirun "
                              "--bind-to core\n",
                              unbound, result->rank_count, unbound == 1 ? "is" : "are");
    }
}

void mpitime_render_placement(struct mpitime_buffer *out, const struct mpitime_result *result)
{
    if (result->job.nodes > 1) {
        add_balance(out, result);
    }
    if (result->rank_count > 1) {
        mention_unbound(out, result);
    }
}

void mpitime_json_node_balance(struct mpitime_buffer *out, const struct mpitime_result *result)
{
    struct mpitime_node_balance balance = mpitime_nodes_balance(result);
    mpitime_json_real(out, ",\n  \"node_balance\": {\"between\": ", balance.between);
    mpitime_json_real(out, ", \"within\": ", balance.within);
    mpitime_json_text(out, ", \"slowest\": ", balance.slowest);
    mpitime_buffer_text(out, "}");
}

static void write_set(struct mpitime_buffer *out, const char *lead, const struct mpitime_set *set)
{
    const char *edge = mpitime_set_count(set) > 0 ? "\"" : "";
    mpitime_buffer_text(out, lead);
    mpitime_buffer_text(out, *edge ? edge : "null");
    mpitime_set_print(out, set);
    mpitime_buffer_text(out, edge);
}

void mpitime_json_seat(struct mpitime_buffer *out, const struct mpitime_seat *seat)
{
    bool known = seat->node_cores > 0;
    write_set(out, ", \"placement\": {\"cpus\": ", &seat->cpus);
    write_set(out, ", \"cores\": ", &seat->cores);
    write_set(out, ", \"packages\": ", &(struct mpitime_set){{seat->packages}});
    write_set(out, ", \"numa_nodes\": ", &(struct mpitime_set){{seat->numa_nodes}});
    mpitime_json_real(out, ", \"node_cores\": ", known ? seat->node_cores : MPITIME_UNMEASURED);
    mpitime_buffer_text(out, ", \"bound\": ");
    mpitime_buffer_text(out, !known ? "null" : seat->bound ? "true" : "false");
    mpitime_json_real(out,
                      ", \"threads\": ", seat->threads > 0 ? seat->threads : MPITIME_UNMEASURED);
    mpitime_buffer_text(out, "}");
}
