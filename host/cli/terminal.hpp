// Standard output and error, shared with the progress line. Any thread may write.
#pragma once

#include <string_view>

namespace weir::cli {

/// These two throw WriteError.
void writeOut(std::string_view text);
void flushOut();
void writeErr(std::string_view text);

/// Replaces the line of progress; an empty one clears it. It shows only on a terminal.
void showProgress(std::string_view line);
bool progressIsShown();

/// From now on, Ctrl-C and SIGTERM only set a flag. Another, over a second later, ends the process.
void catchInterrupts();
bool interruptRequested();

}  // namespace weir::cli
