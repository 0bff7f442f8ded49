/* An unmodified program whose MPI calls come from callbacks, threads and failures. */
#include "scenario.h"

#include <mpi.h>
#include <pthread.h>

enum {
    THREADS = 8,
    MESSAGES = 500
};

static int rank;

/* At -O2 this is a jump, so MPI_Barrier returns straight into MPI. */
static int barrier_on_delete(MPI_Comm comm, int keyval, void *value, void *state)
{
    (void)comm, (void)keyval, (void)value, (void)state;
    return MPI_Barrier(MPI_COMM_WORLD);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static int refuse_copy(MPI_Comm comm, int keyval, void *state, void *value, void *copy, int *flag)
{
    (void)comm, (void)keyval, (void)state, (void)value, (void)copy, (void)flag;
    REQUIRE(!"the program copies no communicator");
    return MPI_SUCCESS;
}

static void attributes(void)
{
    int keyval = 0;
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comm);
    MPI_Comm_create_keyval(refuse_copy, barrier_on_delete, &keyval, NULL);
    MPI_Comm_set_attr(comm, keyval, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
    MPI_Comm_free(&comm);
    MPI_Comm_create_keyval(refuse_copy, MPI_COMM_NULL_DELETE_FN, &keyval, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, keyval, NULL);
}

static void print_error(int code)
{
    int class = 0;
    MPI_Error_class(code, &class);
    if (rank == 0) {
        printf("%d\n", class);
    }
}

/* Only the duplicate returns errors, so any call of ours on a bad argument would end the job. */
static void errors(void)
{
    MPI_Comm comm;
    int data[2] = {0};
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    print_error(MPI_Send(data, 1, MPI_INT, 99, 0, comm));
    print_error(MPI_Send(data, 1, MPI_DATATYPE_NULL, 0, 0, comm));
    print_error(MPI_Send(data, -1, MPI_INT, 0, 0, comm));
    print_error(MPI_Bcast(data, 1, MPI_INT, 99, comm));
    print_error(MPI_Allreduce(data, data + 1, 1, MPI_INT, MPI_OP_NULL, comm));
    MPI_Comm_free(&comm);
}

static void *exchange(void *tag)
{
    for (int i = 0; i < MESSAGES; i++) {
        int data = 0;
        MPI_Sendrecv_replace(&data, 1, MPI_INT, rank, *(int *)tag, rank, *(int *)tag,
                             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t started[THREADS];
    int tags[THREADS];
    for (int i = 0; i < THREADS; i++) {
        tags[i] = i;
        REQUIRE(pthread_create(&started[i], NULL, exchange, &tags[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(started[i], NULL);
    }
}

static void polling(void)
{
    MPI_Request request = MPI_REQUEST_NULL;
    for (int i = 0, flag = 0; i < 10000000; i++) {
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void pausing(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(0);
    double start = now();
    MPI_Barrier(MPI_COMM_WORLD);
    nap(500);
    printf("%f\n", now() - start);
    MPI_Pcontrol(1);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(0);
}

static void pausing_one(void)
{
    MPI_Pcontrol(rank);
    nap(300);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(attributes), SCENARIO(errors),
                                                SCENARIO(threads),    SCENARIO(polling),
                                                SCENARIO(pausing),    SCENARIO(pausing_one)};
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    REQUIRE(provided == MPI_THREAD_MULTIPLE);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    run_scenario(scenarios, COUNT(scenarios), argv[1]);
    return MPI_Finalize();
}
