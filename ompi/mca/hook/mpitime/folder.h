/* The component is copied away from our libraries, so it carries their folder in it. `mpitime
 * component install` finds this mark in the file, and writes the folder after it. */
#ifndef MPITIME_HOOK_FOLDER_H
#define MPITIME_HOOK_FOLDER_H

#define MPITIME_HOOK_FILE "mca_hook_mpitime.so"
#define MPITIME_HOOK_MARK "mpitime " PACKAGE_VERSION " is in "

enum {
    MPITIME_HOOK_ROOM = 1024 /* for the mark and the folder */
};

#endif
