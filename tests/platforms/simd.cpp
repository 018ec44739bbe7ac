// The traces try only the kernels that the library offers, so a missing one would go unnoticed.
#include "nearcast.h"

int main() {
#ifdef __aarch64__
    return !nearcast_instruction_set_available(NEARCAST_INSTRUCTION_SET_NEON);
#else
    return !nearcast_instruction_set_available(NEARCAST_INSTRUCTION_SET_SSE2);
#endif
}
