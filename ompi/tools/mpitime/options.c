/* The command's flags, which come from the table of parameters. */
#include "ompi/tools/mpitime/command.h"
#include "opal/util/spelling.h"

#include <getopt.h>
#include <stdio.h>

enum {
    FIRST_LONG = 256, /* getopt's value for parameter 0, above all letters */
    FIRST_OWN = FIRST_LONG + MPITIME_PARAMETER_COUNT
};

static const struct {
    const char *name;
    int argument;
} own_flags[FLAG_COUNT] = {
    [FLAG_JSON] = {"json", no_argument},         [FLAG_DIR] = {"dir", required_argument},
    [FLAG_JOB] = {"job", required_argument},     [FLAG_ONCE] = {"once", no_argument},
    [FLAG_STALL] = {"stall", required_argument}, [FLAG_FILTER] = {"filter", required_argument},
    [FLAG_SORT] = {"sort", required_argument},   [FLAG_DEPTH] = {"depth", required_argument},
    [FLAG_TOTALS] = {"totals", no_argument},
};

struct grammar {
    struct option flags[MPITIME_PARAMETER_COUNT + FLAG_COUNT + 2];
    char letters[2 * MPITIME_PARAMETER_COUNT + 4];
};

static void describe(const struct options *options, struct grammar *grammar)
{
    struct option *flag = grammar->flags;
    char *letter = stpcpy(grammar->letters, options->in_any_order ? ":h" : "+:h");
    for (int id = 0; id < MPITIME_PARAMETER_COUNT; id++) {
        const struct mpitime_parameter *parameter = &mpitime_parameters[id];
        if (!parameter->flag.name || !(options->parameters & OPTION_BIT(id))) {
            continue;
        }
        *flag++ = (struct option){parameter->flag.name,
                                  parameter->flag.argument ? required_argument : no_argument, NULL,
                                  FIRST_LONG + id};
        if (parameter->flag.letter) {
            *letter++ = parameter->flag.letter;
            letter = stpcpy(letter, parameter->flag.argument ? ":" : "");
        }
    }
    for (int id = 0; id < FLAG_COUNT; id++) {
        if (options->flags & OPTION_BIT(id)) {
            *flag++ =
                (struct option){own_flags[id].name, own_flags[id].argument, NULL, FIRST_OWN + id};
        }
    }
    *flag = (struct option){"help", no_argument, NULL, 'h'};
}

static int assign(enum mpitime_parameter_id id, const char *argument)
{
    const struct mpitime_parameter *parameter = &mpitime_parameters[id];
    struct mpitime_setting before = mpitime_parameter_setting(id);
    bool is_pair = parameter->type == MPITIME_TYPE_PAIRS;
    if (argument && !*argument) {
        mpitime_say("--%s needs a value, and was given an empty one", parameter->flag.name);
        return EINVAL;
    }
    struct mpitime_buffer value = {0};
    if (before.source == MPITIME_SOURCE_FLAG && (is_pair || parameter->type == MPITIME_TYPE_LIST)) {
        mpitime_buffer_printf(&value, "%s,", before.value);
    }
    /* A flag gives one pair, so a comma is part of its value. */
    for (const char *at = argument ? argument : parameter->flag.implies; *at; at++) {
        mpitime_buffer_printf(&value, "%s%c", is_pair && strchr(",\\", *at) ? "\\" : "", *at);
    }
    char origin[64];
    snprintf(origin, sizeof origin, "--%s", parameter->flag.name);
    int status =
        mpitime_parameter_assign(id, mpitime_buffer_string(&value), MPITIME_SOURCE_FLAG, origin);
    mpitime_buffer_free(&value);
    return status;
}

static int refuse(const struct grammar *grammar, const char *word)
{
    if (optopt > 0 && optopt < FIRST_LONG && strncmp(word, "--", 2) != 0) {
        mpitime_say("unknown option -%c; see `mpitime --help`", optopt);
        return EINVAL;
    }
    char typed[64];
    const char *name = word + strspn(word, "-");
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(name, "="), name);
    struct mpitime_nearest nearest = {0};
    for (const struct option *flag = grammar->flags; flag->name; flag++) {
        mpitime_nearest_consider(&nearest, typed, flag->name);
    }
    if (nearest.distance <= strlen(typed) / 2) {
        mpitime_say("unknown option %s; did you mean --%s?", word, nearest.word);
    } else {
        mpitime_say("unknown option %s; see `mpitime --help`", word);
    }
    return EINVAL;
}

static int parameter_for(int code)
{
    for (int id = 0; id < MPITIME_PARAMETER_COUNT; id++) {
        if (code == FIRST_LONG + id || code == mpitime_parameters[id].flag.letter) {
            return id;
        }
    }
    return -1;
}

int options_parse(char **words, struct options *options)
{
    struct grammar grammar = {0};
    describe(options, &grammar);
    char **argv = words - 1; /* getopt skips the first */
    int argc = 1;
    while (argv[argc]) {
        argc++;
    }
    int status = 0;
    for (int code = 0; status == 0 && (code = getopt_long(argc, argv, grammar.letters,
                                                          grammar.flags, NULL)) != -1;) {
        int id = parameter_for(code);
        if (id >= 0) {
            status = assign((enum mpitime_parameter_id)id,
                            mpitime_parameters[id].flag.argument ? optarg : NULL);
        } else if (code >= FIRST_OWN) {
            options->given[code - FIRST_OWN] = own_flags[code - FIRST_OWN].argument ? optarg : "";
            mpitime_strings_split(&options->filters, code == FIRST_OWN + FLAG_FILTER ? optarg : "");
        } else if (code == ':') {
            mpitime_say("%s needs a value", argv[optind - 1]);
            status = EINVAL;
        } else if (code == '?') {
            status = refuse(&grammar, argv[optind - 1]);
        }
        options->help |= code == 'h';
    }
    options->operands = argv + optind;
    return status;
}
