/* Adds a million lone entities to 10,000 regions, one at a time, and reports how the process grew. */
#include "bench.h"

enum { ENTITIES = 1000000, SIDE = 100 };

int main(int argc, char **argv) {
    if (!is_chosen("add-million", argc, argv)) return 0;
    nearcast_index index;
    MUST(nearcast_index_create(&index));
    double bytes_before = process_bytes("VmRSS:"), start = now_ns();
    for (uint64_t id = 1; id <= ENTITIES; id++) {
        int32_t cell = (int32_t)(mix64(id) % (SIDE * SIDE));
        MUST(nearcast_index_add(index, id, nearcast_keys_pack(cell % SIDE, 0, cell / SIDE), id, NULL));
    }
    double ns = (now_ns() - start) / ENTITIES;
    char note[32];
    snprintf(note, sizeof note, "bytes=%.1f", (process_bytes("VmRSS:") - bytes_before) / ENTITIES);
    print_result("add-million", "nearcast", 1, ns, note);
    MUST(nearcast_index_destroy(index));
    return 0;
}
