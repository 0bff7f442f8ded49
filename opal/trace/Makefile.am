# The timeline.
librecord_la_SOURCES += opal/trace/events.c opal/trace/events.h \
	opal/trace/timeline.c opal/trace/timeline.h

if WITH_MPI
libmpitime_mpi_la_SOURCES += ompi/trace/clocks.c ompi/trace/clocks.h \
	ompi/trace/trace.c ompi/trace/trace.h
endif
