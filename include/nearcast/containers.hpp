// The two shapes of container: the standard's (data, size) and Unreal's (GetData, Num).
#ifndef NEARCAST_CONTAINERS_HPP
#define NEARCAST_CONTAINERS_HPP

#include <cstddef>
#include <iterator>
#include <limits>
#include <type_traits>
#include <utility>

namespace nearcast {

namespace detail {

template <class Items, class = void>
constexpr bool is_standard = false;

template <class Items>
constexpr bool is_standard<Items, std::void_t<decltype(std::data(std::declval<Items &>()))>> = true;

template <class Items>
constexpr auto data_of(Items &items) noexcept -> decltype(std::data(items)) {
    return std::data(items);
}

template <class Items, class = std::enable_if_t<!is_standard<Items>>>
constexpr auto data_of(Items &items) noexcept -> decltype(items.GetData()) {
    return items.GetData();
}

template <class Items>
using ItemOf = std::remove_pointer_t<decltype(detail::data_of(std::declval<Items &>()))>;

template <class Items>
constexpr size_t size_of(Items &items) noexcept {
    if constexpr (is_standard<Items>) {
        return static_cast<size_t>(std::size(items));
    } else {
        return static_cast<size_t>(items.Num());
    }
}

/// Returns false if there is no room. A container that gets shorter keeps its memory.
template <class Items>
bool resize(Items &items, size_t count) noexcept {
    if constexpr (is_standard<Items>) {
#if defined(__cpp_exceptions)
        try {
            items.resize(count);
        } catch (...) {
            return false;
        }
#else
        items.resize(count);
#endif
    } else {
        using Count = decltype(items.Num());
        if (count > static_cast<size_t>((std::numeric_limits<Count>::max)())) return false;
        // SetNum would free memory, unless given an argument whose type varies between Unreal versions.
        items.Reset();
        items.AddUninitialized(static_cast<Count>(count));
    }
    return true;
}

}  // namespace detail

}  // namespace nearcast

#endif
