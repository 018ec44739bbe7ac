// What a world answers about many observers or entities at once.
#ifndef NEARCAST_NEWS_HPP
#define NEARCAST_NEWS_HPP

#include <cstddef>

#include "arrays.hpp"

namespace nearcast {

/// One observer's news. Apply the leaves first.
struct WorldChange {
    WorldChange(const nearcast_world_change &row, const uint64_t *all) noexcept
        : observer(row.observer),
          leaves(all + row.first, row.leave_count),
          enters(leaves.end(), row.enter_count) {}

    uint64_t observer;
    Ids leaves;
    Ids enters;
};

/// The ids that belong to one observer, entity or search. A search's `id` is its index.
struct Answer {
    Answer(const nearcast_world_list &row, const uint64_t *all) noexcept
        : id(row.id), ids(all + row.first, static_cast<size_t>(row.count)) {}

    uint64_t id;
    Ids ids;
};

/// What to send one observer, in no promised order.
struct UpdateList {
    UpdateList(const nearcast_world_list &row, const nearcast_update *all) noexcept
        : observer(row.id), updates(all + row.first, static_cast<size_t>(row.count)) {}

    uint64_t observer;
    Span<const nearcast_update> updates;
};

/// Rows that point into one array of ids or updates. As with a List, keep it between ticks.
template <class Row, class View>
class Rows {
    using Item = std::conditional_t<std::is_same_v<View, UpdateList>, nearcast_update, uint64_t>;

public:
    class Iterator {
    public:
        // It gives views by value, which only an input iterator may do before C++20.
        using iterator_category = std::input_iterator_tag;
        using iterator_concept = std::forward_iterator_tag;
        using value_type = View;
        using difference_type = std::ptrdiff_t;
        using pointer = void;
        using reference = View;

        Iterator() noexcept = default;

        View operator*() const noexcept { return {*row_, items_}; }
        Iterator &operator++() noexcept { return ++row_, *this; }
        Iterator operator++(int) noexcept { return {row_++, items_}; }
        bool operator==(const Iterator &other) const noexcept { return row_ == other.row_; }
        bool operator!=(const Iterator &other) const noexcept { return row_ != other.row_; }

    private:
        friend class Rows;

        Iterator(const Row *row, const Item *items) noexcept : row_(row), items_(items) {}

        const Row *row_ = nullptr;
        const Item *items_ = nullptr;
    };

    Rows() noexcept = default;

    /// Uses your memory and never allocates.
    Rows(Span<Row> row_room, Span<uint64_t> id_room) noexcept : rows_(row_room), items_(id_room) {}
    template <class T = Item, class = std::enable_if_t<std::is_same_v<T, nearcast_update>>>
    Rows(Span<Row> row_room, Span<Item> update_room) noexcept
        : rows_(row_room), items_(update_room) {}

    size_t size() const noexcept { return rows_.size(); }
    bool empty() const noexcept { return rows_.empty(); }
    Iterator begin() const noexcept { return {rows_.begin(), items_.data()}; }
    Iterator end() const noexcept { return {rows_.end(), items_.data()}; }
    View operator[](size_t position) const noexcept { return {rows_[position], items_.data()}; }

private:
    friend class ChangesWithReasons;
    friend class World;

    List<Row> rows_;
    List<Item> items_;
};

using WorldChanges = Rows<nearcast_world_change, WorldChange>;
using Answers = Rows<nearcast_world_list, Answer>;
using UpdateLists = Rows<nearcast_world_list, UpdateList>;

/// A WorldChanges that also knows why each leave left.
class ChangesWithReasons {
public:
    ChangesWithReasons() noexcept = default;

    /// Uses your memory and never allocates. It needs as much room for reasons as for ids.
    ChangesWithReasons(Span<nearcast_world_change> row_room, Span<uint64_t> id_room,
                       Span<uint8_t> reason_room) noexcept
        : changes_(row_room, id_room), reasons_(reason_room) {}

    size_t size() const noexcept { return changes_.size(); }
    bool empty() const noexcept { return changes_.empty(); }
    WorldChanges::Iterator begin() const noexcept { return changes_.begin(); }
    WorldChanges::Iterator end() const noexcept { return changes_.end(); }
    WorldChange operator[](size_t position) const noexcept { return changes_[position]; }

    /// A `NEARCAST_REASON_*` for each of `change.leaves`. The change must be one of this object's.
    Span<const uint8_t> leave_reasons(const WorldChange &change) const noexcept {
        const std::ptrdiff_t first = change.leaves.data() - changes_.items_.data();
        return {reasons_.data() + first, change.leaves.size()};
    }

private:
    friend class World;

    WorldChanges changes_;
    List<uint8_t> reasons_;
};

}  // namespace nearcast

#endif
