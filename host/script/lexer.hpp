#pragma once

#include <string>
#include <string_view>

namespace weir {

struct Token {
    enum class Form : std::uint8_t { Number, Text, Name, Symbol, End };

    Form form = Form::End;
    std::string_view source;
    std::string text;  ///< Of a text literal, with its escapes undone.
    double number = 0;
    bool startsLine = false;
};

class Lexer {
public:
    /// Only a connection has arrows; in a script, `a<->b` could not mean one.
    Lexer(std::string_view text, bool withArrows) : rest_(text), withArrows_(withArrows) {}

    /// Throws SyntaxError.
    Token next();

private:
    bool skipSpace();
    Token take(Token::Form form, std::size_t length);
    Token number();
    Token text();

    std::string_view rest_;
    bool withArrows_;
};

}  // namespace weir
