# The modules for Fortran and Python, and what they call in our libraries.
libmpitime_la_SOURCES += bindings/binding.c bindings/binding.h bindings/handle.h
if WITH_MPI
libmpitime_mpi_la_SOURCES += bindings/handle.c
fortran_requires = mpitime
else
fortran_requires = mpitime-core
endif
EXTRA_DIST += config/mpitime-fortran.pc.in bindings/python/pyproject.toml

# Pure Python, and so in one place for every interpreter.
pythonpackagedir = $(pkglibdir)/python/mpitime
dist_pythonpackage_DATA = bindings/python/mpitime/__init__.py bindings/python/mpitime/_library.py \
	bindings/python/mpitime/result.py bindings/python/mpitime/py.typed

fortransourcedir = $(includedir)
dist_fortransource_DATA = bindings/fortran/mpitime.f90

if WITH_FORTRAN
# An archive, so that no library of ours needs a compiler's run time or exports its names.
lib_LIBRARIES = libmpitime-fortran.a
libmpitime_fortran_a_SOURCES =
libmpitime_fortran_a_LIBADD = bindings/fortran/mpitime.o
fortranmoduledir = $(pkglibdir)/fortran
fortranmodule_DATA = bindings/fortran/mpitime.mod
pkgconfig_DATA += mpitime-fortran.pc
CLEANFILES += bindings/fortran/mpitime.o $(fortranmodule_DATA)

# Compilers agree on no flag for where the module goes, only that it is the current folder without.
bindings/fortran/mpitime.o: bindings/fortran/mpitime.f90
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cd $(@D) && \
		$(FC) $(FCFLAGS) -c '$(abs_srcdir)/bindings/fortran/mpitime.f90'
bindings/fortran/mpitime.mod: bindings/fortran/mpitime.o
	@touch -c $@

mpitime-fortran.pc: config/mpitime-fortran.pc.in Makefile
	$(write_pc) -e 's|@FC[@]|$(FC)|' -e 's|@REQUIRES[@]|$(fortran_requires)|' \
		$(srcdir)/config/mpitime-fortran.pc.in >$@
endif
