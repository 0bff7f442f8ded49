// An annotated C++ program: the ranks sort random numbers, each keeping one range of values.
//
//     mpicxx -O2 sort.cpp -o sort $(pkg-config --cflags --libs mpitime)
//     mpitime mpirun -n 4 ./sort
#include <algorithm>
#include <iostream>
#include <mpi.h>
#include <mpitime.h>
#include <numeric>
#include <random>
#include <vector>

namespace
{

using Numbers = std::vector<double>;

Numbers draw(int rank)
{
    MPITIME_SCOPE("draw"); // ends with the block, also by a return or an exception
    std::mt19937 engine(rank);
    std::uniform_real_distribution<double> uniform;
    Numbers numbers(1000000);
    std::generate(numbers.begin(), numbers.end(), [&] { return uniform(engine); });
    return numbers;
}

void sort(Numbers &numbers)
{
    MPITIME_SCOPE("sort");
    std::sort(numbers.begin(), numbers.end());
}

std::vector<int> starts_of(const std::vector<int> &counts)
{
    std::vector<int> starts(counts.size() + 1);
    std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
    return starts;
}

Numbers trade(const Numbers &sorted, int ranks)
{
    MPITIME_SCOPE("exchange");
    std::vector<int> sent(ranks);
    std::vector<int> received(ranks);
    for (const double number : sorted) {
        sent[std::min(static_cast<int>(number * ranks), ranks - 1)]++;
    }
    MPI_Alltoall(sent.data(), 1, MPI_INT, received.data(), 1, MPI_INT, MPI_COMM_WORLD);
    Numbers own(starts_of(received).back());
    MPI_Alltoallv(sorted.data(), sent.data(), starts_of(sent).data(), MPI_DOUBLE, own.data(),
                  received.data(), starts_of(received).data(), MPI_DOUBLE, MPI_COMM_WORLD);
    return own;
}

} // namespace

int main(int argc, char **argv)
{
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    MPITIME_PHASE("own numbers");
    Numbers numbers = draw(rank);
    sort(numbers);

    MPITIME_PHASE("own range");
    numbers = trade(numbers, ranks);
    sort(numbers);
    MPITIME_PHASE_END();

    if (rank == 0) {
        std::cout << "rank 0 has the numbers up to " << numbers.back() << '\n';
    }
    return MPI_Finalize();
}
