#include "host/cli/commands.hpp"
#include "host/cli/terminal.hpp"
#include "host/view/live_view.hpp"

namespace weir::cli {

int viewModel(const Options& options) {
    LiveView view(openSubject(options), options.realTime);
    HttpServer server(options.port, std::bind_front(&LiveView::respond, &view));
    catchInterrupts();
    writeOut(server.url() + "\n");
    writeErr("Open that address in a browser. Ctrl-C ends.\n");
    server.serve(interruptRequested);
    return interrupted;
}

}  // namespace weir::cli
