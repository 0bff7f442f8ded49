# Open MPI's timing macros.
