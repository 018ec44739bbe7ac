#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "demo.h"

void must(nearcast_status status) {
    if (status == NEARCAST_OK) return;
    char message[NEARCAST_MESSAGE_CAPACITY];
    nearcast_last_error(message, sizeof message);
    fprintf(stderr, "Nearcast refused a call: %s\n", message);
    exit(1);
}

void require(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "This should hold, and does not: %s\n", what);
    exit(1);
}

void *allocate(size_t count, size_t size) {
    void *items = calloc(count, size);
    require(items != NULL, "there is memory for the demo");
    return items;
}

uint64_t random_below(uint64_t *state, uint64_t limit) {
    uint64_t value = *state += 0x9E3779B97F4A7C15u; /* SplitMix64 */
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9u;
    value = (value ^ value >> 27) * 0x94D049BB133111EBu;
    return (value ^ value >> 31) % limit;
}

double milliseconds(void) {
    return 1000.0 * (double)clock() / CLOCKS_PER_SEC;
}

/* The one argument says where to write the picture. */
int main(int argc, char **argv) {
    ship_story();
    gateway_crowd();
    wolf_camps();
    street_lamps();
    portrait(argc > 1 ? argv[1] : "picture.svg");
    narrow_link();
    mmo_server();
    require(nearcast_live_handle_count() == 0, "every object was destroyed");
    return 0;
}
