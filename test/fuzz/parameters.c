/* Fuzzes the reader of Open MPI's parameter files, and the checks of the values in them. */
#include "opal/mca/base/parameter.h"
#include "opal/mca/base/parameter_file.h"
#include "opal/report/output.h"
#include "opal/util/packing.h"
#include "test/fuzz/fuzz.h"

#include <stdlib.h>

static void check_value(enum mpitime_parameter_id id, const char *value, const char *origin)
{
    static const struct mpitime_job job = {.id = "1", .user = "ada", .folder = "/"};
    struct mpitime_setting setting = {value, MPITIME_SOURCE_FILE, origin};
    struct mpitime_error error = {""};
    char path[PATH_MAX];
    if (mpitime_parameter_check(id, setting, &error) != 0) {
        REQUIRE(strstr(error.text, origin), "'%s' doesn't say where the value is", error.text);
    } else if (id == MPITIME_PARAMETER_OUTPUT) {
        mpitime_output_path(&job, value, path, &error);
    }
}

static void take_line(const char *name, const char *value, const char *origin, void *context)
{
    const struct mpitime_block *file = context;
    const char *line = file->data;
    const char *end = file->data + file->length;
    for (long before = strtol(strrchr(origin, ':') + 1, NULL, 10) - 1; before > 0; before--) {
        line = memchr(line, '\n', (size_t)(end - line));
        REQUIRE(line, "there is no line %s", origin);
        line++;
    }
    const char *next = memchr(line, '\n', (size_t)(end - line));
    size_t length = (size_t)((next ? next : end) - line);
    REQUIRE(memmem(line, length, name, strlen(name)) && memmem(line, length, value, strlen(value)),
            "%s doesn't have '%s' and '%s'", origin, name, value);

    struct mpitime_buffer warnings = {0};
    int id = mpitime_parameter_find(name, origin, &warnings);
    REQUIRE(id >= 0 || warnings.length > 0, "the unknown name '%s' gets no warning", name);
    if (id >= 0) {
        check_value((enum mpitime_parameter_id)id, value, origin);
    }
    mpitime_buffer_free(&warnings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = malloc(size + 1);
    for (size_t i = 0; i < size; i++) {
        text[i] = (char)(data[i] ? data[i] : ' '); /* as which a null byte is read */
    }
    mpitime_parameter_file_read(fuzz_file("mca-params.conf", data, size), take_line,
                                &(struct mpitime_block){text, size});
    free(text);
    return 0;
}
