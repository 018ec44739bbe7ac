/* How the examples handle failure: they stop. A server would log the message and carry on. */
#ifndef NEARCAST_EXAMPLE_H
#define NEARCAST_EXAMPLE_H

#include <stdio.h>
#include <stdlib.h>

#include "nearcast.h"

static inline void stop_unless(int holds, const char *text, const char *problem) {
    if (holds) return;
    fprintf(stderr, "%s: %s\n", text, problem);
    exit(1);
}

static inline void stop_unless_ok(nearcast_status status, const char *call) {
    char message[NEARCAST_MESSAGE_CAPACITY];
    nearcast_last_error(message, sizeof message);
    stop_unless(status == NEARCAST_OK, call, message);
}

#define MUST(call) stop_unless_ok((call), #call)
#define EXPECT(condition) stop_unless((condition), #condition, "does not hold")

#endif
