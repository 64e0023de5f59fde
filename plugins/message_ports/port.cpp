// The Port block. The rules of delivery are in weir/message_port.hpp, which C++ ports share.
#include "weir/message_port.hpp"
#include "weir/plugin.hpp"

namespace weir::message_ports {
namespace {

class PortBlock final : public Block {
public:
    struct Spec : BlockSpec {
        TypeName messageType;
        Veto onSend;
        Veto onReceive;
    };

    static void declare(Declaration<PortBlock>& d) {
        d.parameter(
            "messageType", &Spec::messageType,
            "The type of `msg`. A message of another type that is received, or that meets onSend, fails the run.");
        d.parameter("onSend", &Spec::onSend, "Runs before a message is sent. Returning false stops it.")
            .sees("msg", Kind::Any, "messageType");
        d.parameter("onReceive", &Spec::onReceive,
                    "Runs when a message arrives. Returning false keeps it from going down.")
            .sees("msg", Kind::Any, "messageType");
        d.port("port", &PortBlock::end_, "Joined to others with <->.");
        d.function<&PortBlock::send>("send", {"message"}, "Sends up, and then across.");
        d.function<&PortBlock::receive>("receive", {"message"}, "Receives, and passes down and to statecharts.");
        d.function<&PortBlock::connect>("connect", {"port"}, "Links it to the port of a sibling agent.");
        d.function<&PortBlock::disconnect>("disconnect", {"port"}, "Undoes connect.");
        d.function<&PortBlock::map>("map", {"target"}, "Links it to a port or a statechart inside its owner.");
        d.function<&PortBlock::unmap>("unmap", {"target"}, "Undoes map.");
    }

    void send(const Value& message) { end_.send(message); }
    void receive(const Value& message) { end_.receive(message); }
    void connect(Block& other) { end_.connect(MessageEnd::of(other)); }
    void disconnect(Block& other) { end_.disconnect(MessageEnd::of(other)); }
    void map(Block& other) { end_.map(MessageEnd::of(other)); }
    void unmap(Block& other) { end_.unmap(MessageEnd::of(other)); }

private:
    class End final : public MessagePort {
    public:
        using MessagePort::MessagePort;

    private:
        [[nodiscard]] const Spec& spec() const { return block().specAs<Spec>(); }
        [[nodiscard]] Stance stance() const override { return Stance::ForOwner; }
        [[nodiscard]] MessageType takes() const override { return {spec().messageType}; }

        bool onSend(const Value& message) override {
            if (spec().onSend) expect(takes(), message);
            return spec().onSend(block(), &message);
        }

        bool onReceive(const Value& message) override {
            expect(takes(), message);
            return spec().onReceive(block(), &message);
        }
    };

    End end_{*this};
};

}  // namespace
}  // namespace weir::message_ports

WEIR_PLUGIN(registry) {
    registry.block<weir::message_ports::PortBlock>("Port", "Sends and receives its agent's messages.");
}
