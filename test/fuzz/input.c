/* Puts an input where a reader can open it. */
#include "test/fuzz/fuzz.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

static char folder[PATH_MAX / 2];

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

const char *fuzz_file(const char *name, const void *data, size_t size)
{
    static char path[PATH_MAX];
    if (!*folder) {
        const char *temporary = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/mpitime-fuzz-XXXXXX", temporary ? temporary : "/tmp");
        REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0, "can't make %s", folder);
    }
    snprintf(path, sizeof path, "%s/%s", folder, name);

    /* Not O_TRUNC, after which some file systems write to the disk at once. */
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    REQUIRE(file >= 0 && write(file, data, size) == (ssize_t)size &&
                ftruncate(file, (off_t)size) == 0 && close(file) == 0,
            "can't write %s", path);
    return path;
}
