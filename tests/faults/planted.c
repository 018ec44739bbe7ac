/* Breaks the rules on purpose, to prove that a sanitizer is watching. The race and the overflow
 * happen in the library's own code, so they are found only if that was instrumented. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "nearcast.h"

static void *write_to(void *region) {
    nearcast_grid grid;
    nearcast_grid_init(&grid, 1, 1);
    nearcast_grid_region_of(&grid, 0, 0, 0, region);
    return NULL;
}

int main(int count, char **words) {
    const char *fault = count > 1 ? words[1] : "";
    if (strcmp(fault, "race") == 0) {
        static uint64_t shared;
        pthread_t thread;
        pthread_create(&thread, NULL, write_to, &shared);
        write_to(&shared);
        pthread_join(thread, NULL);
    } else if (strcmp(fault, "overflow") == 0) {
        uint64_t *region = malloc(sizeof *region);
        write_to(region + 1);
        free(region);
    } else if (strcmp(fault, "leak") == 0) {
        /* Many, since a stale copy of a pointer on the stack hides one. */
        for (int i = 0; i < 100; i++) write_to(malloc(sizeof(uint64_t)));
    }
    return 0;
}
