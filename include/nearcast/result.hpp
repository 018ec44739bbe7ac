// What a call that can fail returns.
#ifndef NEARCAST_RESULT_HPP
#define NEARCAST_RESULT_HPP

#include <cstdio>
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
    /// `cause` is a string literal, for a refusal that the library did not see.
    constexpr Result(nearcast_status status, const char *cause = nullptr) noexcept
        : status_(status), cause_(cause) {}

    constexpr bool ok() const noexcept { return status_ == NEARCAST_OK; }
    constexpr explicit operator bool() const noexcept { return ok(); }
    constexpr nearcast_status status() const noexcept { return status_; }

    /// Names the cause. Read it on the thread that made the call, before its next call.
    Message message() const noexcept {
        if (!ok() && !cause_) return last_error();
        Message message;
        std::snprintf(message.characters, sizeof message.characters, "%s", cause_ ? cause_ : "");
        return message;
    }

private:
    nearcast_status status_;
    const char *cause_;
};

/// A value, or the reason for a refusal. The value is then zero or empty, and safe to use.
template <class T>
class [[nodiscard]] Result : public Result<> {
public:
    Result(Result<> outcome, T value = T()) noexcept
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

template <class Function, class... Arguments>
Result<bool> ask(Function function, Arguments... arguments) noexcept {
    return get<bool, uint32_t>(function, arguments...);
}

}  // namespace detail

}  // namespace nearcast

#endif
