/* Reading and writing files from inside a program that must not notice. */
#include "opal/util/file.h"
#include "opal/util/clock.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_STEP = 4096,
    LEAST_KEPT = 200,
    PATIENCE_MS = 10000 /* with a full descriptor that doesn't block */
};

static int write_all(int descriptor, const char *data, size_t length)
{
    while (length > 0) {
        ssize_t written = write(descriptor, data, length);
        if (written >= 0) {
            data += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) {
            if (poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, PATIENCE_MS) == 0) {
                return EAGAIN;
            }
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

int mpitime_file_write(int descriptor, const void *data, size_t length)
{
    sigset_t fatal;
    sigset_t before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    int error = write_all(descriptor, data, length);
    if (error == EPIPE || error == EFBIG) {
        sigdelset(&fatal, error == EPIPE ? SIGXFSZ : SIGPIPE);
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

void mpitime_file_keep(struct mpitime_kept_file *kept, int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) == 0) {
        *kept = (struct mpitime_kept_file){fcntl(descriptor, F_DUPFD_CLOEXEC, LEAST_KEPT),
                                           status.st_dev, status.st_ino};
    }
}

static bool leads_to(int descriptor, const struct mpitime_kept_file *kept)
{
    struct stat status;
    return descriptor > 0 && fstat(descriptor, &status) == 0 && status.st_dev == kept->device &&
           status.st_ino == kept->inode;
}

int mpitime_file_kept(const struct mpitime_kept_file *kept)
{
    return leads_to(kept->descriptor, kept) ? kept->descriptor : -1;
}

void mpitime_file_release(struct mpitime_kept_file *kept)
{
    if (mpitime_file_kept(kept) >= 0) {
        close(kept->descriptor);
    }
    *kept = (struct mpitime_kept_file){0};
}

static struct mpitime_kept_file kept_stderr;
static bool keeping_stderr;

void mpitime_file_keep_stderr(bool keep)
{
    if (keep && !keeping_stderr) {
        mpitime_file_keep(&kept_stderr, STDERR_FILENO);
    } else if (!keep) {
        mpitime_file_release(&kept_stderr);
    }
    keeping_stderr = keep;
}

void mpitime_file_print(const char *data, size_t length)
{
    bool unchanged = !keeping_stderr || leads_to(STDERR_FILENO, &kept_stderr);
    int descriptor = unchanged ? STDERR_FILENO : mpitime_file_kept(&kept_stderr);
    if (descriptor >= 0) {
        mpitime_file_write(descriptor, data, length);
    }
}

int mpitime_file_read(const char *path, size_t limit, struct mpitime_buffer *out)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return errno;
    }
    size_t start = out->length;
    struct stat status;
    int error = fstat(descriptor, &status) == 0 && (size_t)status.st_size > limit ? EFBIG : 0;
    while (!error && mpitime_buffer_reserve(out, READ_STEP)) {
        ssize_t got = read(descriptor, out->data + out->length, out->capacity - out->length - 1);
        if (got > 0) {
            out->length += (size_t)got;
            error = out->length - start > limit ? EFBIG : 0;
        } else if (got == 0) {
            break;
        } else if (errno != EINTR) {
            error = errno;
        }
    }
    close(descriptor);
    return error ? error : out->error;
}

int mpitime_draft_open(struct mpitime_draft *draft, const char *path)
{
    struct stat old;
    bool replacing = realpath(path, draft->target) && stat(draft->target, &old) == 0;
    if (!replacing) {
        if (errno == ENAMETOOLONG || snprintf(draft->target, PATH_MAX, "%s", path) >= PATH_MAX) {
            return ENAMETOOLONG;
        }
    } else if (!S_ISREG(old.st_mode)) {
        return S_ISDIR(old.st_mode) ? EISDIR : ENOTSUP;
    } else if (access(draft->target, W_OK) != 0) {
        return errno;
    }

    const char *slash = strrchr(draft->target, '/');
    int folder_length = slash ? (int)(slash - draft->target) + 1 : 0;
    if (snprintf(draft->temporary, PATH_MAX, "%.*s.mpitime-%x-%" PRIx64, folder_length,
                 draft->target, (unsigned)getpid(), mpitime_clock_now()) >= PATH_MAX) {
        return ENAMETOOLONG;
    }
    draft->descriptor = open(draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (draft->descriptor < 0) {
        return errno;
    }
    if (replacing) {
        fchmod(draft->descriptor, old.st_mode & 0777);
    }
    return 0;
}

int mpitime_draft_close(struct mpitime_draft *draft, int status, bool keep)
{
    /* A network file system may report a full disk only at the close. */
    int error = close(draft->descriptor) == 0 ? 0 : errno;
    error = status ? status : error;
    if (keep && !error && rename(draft->temporary, draft->target) != 0) {
        error = errno;
    }
    if (!keep || error) {
        unlink(draft->temporary);
    }
    return error;
}
