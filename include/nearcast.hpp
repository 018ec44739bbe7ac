// Nearcast for C++17: a thin layer over nearcast.h, which has the contract of every call.
// Licence: MIT OR Apache-2.0. It needs neither exceptions nor RTTI.
//
//   nearcast_world_set_carrier(world, a, b)  is  world.set_carrier(a, b)
//
// Objects are move-only and free themselves. A call that can fail returns a Result. Arrays go in as
// a Span, and come out in a List that you keep between calls, or `into` a container of yours.
// Structs and constants are the C ones.
#ifndef NEARCAST_HPP
#define NEARCAST_HPP

#include "nearcast/index.hpp"
#include "nearcast/owners.hpp"
#include "nearcast/publishing.hpp"
#include "nearcast/regions.hpp"
#include "nearcast/spawning.hpp"
#include "nearcast/unreal.hpp"
#include "nearcast/world.hpp"

#endif
