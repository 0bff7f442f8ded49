# Prediction: sampled loops, the virtual clock, and its passage between ranks.
libopal_la_SOURCES += opal/predict/clock.c opal/predict/clock.h \
	opal/profile/prediction.c opal/profile/prediction.h \
	opal/report/prediction.c opal/report/prediction.h

librecord_la_SOURCES += opal/predict/predict.c opal/predict/predict.h opal/predict/sample.c \
	opal/predict/sites.c opal/predict/sites.h \
	opal/intercept/clocks.c opal/intercept/clocks.h opal/intercept/clock_users.c \
	opal/intercept/deadlines.c

if WITH_MPI

BUILT_SOURCES += ompi/predict/layer.c
ompi/predict/layer.c: $(generator)
	$(generate) layer $(from_table)

nodist_libmpitime_mpi_la_SOURCES += ompi/predict/layer.c
libmpitime_mpi_la_SOURCES += ompi/predict/layer.h \
	ompi/predict/link.c ompi/predict/link.h \
	ompi/predict/circle.c ompi/predict/circle.h \
	ompi/predict/notes.c ompi/predict/notes.h \
	ompi/predict/operation.c ompi/predict/operation.h \
	ompi/predict/passage.c ompi/predict/passage.h \
	ompi/predict/requests.c \
	ompi/predict/queues.c ompi/predict/queues.h
endif
