#include <ns3/simulator.h>

#include "workloads.hpp"

// A tick stands for a billionth of the model's time unit.
struct Ns3 {
    template <class Action>
    static void after(double delay, Action action) {
        ns3::Simulator::Schedule(ns3::TimeStep(static_cast<std::uint64_t>(delay * 1e9)), action);
    }
    static double now() { return static_cast<double>(ns3::Simulator::Now().GetTimeStep()) / 1e9; }
    static void run() { ns3::Simulator::Run(); }
};

int main(int count, char** words) { return Workloads<Ns3>().run({words, words + count}); }
