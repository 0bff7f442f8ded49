# Open MPI's timing macros. Their headers get a folder of their own, away from Open MPI's.
compatdir = $(includedir)/mpitime/compat
nobase_compat_HEADERS = opal/util/timings.h
pkgconfig_DATA += mpitime-compat.pc
EXTRA_DIST += config/mpitime-compat.pc.in config/libmpitime-compat.map

libmpitime_la_SOURCES += opal/record/lap.c opal/record/lap.h \
	opal/util/timings.c opal/util/timings_stopwatch.c opal/util/timings_stopwatch.h

if WITH_MPI
nobase_compat_HEADERS += ompi/util/timings.h
lib_LTLIBRARIES += libmpitime-compat.la
libmpitime_compat_la_SOURCES = ompi/util/laps.c ompi/util/laps.h ompi/util/print.c \
	$(collector_sources)
libmpitime_compat_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CPPFLAGS)
# Not linked with MPI: it uses the program's, and so can never bring in a second one.
libmpitime_compat_la_LIBADD = libmpitime.la
libmpitime_compat_la_LDFLAGS = $(library_flags) \
	-Wl,--version-script=$(srcdir)/config/libmpitime-compat.map
EXTRA_libmpitime_compat_la_DEPENDENCIES = config/libmpitime-compat.map

# Only as needed, so that a program that keeps to the OPAL level links without MPI.
compat_libraries = -Wl,--as-needed -lmpitime-compat -Wl,--no-as-needed -lmpitime-entry -lmpitime
else
compat_libraries = -lmpitime
endif

mpitime-compat.pc: config/mpitime-compat.pc.in Makefile
	$(write_pc) -e 's|@LIBRARIES[@]|$(compat_libraries)|' $(srcdir)/config/mpitime-compat.pc.in >$@
