/* Gives a door its house and a lamp its road, when all four were made in the same frame. */
#include "example.h"

enum { HOUSE = 1, ROAD = 2 };

int main(void) {
    nearcast_resolver_options options;
    nearcast_resolver resolver;
    MUST(nearcast_resolver_options_init(&options, sizeof options));
    MUST(nearcast_resolver_create(&options, &resolver));

    const nearcast_owner_candidate owners[] = {
        {.entity = 101, .prefab = HOUSE, .position = {10, 0, 5}, .rotation = {0, 0, 0, 1}},
        /* A curve runs from `position` to `rotation`. This one was lifted onto a hill. */
        {.entity = 102, .prefab = ROAD, .position = {0, 3, 0}, .rotation = {40, 4, 0},
         .flags = NEARCAST_OWNER_CURVE},
    };
    const nearcast_owner_definition parts[] = {
        {.prefab = HOUSE, .position = {10, 0, 5}, .rotation = {0, 0, 0, 1}}, /* a door */
        {.prefab = ROAD, .position = {0, 0, 0}, .rotation = {40, 0, 0}},     /* a lamp */
    };
    nearcast_owner_result results[2];
    MUST(nearcast_resolver_find(resolver, owners, 2, parts, 2, results, 2, NULL));
    /* The door gets 101 by its transform, and the lamp 102 as the nearest curve. */

    MUST(nearcast_resolver_destroy(resolver));
    printf("door: %u, lamp: %u\n", (unsigned)results[0].owner, (unsigned)results[1].owner);
    EXPECT(results[0].owner == 101 && results[0].matched == NEARCAST_OWNER_MATCH_TRANSFORM);
    EXPECT(results[1].owner == 102 && results[1].matched == NEARCAST_OWNER_MATCH_NEAREST);
    return 0;
}
