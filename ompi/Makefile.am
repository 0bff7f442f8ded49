# The libraries that know MPI, and the component for Open MPI.
EXTRA_DIST += $(generator) config/mpitime.pc.in config/libmpitime-compat.map \
	config/libmpitime-entry.map config/libmpitime-mpi.map config/mca_hook_mpitime.map
generator = ompi/pmpi/generate.pl ompi/pmpi/calls.table

if WITH_MPI
include_HEADERS += include/mpitime_mpi.h
nobase_compat_HEADERS += ompi/util/timings.h
lib_LTLIBRARIES += libmpitime-entry.la libmpitime-mpi.la libmpitime-compat.la
pkgconfig_DATA += mpitime.pc
BUILT_SOURCES += ompi/pmpi/call_list.h ompi/entry/stubs.c ompi/pmpi/declared.txt ompi/pmpi/wrappers.c \
	ompi/pmpi/common_wrappers.c

mpitime.pc: config/mpitime.pc.in Makefile
	$(write_pc) $(srcdir)/config/$@.in >$@

generate = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(PERL) $(srcdir)/ompi/pmpi/generate.pl
from_table = $(srcdir)/ompi/pmpi/calls.table >$@.new && mv $@.new $@
ompi/pmpi/call_list.h: $(generator)
	$(generate) list $(from_table)
ompi/entry/stubs.c: $(generator)
	$(generate) stubs $(from_table)
ompi/pmpi/declared.txt: config/mpi_flags
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(CC) -E $(MPI_CPPFLAGS) $(CPPFLAGS) -x c $(srcdir)/ompi/pmpi/declarations.h >$@.new && mv $@.new $@
ompi/pmpi/wrappers.c: $(generator) ompi/pmpi/declared.txt
	$(generate) wrappers <ompi/pmpi/declared.txt $(from_table)
ompi/pmpi/common_wrappers.c: $(generator) ompi/pmpi/declared.txt $(inline_observers)
	$(generate) common $(inline_observers) <ompi/pmpi/declared.txt $(from_table)

libmpitime_entry_la_SOURCES = $(entry_sources) ompi/pmpi/calls.c
libmpitime_entry_la_CPPFLAGS = $(AM_CPPFLAGS)
nodist_libmpitime_entry_la_SOURCES = ompi/entry/stubs.c
libmpitime_entry_la_LIBADD = libutil.la
libmpitime_entry_la_LDFLAGS = $(library_flags) \
	-Wl,--version-script=$(srcdir)/config/libmpitime-entry.map

# The back end is the one library that depends on the MPI. It is installed under a name of its own for
# each, and named in a list that opal/util/installed.h describes.
backend_file = mpitime/mpi/libmpitime-mpi.$(MPI_KEY).so
list_of_mpis = $(DESTDIR)$(pkglibdir)/mpis
other_mpis = test ! -f '$(list_of_mpis)' || awk -F'\t' '$$1 != "$(backend_file)"' '$(list_of_mpis)'

# A build folder may be configured again for another MPI, whose headers are no newer.
config/mpi_flags: Makefile
	$(AM_V_at)echo '$(MPI_KEY) $(MPI_CPPFLAGS) $(MPI_LIBS)' >$@.new
	$(AM_V_at)if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
$(libmpitime_mpi_la_OBJECTS) $(test_unit_mpi_OBJECTS): config/mpi_flags
CLEANFILES += config/mpi_flags

install-backend:
	$(MKDIR_P) '$(DESTDIR)$(pkglibdir)/mpi'
	cd '$(DESTDIR)$(libdir)' && mv -f libmpitime-mpi.so.0.0.0 $(backend_file) && \
		rm -f libmpitime-mpi.so* mpitime/libmpitime-mpi.so*
	{ printf '%s\t%s\t%s\t%s\t%s\t%s\n' $(backend_file) '$(MPI_NAME)' '$(MPI_SONAME)' \
		'$(MPI_LIBRARY)' '$(MPI_COMMANDS)' '$(MPI_SYSCONFDIR)' && { $(other_mpis); }; } >'$(list_of_mpis).new'
	mv -f '$(list_of_mpis).new' '$(list_of_mpis)'

libmpitime_mpi_la_SOURCES = $(backend_sources) ompi/util/print.c ompi/util/print.h
nodist_libmpitime_mpi_la_SOURCES = ompi/pmpi/wrappers.c ompi/pmpi/common_wrappers.c
libmpitime_mpi_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CPPFLAGS)
# Vector instructions for pairs of counters make the wrappers longer.
libmpitime_mpi_la_CFLAGS = $(AM_CFLAGS) -fexceptions -fno-tree-slp-vectorize
libmpitime_mpi_la_LIBADD = libmpitime.la $(MPI_LIBS)
libmpitime_mpi_la_LDFLAGS = $(library_flags) -no-undefined -Wl,-z,defs \
	-Wl,--version-script=$(srcdir)/config/libmpitime-mpi.map

libmpitime_compat_la_SOURCES = ompi/util/laps.c ompi/util/laps.h ompi/entry/identify.c ompi/entry/lookup.c
libmpitime_compat_la_CPPFLAGS = $(AM_CPPFLAGS)
libmpitime_compat_la_LIBADD = libmpitime.la libutil.la
libmpitime_compat_la_LDFLAGS = $(library_flags) \
	-Wl,--version-script=$(srcdir)/config/libmpitime-compat.map
EXTRA_libmpitime_compat_la_DEPENDENCIES = config/libmpitime-compat.map

# `mpitime component install` copies it to where Open MPI looks.
pkglib_LTLIBRARIES = mca_hook_mpitime.la
mca_hook_mpitime_la_SOURCES = opal/mca/parameter_table.c \
	ompi/entry/identify.c ompi/entry/lookup.c \
	ompi/mca/hook/mpitime/hook.c ompi/mca/hook/mpitime/folder.h
mca_hook_mpitime_la_LIBADD = libutil.la
mca_hook_mpitime_la_LDFLAGS = -module -avoid-version -Wl,--as-needed -Wl,--gc-sections -Wl,-z,defs \
	-Wl,--version-script=$(srcdir)/config/mca_hook_mpitime.map

# Only as needed, so that a program that keeps to the OPAL level links without MPI.
compat_libraries = -Wl,--as-needed -lmpitime-compat -Wl,--no-as-needed -lmpitime-entry -lmpitime
else
install-backend:
compat_libraries = -lmpitime
endif
