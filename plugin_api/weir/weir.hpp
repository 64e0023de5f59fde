// Everything that the author of a plugin may need.
#pragma once

#include "weir/builder.hpp"
#include "weir/component.hpp"
#include "weir/plugin.hpp"
#include "weir/population.hpp"
#include "weir/rate_clock.hpp"
#include "weir/schedule.hpp"
#include "weir/timed_block.hpp"
#include "weir/waiting_block.hpp"
