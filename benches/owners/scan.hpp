// The peer: a scan of every owner for every definition, standing in for the game's Burst job.
//
// It gets what that job would: owners already split by kind and temp flag into columns, no input
// checks, and AVX2 where the processor has it. It compares prefabs first, and stops at an exact match.
#pragma once

#include <cmath>
#include <vector>

#include "nearcast.h"

#if defined(__x86_64__) && defined(__GNUC__)
#define SCAN_HAS_AVX2
#include <immintrin.h>
#endif

class Scan {
public:
    using Find = void (Scan::*)(const nearcast_owner_definition *, size_t, uint64_t *) const;

    explicit Scan(const std::vector<nearcast_owner_candidate> &owners) {
        for (const auto &owner : owners) {
            Table &table = tables_[owner.flags];
            const float *p = owner.position, *r = owner.rotation;
            table.prefabs.push_back(owner.prefab);
            table.numbers.push_back({{p[0], p[1], p[2]}, {r[0], r[1], r[2], r[3]}});
            table.entities.push_back(owner.entity);
        }
    }

    /// The ways to scan that this processor has. The benchmark reports the fastest.
    static std::vector<Find> variants() {
#ifdef SCAN_HAS_AVX2
        if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) {
            return {&Scan::find<PlainLoop>, &Scan::find_with_avx2};
        }
#endif
        return {&Scan::find<PlainLoop>};
    }

private:
    struct Numbers {
        float position[3], rotation[4];
    };

    struct Table {
        std::vector<uint64_t> prefabs;
        std::vector<Numbers> numbers;
        std::vector<uint64_t> entities;
    };

    /// `first` returns the first owner of this prefab that `matches`, or 0.
    struct PlainLoop {
        template <class Matches>
        static uint64_t first(const Table &table, uint64_t prefab, Matches matches, size_t row = 0) {
            for (size_t rows = table.prefabs.size(); row < rows; row++) {
                if (table.prefabs[row] == prefab && matches(row)) return table.entities[row];
            }
            return 0;
        }
    };

#ifdef SCAN_HAS_AVX2
    /// Compares 64 prefabs at once.
    struct WideLoop {
        template <class Matches>
        [[gnu::target("avx2,bmi")]] static uint64_t first(const Table &table, uint64_t prefab, Matches matches) {
            const __m256i wanted = _mm256_set1_epi64x(int64_t(prefab));
            size_t row = 0;
            for (; row + 64 <= table.prefabs.size(); row += 64) {
                const auto *prefabs = reinterpret_cast<const __m256i *>(&table.prefabs[row]);
                uint64_t mask = 0;
                for (int i = 0; i < 16; i++) {
                    __m256i equal = _mm256_cmpeq_epi64(_mm256_loadu_si256(prefabs + i), wanted);
                    mask |= uint64_t(_mm256_movemask_pd(_mm256_castsi256_pd(equal))) << 4 * i;
                }
                for (; mask != 0; mask &= mask - 1) {
                    size_t found = row + size_t(__builtin_ctzll(mask));
                    if (matches(found)) return table.entities[found];
                }
            }
            return PlainLoop::first(table, prefab, matches, row);
        }
    };

    [[gnu::target("avx2,bmi"), gnu::flatten]] void find_with_avx2(const nearcast_owner_definition *wanted, size_t count,
                                                                  uint64_t *found) const {
        find<WideLoop>(wanted, count, found);
    }
#endif

    static bool same(const float *a, const float *b) { return a[0] == b[0] && a[1] == b[1] && a[2] == b[2]; }

    static float gap(const float *a, const float *b) {
        float x = a[0] - b[0], y = (a[1] - b[1]) * 0.001f, z = a[2] - b[2];
        return (x * x + y * y) + z * z;
    }

    template <class Loop> void find(const nearcast_owner_definition *wanted, size_t count, uint64_t *found) const {
        for (size_t i = 0; i < count; i++) found[i] = resolve<Loop>(wanted[i]);
    }

    template <class Loop> uint64_t resolve(const nearcast_owner_definition wanted) const {
        const Table &transforms = tables_[wanted.flags], &curves = tables_[wanted.flags | NEARCAST_OWNER_CURVE];
        auto has_same_ends = [&](const Numbers &owner) {
            return same(owner.position, wanted.position) && same(owner.rotation, wanted.rotation);
        };
        uint64_t exact = Loop::first(transforms, wanted.prefab, [&](size_t row) {
            const Numbers &owner = transforms.numbers[row];
            return has_same_ends(owner) && owner.rotation[3] == wanted.rotation[3];
        });
        if (exact != 0) return exact;

        float least = INFINITY;
        uint64_t nearest = wanted.current_owner;
        exact = Loop::first(curves, wanted.prefab, [&](size_t row) {
            const Numbers &owner = curves.numbers[row];
            if (wanted.current_owner == 0) {
                float distance = gap(owner.position, wanted.position) + gap(owner.rotation, wanted.rotation);
                if (distance < least) least = distance, nearest = curves.entities[row];
            }
            return has_same_ends(owner);
        });
        return exact != 0 ? exact : nearest;
    }

    /// One for each value of an owner's flags.
    Table tables_[4];
};
