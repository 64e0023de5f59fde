#include <cstdint>

extern "C" [[gnu::visibility("default")]] const std::uint32_t ENTRY = VERSION;
