AC_CHECK_HEADER([valgrind/callgrind.h], [], [not_built="valgrind's headers were not found"])
