// A small HTTP server for one user's browser. It listens on loopback, and answers only requests that have its token
// and that come from its own page.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace weir {

struct HttpReply {
    unsigned status;
    std::string type;
    std::string body;
};

class HttpServer {
public:
    /// `target` is what follows the token. Calls come one at a time, on the thread that serves.
    using Responder = std::function<HttpReply(bool isPost, const std::string& target, const std::string& body)>;

    /// With port 0, any that is free. Throws a Refusal if it cannot listen.
    HttpServer(std::uint16_t port, Responder responder);
    ~HttpServer();

    [[nodiscard]] std::string url() const;
    /// Until `done()`, which is asked ten times a second.
    void serve(bool (*done)());

private:
    struct Inside;
    std::unique_ptr<Inside> inside_;
};

}  // namespace weir
