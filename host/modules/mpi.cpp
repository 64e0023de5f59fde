// The few MPI calls that a cluster needs. A module, so that MPI is optional and a plain run never loads it.
#include <mpi.h>

#include "host/experiments/cluster.hpp"

namespace {

void openJob(int& rank, int& ranks) {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
}

void closeJob() { MPI_Finalize(); }

void sendBytes(int rank, std::string_view bytes) {
    MPI_Send(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank, 0, MPI_COMM_WORLD);
}

bool receiveBytes(int& rank, std::string& bytes) {
    int arrived = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &arrived, &status);
    if (arrived == 0) return false;
    int count = 0;
    MPI_Get_count(&status, MPI_BYTE, &count);
    bytes.resize(static_cast<std::size_t>(count));
    rank = status.MPI_SOURCE;
    MPI_Recv(bytes.data(), count, MPI_BYTE, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return true;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const weir::MpiModule weir_module{openJob, closeJob, sendBytes, receiveBytes};
