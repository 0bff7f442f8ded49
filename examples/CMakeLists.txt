# cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=WHERE_MPITIME_IS && cmake --build build/examples
cmake_minimum_required(VERSION 3.13)
project(mpitime-examples C CXX)

find_package(mpitime 0.1 REQUIRED)
if(TARGET mpitime::fortran)
    enable_language(Fortran)
endif()
set(MPI_CXX_SKIP_MPICXX TRUE)
find_package(MPI REQUIRED)

add_executable(heat heat.c)
target_link_libraries(heat mpitime::mpitime MPI::MPI_C)

add_executable(sort sort.cpp)
target_link_libraries(sort mpitime::mpitime MPI::MPI_CXX)

add_executable(startup_laps startup_laps.c)
target_link_libraries(startup_laps mpitime::compat MPI::MPI_C)

if(TARGET mpitime::fortran)
    add_executable(wave wave.f90)
    target_link_libraries(wave mpitime::fortran MPI::MPI_Fortran)
endif()
