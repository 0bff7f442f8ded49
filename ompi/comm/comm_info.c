/* What we know of communicators and windows is kept by their handles. An attribute tells when a
 * communicator is freed. */
#include "ompi/comm/comm_info.h"
#include "ompi/comm/bytes.h"
#include "ompi/comm/world.h"
#include "opal/util/table.h"

#include <stdlib.h>

enum {
    MOST_HASHED = 64 /* of a larger group, only the first, the middle and the last rank are */
};

static pthread_mutex_t making = PTHREAD_MUTEX_INITIALIZER;
static int keyval = MPI_KEYVAL_INVALID;
static bool has_full_lists;
static struct mpitime_map comms, windows;
struct mpitime_comm_info *mpitime_world_info;
struct mpitime_recent_comm mpitime_recent_comms[1 << MPITIME_RECENT_COMM_BITS];

void mpitime_comm_info_free(struct mpitime_comm_info *info)
{
    int saved = errno;
    if (info->group != MPI_GROUP_NULL) {
        PMPI_Group_free(&info->group);
    }
    free(info->known);
    free(info->peers.at);
    free(info->sources.at);
    free(info->destinations.at);
    free(info);
    errno = saved;
}

static struct mpitime_comm_info *find(const struct mpitime_map *map, uintptr_t handle)
{
    const union mpitime_map_value *value = mpitime_map_find(map, handle);
    return value ? value->pointer : NULL;
}

static bool add(struct mpitime_map *map, uintptr_t handle, struct mpitime_comm_info *info)
{
    mpitime_comm_lock();
    union mpitime_map_value *value = mpitime_map_add(map, handle);
    if (value) {
        value->pointer = info;
    }
    mpitime_comm_unlock();
    return value;
}

static void forget(struct mpitime_map *map, uintptr_t handle)
{
    mpitime_comm_lock();
    struct mpitime_comm_info *info = mpitime_map_remove(map, handle).pointer;
    memset(mpitime_recent_comms, 0, sizeof mpitime_recent_comms);
    mpitime_comm_unlock();
    mpitime_comm_info_release(info);
}

static int delete_attribute(MPI_Comm comm, int key, void *value, void *unused)
{
    (void)key, (void)value, (void)unused;
    forget(&comms, (uintptr_t)comm);
    return MPI_SUCCESS;
}

static int translate(MPI_Group group, int rank)
{
    MPI_Group all = MPI_GROUP_NULL;
    int translated = MPI_UNDEFINED;
    PMPI_Comm_group(mpitime_world, &all);
    if (group == all) {
        translated = rank;
    } else {
        PMPI_Group_translate_ranks(group, 1, &rank, all, &translated);
    }
    PMPI_Group_free(&all);
    return translated;
}

int mpitime_comm_look_up(struct mpitime_comm_info *info, int peer)
{
    int known = MPITIME_PEEK(info->known[peer]);
    if (known == 0) {
        int saved = errno;
        known = translate(info->group, peer);
        known = known == MPI_UNDEFINED ? -1 : known + 1;
        MPITIME_POKE(info->known[peer], known);
        errno = saved;
    }
    return known < 0 ? MPI_UNDEFINED : known - 1;
}

/* Both sides of an intercommunicator add the same two hashes. Returns the group's size. */
static int add_members(struct mpitime_comm_info *info, MPI_Group group)
{
    int size = 0;
    PMPI_Group_size(group, &size);
    uint64_t hash = (uint64_t)size;
    int step = size <= MOST_HASHED || has_full_lists ? 1 : (size - 1) / 2;
    for (int rank = 0; rank < size; rank += step) {
        int translated = translate(group, rank);
        hash = mpitime_hash_mix(hash, (uint64_t)translated);
        info->has_other_job |= translated == MPI_UNDEFINED;
    }
    info->members_id += hash;
    info->members += size;
    return size;
}

/* There is room for as many again, which MPI wants for weights. */
static bool make_room(struct mpitime_ranks *ranks, int count)
{
    *ranks = (struct mpitime_ranks){count, calloc(2 * (size_t)count + 1, sizeof *ranks->at)};
    return ranks->at;
}

static bool add_peers(struct mpitime_comm_info *info, MPI_Comm comm)
{
    PMPI_Comm_group(comm, &info->group);
    int count = add_members(info, info->group);
    if (is_between_groups(comm)) {
        PMPI_Group_free(&info->group);
        PMPI_Comm_remote_group(comm, &info->group);
        count = add_members(info, info->group);
    } else {
        MPI_Group all = MPI_GROUP_NULL;
        PMPI_Comm_group(mpitime_world, &all);
        info->is_like_world = info->group == all;
        info->is_whole_job = count == (int)members(mpitime_world);
        PMPI_Group_free(&all);
    }
    info->peers.count = count;
    if (info->is_like_world) {
        PMPI_Group_free(&info->group);
    } else if (!(info->known = calloc((size_t)count + 1, sizeof *info->known))) {
        return false;
    }
    if (has_full_lists && !make_room(&info->peers, count)) {
        return false;
    }
    for (int peer = 0; has_full_lists && peer < count; peer++) {
        info->peers.at[peer] = mpitime_comm_world_rank(info, peer);
    }
    return true;
}

static void renumber(struct mpitime_comm_info *info, struct mpitime_ranks *ranks)
{
    for (int i = 0; i < ranks->count; i++) {
        int rank = ranks->at[i];
        ranks->at[i] = rank == MPI_PROC_NULL ? rank : mpitime_comm_world_rank(info, rank);
    }
}

static bool add_topology(struct mpitime_comm_info *info, MPI_Comm comm)
{
    struct mpitime_ranks *in = &info->sources;
    struct mpitime_ranks *out = &info->destinations;
    int topology = MPI_UNDEFINED;
    PMPI_Topo_test(comm, &topology);
    int out_degree = mpitime_bytes_out_degree(comm, topology);
    int in_degree = out_degree;
    if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(comm, &in_degree, &out_degree, &(int){0});
    }
    if (!make_room(in, in_degree) || !make_room(out, out_degree)) {
        return false;
    }
    if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors(comm, in_degree, in->at, in->at + in_degree, out_degree, out->at,
                                  out->at + out_degree);
    } else {
        if (topology == MPI_GRAPH) {
            PMPI_Graph_neighbors(comm, info->own_rank, in_degree, in->at);
        }
        for (int side = 0; topology == MPI_CART && side < in_degree; side += 2) {
            PMPI_Cart_shift(comm, side / 2, 1, &in->at[side], &in->at[side + 1]);
        }
        memcpy(out->at, in->at, (size_t)in_degree * sizeof *in->at);
    }
    renumber(info, in);
    renumber(info, out);
    return true;
}

static struct mpitime_comm_info *make(MPI_Comm comm)
{
    struct mpitime_comm_info *info = calloc(1, sizeof *info);
    if (!info) {
        return NULL;
    }
    info->holders = 1;
    info->own_rank = own_rank(comm);
    if (!add_peers(info, comm) || (!is_between_groups(comm) && !add_topology(info, comm))) {
        mpitime_comm_info_release(info);
        return NULL;
    }
    info->id = info->members_id;
    return info;
}

void mpitime_comm_infos_start(bool with_full_lists)
{
    int level = MPI_THREAD_MULTIPLE;
    if (mpitime_world == MPI_COMM_WORLD) { /* each session has a level of its own */
        PMPI_Query_thread(&level);
    }
    mpitime_comm_is_serial = level != MPI_THREAD_MULTIPLE;
    has_full_lists = with_full_lists;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_attribute, &keyval, NULL);
    mpitime_world_info = make(mpitime_world);
}

void mpitime_comm_make_recent(MPI_Comm comm)
{
    *mpitime_recent_comm_of(comm) =
        (struct mpitime_recent_comm){comm, find(&comms, (uintptr_t)comm)};
}

struct mpitime_comm_info *mpitime_comm_info_hold(MPI_Comm comm)
{
    /* A missing communicator is for the program's own call to complain of. */
    struct mpitime_comm_info *info = mpitime_comm_info_find(comm);
    if (info || comm == MPI_COMM_NULL || comm == (MPI_Comm)0 || comm == MPI_COMM_WORLD) {
        return info;
    }
    int saved = errno;
    pthread_mutex_lock(&making);
    info = mpitime_comm_info_find(comm);
    if (!info && PMPI_Comm_set_attr(comm, keyval, NULL) == MPI_SUCCESS) {
        struct mpitime_comm_info *made = make(comm);
        if (made && !add(&comms, (uintptr_t)comm, made)) {
            mpitime_comm_info_release(made);
        }
        info = mpitime_comm_info_find(comm);
    }
    pthread_mutex_unlock(&making);
    errno = saved;
    return info;
}

void mpitime_window_info_add(MPI_Win window, MPI_Comm comm, uint64_t id)
{
    int saved = errno;
    struct mpitime_comm_info *info = make(comm);
    forget(&windows, (uintptr_t)window); /* one that was freed out of our sight */
    if (info) {
        info->id = id;
    }
    if (info && !add(&windows, (uintptr_t)window, info)) {
        mpitime_comm_info_release(info);
    }
    errno = saved;
}

struct mpitime_comm_info *mpitime_window_info_find(MPI_Win window)
{
    mpitime_comm_lock();
    struct mpitime_comm_info *info = find(&windows, (uintptr_t)window);
    if (info) {
        info->holders++;
    }
    mpitime_comm_unlock();
    return info;
}

void mpitime_window_info_remove(MPI_Win window)
{
    forget(&windows, (uintptr_t)window);
}
