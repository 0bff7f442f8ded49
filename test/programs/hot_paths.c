/* Prints the instructions that each of our hot paths takes. Run it under callgrind, with mpitime
 * on and the timer left to itself, so that the paths are those of a real job. */
#include <fcntl.h>
#include <mpi.h>
#include <mpitime.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    ROUNDS = 200,
    PARENTS = 10
};

/* Only the inlined timer takes the hot path, and it declines where the kernel keeps time by another
 * source, as on many CI machines. So the file that tells is replaced by one in this folder. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode =
        flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    path = strstr(path, "/current_clocksource") ? "clock_source" : path;
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

static MPI_Request request;
static int flag;
static double values[2];
/* strcmp takes longer near the end of a page, so each parent has a name of its own, elsewhere. */
static _Alignas(4096) char made_name[] = "made at run time";

static void nothing(void)
{
    __asm__ volatile("");
}

static void region(void)
{
    MPITIME_BEGIN("region");
    MPITIME_END("region");
}

static void scope(void)
{
    MPITIME_SCOPE("scope");
}

static void named(void)
{
    mpitime_begin(made_name);
    mpitime_end(made_name);
}

static void test(void)
{
    MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
}

static void bare_test(void)
{
    PMPI_Test(&request, &flag, MPI_STATUS_IGNORE);
}

static void allreduce(void)
{
    MPI_Allreduce(values, values + 1, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
}

static void bare_allreduce(void)
{
    PMPI_Allreduce(values, values + 1, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
}

static void exchange(void)
{
    MPI_Request own;
    MPI_Irecv(values, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &own);
    MPI_Send(values + 1, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    MPI_Wait(&own, MPI_STATUS_IGNORE);
}

static void bare_exchange(void)
{
    MPI_Request own;
    PMPI_Irecv(values, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &own);
    PMPI_Send(values + 1, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    PMPI_Wait(&own, MPI_STATUS_IGNORE);
}

/* The first call makes the node, and is not counted. */
__attribute__((noinline)) static uint64_t count(void (*volatile function)(void))
{
    uint64_t instructions = 0;
    function();
    if (mpitime_instructions_start() != 0) {
        exit(1);
    }
    for (int i = 0; i < ROUNDS; i++) {
        function();
    }
    if (mpitime_instructions_stop(&instructions) != 0) {
        exit(1);
    }
    return instructions;
}

/* A node that collides with another in the lane's table takes a probe more, and whether it does
 * depends on where it lies. So this is the least under several parents. */
static void print(const char *name, void (*function)(void), void (*without_us)(void))
{
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < PARENTS; i++) {
        char parent[] = {(char)('a' + i), '\0'};
        made_name[0] = parent[0];
        mpitime_begin(parent);
        uint64_t ours = count(function) - count(without_us);
        mpitime_end(parent);
        least = ours < least ? ours : least;
    }
    printf("%s %d\n", name, (int)((least + ROUNDS / 2) / ROUNDS));
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Irecv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF, &request);
    print("region", region, nothing);
    print("scope", scope, nothing);
    print("named", named, nothing);
    print("MPI_Test", test, bare_test);
    print("MPI_Allreduce", allreduce, bare_allreduce);
    print("exchange", exchange, bare_exchange);
    MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
