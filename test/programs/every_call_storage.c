/* One-sided calls and MPI-IO. */
#include "every_call.h"

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker) */

static void passive_target(MPI_Win window)
{
    CALL(0, Win_lock, MPI_LOCK_SHARED, right, 0, window);
    CALL(0, Win_unlock, right, window);
    CALL(0, Win_lock_all, 0, window);
    BOTH(12, Put, Rput, out, 3, MPI_INT, right, 0, 3, MPI_INT, window);
    BOTH(0, Get, Rget, in, 3, MPI_INT, right, 8, 3, MPI_INT, window);
    BOTH(8, Accumulate, Raccumulate, out, 2, MPI_INT, right, 16, 2, MPI_INT, MPI_SUM, window);
    BOTH(8, Get_accumulate, Rget_accumulate, out, 2, MPI_INT, in, 2, MPI_INT, right, 16, 2, MPI_INT,
         MPI_SUM, window);
    CALL(0, Get_accumulate, out, 2, MPI_INT, in, 2, MPI_INT, right, 16, 2, MPI_INT, MPI_NO_OP,
         window);
    CALL(4, Fetch_and_op, out, in, MPI_INT, right, 16, MPI_SUM, window);
    CALL(0, Fetch_and_op, NULL, in, MPI_INT, right, 16, MPI_NO_OP, window);
    CALL(8, Compare_and_swap, out, &out[1], in, MPI_INT, right, 20, window);
    CALL(0, Win_flush, right, window);
    CALL(0, Win_flush_local, right, window);
    CALL(0, Win_flush_all, window);
    CALL(0, Win_flush_local_all, window);
    CALL(0, Win_sync, window);
    CALL(0, Win_unlock_all, window);
    CALL(0, Barrier, WORLD);
}

static void active_target(MPI_Win window)
{
    MPI_Group all;
    MPI_Comm_group(WORLD, &all);
    for (int by_test = 0; by_test <= 1; by_test++) {
        CALL(0, Win_post, all, 0, window);
        CALL(0, Win_start, all, 0, window);
        CALL(0, Win_complete, window);
        for (int done = !by_test; !done;) {
            CALL(0, Win_test, window, &done);
        }
        if (!by_test) {
            CALL(0, Win_wait, window);
        }
    }
    CALL(0, Win_fence, 0, window);
    MPI_Group_free(&all);
}

void one_sided(void)
{
    MPI_Win windows[4];
    MPI_Info info;
    void *memory = NULL;
    MPI_Info_create(&info);
    CALL(0, Win_allocate, sizeof in, sizeof *in, info, WORLD, &memory, &windows[0]);
    CALL(0, Win_allocate_shared, sizeof in, sizeof *in, info, WORLD, &memory, &windows[1]);
    CALL(0, Win_set_info, windows[0], info);
    passive_target(windows[0]);
    active_target(windows[0]);
    CALL(0, Alloc_mem, sizeof in, info, &memory);
    CALL(0, Win_create, memory, sizeof in, sizeof *in, info, WORLD, &windows[2]);
    CALL(0, Win_create_dynamic, info, WORLD, &windows[3]);
    CALL(0, Win_attach, windows[3], in, sizeof in);
    CALL(0, Win_detach, windows[3], in);
    for (size_t i = 0; i < COUNT(windows); i++) {
        CALL(0, Win_free, &windows[i]);
    }
    CALL(0, Free_mem, memory);
    MPI_Info_free(&info);
}

/* Every way to move two integers in one direction. */
#define TRANSFERS(bytes, verb, data)                                                               \
    do {                                                                                           \
        MPI_Offset at = 8 * (MPI_Offset)rank;                                                      \
        CALL(0, File_seek, file, at, MPI_SEEK_SET);                                                \
        CALL(0, File_seek_shared, file, 0, MPI_SEEK_SET);                                          \
        CALL(bytes, File_##verb, file, data, 2, MPI_INT, IGNORE);                                  \
        CALL(bytes, File_##verb##_all, file, data, 2, MPI_INT, IGNORE);                            \
        CALL(bytes, File_##verb##_shared, file, data, 2, MPI_INT, IGNORE);                         \
        CALL(bytes, File_##verb##_ordered, file, data, 2, MPI_INT, IGNORE);                        \
        CALL(bytes, File_##verb##_at, file, at, data, 2, MPI_INT, IGNORE);                         \
        CALL(bytes, File_##verb##_at_all, file, at, data, 2, MPI_INT, IGNORE);                     \
        if (!getenv("BLOCKING_FILES")) {                                                           \
            STARTED(bytes, File_i##verb, file, data, 2, MPI_INT);                                  \
            STARTED(bytes, File_i##verb##_all, file, data, 2, MPI_INT);                            \
            STARTED(bytes, File_i##verb##_shared, file, data, 2, MPI_INT);                         \
            STARTED(bytes, File_i##verb##_at, file, at, data, 2, MPI_INT);                         \
            STARTED(bytes, File_i##verb##_at_all, file, at, data, 2, MPI_INT);                     \
        }                                                                                          \
        CALL(bytes, File_##verb##_all_begin, file, data, 2, MPI_INT);                              \
        CALL(0, File_##verb##_all_end, file, data, IGNORE);                                        \
        CALL(bytes, File_##verb##_at_all_begin, file, at, data, 2, MPI_INT);                       \
        CALL(0, File_##verb##_at_all_end, file, data, IGNORE);                                     \
        CALL(bytes, File_##verb##_ordered_begin, file, data, 2, MPI_INT);                          \
        CALL(0, File_##verb##_ordered_end, file, data, IGNORE);                                    \
    } while (0)

void files(void)
{
    MPI_File file;
    MPI_Info info;
    MPI_Offset position = 0;
    CALL(0, File_open, WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    CALL(0, File_get_info, file, &info);
    CALL(0, File_set_info, file, info);
    CALL(0, File_preallocate, file, 512);
    CALL(0, File_set_size, file, 1024);
    CALL(0, File_set_view, file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    CALL(0, File_set_atomicity, file, 0);
    TRANSFERS(8, write, out);
    CALL(0, File_sync, file);
    TRANSFERS(0, read, in);
    CALL(0, File_get_size, file, &position);
    CALL(0, File_get_position_shared, file, &position);
    CALL(0, File_close, &file);
    CALL(0, Barrier, WORLD);
    if (rank == 0) {
        CALL(0, File_delete, "data", MPI_INFO_NULL);
    }
    MPI_Info_free(&info);
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
