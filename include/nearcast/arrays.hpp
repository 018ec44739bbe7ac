// Arrays on their way in (Span) and out (List).
#ifndef NEARCAST_ARRAYS_HPP
#define NEARCAST_ARRAYS_HPP

#include <initializer_list>
#include <iterator>
#include <new>

#include "containers.hpp"
#include "result.hpp"

namespace nearcast {

namespace detail {

/// Whether two names are the same integer, as `unsigned long long` and `uint64_t` are.
template <class A, class B>
constexpr bool is_same_integer() noexcept {
    if constexpr (std::is_integral_v<A> && std::is_integral_v<B>) {
        return sizeof(A) == 8 && sizeof(B) == 8 && std::is_signed_v<A> == std::is_signed_v<B>;
    } else {
        return false;
    }
}

template <class Item, class T>
constexpr bool fits = std::is_convertible_v<Item (*)[], T (*)[]> ||
                      (is_same_integer<Item, T>() && (std::is_const_v<T> || !std::is_const_v<Item>));

template <class T, class Item>
constexpr T *as(Item *items) noexcept {
    if constexpr (std::is_convertible_v<Item *, T *>) {
        return items;
    } else {
        return reinterpret_cast<T *>(items);
    }
}

}  // namespace detail

/// Items that belong to someone else: an array, a vector, a TArray, a List, or a pointer and a count.
///
/// Any 64-bit integer of the right sign will do for `uint64_t` or `int64_t`. Such a span is for the
/// library to use: C++ does not let you read one type through the other.
template <class T>
class Span {
    template <class Item>
    using IfFits = std::enable_if_t<detail::fits<Item, T>>;
    template <class Items>
    using ItemOf = detail::ItemOf<Items>;

public:
    constexpr Span() noexcept = default;

    // A template, so that {0, 5} is two ids, not a null pointer and a count.
    template <class Item, class = IfFits<Item>>
    constexpr Span(Item *items, size_t count) noexcept
        : items_(detail::as<T>(items)), count_(count) {}

    template <class Items, class = IfFits<ItemOf<Items>>>
    constexpr Span(Items &&items) noexcept : Span(detail::data_of(items), detail::size_of(items)) {}

    /// For an argument only: the items last until the end of the statement.
    constexpr Span(std::initializer_list<std::remove_const_t<T>> items) noexcept
        : Span(items.begin(), items.size()) {}

    constexpr T *data() const noexcept { return items_; }
    constexpr size_t size() const noexcept { return count_; }
    constexpr bool empty() const noexcept { return count_ == 0; }
    constexpr T *begin() const noexcept { return items_; }
    constexpr T *end() const noexcept { return items_ + count_; }
    constexpr T &operator[](size_t position) const noexcept { return items_[position]; }

private:
    T *items_ = nullptr;
    size_t count_ = 0;
};

using Ids = Span<const uint64_t>;

namespace detail {
struct Reader;
}

/// Receives a call's items, in place of those it had. After a refusal it is empty.
///
/// It grows as needed and never shrinks, so one that is kept between ticks stops allocating.
template <class T>
class List {
public:
    List() noexcept = default;

    /// Uses your memory and never allocates. Too little is `NEARCAST_ERROR_BUFFER_TOO_SMALL`.
    explicit List(Span<T> room) noexcept
        : items_(room.data()), capacity_(room.size()), is_borrowed_(true) {}

    List(List &&other) noexcept { swap(other); }
    List &operator=(List &&other) noexcept {
        List(std::move(other)).swap(*this);
        return *this;
    }
    ~List() {
        if (!is_borrowed_) delete[] items_;
    }

    const T *data() const noexcept { return items_; }
    size_t size() const noexcept { return count_; }
    bool empty() const noexcept { return count_ == 0; }
    const T *begin() const noexcept { return items_; }
    const T *end() const noexcept { return items_ + count_; }
    const T &operator[](size_t position) const noexcept { return items_[position]; }

private:
    friend struct detail::Reader;

    void swap(List &other) noexcept {
        std::swap(items_, other.items_);
        std::swap(count_, other.count_);
        std::swap(capacity_, other.capacity_);
        std::swap(is_borrowed_, other.is_borrowed_);
        std::swap(container_, other.container_);
        std::swap(resize_, other.resize_);
    }

    T *items_ = nullptr;
    size_t count_ = 0;
    size_t capacity_ = 0;
    bool is_borrowed_ = false;
    /// Set if the items are a container's. The function resizes that, and points the list at it.
    void *container_ = nullptr;
    bool (*resize_)(List &, size_t) = nullptr;
};

namespace detail {

struct Reader {
    /// Repeats `call` until its items fit. Another thread may add some between two attempts.
    template <class Call, class... T>
    static Result<> until_it_fits(Call call, List<T> &...lists) noexcept {
        clear(lists...);
        (widen_container(lists), ...);
        Result<> outcome = call();
        while (outcome.status() == NEARCAST_ERROR_BUFFER_TOO_SMALL &&
               !(is_stuck(lists) || ...) && (is_short(lists) || ...)) {
            outcome = (grow(lists) && ...)
                          ? Result<>(call())
                          : Result<>(NEARCAST_ERROR_OUT_OF_MEMORY, "no memory for a longer list");
        }
        if (!outcome) clear(lists...);
        (trim_container(lists), ...);
        return outcome;
    }

    template <class T, class Items>
    static List<T> list_in(Items &container) noexcept {
        List<T> list;
        list.is_borrowed_ = true;
        list.container_ = &container;
        list.resize_ = [](List<T> &self, size_t count) noexcept {
            Items &items = *static_cast<Items *>(self.container_);
            const bool has_room = detail::resize(items, count);
            self.items_ = as<T>(detail::data_of(items));
            self.capacity_ = detail::size_of(items);
            return has_room;
        };
        list.capacity_ = detail::size_of(container);
        return list;
    }

    /// Room to spare saves a second call when there are a few more items than last time.
    template <class T>
    static void widen_container(List<T> &list) noexcept {
        if (list.container_) list.resize_(list, list.capacity_ + list.capacity_ / 2);
    }

    template <class T>
    static void trim_container(List<T> &list) noexcept {
        if (list.container_) list.resize_(list, list.count_);
    }

    /// Calls a C function whose last arguments are (items, capacity, count).
    template <class T, class Function, class... Arguments>
    static Result<> read(List<T> &list, Function function, Arguments... arguments) noexcept {
        return until_it_fits(
            [&] { return function(arguments..., list.items_, list.capacity_, &list.count_); },
            list);
    }

    /// The same, for a function with two such lists.
    template <class A, class B, class Function, class... Arguments>
    static Result<> read_both(List<A> &a, List<B> &b, Function function,
                              Arguments... arguments) noexcept {
        const auto call = [&] {
            return function(arguments..., a.items_, a.capacity_, &a.count_, b.items_, b.capacity_,
                            &b.count_);
        };
        return until_it_fits(call, a, b);
    }

    template <class... T>
    static void clear(List<T> &...lists) noexcept {
        ((lists.count_ = 0), ...);
    }

    template <class T>
    static bool is_short(const List<T> &list) noexcept {
        return list.count_ > list.capacity_;
    }

    template <class T>
    static bool is_stuck(const List<T> &list) noexcept {
        return list.is_borrowed_ && !list.container_ && is_short(list);
    }

    template <class T>
    static bool grow(List<T> &list) noexcept {
        if (!is_short(list)) return true;
        if (list.count_ > SIZE_MAX / 4 / sizeof(T)) return false;
        const size_t capacity = list.count_ + list.count_ / 2;
        if (list.container_) return list.resize_(list, capacity);
        T *const items = new (std::nothrow) T[capacity];
        if (!items) return false;
        delete[] std::exchange(list.items_, items);
        list.capacity_ = capacity;
        return true;
    }
};

/// Refuses columns that the library would read or write past the end of.
inline Result<> unequal_lengths() noexcept {
    return {NEARCAST_ERROR_INVALID, "the arrays of a batch must have the same length"};
}

/// An output that may be left out is either empty or as long as the batch.
template <class T>
constexpr bool is_absent_or(size_t count, Span<T> column) noexcept {
    return column.empty() || column.size() == count;
}

template <class T>
constexpr T *or_null(Span<T> column) noexcept {
    return column.empty() ? nullptr : column.data();
}

/// The library's own name for a type of item.
template <class Item>
using Stored = std::conditional_t<is_same_integer<Item, uint64_t>(), uint64_t,
                                  std::conditional_t<is_same_integer<Item, int64_t>(), int64_t, Item>>;

/// Lets a temporary be passed as a `List &`.
template <class T>
struct Into {
    operator List<T> &() && noexcept { return list; }

    List<T> list;
};

}  // namespace detail

/// Has a vector or a TArray receive a call's items, where a List would: `held(player, into(ids))`.
///
/// The container is resized to fit and keeps its memory. After a refusal it is empty.
template <class Items>
auto into(Items &container) noexcept {
    using T = detail::Stored<detail::ItemOf<Items>>;
    return detail::Into<T>{detail::Reader::list_in<T>(container)};
}

}  // namespace nearcast

#endif
