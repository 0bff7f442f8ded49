/* Fuzzes the reader of callgrind's answers in valgrind's log. */

/* NOLINTNEXTLINE(bugprone-suspicious-include): its only public way in needs valgrind itself */
#include "opal/mca/timer/callgrind/status.c"
#include "test/fuzz/fuzz.h"

/* Whether the log has `lead` with just that number after it, however many zeros come first. */
static bool has_number(const char *log, const char *end, const char *lead, uint64_t number)
{
    char digits[32];
    size_t length = (size_t)snprintf(digits, sizeof digits, "%.0" PRIu64, number);
    while ((log = memmem(log, (size_t)(end - log), lead, strlen(lead)))) {
        log += strlen(lead);
        const char *at = log;
        while (at < end && *at == '0') {
            at++;
        }
        if ((size_t)(end - at) > length && memcmp(at, digits, length) == 0 &&
            (at[length] < '0' || at[length] > '9')) {
            return true;
        }
    }
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *log = (const char *)data;
    struct mpitime_callgrind_status status = {0};
    struct answer answer = {.status = &status};
    int file = open(fuzz_file("log", data, size), O_RDONLY | O_CLOEXEC);
    if (read_lines(file, 0, take_line, &answer) && status.instrumenting) {
        REQUIRE(has_number(log, log + size, ": ", status.instructions) &&
                    has_number(log, log + size, "current-tid: ", answer.thread) &&
                    (status.dumps == 0 || has_number(log, log + size, "part: ", status.dumps)),
                "the log doesn't have %" PRIu64 " for thread %" PRIu64 " in part %" PRIu64,
                status.instructions, answer.thread, status.dumps);
    }
    close(file);
    return 0;
}
