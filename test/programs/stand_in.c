/* A plug-in with its own serial stand-in for MPI, as some solvers have. */
static int calls;

int MPI_Init(const int *argc, char ***argv)
{
    (void)argc, (void)argv;
    return ++calls;
}

int MPI_Barrier(int comm)
{
    return ++calls + comm;
}

int run(void)
{
    calls = 0;
    return MPI_Init(0, 0) == 1 && MPI_Barrier(40) == 42 ? 0 : 1;
}
