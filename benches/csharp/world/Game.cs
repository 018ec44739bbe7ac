using System;
using Nearcast;

/// <summary>What the workloads ask of a world.</summary>
internal interface ISubject : IDisposable
{
    void Add(ulong entity, float x, float z, in EntityOptions options);
    void Remove(ulong entity);
    void Board(ulong entity, ulong ship);
    void AddObserver(ulong observer, uint layers);
    void Follow(ulong observer, ulong entity);
    void Tick(Span<ulong> ids, Span<Float3> positions);
    void Tally(Plan plan);
}

/// <summary>Makes a workload's calls on a subject. It leaves out those that only the variants of `mmo` make.</summary>
internal static class Game
{
    public const int StepsPerMetre = 64, Radius = 120, Margin = 16, Linger = 10;

    public static void Fill(ISubject world, Plan plan)
    {
        foreach (Plan.Spawn spawn in plan.Spawns) Add(world, spawn);
        foreach (Plan.Spawn spawn in plan.Spawns)
            if (spawn.Carrier != 0) world.Board(spawn.Id, spawn.Carrier);
        foreach (Plan.Spawn spawn in plan.Spawns)
        {
            if (spawn.Observer == 0) continue;
            world.AddObserver(spawn.Observer, spawn.ObserverLayers);
            world.Follow(spawn.Observer, spawn.Id);
        }
    }

    /// <summary>All that is timed.</summary>
    public static void Play(ISubject world, Plan plan)
    {
        foreach (Plan.Spawn spawn in plan.Spawns)
        {
            world.Remove(spawn.OldId);
            Add(world, spawn);
            if (spawn.Observer != 0) world.Follow(spawn.Observer, spawn.Id);
        }
        world.Tick(plan.Ids, plan.Positions);
    }

    private static void Add(ISubject world, in Plan.Spawn spawn)
    {
        var options = new EntityOptions { Owner = spawn.Observer, Layers = spawn.Layers };
        if (spawn.Radius == Plan.WholeScope) options.Reach = Reach.Scope;
        else options.Radius = spawn.Radius;
        world.Add(spawn.Id, spawn.Position.X, spawn.Position.Z, options);
    }
}
