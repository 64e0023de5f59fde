#include "host/view/http_server.hpp"

#include <fmt/format.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <optional>
#include <random>

#include "weir/refusal.hpp"

namespace weir {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;
using Tcp = boost::asio::ip::tcp;
using Request = http::request<http::string_body>;

constexpr std::chrono::seconds patience(30);
constexpr std::size_t mostBodyBytes = std::size_t{1} << 20U;
constexpr long mostConnections = 64;

struct Gatekeeper {
    /// Another site's page can reach this port by its address, or by a name of its own that resolves to it. The first
    /// shows in Origin, and the second in Host.
    [[nodiscard]] HttpReply answer(const Request& request) const {
        const std::string host(request[http::field::host]);
        const std::string name = host.substr(0, host.find(':'));
        const std::string origin(request[http::field::origin]);
        const std::string target(request.target());
        unsigned difference = target.size() < prefix.size() ? 1 : 0;
        for (std::size_t at = 0; at < std::min(prefix.size(), target.size()); ++at)
            difference |= static_cast<unsigned>(prefix[at] ^ target[at]);
        if (difference != 0 || (name != "127.0.0.1" && name != "localhost") ||
            (!origin.empty() && origin != "http://" + host)) {
            return {403, "text/plain", "Open the address that weir view printed.\n"};
        }
        if (request.method() != http::verb::get && request.method() != http::verb::post)
            return {405, "text/plain", "GET or POST only.\n"};
        try {
            return responder(request.method() == http::verb::post, target.substr(prefix.size()), request.body());
        } catch (const std::exception& error) {
            return {400, "text/plain", error.what()};
        }
    }

    std::string prefix;
    HttpServer::Responder responder;
};

class Conversation : public std::enable_shared_from_this<Conversation> {
public:
    Conversation(Tcp::socket socket, std::shared_ptr<const Gatekeeper> gatekeeper)
        : stream_(std::move(socket)), gatekeeper_(std::move(gatekeeper)) {}

    void listen() {
        parser_.emplace().body_limit(mostBodyBytes);
        stream_.expires_after(patience);
        http::async_read(stream_, buffer_, *parser_,
                         [self = shared_from_this()](beast::error_code error, std::size_t /*bytes*/) {
                             if (!error) self->reply();
                         });
    }

private:
    void reply() {
        HttpReply answer = gatekeeper_->answer(parser_->get());
        response_ = {static_cast<http::status>(answer.status), parser_->get().version(), std::move(answer.body)};
        response_.set(http::field::content_type, answer.type + "; charset=utf-8");
        response_.set(http::field::cache_control, "no-store");
        response_.set("X-Content-Type-Options", "nosniff");
        response_.set("Referrer-Policy", "same-origin");
        response_.set("Content-Security-Policy", "frame-ancestors 'none'");
        response_.keep_alive(parser_->get().keep_alive() && answer.status == 200);
        response_.prepare_payload();
        stream_.expires_after(patience);
        http::async_write(stream_, response_,
                          [self = shared_from_this()](beast::error_code error, std::size_t /*bytes*/) {
                              if (!error && self->response_.keep_alive()) self->listen();
                          });
    }

    beast::tcp_stream stream_;
    std::shared_ptr<const Gatekeeper> gatekeeper_;
    beast::flat_buffer buffer_;
    std::optional<http::request_parser<http::string_body>> parser_;
    http::response<http::string_body> response_;
};

}  // namespace

struct HttpServer::Inside {
    void accept() {
        acceptor.async_accept([this](beast::error_code error, Tcp::socket socket) {
            if (!error && gatekeeper.use_count() <= mostConnections)
                std::make_shared<Conversation>(std::move(socket), gatekeeper)->listen();
            accept();
        });
    }

    boost::asio::io_context io{1};
    Tcp::acceptor acceptor{io};
    std::shared_ptr<const Gatekeeper> gatekeeper;
};

HttpServer::HttpServer(std::uint16_t port, Responder responder) : inside_(std::make_unique<Inside>()) {
    std::random_device entropy("/dev/urandom");
    std::string prefix = fmt::format("/{:08x}{:08x}{:08x}{:08x}/", entropy(), entropy(), entropy(), entropy());
    inside_->gatekeeper = std::make_shared<const Gatekeeper>(Gatekeeper{std::move(prefix), std::move(responder)});
    try {
        inside_->acceptor = Tcp::acceptor(inside_->io, {boost::asio::ip::address_v4::loopback(), port});
    } catch (const boost::system::system_error& error) {
        throw Refusal(fmt::format("cannot listen on port {}: {}", port, error.code().message()));
    }
}

HttpServer::~HttpServer() = default;

std::string HttpServer::url() const {
    return fmt::format("http://127.0.0.1:{}{}", inside_->acceptor.local_endpoint().port(), inside_->gatekeeper->prefix);
}

void HttpServer::serve(bool (*done)()) {
    inside_->accept();
    while (!done()) inside_->io.run_for(std::chrono::milliseconds(100));
}

}  // namespace weir
