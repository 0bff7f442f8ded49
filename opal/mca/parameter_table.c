/* The table of parameters. It names frameworks, so it lies above them and not in base/. */
#include "opal/mca/base/parameter.h"
#include "opal/mca/sampler/sampler.h"
#include "opal/mca/timer/base/base.h"

const struct mpitime_parameter mpitime_parameters[MPITIME_PARAMETER_COUNT] = {
    [MPITIME_PARAMETER_ENABLE] =
        {
            .name = "enable",
            .type = MPITIME_TYPE_BOOLEAN,
            .fallback = "0",
            .help = "record and report",
        },
    [MPITIME_PARAMETER_TIMER] =
        {
            .name = "timer",
            .type = MPITIME_TYPE_COMPONENTS,
            .framework = &mpitime_timer_framework,
            .fallback = "",
            .help = "timers to choose from: tsc, a list tsc,posix, or exclusions ^tsc; callgrind "
                    "counts instructions",
            .flag = {.name = "timer", .argument = "LIST"},
        },
    [MPITIME_PARAMETER_REPORT] =
        {
            .name = "report",
            .type = MPITIME_TYPE_CHOICE,
            .choices = "full, line, none",
            .fallback = "full",
            .help = "the text on standard error: full, line or none",
            .flag = {.name = "quiet", .letter = 'q', .implies = "none", .help = "print no report"},
        },
    [MPITIME_PARAMETER_OUTPUT] =
        {
            .name = "output",
            .type = MPITIME_TYPE_LIST,
            .fallback = "",
            .help =
                "files to write: .txt, .json, .html, .csv or .folded; %j is the job, %u the user, "
                "%d the date",
            .flag = {.name = "output", .letter = 'o', .argument = "FILE"},
        },
    [MPITIME_PARAMETER_ARCHIVE] =
        {
            .name = "archive",
            .type = MPITIME_TYPE_TEXT,
            .fallback = "",
            .help = "a folder that also gets each job's JSON; its failures are silent",
        },
    [MPITIME_PARAMETER_LABEL] =
        {
            .name = "label",
            .type = MPITIME_TYPE_PAIRS,
            .fallback = "",
            .help = "facts about the run to keep in the result, such as commit=1a2b3c",
            .flag = {.name = "label", .argument = "KEY=VALUE"},
        },
    [MPITIME_PARAMETER_DETAIL] =
        {
            .name = "detail",
            .type = MPITIME_TYPE_CHOICE,
            .choices = "basic, full",
            .fallback = "basic",
            .help = "basic times regions and MPI calls; full, the command's default, adds "
                    "functions, files, threads and CPU time",
            .flag = {.name = "detail", .argument = "LEVEL"},
        },
    [MPITIME_PARAMETER_SAMPLER] =
        {
            .name = "sampler",
            .type = MPITIME_TYPE_COMPONENTS,
            .framework = &mpitime_sampler_framework,
            .fallback = "",
            .help = "samplers to choose from: perf, cputime, or exclusions such as ^perf",
            .flag = {.name = "sampler", .argument = "LIST"},
        },
    [MPITIME_PARAMETER_SAMPLE_RATE] =
        {
            .name = "sample_rate",
            .type = MPITIME_TYPE_NUMBER,
            .least = "1",
            .most = "10000",
            .fallback = "199", /* a prime, so that few programs keep in step with it */
            .help = "samples a second on each thread; unless it is set, a quarter after 10 s",
            .flag = {.name = "sample-rate", .argument = "N"},
        },
    [MPITIME_PARAMETER_COUNTERS] =
        {
            .name = "counters",
            .type = MPITIME_TYPE_LIST,
            .fallback = "",
            .help = "what to count over regions and the run: rusage, faults, PAPI_TOT_INS, ...",
            .flag = {.name = "counters", .argument = "LIST"},
        },
    [MPITIME_PARAMETER_EXCLUDE] =
        {
            .name = "exclude",
            .type = MPITIME_TYPE_LIST,
            .fallback = "",
            .help = "regions and MPI calls to leave untimed, such as 'MPI_Test*'",
            .flag = {.name = "exclude", .argument = "GLOB"},
        },
    [MPITIME_PARAMETER_JOURNAL_DIR] =
        {
            .name = "journal_dir",
            .type = MPITIME_TYPE_TEXT,
            .fallback = "/dev/shm",
            .help = "where each node keeps the journals of its ranks while they run",
            .flag = {.name = "journal-dir", .argument = "DIR"},
        },
    [MPITIME_PARAMETER_RESCUE] =
        {
            .name = "rescue",
            .type = MPITIME_TYPE_TEXT,
            .fallback = "",
            .help = "a shared folder into which each node saves its journals if the job dies",
            .flag = {.name = "rescue", .argument = "DIR"},
        },
    [MPITIME_PARAMETER_LOCKS] =
        {
            .name = "locks",
            .type = MPITIME_TYPE_BOOLEAN,
            .fallback = "0",
            .help = "list the threads, and time their waits for locks",
            .flag = {.name = "locks", .implies = "1"},
        },
    [MPITIME_PARAMETER_TRACE] =
        {
            .name = "trace",
            .type = MPITIME_TYPE_TEXT,
            .fallback = "",
            .help = "a .json file for a timeline of all calls, which Perfetto opens",
            .flag = {.name = "trace", .argument = "FILE"},
        },
    [MPITIME_PARAMETER_VIRTUAL_SPEED] =
        {
            .name = "virtual_speed",
            .type = MPITIME_TYPE_NUMBER,
            .least = "0.001",
            .most = "1000",
            .fallback = "1",
            .help = "for the virtual timer: the predicted cores' speed over these ones'",
        },
    [MPITIME_PARAMETER_WTIME_STEP] =
        {
            .name = "wtime_step",
            .type = MPITIME_TYPE_NUMBER,
            .least = "0",
            .most = "1",
            .fallback = "1e-8",
            .help = "for the virtual timer: the seconds that each read of a clock adds",
        },
};
