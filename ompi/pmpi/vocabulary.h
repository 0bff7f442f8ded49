/* The words of [operations] in calls.table, for the generated wrappers. */
#ifndef MPITIME_PMPI_VOCABULARY_H
#define MPITIME_PMPI_VOCABULARY_H

#include "ompi/pmpi/context.h"

/* Before the call. */
#define MPITIME_ADD(kind, peer, tag, waits)                                                        \
    mpitime_context_add(&context, MPITIME_OPERATION_##kind, peer, tag, MPITIME_WAITS_##waits)
#define sends(peer, tag, waits) MPITIME_ADD(SEND, peer, tag, waits)
#define receives(source, tag) MPITIME_ADD(RECEIVE, source, tag, FOR_DATA)
#define matches(source, tag) MPITIME_ADD(MATCH, source, tag, FOR_DATA)
#define probes(source, tag) MPITIME_ADD(PROBE, source, tag, FOR_DATA)
#define collective() MPITIME_ADD(COLLECTIVE, 0, 0, NEVER)
#define neighbour_collective() MPITIME_ADD(NEIGHBOURS, 0, 0, NEVER)
#define on(window) mpitime_context_use_window(&context, window)
#define closes(window) mpitime_context_close_window(&context, window)
#define puts_to(peer) MPITIME_ADD(PUT, peer, 0, NEVER)
#define gets_from(peer) MPITIME_ADD(GET, peer, 0, NEVER)
#define epoch(step) MPITIME_ADD(EPOCH, MPITIME_EPOCH_##step, 0, NEVER)
#define awaits(count, requests) mpitime_context_take(&context, count, requests, false)
#define starts(count, requests) mpitime_context_take(&context, count, requests, true)
#define frees(request) awaits(1, request)
#define cancels() MPITIME_POKE(mpitime_observers.any_cancelled, true)
#define in_parts() is_of(PARTITIONED)
#define is_of(name) (context.family = MPITIME_FAMILY_##name)

/* After it, if it took effect. */
#define needs(partner, bytes) mpitime_context_wait(&context, MPITIME_WAITS_FOR_DATA, partner, bytes)
#define needs_blocks(counts, type, types)                                                          \
    mpitime_context_wait_for_blocks(&context, MPITIME_COUNTS(counts), type, types)
#define waits_if_large(partner, bytes)                                                             \
    mpitime_context_wait(&context, MPITIME_WAITS_IF_LARGE, partner, bytes)
#define has_room(bytes) mpitime_context_receive(&context, bytes)
#define opens(window) mpitime_context_open_window(&context, window)
#define likely_waits() mpitime_context_wait(&context, MPITIME_WAITS_LIKELY, ALL, 0)
#define rooted(at_root, elsewhere)                                                                 \
    (is_root(root, comm) ? (at_root) : gives_to(root) ? (elsewhere) : (void)0)
#define names(made) mpitime_context_name(&context, made)
#define names_by(made, tag) mpitime_context_name_by(&context, made, tag)
#define polled(flag) (context.poll = (flag) ? MPITIME_POLL_FOUND : MPITIME_POLL_FAILED)
#define found(flag) (polled(flag) == MPITIME_POLL_FOUND)
#define completes_all() mpitime_context_complete(&context, 0, NULL)
#define completes(count, indices) mpitime_context_complete(&context, count, indices)

#endif
