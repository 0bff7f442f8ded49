/* Turns the recorder on, and looks at what it would report. */
#ifndef MPITIME_TEST_RECORDING_H
#define MPITIME_TEST_RECORDING_H

#include "mpitime.h"
#include "test/unit/support/profiles.h"

/* What measure() last found. */
extern struct mpitime_result measured;
extern struct mpitime_rank measured_rank;

void start_recording(void);
void measure(void);

#define region(path) region_in(&measured.profile, path)
#define assert_rows(count) assert_int_equal(measured.profile.tree.path_count, count)
#define assert_warnings(...) assert_strings(&measured.warnings, __VA_ARGS__)
#define assert_no_warnings() assert_no_strings(&measured.warnings)

#define assert_region(path, calls, time, self) check_figures(HERE, region(path), calls, time, self)
#define assert_total(name, calls, time, self)                                                      \
    check_figures(HERE, total_in(&measured.profile, name), calls, time, self)
void check_figures(struct place place, const struct mpitime_figures *figures, uint64_t calls,
                   double time, double self);

/* Through mpitime_query(). */
#define assert_query(name, calls, time) check_query(HERE, name, calls, time)
void check_query(struct place place, const char *name, uint64_t calls, double time);

#endif
