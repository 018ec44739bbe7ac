// A server with Unreal's axes, units, arrays and vectors. Stand-ins take the engine's place.
#include <cstdio>

#include "nearcast.hpp"
#include "unreal_shapes.hpp"

constexpr uint64 Player = 1, Hero = 10, Drone = 11, Wolf = 12;

// In Unreal this would call UE_LOG.
static bool Succeeded(const nearcast::Result<> &Result) {
    if (!Result.ok()) std::fprintf(stderr, "%s\n", Result.message().c_str());
    return Result.ok();
}

class FInterest {
public:
    bool Start(const TArray<uint64> &Ids, const TArray<FVector> &Locations) {
        auto Created = nearcast::World::create(nearcast::unreal::world_options());
        if (!Succeeded(Created)) return false;
        World = std::move(Created).value();
        return Succeeded(World.add_entities(Ids, Locations)) &&
               Succeeded(World.add_observer(Player)) &&
               Succeeded(World.set_foci(Player, {nearcast::following(Hero)}));
    }

    bool Tick(const TArray<uint64> &Ids, const TArray<FVector> &Locations) {
        const auto Moved = World.set_positions(Ids, Locations);
        if (!Succeeded(Moved)) return false;
        if (Moved->skipped != 0) std::fprintf(stderr, "Location %u is bad.\n", Moved->first_row);
        return Succeeded(World.tick()) && Succeeded(World.held(Player, nearcast::into(Relevant)));
    }

    TArray<uint64> Relevant;

private:
    nearcast::World World;
};

int main() {
    // The drone is 500 m above the hero, and the wolf is 500 m away along the ground.
    const TArray<uint64> Ids = {Hero, Drone, Wolf};
    TArray<FVector> Locations = {FVector(0, 0, 0), FVector(0, 0, 50000), FVector(0, 50000, 0)};

    FInterest Interest;
    if (!Interest.Start(Ids, Locations) || !Interest.Tick(Ids, Locations)) return 1;
    const int32 Before = Interest.Relevant.Num();

    Locations[2].Y = 9000;
    if (!Interest.Tick(Ids, Locations)) return 1;
    std::printf("The player holds %d actors, and %d once the wolf is 90 m away.\n", Before,
                Interest.Relevant.Num());
    return Before == 2 && Interest.Relevant.Num() == 3 ? 0 : 1;
}
