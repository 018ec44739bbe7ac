// Items by region, with carriers that move as one unit.
#ifndef NEARCAST_INDEX_HPP
#define NEARCAST_INDEX_HPP

#include <optional>

#include "object.hpp"

namespace nearcast {

class Index : public Object<nearcast_index, nearcast_index_destroy> {
public:
    using Object::Object;

    static Result<Index> create() noexcept {
        return detail::get<Index, nearcast_index>(nearcast_index_create);
    }
    Result<> clear() noexcept { return nearcast_index_clear(handle_); }

    /// `old_value` is written only if the item was present.
    Result<> add(uint64_t id, uint64_t region, uint64_t value = 0,
                 uint64_t *old_value = nullptr) noexcept {
        return nearcast_index_add(handle_, id, region, value, old_value);
    }
    Result<> add_wide(uint64_t id, uint64_t value = 0, uint64_t *old_value = nullptr) noexcept {
        return nearcast_index_add_wide(handle_, id, value, old_value);
    }
    Result<> add_global(uint64_t id, uint64_t value = 0, uint64_t *old_value = nullptr) noexcept {
        return nearcast_index_add_global(handle_, id, value, old_value);
    }
    /// False if the item is absent, has a link, or is wide or global.
    Result<bool> move(uint64_t id, uint64_t region) noexcept {
        return detail::ask(nearcast_index_move, handle_, id, region);
    }
    /// False if the item is absent.
    Result<bool> set_value(uint64_t id, uint64_t value) noexcept {
        return detail::ask(nearcast_index_set_value, handle_, id, value);
    }
    /// Gives a `NEARCAST_LINK_*`.
    Result<uint32_t> set_carrier(uint64_t id, uint64_t carrier) noexcept {
        return detail::get<uint32_t>(nearcast_index_set_carrier, handle_, id, carrier);
    }
    /// Gives the item's value, if it was present.
    Result<std::optional<uint64_t>> remove(uint64_t id) noexcept {
        return value_if_found(nearcast_index_remove, id);
    }

    Result<> add_batch(Ids ids, Ids regions, Ids values, Span<uint64_t> old_values = {}) noexcept {
        if (regions.size() != ids.size() || values.size() != ids.size() ||
            !detail::is_absent_or(ids.size(), old_values)) {
            return detail::unequal_lengths();
        }
        return nearcast_index_add_batch(handle_, ids.data(), regions.data(), values.data(),
                                        ids.size(), detail::or_null(old_values));
    }
    Result<nearcast_batch_report> move_batch(Ids ids, Ids regions) noexcept {
        if (regions.size() != ids.size()) return detail::unequal_lengths();
        return detail::get<nearcast_batch_report>(nearcast_index_move_batch, handle_, ids.data(),
                                                  regions.data(), ids.size());
    }
    Result<> set_carrier_batch(Ids ids, Ids carriers, Span<uint32_t> links = {}) noexcept {
        if (carriers.size() != ids.size() || !detail::is_absent_or(ids.size(), links)) {
            return detail::unequal_lengths();
        }
        return nearcast_index_set_carrier_batch(handle_, ids.data(), carriers.data(), ids.size(),
                                                detail::or_null(links));
    }
    /// Gives the number that were present.
    Result<size_t> remove_batch(Ids ids, Span<uint64_t> old_values = {}) noexcept {
        if (!detail::is_absent_or(ids.size(), old_values)) return detail::unequal_lengths();
        size_t removed = 0;
        const Result<> outcome = nearcast_index_remove_batch(handle_, ids.data(), ids.size(),
                                                             &removed, detail::or_null(old_values));
        return {outcome, removed};
    }

    Result<nearcast_index_totals> get_totals() const noexcept {
        return detail::get<nearcast_index_totals>(nearcast_index_get_totals, handle_);
    }
    Result<bool> contains(uint64_t id) const noexcept {
        return detail::ask(nearcast_index_contains, handle_, id);
    }
    Result<std::optional<uint64_t>> get_value(uint64_t id) const noexcept {
        return value_if_found(nearcast_index_get_value, id);
    }
    Result<nearcast_place> get_placement(uint64_t id) const noexcept {
        return detail::get<nearcast_place>(nearcast_index_get_placement, handle_, id);
    }
    Result<nearcast_place> get_own_placement(uint64_t id) const noexcept {
        return detail::get<nearcast_place>(nearcast_index_get_own_placement, handle_, id);
    }
    Result<uint64_t> carrier_of(uint64_t id) const noexcept {
        return detail::get<uint64_t>(nearcast_index_carrier_of, handle_, id);
    }
    Result<uint64_t> root_of(uint64_t id) const noexcept {
        return detail::get<uint64_t>(nearcast_index_root_of, handle_, id);
    }
    Result<uint32_t> depth_of(uint64_t id) const noexcept {
        return detail::get<uint32_t>(nearcast_index_depth_of, handle_, id);
    }
    Result<bool> has_carried(uint64_t id) const noexcept {
        return detail::ask(nearcast_index_has_carried, handle_, id);
    }
    Result<> collect_carried(uint64_t id, List<uint64_t> &ids) const noexcept {
        return detail::Reader::read(ids, nearcast_index_collect_carried, handle_, id);
    }

    Result<> regions(List<uint64_t> &keys) const noexcept {
        return detail::Reader::read(keys, nearcast_index_regions, handle_);
    }
    Result<size_t> bucket_entry_count(uint32_t placement, uint64_t region = 0) const noexcept {
        return detail::get<size_t>(nearcast_index_bucket_entry_count, handle_, placement, region);
    }
    Result<nearcast_entry> bucket_entry(uint32_t placement, uint64_t region,
                                        size_t position) const noexcept {
        return detail::get<nearcast_entry>(nearcast_index_bucket_entry, handle_, placement, region,
                                           position);
    }
    Result<> read_bucket(uint32_t placement, uint64_t region,
                         List<nearcast_entry> &entries) const noexcept {
        return detail::Reader::read(entries, nearcast_index_read_bucket, handle_, placement,
                                    region);
    }
    /// `ends[i]` gets the position just past the entries of `keys[i]`.
    Result<> read_regions(Ids keys, List<nearcast_entry> &entries,
                          Span<size_t> ends = {}) const noexcept {
        if (!detail::is_absent_or(keys.size(), ends)) return detail::unequal_lengths();
        return detail::Reader::read(entries, nearcast_index_read_regions, handle_, keys.data(),
                                    keys.size(), detail::or_null(ends));
    }

private:
    template <class Function>
    Result<std::optional<uint64_t>> value_if_found(Function function, uint64_t id) const noexcept {
        uint32_t found = 0;
        uint64_t value = 0;
        const Result<> outcome = function(handle_, id, &found, &value);
        return {outcome, found ? std::optional<uint64_t>(value) : std::nullopt};
    }
};

}  // namespace nearcast

#endif
