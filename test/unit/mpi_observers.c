/* The generated wrappers, the table of requests and two observers, in front of a made-up MPI. */
#include "ompi/comm/bytes.h"
#include "ompi/pmpi/observer.h"
#include "test/unit/support/unit.h"

#define HANDLE(number) ((MPI_Request)(uintptr_t)(number)) /* NOLINT(performance-no-int-to-ptr) */
#define WRAPPER(name) ((__typeof__(PMPI_##name) *)wrapper_of(MPITIME_CALL_##name))
#define WORLD MPI_COMM_WORLD

/* In place of the rest of libmpitime-mpi. */
struct mpitime_binding mpitime_bindings[MPITIME_CALL_COUNT];
_Thread_local const void *mpitime_counted_caller;
struct mpitime_comm_info *mpitime_world_info;
struct mpitime_recent_comm mpitime_recent_comms[1 << MPITIME_RECENT_COMM_BITS];
static struct mpitime_node counted;
static struct mpitime_comm_info world;

struct mpitime_node *mpitime_call_enter_slowly(enum mpitime_call call, const void *caller)
{
    (void)call, (void)caller;
    return &counted;
}

void mpitime_comm_infos_start(bool with_full_lists)
{
    (void)with_full_lists;
}

void mpitime_comm_make_recent(MPI_Comm comm)
{
    *mpitime_recent_comm_of(comm) = (struct mpitime_recent_comm){comm, &world};
}

int mpitime_comm_look_up(struct mpitime_comm_info *info, int peer)
{
    (void)info;
    return peer;
}

void mpitime_window_info_add(MPI_Win window, MPI_Comm comm, uint64_t id)
{
    (void)window, (void)comm, (void)id;
}

struct mpitime_comm_info *mpitime_window_info_find(MPI_Win window)
{
    (void)window;
    return NULL;
}

void mpitime_window_info_remove(MPI_Win window)
{
    (void)window;
}

struct mpitime_comm_info *mpitime_comm_info_hold(MPI_Comm comm)
{
    (void)comm;
    world.holders++;
    return &world;
}

void mpitime_comm_info_free(struct mpitime_comm_info *info)
{
    (void)info;
}

/* The made-up MPI. */
static struct {
    int handle; /* of the next request */
    int result;
    int done, indices[2]; /* for MPI_Waitsome */
} mpi;

/* NOLINTBEGIN(readability-non-const-parameter): the signatures are MPI's */
static int make_request(const void *data, int count, MPI_Datatype type, int peer, int tag,
                        MPI_Comm comm, MPI_Request *request)
{
    (void)data, (void)count, (void)type, (void)peer, (void)tag, (void)comm;
    *request = HANDLE(mpi.handle);
    return mpi.result;
}

static int wait_some(int count, MPI_Request *requests, int *done, int *indices,
                     MPI_Status *statuses)
{
    (void)count;
    *done = mpi.done;
    for (int i = 0; i < mpi.done; i++) {
        indices[i] = mpi.indices[i];
        requests[indices[i]] = MPI_REQUEST_NULL;
        if (statuses != MPI_STATUSES_IGNORE) {
            statuses[i].MPI_SOURCE = 100 + indices[i];
        }
    }
    return MPI_SUCCESS;
}

static int start_request(MPI_Request *request)
{
    *request = HANDLE(mpi.handle);
    return mpi.result;
}

static int free_request(MPI_Request *request)
{
    *request = MPI_REQUEST_NULL;
    return MPI_SUCCESS;
}
/* NOLINTEND(readability-non-const-parameter) */

static mpitime_function *wrapper_of(enum mpitime_call call)
{
    const struct mpitime_wrapper *wrapper = &mpitime_wrappers[call];
    return mpitime_observers_exist() ? wrapper->observed : wrapper->function;
}

/* What each observer has seen end, as "tag state", and the latest call. */
static struct mpitime_buffer ended[2];
static struct mpitime_context latest;

static void mark(struct mpitime_context *context, size_t slot)
{
    MPITIME_EACH_OPERATION (operation, context) {
        if (operation->state == MPITIME_OPERATION_STARTING) {
            assert_true(operation->is_persistent || *MPITIME_OWN(size_t, operation, slot) == 0);
            *MPITIME_OWN(size_t, operation, slot) = slot + 7;
        }
    }
    errno = EBADF;
}

static void list_ended(struct mpitime_context *context, size_t slot)
{
    static const char *const states[] = {"done", "withdrawn", "lost"};
    latest = *context;
    MPITIME_EACH_OPERATION (operation, context) {
        if (operation->state >= MPITIME_OPERATION_DONE) {
            assert_int_equal(*MPITIME_OWN(size_t, operation, slot), slot + 7);
            mpitime_buffer_printf(&ended[slot], "%d %s %d;", operation->tag,
                                  states[operation->state - MPITIME_OPERATION_DONE],
                                  operation->status ? operation->status->MPI_SOURCE : 0);
        }
    }
}

static void start(int observers)
{
    *mpitime_type_slot_of(MPI_INT) = (struct mpitime_type_slot){MPI_INT, 4};
    mpitime_bindings[MPITIME_CALL_Isend].next = (mpitime_function *)make_request;
    mpitime_bindings[MPITIME_CALL_Irecv].next = (mpitime_function *)make_request;
    mpitime_bindings[MPITIME_CALL_Send_init].next = (mpitime_function *)make_request;
    mpitime_bindings[MPITIME_CALL_Waitsome].next = (mpitime_function *)wait_some;
    mpitime_bindings[MPITIME_CALL_Start].next = (mpitime_function *)start_request;
    mpitime_bindings[MPITIME_CALL_Request_free].next = (mpitime_function *)free_request;
    while (observers-- > 0) {
        mpitime_observers_add(
            &(struct mpitime_observer){.before = mark, .leave = list_ended, .keeps_data = true});
    }
    mpitime_observers_switch(true);
}

static void expect_ended(const char *list)
{
    for (size_t slot = 0; slot < MPITIME_COUNT(ended); slot++) {
        assert_string_equal(mpitime_buffer_string(&ended[slot]), list);
        mpitime_buffer_free(&ended[slot]);
    }
}

static void complete(int count, MPI_Request *requests, int done, int first, int second)
{
    int indices[2];
    mpi.done = done;
    mpi.indices[0] = first;
    mpi.indices[1] = second;
    WRAPPER(Waitsome)(count, requests, &done, indices, MPI_STATUSES_IGNORE);
}

static __attribute__((noinline)) void send_from_here(MPI_Request *request)
{
    assert_int_equal(WRAPPER(Isend)(NULL, 3, MPI_INT, 5, 9, WORLD, request), MPI_SUCCESS);
}

TEST(an_observer_gets_communicator_peer_bytes_request_and_caller)
{
    MPI_Request request;
    start(2);
    mpi.handle = 1;
    errno = EDOM;
    send_from_here(&request);
    assert_int_equal(errno, EDOM);
    assert_true(latest.open.call == MPITIME_CALL_Isend && latest.comm == WORLD);
    assert_true(latest.peer == 5 && latest.requests == &request);
    assert_true(latest.bytes == 12 && counted.bytes == 12);
    assert_true((uintptr_t)latest.caller - (uintptr_t)send_from_here < 1024);
    expect_ended("");
}

TEST(each_operation_ends_once_with_its_own_status_in_any_order)
{
    MPI_Request requests[40]; /* more than have their statuses on the stack */
    start(2);
    for (int i = 0; i < 40; i++) {
        mpi.handle = i + 1;
        WRAPPER(Irecv)
        (NULL, 1, MPI_INT, i == 20 ? MPI_PROC_NULL : MPI_ANY_SOURCE, i, WORLD, &requests[i]);
    }
    complete(40, requests, 2, 39, 3);
    expect_ended("3 done 103;39 done 139;");
    complete(40, requests, 2, 20, 21);
    expect_ended("21 done 121;");
    WRAPPER(Request_free)(&requests[0]);
    expect_ended("0 lost 0;");
    assert_int_equal(world.holders, 40 - 5);
}

TEST(sends_that_share_a_handle_end_in_the_order_of_their_starts)
{
    MPI_Request requests[3];
    start(2);
    mpi.handle = 1;
    for (int i = 0; i < 3; i++) {
        WRAPPER(Isend)(NULL, 1, MPI_INT, 1, i, WORLD, &requests[i]);
    }
    for (int i = 0; i < 3; i++) {
        complete(1, &requests[i], 1, 0, 0);
    }
    expect_ended("0 done 100;1 done 100;2 done 100;");
    assert_int_equal(world.holders, 0);
}

int PMPI_Error_class(int code, int *class)
{
    *class = code;
    return MPI_SUCCESS;
}

TEST(a_call_that_fails_is_withdrawn_and_sends_nothing)
{
    MPI_Request request;
    start(2);
    mpi.result = MPI_ERR_COUNT;
    assert_int_equal(WRAPPER(Isend)(NULL, 3, MPI_INT, 1, 4, WORLD, &request), MPI_ERR_COUNT);
    expect_ended("4 withdrawn 0;");
    assert_true(counted.bytes == 0 && world.holders == 0);
}

TEST(without_observers_a_persistent_send_counts_at_each_start_even_under_a_new_handle)
{
    MPI_Request request;
    start(0);
    mpi.handle = 1;
    WRAPPER(Send_init)(NULL, 1000, MPI_INT, 1, 0, WORLD, &request); /* freed out of our sight */
    WRAPPER(Send_init)(NULL, 10, MPI_INT, 1, 0, WORLD, &request);
    assert_int_equal(counted.bytes, 0);
    for (mpi.handle = 1; mpi.handle <= 3; mpi.handle++) {
        WRAPPER(Start)(&request);
    }
    assert_int_equal(counted.bytes, 3 * 40);
    MPI_Request reused = request;
    WRAPPER(Request_free)(&request);
    WRAPPER(Start)(&reused);
    assert_int_equal(counted.bytes, 3 * 40);
}
