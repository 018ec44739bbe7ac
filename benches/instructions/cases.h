/* Small workloads whose instructions Callgrind counts. It counts only inside the library's calls. */
#ifndef NEARCAST_INSTRUCTION_CASES_H
#define NEARCAST_INSTRUCTION_CASES_H

#include "bench.h"

#include <valgrind/callgrind.h>

static inline void start_count(void) {
    CALLGRIND_START_INSTRUMENTATION;
    CALLGRIND_ZERO_STATS;
}

/* Reports the count so far under `name`, and starts the next. */
static inline void report_count(const char *name) { CALLGRIND_DUMP_STATS_AT(name); }

void count_workload(const char *name);
void count_worlds(void);
void count_index(void);
void count_spawning(void);
void count_owners(void);

#endif
