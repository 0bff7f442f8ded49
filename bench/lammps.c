/* How much the profiler that is in the process slows LAMMPS.
 *
 * Whole runs differ by several percent. So one run goes in short blocks, and LAMMPS's calls are led
 * past the profiler in every other one. It needs Debian's liblammps, or one of that name.
 *
 * With an argument, it first runs for so many seconds. The blocks are then long enough for many
 * samples, and every other one gets none.
 */
#include "bench/bench.h"
#include "opal/interpose/imports.h"

#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>

enum {
    PAIRS = 2001,
    LONG_PAIRS = 301,
    MOST_SLOTS = 256
};

/* A melt of 4,000 atoms: so few that there is an MPI call every 50 us. */
static const char input[] = "units lj\n"
                            "lattice fcc 0.8442\n"
                            "region box block 0 10 0 10 0 10\n"
                            "create_box 1 box\n"
                            "create_atoms 1 box\n"
                            "mass 1 1\n"
                            "velocity all create 3 1 loop geom\n"
                            "pair_style lj/cut 2.5\n"
                            "pair_coeff 1 1 1 1\n"
                            "neigh_modify every 10 delay 0 check no\n"
                            "fix 1 all nve\n"
                            "run 100\n";

static struct {
    void **slot;
    void *other; /* of the two functions, the one that is not in the slot */
} slots[MOST_SLOTS];
static size_t slot_count;

static bool note_slot(const struct mpitime_import *import, void *unused)
{
    (void)unused;
    char name[128];
    snprintf(name, sizeof name, "P%s", import->name);
    slots[slot_count].slot = import->slot;
    slots[slot_count].other = dlsym(RTLD_DEFAULT, name);
    slot_count += slots[slot_count].other != NULL;
    return slot_count == MOST_SLOTS;
}

static bool has_samples;

static void change_over(void)
{
    static bool is_off;
    sigset_t samples;
    sigemptyset(&samples);
    sigaddset(&samples, SIGURG);
    is_off = !is_off;
    if (has_samples) {
        sigprocmask(is_off ? SIG_BLOCK : SIG_UNBLOCK, &samples, NULL);
    }
    for (size_t i = 0; i < slot_count; i++) {
        void *present = *slots[i].slot;
        mpitime_object_write(slots[i].slot, slots[i].other);
        slots[i].other = present;
    }
}

static void *lammps;
static void (*commands)(void *, const char *);

static double time_block(void)
{
    PMPI_Barrier(MPI_COMM_WORLD);
    double start = bench_now();
    commands(lammps, has_samples ? "run 100 pre no post no" : "run 10 pre no post no");
    return bench_now() - start;
}

int main(int argc, char **argv)
{
    void *library = dlopen("liblammps.so.0", RTLD_NOW | RTLD_GLOBAL);
    if (!library) {
        fprintf(stderr, "bench: %s\n", dlerror());
        return 1;
    }
    bench_wake_caliper();
    MPI_Init(&argc, &argv);
    const char *words[] = {"lmp", "-log", "none", "-screen", "none"};
    void *(*open_lammps)(int, const char **, void **) = dlsym(library, "lammps_open_no_mpi");
    commands = dlsym(library, "lammps_commands_string");
    lammps = open_lammps(MPITIME_COUNT(words), words, NULL);
    commands(lammps, input);
    mpitime_imports_visit(mpitime_object_at(commands), "MPI_", note_slot, NULL);

    double ratios[PAIRS];
    has_samples = argc > 1;
    for (double seconds = 0; has_samples && seconds < strtod(argv[1], NULL);) {
        seconds += time_block();
        PMPI_Bcast(&seconds, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    }
    int pairs = (has_samples ? LONG_PAIRS : PAIRS) / (bench_is_quick() ? 5 : 1);
    for (int pair = 0; pair < pairs; pair++) { /* each comes first in turn */
        double first = time_block();
        change_over();
        double second = time_block();
        ratios[pair] = pair % 2 ? second / first : first / second;
    }
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        printf("lammps %f\n", 100 * (bench_median(ratios, (size_t)pairs) - 1));
    }
    MPI_Finalize();
    return slot_count == 0;
}
