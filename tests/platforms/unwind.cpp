// Calls the stand-in of unwind.rs from a program that has an unwinder of its own.
#include "nearcast.h"

int main() {
    try {
        throw nearcast_abi_version();
    } catch (uint32_t was_caught) {
        return was_caught != 1;
    }
}
