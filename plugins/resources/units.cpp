#include "units.hpp"

namespace weir::resources {

void Units::count(std::uint32_t index, double sign) {
    if (units_[index].down == 0) return;
    if (isHeld(index)) {
        downAndHeld_ += sign;
    } else if (isOnShift(index)) {
        downAndIdle_ += sign;
    }
}

template <class Change>
void Units::change(std::uint32_t index, Change apply) {
    count(index, -1);
    apply(units_[index]);
    count(index, 1);
    if (isFree(index) && !std::exchange(units_[index].listed, true)) spare_.push_back(index);
    for (Watcher& watcher : watchers) watcher.unitChanged(index, isWorking(index));
}

void Units::setOnShift(double count) {
    constexpr double most = 1'000'000;
    if (count > most) fail("a pool that has a Downtime needs a capacity of at most ", most, ", but it is ", count);
    while (size() < count) {
        units_.emplace_back();
        for (Watcher& watcher : watchers) watcher.unitAdded(size() - 1);
    }
    while (onShift_ < count) change(onShift_, [this](Unit& /*unit*/) { ++onShift_; });
    while (onShift_ > count) change(onShift_ - 1, [this](Unit& /*unit*/) { --onShift_; });
}

void Units::assignOne(Share& share) {
    std::uint32_t index = 0;
    do {
        index = spare_[firstSpare_++];
        units_[index].listed = false;
    } while (!isFree(index));
    if (2 * firstSpare_ > spare_.size()) {
        spare_.erase(spare_.begin(), spare_.begin() + static_cast<std::ptrdiff_t>(std::exchange(firstSpare_, 0)));
    }
    change(index, [&](Unit& unit) {
        unit.share = &share;
        unit.next = std::exchange(share.firstUnit, index);
    });
}

void Units::unassignOne(Share& share) {
    std::uint32_t* place = &share.firstUnit;
    while (units_[*place].down != 0 && units_[*place].next != noUnit) place = &units_[*place].next;
    const std::uint32_t index = std::exchange(*place, units_[*place].next);
    change(index, [](Unit& unit) { unit.share = nullptr; });
    if (units_[index].down == 0) return;
    --share.down;
    share.resumeHolder();
}

void Units::breakDown(std::uint32_t unit) {
    change(unit, [](Unit& each) { ++each.down; });
    Share* share = units_[unit].share;
    if (share == nullptr || units_[unit].down != 1) return;
    ++share->down;
    share->suspendHolder();
}

void Units::repair(std::uint32_t unit) {
    change(unit, [](Unit& each) { --each.down; });
    Share* share = units_[unit].share;
    if (share == nullptr || units_[unit].down != 0) return;
    --share->down;
    share->resumeHolder();
}

}  // namespace weir::resources
