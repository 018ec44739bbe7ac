#include "cases.h"

enum { MOST_ROWS = 2000 };

/* Each definition copies an owner. A copy of a curve is moved a little, so that it must be searched for. */
static void count_case(const char *name, size_t rows, int are_curves) {
    static nearcast_owner_candidate owners[MOST_ROWS];
    static nearcast_owner_definition definitions[MOST_ROWS];
    static nearcast_owner_result results[MOST_ROWS];
    uint64_t random = 1;
    for (size_t i = 0; i < rows; i++) {
        nearcast_owner_definition *copy = &definitions[rows - 1 - i];
        owners[i].entity = i + 1;
        owners[i].flags = are_curves ? NEARCAST_OWNER_CURVE : 0;
        for (int axis = 0; axis < 3; axis++) {
            owners[i].position[axis] = (float)(splitmix_next(&random) % (axis == 1 ? 200 : 14000));
            owners[i].rotation[axis] = owners[i].position[axis] + (float)(splitmix_next(&random) % 100);
            copy->position[axis] = owners[i].position[axis] + (float)are_curves;
            copy->rotation[axis] = owners[i].rotation[axis];
        }
    }

    nearcast_resolver_options options;
    nearcast_resolver resolver;
    MUST(nearcast_resolver_options_init(&options, sizeof options));
    options.threads = 1;
    MUST(nearcast_resolver_create(&options, &resolver));
    start_count();
    MUST(nearcast_resolver_find(resolver, owners, rows, definitions, rows, results, rows, NULL));
    report_count(name);
    for (size_t i = 0; i < rows; i++) require_result(name, results[i].owner, rows - i);
    MUST(nearcast_resolver_destroy(resolver));
}

void count_owners(void) {
    count_case("owners-few", 30, 1);
    count_case("owners-exact", MOST_ROWS, 0);
    count_case("owners-nearest", MOST_ROWS, 1);
}
