// What a call that can fail returns.
#ifndef NEARCAST_RESULT_HPP
#define NEARCAST_RESULT_HPP

#include <type_traits>
#include <utility>

#include "../nearcast.h"

namespace nearcast {

/// A text that is stored in place, so that getting one allocates nothing.
template <size_t Capacity>
struct Text {
    char characters[Capacity];

    const char *c_str() const noexcept { return characters; }
};

using Message = Text<NEARCAST_MESSAGE_CAPACITY>;

/// The message of this thread's latest failure, skipped row or rejected update.
inline Message last_error() noexcept {
    Message message;
    nearcast_last_error(message.characters, sizeof message.characters);
    return message;
}

template <class T = void>
class Result;

/// Success, or the reason for a refusal.
template <>
class [[nodiscard]] Result<void> {
public:
    /// From the status of a C call that this thread has just made.
    Result(nearcast_status status) noexcept : status_(status) {
        message_.characters[0] = 0;
        if (!ok()) nearcast_last_error(message_.characters, sizeof message_.characters);
    }
    /// For a refusal that the library did not see.
    Result(nearcast_status status, const char *cause) noexcept { assign(status, cause); }

    Result(const Result &other) noexcept { assign(other.status_, other.message_.c_str()); }
    Result &operator=(const Result &other) noexcept {
        if (this != &other) assign(other.status_, other.message_.c_str());
        return *this;
    }

    bool ok() const noexcept { return status_ == NEARCAST_OK; }
    explicit operator bool() const noexcept { return ok(); }
    nearcast_status status() const noexcept { return status_; }

    /// Names the cause, or is empty. The result has its own copy, so any thread may read it later.
    Message message() const noexcept { return Result(*this).message_; }

private:
    // Success copies no text, so a result costs next to nothing despite its size.
    void assign(nearcast_status status, const char *cause) noexcept {
        status_ = status;
        size_t length = 0;
        for (; !ok() && cause[length] && length + 1 < sizeof message_.characters; length++) {
            message_.characters[length] = cause[length];
        }
        message_.characters[length] = 0;
    }

    nearcast_status status_;
    Message message_;
};

/// A value, or the reason for a refusal. The value is then zero or empty, and safe to use.
template <class T>
class [[nodiscard]] Result : public Result<> {
public:
    Result(const Result<> &outcome, T value = T()) noexcept
        : Result<>(outcome), value_(outcome.ok() ? std::move(value) : T()) {}

    explicit operator bool() const noexcept {
        static_assert(!std::is_same_v<T, bool>, "say which you mean: ok() or value()");
        return ok();
    }

    T &value() & noexcept { return value_; }
    const T &value() const & noexcept { return value_; }
    T value() && noexcept { return std::move(value_); }
    T *operator->() noexcept { return &value_; }
    const T *operator->() const noexcept { return &value_; }

private:
    T value_;
};

namespace detail {

/// Calls a C function whose last argument receives a `Raw`.
template <class T, class Raw = T, class Function, class... Arguments>
Result<T> get(Function function, Arguments... arguments) noexcept {
    Raw raw{};
    const Result<> outcome = function(arguments..., &raw);
    return {outcome, static_cast<T>(raw)};
}

/// For a struct that can grow, whose size follows it.
template <class T, class Function, class... Arguments>
Result<T> get_sized(Function function, Arguments... arguments) noexcept {
    T found{};
    const Result<> outcome = function(arguments..., &found, sizeof found);
    return {outcome, found};
}

template <class Function, class... Arguments>
Result<bool> ask(Function function, Arguments... arguments) noexcept {
    return get<bool, uint32_t>(function, arguments...);
}

}  // namespace detail

}  // namespace nearcast

#endif
