/* An MPI job that does nothing, but print the most memory that each rank had, in kB. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Finalize();

    /* Not getrusage, whose peak carries over from the process before an exec. */
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status)) {
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0) {
            fputs(line + strlen("VmHWM:"), stdout);
        }
    }
    return status ? fclose(status) : 1;
}
