// Views, sharing, groups, caps and searches through the C ABI, each beside its peer. The searches'
// peers are in `benches/peers`. `xtask/src/bench/views.rs` has the targets.
#include "cases.hpp"

int main(int argc, char **argv) {
    const std::pair<const char *, Size> sizes[] = {{"-tiny", Size::tiny}, {"", Size::usual}, {"-x10", Size::ten_times}};
    const std::pair<const char *, void (*)(const std::string &, Size)> cases[] = {
        {"rts", rts}, {"spectators", spectators}, {"groups", groups},
        {"cap", cap}, {"within", search_within},  {"nearest", search_nearest},
    };
    for (const auto &[suffix, size] : sizes) {
        for (const auto &[stem, run] : cases) {
            const std::string name = std::string(stem) + suffix;
            if (is_chosen_at_its_size(name.c_str(), argc, argv)) run(name, size);
        }
    }
    return 0;
}
