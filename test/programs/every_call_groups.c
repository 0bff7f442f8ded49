/* Collectives, and the making of communicators. */
#include "every_call.h"

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker,performance-no-int-to-ptr) */

static const int rising[] = {1, 2, 3, 4};
static const int twos[] = {2, 2, 2, 2};
static const int places[] = {0, 8, 16, 24};
static const int byte_places[] = {0, 32, 64};

static void rooted(void)
{
    int is_root = rank == 1;
    const int *root_counts = is_root ? rising : JUNK(const int *);
    const int *root_places = is_root ? places : JUNK(const int *);
    MPI_Datatype root_type = is_root ? MPI_INT : JUNK(MPI_Datatype);
    MPI_Datatype other_type = is_root ? JUNK(MPI_Datatype) : MPI_INT;
    const void *in_place = is_root ? MPI_IN_PLACE : out;
    int own = rank + 1;

    BOTH(is_root ? 28 : 0, Bcast, Ibcast, in, 7, MPI_INT, 1, WORLD);
    BOTH(8, Gather, Igather, out, 2, MPI_INT, in, 2, root_type, 1, WORLD);
    CALL(8, Gather, in_place, is_root ? 999 : 2, other_type, in, 2, root_type, 1, WORLD);
    BOTH(4 * own, Gatherv, Igatherv, out, own, MPI_INT, in, root_counts, root_places, root_type, 1,
         WORLD);
    CALL(4 * own, Gatherv, in_place, is_root ? 999 : own, other_type, in, root_counts, root_places,
         root_type, 1, WORLD);
    BOTH(is_root ? 24 : 0, Scatter, Iscatter, out, 2, root_type, in, 2, MPI_INT, 1, WORLD);
    BOTH(is_root ? 24 : 0, Scatterv, Iscatterv, out, root_counts, root_places, root_type, in, own,
         MPI_INT, 1, WORLD);
    BOTH(20, Reduce, Ireduce, out, in, 5, MPI_INT, MPI_SUM, 1, WORLD);
}

static void among_all(void)
{
    MPI_Datatype junk = JUNK(MPI_Datatype);
    MPI_Datatype ints[] = {MPI_INT, MPI_INT, MPI_INT};
    MPI_Datatype mixed[] = {MPI_CHAR, MPI_INT, MPI_DOUBLE};
    MPI_Datatype mine[] = {mixed[rank], mixed[rank], mixed[rank]};
    int own = rank + 1;
    int owns[] = {own, own, own};

    BOTH(0, Barrier, Ibarrier, WORLD);
    BOTH(8, Allgather, Iallgather, out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
    CALL(8, Allgather, MPI_IN_PLACE, 999, junk, in, 2, MPI_INT, WORLD);
    BOTH(4 * own, Allgatherv, Iallgatherv, out, own, MPI_INT, in, rising, places, MPI_INT, WORLD);
    CALL(4 * own, Allgatherv, MPI_IN_PLACE, 999, junk, in, rising, places, MPI_INT, WORLD);
    BOTH(24, Alltoall, Ialltoall, out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
    CALL(24, Alltoall, MPI_IN_PLACE, 999, junk, in, 2, MPI_INT, WORLD);
    BOTH(24, Alltoallv, Ialltoallv, out, rising, places, MPI_INT, in, owns, places, MPI_INT, WORLD);
    CALL(24, Alltoallv, MPI_IN_PLACE, JUNK(const int *), JUNK(const int *), junk, in, twos, places,
         MPI_INT, WORLD);
    BOTH(26, Alltoallw, Ialltoallw, out, twos, byte_places, mixed, in, twos, byte_places, mine,
         WORLD);
    CALL(24, Alltoallw, MPI_IN_PLACE, JUNK(const int *), JUNK(const int *),
         JUNK(const MPI_Datatype *), in, twos, byte_places, ints, WORLD);
    BOTH(12, Allreduce, Iallreduce, out, in, 3, MPI_INT, MPI_SUM, WORLD);
    REQUIRE(in[2] == 0 + 1 + 2);
    BOTH(12, Scan, Iscan, out, in, 3, MPI_INT, MPI_SUM, WORLD);
    BOTH(12, Exscan, Iexscan, out, in, 3, MPI_INT, MPI_SUM, WORLD);
    BOTH(24, Reduce_scatter, Ireduce_scatter, out, in, rising, MPI_INT, MPI_SUM, WORLD);
    BOTH(24, Reduce_scatter_block, Ireduce_scatter_block, out, in, 2, MPI_INT, MPI_SUM, WORLD);
    CALL(0, Reduce_local, out, in, 3, MPI_INT, MPI_SUM);
}

void collectives(void)
{
    rooted();
    among_all();
}

/* Ranks 0 and 1 face rank 2. */
static void between_groups(void)
{
    MPI_Comm half;
    MPI_Comm across;
    MPI_Comm merged;
    CALL(0, Comm_split, WORLD, rank / 2, 0, &half);
    CALL(0, Intercomm_create, half, 0, WORLD, rank < 2 ? 2 : 0, 5, &across);
    int root = rank == 0 ? MPI_ROOT : rank == 1 ? MPI_PROC_NULL : 0;
    CALL(rank == 0 ? 8 : 0, Bcast, in, 2, MPI_INT, root, across);
    CALL(rank == 0 ? 8 : 0, Scatter, out, 2, MPI_INT, in, 2, MPI_INT, root, across);
    CALL(rank == 2 ? 8 : 0, Gather, out, 2, MPI_INT, in, 2, MPI_INT, root, across);
    CALL(rank == 2 ? 8 : 0, Reduce, out, in, 2, MPI_INT, MPI_SUM, root, across);
    CALL(rank == 2 ? 16 : 8, Alltoall, out, 2, MPI_INT, in, 2, MPI_INT, across);
    CALL(0, Intercomm_merge, across, rank / 2, &merged);
    CALL(0, Comm_free, &merged);
    CALL(0, Comm_free, &across);
    CALL(0, Comm_free, &half);
}

static void with_neighbours(MPI_Comm comm, int neighbours)
{
    static const MPI_Aint offsets[] = {0, 32};
    MPI_Datatype types[] = {MPI_INT, MPI_INT};
    BOTH(8, Neighbor_allgather, Ineighbor_allgather, out, 2, MPI_INT, in, 2, MPI_INT, comm);
    BOTH(8, Neighbor_allgatherv, Ineighbor_allgatherv, out, 2, MPI_INT, in, twos, places, MPI_INT,
         comm);
    BOTH(8 * neighbours, Neighbor_alltoall, Ineighbor_alltoall, out, 2, MPI_INT, in, 2, MPI_INT,
         comm);
    BOTH(8 * neighbours, Neighbor_alltoallv, Ineighbor_alltoallv, out, twos, places, MPI_INT, in,
         twos, places, MPI_INT, comm);
    BOTH(8 * neighbours, Neighbor_alltoallw, Ineighbor_alltoallw, out, twos, offsets, types, in,
         twos, offsets, types, comm);
    CALL(0, Comm_free, &comm);
}

static void topologies(void)
{
    static const int one[] = {1};
    MPI_Comm comm;
    MPI_Comm part;
    CALL(0, Cart_create, WORLD, 1, (int[]){RANKS}, (int[]){0}, 0, &comm);
    CALL(0, Cart_sub, comm, one, &part);
    CALL(0, Comm_free, &part);
    with_neighbours(comm, rank == 1 ? 2 : 1); /* a line has two ends */
    CALL(0, Graph_create, WORLD, RANKS, (int[]){2, 4, 6}, (int[]){1, 2, 0, 2, 0, 1}, 0, &comm);
    with_neighbours(comm, 2);
    CALL(0, Dist_graph_create_adjacent, WORLD, 1, &left, one, 1, &right, one, MPI_INFO_NULL, 0,
         &comm);
    with_neighbours(comm, 1);
    CALL(0, Dist_graph_create, WORLD, 1, &rank, one, &right, one, MPI_INFO_NULL, 0, &comm);
    CALL(0, Comm_free, &comm);
}

void communicators(void)
{
    MPI_Comm made[6];
    MPI_Group all;
    MPI_Info info;
    MPI_Comm_group(WORLD, &all);
    MPI_Info_create(&info);
    CALL(0, Comm_dup, WORLD, &made[0]);
    STARTED(0, Comm_idup, WORLD, &made[1]);
    CALL(0, Comm_dup_with_info, WORLD, info, &made[2]);
    CALL(0, Comm_create, WORLD, all, &made[3]);
    CALL(0, Comm_create_group, WORLD, all, 9, &made[4]);
    CALL(0, Comm_split_type, WORLD, MPI_COMM_TYPE_SHARED, 0, info, &made[5]);
    CALL(0, Comm_set_info, made[0], info);
    for (size_t i = 0; i < COUNT(made); i++) {
        CALL(0, Comm_free, &made[i]);
    }
    MPI_Info_free(&info);
    MPI_Group_free(&all);
    between_groups();
    topologies();
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker,performance-no-int-to-ptr) */
