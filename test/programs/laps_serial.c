/* The OPAL level of Open MPI's timing macros, without MPI. */
#include "opal/util/timings.h"
#include "scenario.h"

#include <errno.h>
#include <fenv.h>
#include <locale.h>
#include <mpitime.h>
#include <unistd.h>

/* Returns the most that its first lap can have taken. */
static double load(const char *prefix)
{
    double start = now();
    OPAL_TIMING_ENV_INIT_PREFIX(prefix, timing);
    nap(20);
    errno = EDOM;
    OPAL_TIMING_ENV_NEXT(timing, "step %d", 1);
    REQUIRE(errno == EDOM);
    double most = now() - start;
    OPAL_TIMING_ENV_NEXT(timing, "last");
    return most;
}

static void print_variables(void)
{
    load("");
    load("device");
    for (char **variable = environ; *variable; variable++) {
        if (strncmp(*variable, "OMPI_TIMING_", strlen("OMPI_TIMING_")) == 0) {
            puts(*variable);
        }
    }
}

static void read_back(void)
{
    REQUIRE(setlocale(LC_ALL, ""));
    feenableexcept(FE_INVALID | FE_DIVBYZERO);
    double most = load("device");
    int count = -1;
    int error = -1;
    char *file = NULL;
    char *description = NULL;
    double seconds = -1;
    OPAL_TIMING_ENV_CNT_PREFIX("device", "load", count);
    OPAL_TIMING_ENV_ERROR_PREFIX("device", "load", error);
    REQUIRE(count == 2 && error == 0);
    OPAL_TIMING_ENV_GETDESC_PREFIX("device", &file, "load", 0, &description, seconds);
    REQUIRE(strcmp(file, "laps_serial.c") == 0 && strcmp(description, "step 1") == 0);
    REQUIRE(seconds > 0.019 && seconds <= most);
    OPAL_TIMING_ENV_GETDESC_PREFIX("device", &file, "load", 2, &description, seconds);
    REQUIRE(!file && !description && seconds == 0);
    printf("%.1f %s\n", 0.5, getenv("OMPI_TIMING_device_load_VAL_0"));
}

static void long_texts(void)
{
    char text[1000] = "";
    memset(text, 'x', sizeof text - 1);
    int figure = -1;
    load(text);
    OPAL_TIMING_ENV_CNT_PREFIX(text, "load", figure);
    REQUIRE(figure == 0);

    OPAL_TIMING_ENV_INIT(timing);
    OPAL_TIMING_ENV_NEXT(timing, "%s", text);
    OPAL_TIMING_ENV_ERROR_PREFIX("", "long_texts", figure);
    REQUIRE(figure == 1);
}

static void timers(void)
{
    for (opal_timer_type_t type = 0; type <= OPAL_TIMING_USEC_NATIVE; type++) {
        opal_timing_ts_func_t read = opal_timing_ts_func(type);
        REQUIRE(read || type == OPAL_TIMING_CYCLE_NATIVE);
        if (read) {
            double before = now();
            double start = read();
            double least = -now();
            nap(30);
            least += now();
            double seconds = read() - start;
            REQUIRE(seconds > 0.99 * least && seconds < 1.01 * (now() - before));
        }
    }
    double ahead = opal_timing_ts_func(OPAL_TIMING_GET_TIME_OF_DAY)() - (double)time(NULL);
    REQUIRE(ahead > -60 && ahead < 60);
}

static void astride(void)
{
    OPAL_TIMING_ENV_INIT(timing);
    MPITIME_BEGIN("region");
    OPAL_TIMING_ENV_NEXT(timing, "into");
    OPAL_TIMING_ENV_NEXT(timing, "within");
    MPITIME_END("region");
}

int main(int count, char **arguments)
{
    static const struct scenario scenarios[] = {SCENARIO(print_variables), SCENARIO(read_back),
                                                SCENARIO(long_texts), SCENARIO(timers),
                                                SCENARIO(astride)};
    run_scenario(scenarios, COUNT(scenarios), count > 1 ? arguments[1] : NULL);
    return 0;
}
