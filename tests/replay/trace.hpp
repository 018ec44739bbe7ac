// Reads trace files and compares results. A suite supplies only the meaning of its calls.
#pragma once

#include <charconv>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <iostream>
#include <memory>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "nearcast.h"

namespace trace {

/// A call's result as text, or nothing if it has none.
using Result = std::optional<std::string>;

[[noreturn]] inline void malformed(const std::string &cause) {
    throw std::runtime_error("malformed line: " + cause);
}

/// Fails the line, with the library's message, unless the call succeeded.
inline void must(nearcast_status status) {
    if (status == NEARCAST_OK) return;
    char message[NEARCAST_MESSAGE_CAPACITY];
    nearcast_last_error(message, sizeof message);
    throw std::runtime_error(std::string("the library refused it: ") + message);
}

/// Decimal, or hexadecimal after `0x`.
template <class Integer> Integer parse_integer(const std::string &word) {
    bool is_hex = word.compare(0, 2, "0x") == 0;
    const char *end = word.data() + word.size();
    Integer value{};
    auto parsed = std::from_chars(word.data() + (is_hex ? 2 : 0), end, value, is_hex ? 16 : 10);
    if (parsed.ec != std::errc() || parsed.ptr != end) {
        malformed("`" + word + "` is not a whole number in the range of this argument");
    }
    return value;
}

template <class Real> Real parse_decimal(const std::string &word, Real (*convert)(const char *, char **)) {
    char *end = nullptr;
    Real value = convert(word.c_str(), &end);
    if (word.empty() || end != word.c_str() + word.size()) malformed("`" + word + "` is not a number");
    return value;
}

inline float parse_float(const std::string &word) { return parse_decimal(word, std::strtof); }

/// A decimal, `nan`, `inf`, or `d:` and the 16 hexadecimal digits of its bits.
inline double parse_double(const std::string &word) {
    if (word.compare(0, 2, "d:") != 0) return parse_decimal(word, std::strtod);
    if (word.size() != 18) malformed("`" + word + "` needs 16 digits after `d:`");
    auto bits = parse_integer<uint64_t>("0x" + word.substr(2));
    double value;
    std::memcpy(&value, &bits, sizeof value);
    return value;
}

inline std::vector<std::string> split(const std::string &text, char separator) {
    std::vector<std::string> parts(1);
    for (char letter : text) {
        if (letter == separator) parts.emplace_back();
        else parts.back() += letter;
    }
    return parts;
}

/// The items' texts between separators, or `empty` if there is no item.
template <class Items, class Describe>
std::string join(const Items &items, const char *separator, Describe describe, const char *empty = "-") {
    std::string text;
    for (const auto &item : items) text += (text.empty() ? "" : separator) + describe(item);
    return text.empty() ? empty : text;
}

/// Reads a list that follows the header's rule for results, asking for its size first.
template <class Item, class Read> std::vector<Item> read_all(Read read) {
    size_t count = 0;
    nearcast_status status = read(static_cast<Item *>(nullptr), size_t{0}, &count);
    std::vector<Item> items(count);
    must(status == NEARCAST_ERROR_BUFFER_TOO_SMALL ? read(items.data(), items.size(), &count) : status);
    if (count != items.size()) throw std::runtime_error("a second read gave another count");
    return items;
}

/// Owns a handle, and converts to it.
template <class Handle, nearcast_status (*destroy)(Handle)> struct Owned {
    Handle handle{};

    Owned() = default;
    explicit Owned(nearcast_status (*create)(Handle *)) { must(create(&handle)); }
    Owned(const Owned &) = delete;
    Owned &operator=(const Owned &) = delete;
    ~Owned() { replace(Handle{}); }
    operator Handle() const { return handle; }

    void replace(Handle other) {
        if (handle.bits != 0) destroy(handle);
        handle = other;
    }
};

/// The words of one call, read left to right. C++ does not order a function's arguments, so read
/// each word in a statement of its own, or inside braces.
class Words {
public:
    explicit Words(std::vector<std::string> words) : words_(std::move(words)) {}

    bool more() const { return next_ < words_.size(); }

    std::string word() {
        if (!more()) malformed("too few arguments");
        return words_[next_++];
    }

    template <class Integer> Integer integer() { return parse_integer<Integer>(word()); }
    uint64_t u64() { return integer<uint64_t>(); }
    double real() { return parse_double(word()); }

    bool boolean() {
        std::string text = word();
        if (text != "true" && text != "false") malformed("`" + text + "` is not `true` or `false`");
        return text == "true";
    }

    /// A list joined by commas, or `-` for an empty one.
    std::vector<std::string> items() {
        std::string text = word();
        return text == "-" ? std::vector<std::string>() : split(text, ',');
    }

private:
    std::vector<std::string> words_;
    size_t next_ = 0;
};

/// The objects that a trace works on. Each file, and each `reset`, gets a new one.
struct Player {
    virtual ~Player() = default;
    virtual Result run(const std::string &call, Words &arguments) = 0;
};

/// One way to set the library up. Every file is replayed once for each.
struct Setup {
    std::string name;
    std::function<std::unique_ptr<Player>()> start;
};

class Replay {
public:
    /// `implied` is what a line expects when it states no result.
    explicit Replay(std::vector<Setup> setups, Result implied = std::nullopt)
        : setups_(std::move(setups)), implied_(std::move(implied)) {}

    /// Replays the files named on the command line, and returns the exit code.
    int main(int argc, char **argv) {
        for (int i = 1; i < argc; i++) {
            for (const Setup &setup : setups_) replay_file(argv[i], setup);
        }
        if (nearcast_live_handle_count() != 0) fail("the replay", "an object was left alive");
        if (passed_ + failed_ == 0) std::cout << "the files hold no checks\n";
        std::cout << passed_ << " passed, " << failed_ << " failed\n";
        return failed_ == 0 && passed_ > 0 ? 0 : 1;
    }

private:
    static constexpr size_t failures_shown_per_file = 20;

    void replay_file(const std::string &path, const Setup &setup) {
        failed_in_file_ = 0;
        std::ifstream file(path, std::ios::binary);
        std::unique_ptr<Player> player = setup.start();
        std::string line;
        for (size_t number = 1; std::getline(file, line); number++) {
            if (number == 1 && line.compare(0, 3, "\xEF\xBB\xBF") == 0) line.erase(0, 3);
            auto place = [&] { return path + ":" + std::to_string(number); };
            if (line.find('\0') != std::string::npos) {
                return fail(place(), "this is not plain text: save the file as ASCII or UTF-8");
            }
            try {
                replay_line(line, setup, player);
            } catch (const std::exception &error) {
                std::string with = setup.name.empty() ? "" : " (" + setup.name + ")";
                fail(place(), line.substr(0, 200) + "\n  " + error.what() + with);
            }
        }
        if (!file.eof()) fail(path, "cannot be read");
    }

    void replay_line(const std::string &line, const Setup &setup, std::unique_ptr<Player> &player) {
        std::istringstream stream(line);
        std::string call, word;
        if (!(stream >> call)) return;
        if (line.find('\r') < line.find_last_not_of(" \t\r")) malformed("lines must end in LF or CRLF");
        if (call[0] == '#') return;

        std::vector<std::string> words;
        while (stream >> word && word != "=>") words.push_back(word);
        Result expected = implied_;
        if (stream) {
            expected = "";
            while (stream >> word) *expected += (expected->empty() ? "" : " ") + word;
        }

        Words arguments(std::move(words));
        if (call == "reset") player = setup.start();
        Result found = call == "reset" ? implied_ : player->run(call, arguments);
        if (arguments.more()) malformed("too many arguments");
        if (found != expected) {
            throw std::runtime_error("expected " + expected.value_or("no result") + "\n  but got  " +
                                     found.value_or("no result"));
        }
        passed_ += found.has_value();
    }

    void fail(const std::string &place, const std::string &problem) {
        failed_++;
        if (++failed_in_file_ <= failures_shown_per_file) std::cout << place << ": " << problem << "\n";
    }

    std::vector<Setup> setups_;
    Result implied_;
    size_t passed_ = 0, failed_ = 0, failed_in_file_ = 0;
};

} // namespace trace
