# Counters: the framework, their reading around regions, and their part of a result.
AM_CPPFLAGS += $(PAPI_CFLAGS)
libopal_la_SOURCES += $(counter_component_sources) opal/mca/counter/counter.h \
	opal/mca/counter/base/base.h opal/mca/counter/base/framework.c \
	opal/profile/counts.c opal/profile/counts.h opal/report/counters.c opal/report/counters.h
librecord_la_SOURCES += opal/record/meter.c opal/record/meter.h \
	opal/record/survey.c opal/record/survey.h opal/record/tally.c opal/record/tally.h

if WITH_MPI
mpitime_SOURCES += ompi/tools/mpitime/info_counters.c ompi/tools/mpitime/info_counters.h
endif
