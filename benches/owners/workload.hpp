// The `city` and `roads` batches. Every number in them is exact as a float.
#pragma once

#include <vector>

#include "bench.h"

enum class Kind {
    /// 16 prefabs. Of the answers 40% are transforms, 20% curves, 30% nearest and 10% none.
    city,
    /// One prefab, all curves, and every answer is the nearest.
    roads,
};

struct Workload {
    std::vector<nearcast_owner_candidate> owners;
    std::vector<nearcast_owner_definition> definitions;

    Workload(Kind kind, size_t owner_count, size_t definition_count) : is_roads_(kind == Kind::roads) {
        while (owners.size() < owner_count) owners.push_back(make_owner(owners.size()));
        while (definitions.size() < definition_count) definitions.push_back(make_definition(definitions.size()));
    }

private:
    /// Scales 64 random bits to the range, by the high half of a 128-bit product.
    int draw(int low, int high) {
        uint64_t bits = splitmix_next(&state_), range = uint64_t(high - low + 1);
        return low + int(((bits >> 32) * range + ((bits & UINT32_MAX) * range >> 32)) >> 32);
    }

    nearcast_owner_candidate make_owner(size_t row) {
        nearcast_owner_candidate owner{};
        bool is_curve = is_roads_ || row % 2 == 1;
        owner.entity = row + 1;
        owner.prefab = uint64_t(draw(0, is_roads_ ? 0 : 15));
        owner.flags = (draw(0, 7) == 0 ? NEARCAST_OWNER_TEMP : 0) | (is_curve ? NEARCAST_OWNER_CURVE : 0);
        int a[] = {draw(0, 224000), draw(0, 3200), draw(0, 224000)};
        int b[] = {draw(-1600, 1600), draw(-80, 80), draw(-1600, 1600)};
        for (int axis = 0; axis < 3; axis++) {
            owner.position[axis] = float(a[axis]) / 16;
            owner.rotation[axis] = is_curve ? float(a[axis] + b[axis]) / 16 : float(b[axis]) / 2048;
        }
        owner.rotation[3] = is_curve ? 0.0f : 1.0f;
        return owner;
    }

    nearcast_owner_definition make_definition(size_t row) {
        size_t k = row % 10;
        const auto &owner = owners[size_t(2 * draw(0, int(owners.size() / 2) - 1) + (k >= 4))];
        nearcast_owner_definition wanted{};
        wanted.current_owner = k == 9 && !is_roads_ ? owners.size() + 1 : 0;
        wanted.prefab = owner.prefab;
        wanted.flags = owner.flags & NEARCAST_OWNER_TEMP;
        auto moved = [&](float number) { return k >= 6 || is_roads_ ? number + float(draw(-32, 32)) / 16 : number; };
        for (int axis = 0; axis < 3; axis++) wanted.position[axis] = moved(owner.position[axis]);
        for (int axis = 0; axis < 3; axis++) wanted.rotation[axis] = moved(owner.rotation[axis]);
        wanted.rotation[3] = owner.rotation[3];
        return wanted;
    }

    bool is_roads_;
    uint64_t state_ = 1;
};
