/* Getting our settings and our library through a launcher.
 *
 * Open MPI's own ways don't do: -x covers one MPMD context, and mca_base_env_list aborts when mixed
 * with -x. The exec agent wraps every rank, and runs after the user's environment has been applied.
 */
#include "ompi/tools/mpitime/run/launcher.h"
#include "ompi/tools/mpitime/command.h"
#include "ompi/tools/mpitime/run/callgrind.h"
#include "opal/mca/base/parameter_file.h"
#include "opal/util/environment.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD"

static const struct agent_parameter {
    const char *name, *variable;
} agent_parameters[] = {
    {"orte_fork_agent", "OMPI_MCA_orte_fork_agent"},           /* Open MPI 4 */
    {"odls_base_exec_agent", "PRTE_MCA_odls_base_exec_agent"}, /* Open MPI 5 */
};

static bool matches_any(const char *text, const char *const *globs)
{
    while (*globs && fnmatch(*globs, text, 0) != 0) {
        globs++;
    }
    return *globs;
}

#define MATCHES(text, ...) matches_any(text, (const char *const[]){__VA_ARGS__, NULL})

enum launcher launcher_of(const char *path)
{
    char resolved[PATH_MAX];
    if (!realpath(path, resolved)) {
        return LAUNCHER_NONE;
    }
    const char *name = basename(resolved);
    char sibling[2 * PATH_MAX];
    snprintf(sibling, sizeof sibling, "%.*sprterun", (int)(name - resolved), resolved);
    if (MATCHES(name, "orterun", "prterun") ||
        (MATCHES(name, "mpirun") && access(sibling, X_OK) == 0)) {
        return LAUNCHER_OPEN_MPI;
    }
    if (MATCHES(name, "mpiexec.hydra")) {
        return LAUNCHER_HYDRA;
    }
    return MATCHES(name, "mpirun*", "mpiexec*", "srun") ||
                   MATCHES(basename(path), "mpirun*", "mpiexec*", "srun")
               ? LAUNCHER_OTHER
               : LAUNCHER_NONE;
}

/* Whether the words start with "--mca NAME VALUE", in any of its spellings. */
static bool sets_parameter(char **words)
{
    return MATCHES(words[0], "-mca", "--mca", "-gmca", "--gmca", "--omca", "--prtemca") &&
           words[1] && words[2];
}

static bool sets_hydra_variable(char **words)
{
    return MATCHES(words[0], "-env", "-genv", "--env", "--genv") && words[1];
}

/* The word after an option and its values. Launchers have hundreds of options, so a word after an
 * unknown one is taken as its value unless it names a program. */
static char **after_option(char **word)
{
    if (sets_parameter(word) || (sets_hydra_variable(word) && !strchr(word[1], '=') && word[2])) {
        return word + 3;
    }
    bool has_value = **word == '-' && word[1] && *word[1] != '-' &&
                     (MATCHES(*word, "-*launcher", "-*bootstrap", "-*-exec", "-*hosts", "-*host",
                              "-*hostfile", "-*machinefile", "-f", "-n", "-np") ||
                      !program_exists(word[1]));
    return word + 1 + has_value;
}

/* The launcher's next option after `word`, or null; a program's own arguments are passed over. */
static char **next_option(char **word)
{
    if (!*word) {
        return NULL;
    }
    for (word = after_option(word); *word && **word != '-'; word += *word != NULL) {
        while (*word && strcmp(*word, ":") != 0) {
            word++;
        }
    }
    return *word ? word : NULL;
}

void launcher_take_parameters(char **words, struct mpitime_buffer *warnings)
{
    for (char **word = next_option(words); word; word = next_option(word)) {
        int id = sets_parameter(word) && MATCHES(word[1], MPITIME_PARAMETER_PREFIX "*")
                     ? mpitime_parameter_find(word[1], "--mca", warnings)
                     : -1;
        if (id >= 0) {
            mpitime_parameter_assign((enum mpitime_parameter_id)id, word[2],
                                     MPITIME_SOURCE_ENVIRONMENT, "--mca");
        }
    }
}

void launcher_set_parameter(char **words, const char *name, char *value)
{
    char variable[128];
    snprintf(variable, sizeof variable, "OMPI_MCA_%s", name);
    mpitime_environment_set(variable, value);
    for (char **word = next_option(words); word; word = next_option(word)) {
        if (sets_parameter(word) && strcmp(word[1], name) == 0) {
            word[2] = value;
        }
    }
}

/* The agent is split at blanks, and reaches other nodes through a shell. */
static void add_encoded(struct mpitime_buffer *out, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        mpitime_buffer_printf(out, isalnum(*at) || strchr("_./=-", *at) ? "%c" : "%%%02X", *at);
    }
}

static void decode(char *text)
{
    char *to = text;
    for (; *text; text++) {
        if (text[0] == '%' && isxdigit((unsigned char)text[1]) &&
            isxdigit((unsigned char)text[2])) {
            *to++ = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        } else {
            *to++ = *text;
        }
    }
    *to = '\0';
}

/* Our agent, then the user's. An agent of ours that an outer command set is replaced. */
static char *chain(const char *ours, const char *theirs)
{
    const char *outer = theirs ? strstr(theirs, " " AGENT_FLAG " ") : NULL;
    const char *rest = outer ? strstr(outer + strlen(AGENT_FLAG), " --") : NULL;
    theirs = rest ? rest + strlen(" --") : theirs;
    struct mpitime_buffer both = {0};
    mpitime_buffer_printf(&both, "%s%s%s", ours, theirs && *theirs ? " " : "",
                          theirs ? theirs : "");
    mpitime_buffer_string(&both);
    return both.data;
}

static void take_agent_line(const char *name, const char *value, const char *origin, void *context)
{
    (void)origin;
    for (size_t i = 0; i < MPITIME_COUNT(agent_parameters); i++) {
        if (strcmp(name, agent_parameters[i].name) == 0) {
            struct mpitime_buffer *agent = (struct mpitime_buffer *)context + i;
            agent->length = 0;
            mpitime_buffer_text(agent, value);
        }
    }
}

void launcher_install_agent(const struct installation *installation,
                            const struct mpitime_buffer *settings, char **words)
{
    struct mpitime_buffer ours = {0};
    mpitime_buffer_printf(&ours, "%s " AGENT_FLAG, installation->command);
    MPITIME_EACH_STRING (setting, settings) {
        mpitime_buffer_text(&ours, " ");
        add_encoded(&ours, setting);
    }
    mpitime_buffer_text(&ours, " --");

    struct mpitime_buffer from_files[MPITIME_COUNT(agent_parameters)] = {0};
    mpitime_parameter_files_read(take_agent_line, from_files);
    for (char **word = words ? next_option(words) : NULL; word; word = next_option(word)) {
        struct mpitime_buffer paths = {0};
        if (MATCHES(*word, "-tune", "--tune", "-am", "--am") && word[1]) {
            mpitime_strings_split(&paths, word[1]);
        }
        MPITIME_EACH_STRING (path, &paths) {
            mpitime_parameter_file_read(path, take_agent_line, from_files);
        }
        mpitime_buffer_free(&paths);
    }
    for (size_t i = 0; i < MPITIME_COUNT(agent_parameters); i++) {
        const char *theirs = getenv(agent_parameters[i].variable);
        char *agent = chain(mpitime_buffer_string(&ours),
                            theirs ? theirs : mpitime_buffer_string(&from_files[i]));
        if (agent) {
            mpitime_environment_set(agent_parameters[i].variable, agent);
        }
        free(agent);
        mpitime_buffer_free(&from_files[i]);

        /* An agent on the command line beats the one in the environment. */
        for (char **word = words ? next_option(words) : NULL; word; word = next_option(word)) {
            if (sets_parameter(word) && strcmp(word[1], agent_parameters[i].name) == 0) {
                word[2] = chain(mpitime_buffer_string(&ours), word[2]);
            }
        }
    }
    mpitime_buffer_free(&ours);
}

char **launcher_agent_take_settings(char **words)
{
    for (; *words && strcmp(*words, "--") != 0; words++) {
        decode(*words);
        putenv(*words);
    }
    return *words ? words + 1 : words;
}

static char *with_entry(const struct installation *installation, const char *lead, const char *old)
{
    struct mpitime_buffer value = {0};
    mpitime_buffer_text(&value, lead);
    preload_list(&value, installation->entry, old);
    mpitime_buffer_string(&value);
    return value.data;
}

/* Hydra has no exec agent, so ours goes in front of the program of each context. */
static void copy_with_agent(const struct installation *installation, char **words, char **to)
{
    const char *agent[] = {installation->command, AGENT_FLAG, "--"};
    bool in_program = false;
    while (*words) {
        if (!in_program && **words != '-' && strcmp(*words, ":") != 0) {
            to = mempcpy(to, agent, sizeof agent);
            in_program = true;
        }
        in_program &= strcmp(*words, ":") != 0;
        for (char **end = in_program ? words + 1 : after_option(words); words < end;) {
            *to++ = *words++;
        }
    }
}

char **launcher_hydra_words(const struct installation *installation,
                            const struct mpitime_buffer *settings, char **words)
{
    size_t count = 0;
    while (words[count]) {
        count++;
    }
    bool has_preload = false;
    for (char **word = next_option(words); word; word = next_option(word)) {
        char **value = word + 1;
        if (!sets_hydra_variable(word)) {
            continue;
        }
        bool joined = MATCHES(*value, PRELOAD "=*");
        if (joined) {
            *value = with_entry(installation, PRELOAD "=", *value + strlen(PRELOAD "="));
        } else if (MATCHES(*value, PRELOAD) && value[1]) {
            value[1] = with_entry(installation, "", value[1]);
        }
        has_preload |= (joined || MATCHES(*value, PRELOAD)) && MATCHES(*word, "*genv");
    }

    /* A setting is longer than the two words that it becomes are many; a word may get an agent. */
    char **longer = mpitime_allocate(4 * count + settings->length + 3, sizeof *longer);
    if (!longer) {
        return words;
    }
    static char flag[] = "-genv";
    char **next = longer;
    *next++ = words[0];
    MPITIME_EACH_STRING (setting, settings) {
        *next++ = flag;
        *next++ = (char *)setting;
    }
    if (!has_preload) {
        *next++ = flag;
        *next++ = with_entry(installation, PRELOAD "=", getenv(PRELOAD));
    }
    if (callgrind_is_requested(mpitime_parameter_value(MPITIME_PARAMETER_TIMER))) {
        copy_with_agent(installation, words + 1, next);
    } else {
        memcpy(next, words + 1, count * sizeof *words);
    }
    return longer;
}
