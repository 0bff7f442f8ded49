# The formats that only the command writes, and the choice of their rows.
if WITH_MPI
mpitime_SOURCES += \
	ompi/tools/mpitime/formats/csv.c ompi/tools/mpitime/formats/folded.c \
	ompi/tools/mpitime/formats/listing.c ompi/tools/mpitime/formats/render.h \
	ompi/tools/mpitime/formats/selection.c ompi/tools/mpitime/formats/selection.h \
	ompi/tools/mpitime/formats/stand_ins.c ompi/tools/mpitime/formats/stand_ins.h
endif
dist_pkgdata_DATA = docs/result.schema.json
