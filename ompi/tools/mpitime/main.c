/* mpitime: `time` for MPI jobs. */
#include "ompi/tools/mpitime/command.h"
#include "ompi/tools/mpitime/launcher.h"
#include "opal/report/render.h"
#include "opal/util/display.h"

#include <stdio.h>

enum {
    FLAG_COLUMNS = 26
};

int command_print(struct mpitime_buffer *text)
{
    int status = text->error;
    if (status == 0 && ((text->length > 0 && fwrite(text->data, text->length, 1, stdout) != 1) ||
                        fflush(stdout) != 0)) {
        status = errno;
    }
    mpitime_buffer_free(text);
    if (status != 0) {
        mpitime_say("can't write to standard output: %s", strerror(status));
    }
    return status ? EXIT_TROUBLE : 0;
}

void command_load_parameters(void)
{
    struct mpitime_buffer unheard = {0};
    mpitime_parameters_load(&unheard);
    mpitime_buffer_free(&unheard);
}

static void add_flag_help(struct mpitime_buffer *text, char letter, const char *name,
                          const char *argument, const char *help)
{
    char flag[64];
    char lead[sizeof flag + FLAG_COLUMNS];
    snprintf(flag, sizeof flag, "  %-3s --%s %s", letter ? (char[]){'-', letter, ',', '\0'} : "",
             name, argument ? argument : "");
    snprintf(lead, sizeof lead, "%-*s", FLAG_COLUMNS, flag);
    mpitime_display_paragraph(text, lead, help, MPITIME_COLUMNS);
}

int command_help(void)
{
    struct mpitime_buffer text = {0};
    mpitime_buffer_text(
        &text,
        "Says where the time of an MPI job, or of any program, went.\n\n"
        "Usage:\n"
        "  mpitime [OPTIONS] mpirun -n 4 ./app      time a job and its launch\n"
        "  srun mpitime [OPTIONS] ./app             time a job under any launcher\n"
        "  mpitime [run] [OPTIONS] [--] COMMAND...  time a command, and exit as it does\n"
        "  mpitime report FILE|DIR... [-o FILE]...  show or convert results or journals; [--job "
        "ID]\n"
        "  mpitime diff OLD NEW [--fail-over 1%]    compare results, or folders of them\n"
        "      [--filter GLOBS] [--depth N]         list in full those regions, or so many levels\n"
        "      [--totals] [--sort KEY]              by name; "
        "time|self|max|imbalance|calls|bytes|name\n"
        "  mpitime top [--once] [--json]            what ranks on this node are doing; [--job ID]\n"
        "  mpitime save DIR [--job ID]              copy this node's journals into one file in "
        "DIR\n"
        "  mpitime info [--json] [OPTIONS]          list the timers and the parameters\n"
        "  mpitime tune [-o FILE] -- LAUNCHER...    find and prove a shorter MPI_Init\n"
        "  mpitime component install|remove|status  for --mca mpitime_enable 1; [--dir DIR]\n"
        "  mpitime --help | --version\n\n"
        "Options:\n");
    for (int id = 0; id < MPITIME_PARAMETER_COUNT; id++) {
        const struct mpitime_parameter *parameter = &mpitime_parameters[id];
        if (parameter->flag.name) {
            add_flag_help(&text, parameter->flag.letter, parameter->flag.name,
                          parameter->flag.argument,
                          parameter->flag.help ? parameter->flag.help : parameter->help);
        }
    }
    add_flag_help(&text, 0, "stall", "SECONDS",
                  "say who waits where once an MPI call has lasted so long; 60, or 0 for never");
    mpitime_buffer_text(&text,
                        "\n-o, --label and --exclude may be repeated. All but --stall set MCA "
                        "parameters; see `mpitime info`.\n"
                        "Exit status 125 is mpitime's own failure; 126, a command that can't "
                        "be run; 127, one not found.\n");
    return command_print(&text);
}

static int print_version(char **words)
{
    (void)words;
    struct mpitime_buffer text = {0};
    mpitime_buffer_text(&text, PACKAGE_STRING "\n");
    return command_print(&text);
}

static int print_help(char **words)
{
    (void)words;
    return command_help();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(char **words);
    } subcommands[] = {
        {"run", command_run},
        {"report", command_report},
        {"info", command_info},
        {"--version", print_version},
        {AGENT_FLAG, command_agent},
        {"help", print_help},
        {"diff", command_diff},
        {"top", command_top},
        {"save", command_save},
        {"tune", command_tune},
        {"component", command_component},
    };
    for (size_t i = 0; argc > 1 && i < MPITIME_COUNT(subcommands); i++) {
        if (strcmp(argv[1], subcommands[i].name) == 0) {
            return subcommands[i].run(argv + 2);
        }
    }
    return command_run(argv + (argc > 0));
}
