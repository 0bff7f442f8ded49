# Where ranks run. Only the part under ompi/ knows hwloc, and loads it when it is needed.
libopal_la_SOURCES += opal/placement/cure.c opal/placement/cure.h opal/placement/faults.c \
	opal/placement/nodes.c opal/placement/nodes.h opal/placement/set.c opal/placement/set.h \
	opal/report/placement.c opal/report/placement.h opal/util/library.h
librecord_la_SOURCES += opal/placement/seat.c opal/placement/seat.h

if WITH_MPI
AM_CPPFLAGS += $(HWLOC_CFLAGS)
libmpitime_mpi_la_SOURCES += ompi/collect/locate.c ompi/collect/locate.h \
	ompi/collect/topology.c ompi/collect/topology.h
mpitime_SOURCES += ompi/collect/topology.c ompi/tools/mpitime/serial.c ompi/tools/mpitime/serial.h
endif

if WITH_UNIT_TESTS
test_unit_profile_SOURCES += test/unit/profile_placement.c
endif
