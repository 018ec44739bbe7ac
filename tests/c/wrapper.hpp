// What the tests of the C++ wrapper share.
#ifndef NEARCAST_WRAPPER_HPP
#define NEARCAST_WRAPPER_HPP

#include <algorithm>
#include <vector>

#include "check.h"
#include "nearcast.hpp"

#if defined(__GNUC__) && (defined(__cpp_exceptions) || defined(__cpp_rtti))
#error "these tests must be built as engines build: without exceptions and RTTI"
#endif

template <class T>
T checked(nearcast::Result<T> result, const char *text, const char *file, int line) {
    check_status(result.status(), NEARCAST_OK, "", text, file, line);
    if constexpr (!std::is_void_v<T>) return std::move(result).value();
}

// The call must succeed. Gives its value.
#define OK(...) checked((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

inline bool is_refused(nearcast::Result<> result, nearcast_status status, const char *words) {
    return !result && result.status() == status && strstr(result.message().c_str(), words);
}

// In any order.
inline bool same(nearcast::Ids found, nearcast::Ids expected) {
    return std::is_permutation(found.begin(), found.end(), expected.begin(), expected.end());
}

#endif
