/* The demo's scenes. It needs nothing of Nearcast but the header and the library. */
#ifndef DEMO_H
#define DEMO_H

#include "nearcast.h"

/* Ends the program with the library's message unless the call succeeded. */
void must(nearcast_status status);

/* Ends the program unless a result is right. */
void require(int holds, const char *what);

/* Room for `count` items, all zeros. Ends the program if there is none. */
void *allocate(size_t count, size_t size);

/* A number from 0 to `limit` - 1. The same `state` gives the same numbers on every machine. */
uint64_t random_below(uint64_t *state, uint64_t limit);

/* The processor time used so far. */
double milliseconds(void);

void ship_story(void);
void gateway_crowd(void);
void wolf_camps(void);
void street_lamps(void);
void narrow_link(void);
void mmo_server(void);
void portrait(const char *path);

#endif
