# The command's reading of journals, and what is built on it.
journals_sources = \
	ompi/tools/mpitime/journals/check.c ompi/tools/mpitime/journals/check.h \
	ompi/tools/mpitime/journals/index.c ompi/tools/mpitime/journals/index.h \
	ompi/tools/mpitime/journals/jobs.c ompi/tools/mpitime/journals/jobs.h \
	ompi/tools/mpitime/journals/merge.c ompi/tools/mpitime/journals/merge.h \
	ompi/tools/mpitime/journals/moment.c ompi/tools/mpitime/journals/moment.h \
	ompi/tools/mpitime/journals/observer.c ompi/tools/mpitime/journals/observer.h \
	ompi/tools/mpitime/journals/save.c ompi/tools/mpitime/journals/save.h \
	ompi/tools/mpitime/journals/sighting.c ompi/tools/mpitime/journals/sighting.h

if WITH_MPI
mpitime_SOURCES += $(journals_sources) ompi/tools/mpitime/save.c ompi/tools/mpitime/top.c \
	ompi/tools/mpitime/post_mortem.c ompi/tools/mpitime/post_mortem.h \
	ompi/tools/mpitime/stall.c ompi/tools/mpitime/stall.h \
	ompi/tools/mpitime/terminal.c ompi/tools/mpitime/terminal.h \
	ompi/tools/mpitime/top_view.c ompi/tools/mpitime/top_view.h \
	ompi/tools/mpitime/watcher.c ompi/tools/mpitime/watcher.h
endif
