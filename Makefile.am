# One makefile for the whole tree. Components are listed by autogen.pl, in config/components.am.
ACLOCAL_AMFLAGS = -I config
include config/components.am

warnings = -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wundef -Wvla -Wwrite-strings -Wno-format-truncation -Wno-unknown-warning-option \
	$(WERROR)
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/include
AM_CFLAGS = -std=gnu11 -fno-semantic-interposition -fno-plt $(warnings)

# Our libraries hold threads' destructors and MPI's callbacks, so they must never be unloaded.
# They are bound at once, since lazy binding takes kilobytes of whatever stack it happens on.
library_flags = -Wl,-z,now -Wl,-z,nodelete -Wl,-Bsymbolic-functions -Wl,--as-needed

# The installation is found by relative paths, so that it can be moved.
relative = $(PERL) -MFile::Spec -e 'print File::Spec->abs2rel(@ARGV)'

include_HEADERS = include/mpitime.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = mpitime-core.pc
lib_LTLIBRARIES = libmpitime.la
noinst_LTLIBRARIES = libutil.la libopal.la librecord.la
BUILT_SOURCES =
CLEANFILES = $(pkgconfig_DATA) $(BUILT_SOURCES)
EXTRA_DIST = autogen.pl dev LICENSE README.md docs examples bench \
	test/formats test/jobs test/programs test/slow \
	config/libmpitime.map config/libmpitime-entry.map config/libmpitime-mpi.map \
	config/mca_hook_mpitime.map \
	config/mpitime-core.pc.in config/mpitime.pc.in ompi/pmpi/calls.table ompi/pmpi/generate.pl

write_pc = $(AM_V_GEN)sed -e 's|@VERSION[@]|$(VERSION)|' \
	-e "s|@INCLUDEDIR_FROM_LIBDIR[@]|`$(relative) '$(includedir)' '$(libdir)'`|"
mpitime-core.pc: config/mpitime-core.pc.in Makefile
	$(write_pc) $(srcdir)/config/mpitime-core.pc.in >$@
mpitime.pc: config/mpitime.pc.in Makefile
	$(write_pc) $(srcdir)/config/mpitime.pc.in >$@

# What even the entry library needs. The clock and the table of timers are kept out of these parts,
# so that the unit tests can put their own in.
clock_sources = opal/util/clock.c opal/util/clock.h
libutil_la_SOURCES = \
	opal/intercept/imports.c opal/intercept/imports.h \
	opal/util/base.h opal/util/message.c \
	opal/util/buffer.c opal/util/buffer.h \
	opal/util/display.c opal/util/display.h \
	opal/util/environment.c opal/util/environment.h \
	opal/util/file.c opal/util/file.h

# What the command shares with libmpitime.
timer_table_sources = opal/mca/timer/base/framework.c $(timer_component_sources)
libopal_la_SOURCES = \
	opal/mca/base/component.c opal/mca/base/component.h \
	opal/mca/base/parameter.c opal/mca/base/parameter.h opal/mca/base/parameter_table.c \
	opal/mca/base/parameter_file.c opal/mca/base/parameter_file.h \
	opal/mca/timer/timer.h opal/mca/timer/base/base.h opal/mca/timer/base/inline.h \
	opal/mca/timer/base/calibrate.c opal/mca/timer/base/kernel.c opal/mca/timer/base/measure.c \
	opal/profile/figures.c opal/profile/figures.h \
	opal/profile/merge.c opal/profile/merge.h \
	opal/profile/places.c opal/profile/places.h \
	opal/profile/profile.c opal/profile/profile.h \
	opal/profile/result.c opal/profile/result.h opal/profile/summary.c \
	opal/profile/tree.c opal/profile/tree.h \
	opal/report/describe.c opal/report/describe.h \
	opal/report/handover.c opal/report/handover.h \
	opal/report/incomplete.c opal/report/places.c opal/report/places.h \
	opal/report/json.c opal/report/json.h \
	opal/report/output.c opal/report/output.h \
	opal/report/rows.c opal/report/rows.h \
	opal/report/render.h opal/report/table.c opal/report/text.c opal/report/verdict.c \
	opal/record/diagnose.c opal/record/life.c opal/record/header.h opal/record/view.h \
	opal/record/folder.c opal/record/folder.h \
	opal/record/snapshot.c opal/record/snapshot.h \
	opal/util/hash.h opal/util/job_key.c opal/util/packing.h \
	opal/util/number.c opal/util/number.h \
	opal/util/spelling.c opal/util/spelling.h \
	opal/util/warnings.c opal/util/warnings.h

librecord_la_SOURCES = \
	opal/record/annotate.c opal/record/query.c \
	opal/record/door.c opal/record/door.h \
	opal/record/identity.c opal/record/identity.h \
	opal/record/journal.c opal/record/journal.h \
	opal/record/journal_file.c opal/record/journal_file.h \
	opal/record/measure.c opal/record/measure.h \
	opal/record/lane.c opal/record/lane.h \
	opal/record/names.c opal/record/names.h \
	opal/record/recorder.c opal/record/recorder.h \
	opal/record/region.c opal/record/region.h \
	opal/record/rescue.c opal/record/rescue.h \
	opal/record/session.c opal/record/session.h

libmpitime_la_SOURCES = $(clock_sources) $(timer_table_sources)
libmpitime_la_LIBADD = librecord.la libopal.la libutil.la
libmpitime_la_LDFLAGS = $(library_flags) -Wl,--version-script=$(srcdir)/config/libmpitime.map
EXTRA_libmpitime_la_DEPENDENCIES = config/libmpitime.map

if WITH_MPI
include_HEADERS += include/mpitime_mpi.h
pkgconfig_DATA += mpitime.pc
lib_LTLIBRARIES += libmpitime-entry.la libmpitime-mpi.la
bin_PROGRAMS = mpitime
BUILT_SOURCES += ompi/pmpi/call_list.h ompi/entry/stubs.c ompi/pmpi/wrappers.c

generator = ompi/pmpi/generate.pl ompi/pmpi/calls.table
generate = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(PERL) $(srcdir)/ompi/pmpi/generate.pl
from_table = $(srcdir)/ompi/pmpi/calls.table >$@.new && mv $@.new $@
ompi/pmpi/call_list.h: $(generator)
	$(generate) list $(from_table)
ompi/entry/stubs.c: $(generator)
	$(generate) stubs $(from_table)
ompi/pmpi/wrappers.c: $(generator)
	$(generate) wrappers $(from_table)

libmpitime_entry_la_SOURCES = $(clock_sources) \
	ompi/entry/entry.c ompi/entry/stub.h \
	ompi/entry/identify.c ompi/entry/identify.h \
	ompi/entry/lookup.c ompi/entry/lookup.h \
	ompi/entry/routes.c ompi/entry/routes.h
nodist_libmpitime_entry_la_SOURCES = ompi/entry/stubs.c
libmpitime_entry_la_LIBADD = libutil.la
libmpitime_entry_la_LDFLAGS = $(library_flags) \
	-Wl,--version-script=$(srcdir)/config/libmpitime-entry.map

collector_sources = ompi/collect/collect.c ompi/collect/collect.h ompi/collect/wait.c \
	ompi/collect/by_rank.c ompi/collect/by_rank.h
libmpitime_mpi_la_SOURCES = opal/intercept/imports.c $(collector_sources) \
	ompi/collect/agree.c ompi/collect/agree.h ompi/collect/roll_call.c ompi/collect/roll_call.h \
	ompi/pmpi/abort.c ompi/pmpi/bridge.h ompi/pmpi/caller.c ompi/pmpi/persistent.c \
	ompi/pmpi/init.c ompi/pmpi/finalize.c ompi/pmpi/job.c ompi/pmpi/job.h \
	ompi/pmpi/rebind.c ompi/pmpi/fortran.h \
	ompi/startup/startup.c ompi/startup/startup.h ompi/startup/advice.c ompi/startup/open_mpi.h \
	ompi/startup/frameworks.c ompi/startup/frameworks.h \
	ompi/startup/probe.c ompi/startup/probe.h \
	ompi/pmpi/bytes.c ompi/pmpi/bytes.h \
	ompi/pmpi/wrapper.c ompi/pmpi/wrapper.h
nodist_libmpitime_mpi_la_SOURCES = ompi/pmpi/wrappers.c
libmpitime_mpi_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CPPFLAGS)
libmpitime_mpi_la_CFLAGS = $(AM_CFLAGS) -fexceptions
libmpitime_mpi_la_LIBADD = libmpitime.la $(MPI_LIBS)
libmpitime_mpi_la_LDFLAGS = $(library_flags) -no-undefined -Wl,-z,defs \
	-Wl,--version-script=$(srcdir)/config/libmpitime-mpi.map

# `mpitime component install` copies it to where Open MPI looks.
pkglib_LTLIBRARIES = mca_hook_mpitime.la
mca_hook_mpitime_la_SOURCES = $(clock_sources) opal/mca/base/parameter_table.c \
	ompi/entry/identify.c ompi/entry/lookup.c \
	ompi/mca/hook/mpitime/hook.c ompi/mca/hook/mpitime/folder.h
mca_hook_mpitime_la_LIBADD = libutil.la
mca_hook_mpitime_la_LDFLAGS = -module -avoid-version -Wl,--as-needed -Wl,-z,defs \
	-Wl,--version-script=$(srcdir)/config/mca_hook_mpitime.map

mpitime_SOURCES = $(clock_sources) $(timer_table_sources) \
	ompi/tools/mpitime/main.c ompi/tools/mpitime/command.h ompi/tools/mpitime/options.c \
	ompi/tools/mpitime/agent.c ompi/tools/mpitime/formats.c ompi/tools/mpitime/info.c \
	ompi/tools/mpitime/report.c ompi/tools/mpitime/run.c \
	ompi/tools/mpitime/component.c ompi/tools/mpitime/tune.c \
	ompi/tools/mpitime/arrivals.c ompi/tools/mpitime/arrivals.h \
	ompi/tools/mpitime/child.c ompi/tools/mpitime/child.h \
	ompi/tools/mpitime/launcher.c ompi/tools/mpitime/launcher.h \
	ompi/tools/mpitime/program.c ompi/tools/mpitime/program.h \
	ompi/tools/mpitime/read/reader.c ompi/tools/mpitime/read/reader.h \
	ompi/tools/mpitime/read/result.c ompi/tools/mpitime/read/result.h \
	ompi/tools/mpitime/read/counters.c ompi/tools/mpitime/read/prediction.c \
	ompi/tools/mpitime/read/ranks.c \
	ompi/tools/mpitime/supervise.c ompi/tools/mpitime/supervise.h \
	ompi/tools/mpitime/witness.c ompi/tools/mpitime/witness.h
mpitime_CPPFLAGS = $(AM_CPPFLAGS) $(COMMAND_CFLAGS)
mpitime_LDADD = libopal.la libutil.la $(COMMAND_LIBS)

BUILT_SOURCES += config/layout.h
config/layout.h: Makefile
	$(AM_V_GEN)echo "#define MPITIME_LIBDIR_FROM_BINDIR \"`$(relative) '$(libdir)' '$(bindir)'`\"" >$@
	$(AM_V_at)echo '#define MPITIME_LIBDIR "$(libdir)"' >>$@
	$(AM_V_at)echo "#define MPITIME_VERSION_NUMBERS `echo $(VERSION) | tr . ,`" >>$@
endif

# A .la file would only tie the installation to its prefix.
install-exec-hook:
	cd '$(DESTDIR)$(libdir)' && rm -f $(lib_LTLIBRARIES) mpitime/*.la
uninstall-hook:
	cd '$(DESTDIR)$(libdir)' && for library in $(lib_LTLIBRARIES); do rm -f $${library%.la}.so*; done
	rm -f '$(DESTDIR)$(pkglibdir)/mca_hook_mpitime.so'

include config/instructions.am
include opal/threads/Makefile.am
include opal/trace/Makefile.am
include ompi/tools/mpitime/journals/Makefile.am
include ompi/tools/mpitime/page/Makefile.am
include ompi/util/Makefile.am
include opal/predict/Makefile.am
include ompi/tools/mpitime/formats/Makefile.am
include bindings/Makefile.am
include test/unit/Makefile.am
include opal/placement/Makefile.am
include opal/mca/counter/Makefile.am
