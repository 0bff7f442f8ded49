/* The table of requests. */
#include "ompi/comm/requests.h"

enum {
    /* Requests that are completed out of our sight would fill the memory. Persistent ones can't. */
    MOST_OPERATIONS = 65536
};

struct mpitime_requests mpitime_requests;

struct mpitime_operation *mpitime_operation_allocate(bool is_persistent)
{
    static size_t count;
    int saved = errno;
    struct mpitime_operation *operation =
        count < MOST_OPERATIONS || is_persistent ? malloc(sizeof *operation) : NULL;
    count += operation != NULL;
    errno = saved;
    return operation;
}

void mpitime_requests_drop(MPI_Request request)
{
    for (struct mpitime_operation *list; (list = mpitime_requests_take(1, &request));) {
        mpitime_requests_put_back(list, (MPI_Request[]){MPI_REQUEST_NULL});
    }
}

struct mpitime_operation *mpitime_requests_give_up(struct mpitime_operation *list)
{
    for (struct mpitime_operation **link = &list, *operation; (operation = *link);) {
        if (operation->is_persistent) {
            link = &operation->next;
        } else {
            *link = operation->next;
            mpitime_operation_free(operation);
        }
    }
    return list;
}

uint64_t mpitime_requests_started(int count, const MPI_Request *before, const MPI_Request *requests)
{
    uint64_t bytes = 0;
    for (int i = 0; i < count; i++) {
        if (before[i] != requests[i]) {
            mpitime_requests_put_back(mpitime_requests_take(1, &before[i]), &requests[i]);
        }
    }
    mpitime_comm_lock();
    for (int i = 0; i < count; i++) {
        const struct mpitime_operation *found = *mpitime_requests_find(requests[i]);
        bytes += found ? found->bytes : 0;
    }
    mpitime_comm_unlock();
    return bytes;
}
