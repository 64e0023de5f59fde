// Spreads a study over the ranks of an MPI job. Rank 0 hands out runs as the others come free, and makes some itself.
#pragma once

#include <string>
#include <vector>

#include "host/experiments/study.hpp"

namespace weir {

class Dispatcher;

/// What the mpi module exports. One thread makes all the calls.
struct MpiModule {
    void (*open)(int& rank, int& ranks);
    void (*close)();
    void (*send)(int rank, std::string_view bytes);
    /// Returns false at once if nothing has come.
    bool (*receive)(int& rank, std::string& bytes);
};

class Cluster : Pinned {
public:
    /// Throws a Refusal if Weir was built without MPI.
    Cluster();
    /// On rank 0, lets the others go.
    ~Cluster();

    [[nodiscard]] bool leads() const { return rank_ == 0; }

    /// On the other ranks: makes runs until rank 0 ends. The subject is opened only if there is work, so that rank 0
    /// alone reports a fault in it.
    void serve(const std::function<Subject()>& open, const Watching& watching);

    /// On rank 0: returns when the dispatcher has no more jobs, and all that were sent have come back.
    void distribute(Dispatcher& dispatcher, Study& study);

private:
    /// MPI's own waiting would spin, and take a core from a run.
    template <class GiveUp>
    bool await(int& rank, std::string& bytes, GiveUp giveUp);

    const MpiModule* mpi_ = nullptr;
    int rank_ = 0;
    int ranks_ = 1;
    std::optional<Key> digest_;
};

}  // namespace weir
