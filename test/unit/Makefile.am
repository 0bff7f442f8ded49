# The unit tests. `make check` runs them; `make unit-tests` only builds them.
EXTRA_DIST += test/unit/cross test/unit/expected

if WITH_UNIT_TESTS
check_PROGRAMS = test/unit/timers test/unit/mca test/unit/recorder-slow test/unit/recorder-hot \
	test/unit/recorder-limits test/unit/recorder-real test/unit/profile test/unit/report \
	test/unit/rebinding
check_PROGRAMS += test/unit/properties
TESTS = $(check_PROGRAMS)
unit-tests: $(check_PROGRAMS)

unit_cppflags = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS)
unit_libraries = test/unit/libsupport.la libopal.la libutil.la $(CMOCKA_LIBS) -lm
unit_real = test/unit/support/machine.c test/unit/support/machine.h
unit_scripted = test/unit/support/script.c test/unit/support/script.h

# The annotations once more, with the scripted timer where the processor's counter is inlined.
unit_hot = $(unit_scripted) test/unit/support/script_inline.h opal/runtime/annotate.c
unit_hot_cppflags = $(unit_cppflags) -include $(srcdir)/test/unit/support/script_inline.h

check_LTLIBRARIES = test/unit/libsupport.la
test_unit_libsupport_la_SOURCES = \
	test/unit/support/runner.c test/unit/support/checks.c test/unit/support/unit.h \
	test/unit/support/profiles.c test/unit/support/profiles.h \
	test/unit/support/recording.c test/unit/support/recording.h \
	test/unit/support/worker.c test/unit/support/worker.h
test_unit_libsupport_la_CPPFLAGS = $(unit_cppflags) -DUNIT_FOLDER='"$(abs_srcdir)/test/unit"'

test_unit_timers_SOURCES = $(unit_real) test/unit/timer_conformance.c
test_unit_timers_CPPFLAGS = $(unit_cppflags)
test_unit_timers_LDADD = $(unit_libraries)

check_PROGRAMS += test/unit/util
test_unit_util_SOURCES = $(unit_scripted) test/unit/util_table.c test/unit/util_moments.c test/unit/util_launchers.c \
	test/unit/support/seeded.c
test_unit_util_CPPFLAGS = $(unit_cppflags)
test_unit_util_LDADD = $(unit_libraries)

# The command's logic.
if WITH_MPI
check_PROGRAMS += test/unit/command
test_unit_command_SOURCES = $(unit_scripted) $(command_sources) test/unit/command_diff.c \
	test/unit/command_launchers.c test/unit/command_selection.c
test_unit_command_CPPFLAGS = $(unit_cppflags) $(COMMAND_CFLAGS)
test_unit_command_LDADD = $(unit_libraries) $(COMMAND_LIBS)
endif

test_unit_mca_SOURCES = $(unit_scripted) \
	test/unit/mca_components.c test/unit/mca_parameters.c test/unit/mca_session.c
test_unit_mca_CPPFLAGS = $(unit_cppflags)
test_unit_mca_LDADD = $(unit_libraries)

# Nothing calls the report at exit, so the linker would leave it in the archive.
unit_with_exit_report = -Wl,-u,mpitime_core

# The same tests on both paths, since users must not be able to tell them apart.
unit_recorder = test/unit/recorder_regions.c test/unit/recorder_mistakes.c \
	test/unit/recorder_threads.c test/unit/recorder_mpi.c test/unit/recorder_process.c \
	test/unit/timer_calibration.c
test_unit_recorder_slow_SOURCES = $(unit_scripted) $(unit_recorder)
test_unit_recorder_slow_CPPFLAGS = $(unit_cppflags)
test_unit_recorder_slow_LDFLAGS = $(unit_with_exit_report)
test_unit_recorder_slow_LDADD = $(unit_libraries)

test_unit_recorder_hot_SOURCES = $(unit_hot) $(unit_recorder)
test_unit_recorder_hot_CPPFLAGS = $(unit_hot_cppflags)
test_unit_recorder_hot_LDFLAGS = $(unit_with_exit_report)
test_unit_recorder_hot_LDADD = $(unit_libraries)

test_unit_recorder_limits_SOURCES = $(unit_hot) test/unit/recorder_limits.c
test_unit_recorder_limits_CPPFLAGS = $(unit_hot_cppflags)
test_unit_recorder_limits_LDADD = $(unit_libraries)

test_unit_recorder_real_SOURCES = $(unit_real) test/unit/recorder_real.c
test_unit_recorder_real_CPPFLAGS = $(unit_cppflags)
test_unit_recorder_real_LDADD = $(unit_libraries)

test_unit_rebinding_SOURCES = $(unit_scripted) test/unit/rebinding.c
test_unit_rebinding_CPPFLAGS = $(unit_cppflags)
test_unit_rebinding_CFLAGS = $(AM_CFLAGS) -fplt
test_unit_rebinding_LDFLAGS = -Wl,-z,relro -Wl,-z,now
test_unit_rebinding_LDADD = $(unit_libraries)

test_unit_profile_SOURCES = $(unit_scripted) \
	test/unit/profile_merge.c test/unit/profile_placement.c test/unit/profile_result.c
test_unit_profile_CPPFLAGS = $(unit_cppflags)
test_unit_profile_LDADD = $(unit_libraries)

test_unit_properties_SOURCES = $(unit_hot) test/unit/property_merge.c test/unit/property_regions.c \
	test/unit/property_findings.c test/unit/support/model.c test/unit/support/model.h \
	test/unit/support/seeded.c test/unit/support/seeded.h
test_unit_properties_CPPFLAGS = $(unit_hot_cppflags)
test_unit_properties_LDADD = $(unit_libraries)

test_unit_report_SOURCES = $(unit_scripted) \
	test/unit/report_expected.c test/unit/report_display.c test/unit/report_output.c
test_unit_report_CPPFLAGS = $(unit_cppflags)
test_unit_report_LDADD = $(unit_libraries)

# The logic of ompi/. It needs MPI's header and handles, but never starts MPI.
if WITH_MPI
check_PROGRAMS += test/unit/mpi
test_unit_mpi_SOURCES = $(unit_scripted) test/unit/mpi_advice.c test/unit/mpi_alignment.c \
	test/unit/mpi_observers.c test/unit/mpi_vote.c ompi/collect/vote.c ompi/collect/wait.c \
	ompi/comm/bytes.c ompi/comm/lock.c ompi/comm/requests.c ompi/comm/world.c ompi/modules/startup/advice.c \
	ompi/pmpi/observers.c ompi/pmpi/operations.c ompi/pmpi/polls.c
nodist_test_unit_mpi_SOURCES = ompi/pmpi/wrappers.c
test_unit_mpi_CPPFLAGS = $(unit_cppflags) $(MPI_CPPFLAGS)
# The table of wrappers also names those that are written by hand, which are not tested here.
test_unit_mpi_LDFLAGS = -Wl,--defsym=mpitime_wrap_Init=main,--defsym=mpitime_wrap_Init_thread=main \
	-Wl,--defsym=mpitime_wrap_Finalize=main,--defsym=mpitime_wrap_Abort=main \
	-Wl,--defsym=mpitime_wrap_Pcontrol=main
test_unit_mpi_LDADD = $(unit_libraries) $(MPI_LIBS)
endif
else
check-local: unit-tests
unit-tests:
	@echo 'The unit tests need cmocka. Install it, and configure again.' >&2; exit 1
endif

.PHONY: unit-tests
