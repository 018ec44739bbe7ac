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

/// The ids that belong to one observer or entity.
struct Answer {
    Answer(const nearcast_world_list &row, const uint64_t *all) noexcept
        : id(row.id), ids(all + row.first, static_cast<size_t>(row.count)) {}

    uint64_t id;
    Ids ids;
};

/// Rows that point into one array of ids. As with a List, keep it between ticks.
template <class Row, class View>
class Rows {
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

        View operator*() const noexcept { return {*row_, ids_}; }
        Iterator &operator++() noexcept { return ++row_, *this; }
        Iterator operator++(int) noexcept { return {row_++, ids_}; }
        bool operator==(const Iterator &other) const noexcept { return row_ == other.row_; }
        bool operator!=(const Iterator &other) const noexcept { return row_ != other.row_; }

    private:
        friend class Rows;

        Iterator(const Row *row, const uint64_t *ids) noexcept : row_(row), ids_(ids) {}

        const Row *row_ = nullptr;
        const uint64_t *ids_ = nullptr;
    };

    Rows() noexcept = default;

    /// Uses your memory and never allocates.
    Rows(Span<Row> row_room, Span<uint64_t> id_room) noexcept : rows_(row_room), ids_(id_room) {}

    size_t size() const noexcept { return rows_.size(); }
    bool empty() const noexcept { return rows_.empty(); }
    Iterator begin() const noexcept { return {rows_.begin(), ids_.data()}; }
    Iterator end() const noexcept { return {rows_.end(), ids_.data()}; }
    View operator[](size_t position) const noexcept { return {rows_[position], ids_.data()}; }

private:
    friend class World;

    List<Row> rows_;
    List<uint64_t> ids_;
};

using WorldChanges = Rows<nearcast_world_change, WorldChange>;
using Answers = Rows<nearcast_world_list, Answer>;

}  // namespace nearcast

#endif
