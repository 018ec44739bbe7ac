/* With no argument, the cases of the guard against regressions. With one, that World workload. */
#include "cases.h"

int main(int argc, char **argv) {
    if (argc > 1) {
        count_workload(argv[1]);
        return 0;
    }
    count_worlds();
    count_index();
    count_spawning();
    count_owners();
    return 0;
}
