/* The scripted clock and timers. */
#include "test/unit/support/script.h"
#include "mpitime.h"
#include "opal/mca/timer/base/base.h"
#include "opal/util/clock.h"
#include "test/unit/support/recording.h"

#define BILLION UINT64_C(1000000000)

struct script script = {.read_cost = 20, .hertz = BILLION, .step = 1, .stated_rate = 1e9};

static uint64_t read_elapsed(void)
{
    return __atomic_add_fetch(&script.elapsed, script.read_cost, __ATOMIC_SEQ_CST);
}

void pass_seconds(double seconds)
{
    __atomic_add_fetch(&script.elapsed, (uint64_t)__builtin_llround(seconds * 1e9),
                       __ATOMIC_SEQ_CST);
}

uint64_t mpitime_clock_now(void)
{
    return 5000 * BILLION + read_elapsed();
}

uint64_t mpitime_clock_date(void)
{
    return 1800000000 * BILLION + read_elapsed();
}

static uint64_t read_ticks(void)
{
    uint64_t ticks = (uint64_t)((unsigned __int128)read_elapsed() * script.hertz / BILLION);
    return script.offset + ticks - ticks % script.step;
}

static double stated_rate(void)
{
    return script.stated_rate;
}

static int decline(struct mpitime_error *why_not)
{
    return mpitime_fail(why_not, ENOTSUP, "no such device");
}

const struct mpitime_timer scripted_timer = {
    .component = {.name = "scripted", .priority = 50},
    .read = read_ticks,
    .stated_rate = stated_rate,
};

static const struct mpitime_timer absent_timer = {
    .component = {.name = "absent", .priority = 90, .probe = decline},
};

static const struct mpitime_timer spare_timer = {
    .component = {.name = "spare", .priority = 10},
    .read = mpitime_clock_now,
};

static const struct mpitime_component *const timers[] = {
    &absent_timer.component, &scripted_timer.component, &spare_timer.component};

const struct mpitime_framework mpitime_timer_framework = {"timer", timers, MPITIME_COUNT(timers)};

#ifdef SCRIPTED_TIMER_IS_INLINED
const struct mpitime_timer *const mpitime_timer_inlined = &scripted_timer;
#else
const struct mpitime_timer *const mpitime_timer_inlined = NULL;
#endif

void start_scripted_recording(void)
{
    start_recording();
    script.read_cost = 0;
}

void spend(const char *name, double seconds)
{
    mpitime_begin(name);
    pass_seconds(seconds);
    mpitime_end(name);
}
