/* `mpitime --help`. */
#include "ompi/tools/mpitime/command.h"
#include "opal/report/render.h"
#include "opal/util/display.h"

#include <stdio.h>

enum {
    USAGE_COLUMNS = 43,
    FLAG_COLUMNS = 26
};

static void add_row(struct mpitime_buffer *text, int columns, const char *left, const char *right)
{
    char lead[MPITIME_COLUMNS];
    snprintf(lead, sizeof lead, "  %-*s", columns - 2, left);
    mpitime_display_paragraph(text, lead, right, MPITIME_COLUMNS);
}

static void add_flags(struct mpitime_buffer *text, const char *heading, bool of_run)
{
    mpitime_buffer_text(text, heading);
    for (int number = 0; number < USAGE_FLAG_COUNT; number++) {
        struct usage_flag flag = usage_flag(number);
        if (flag.name && usage_takes(SUBCOMMAND_RUN, number) == of_run) {
            char left[64];
            snprintf(left, sizeof left, "%-3s --%s %s",
                     flag.letter ? (char[]){'-', flag.letter, ',', '\0'} : "", flag.name,
                     flag.argument ? flag.argument : "");
            struct mpitime_buffer help = {0};
            usage_explain(number, &help);
            add_row(text, FLAG_COLUMNS, left, mpitime_buffer_string(&help));
            mpitime_buffer_free(&help);
        }
    }
}

int command_help(void)
{
    struct mpitime_buffer text = {0};
    mpitime_buffer_text(&text, "Says where the time of an MPI job, or of any program, went.\n\n"
                               "Usage:\n");
    add_row(&text, USAGE_COLUMNS, "mpitime mpirun -n 4 ./app", "time a job and its launch");
    add_row(&text, USAGE_COLUMNS, "srun mpitime ./app", "time a job under any launcher");
    for (const struct usage *usage = usages; usage < usages + SUBCOMMAND_COUNT; usage++) {
        char left[64];
        snprintf(left, sizeof left, "mpitime %s %s", usage->name, usage->operands);
        add_row(&text, USAGE_COLUMNS, left, usage->help);
    }
    mpitime_buffer_text(&text, "  mpitime --help | --version\n");
    add_flags(&text, "\nOptions of a run, before its command:\n", true);
    add_flags(&text, "\nOptions of the other subcommands:\n", false);
    mpitime_buffer_text(&text, "\nExit status 125 is mpitime's own failure; 126, a command that "
                               "can't be run; 127, one not found.\nSee `man mpitime` for more.\n");
    return command_print(&text);
}
