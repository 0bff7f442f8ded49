/* A program without MPI that runs plug-ins, loaded as Python does: late, and each for itself. */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv)
{
    int status = argc > 1 ? 0 : 3;
    for (int i = 1; i < argc && status == 0; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        int (*run)(void) = plugin ? (int (*)(void))dlsym(plugin, "run") : NULL;
        status = run ? run() : 3;
    }
    return status;
}
