using System;
using Nearcast;

/// <summary>The workloads on Nearcast, through its public C# API.</summary>
internal sealed class NearcastWorld : ISubject
{
    private readonly World world = new(new WorldOptions { Radius = Game.Radius, Margin = Game.Margin, Linger = Game.Linger, ThreadCount = 1 });

    public void Add(ulong entity, float x, float z, in EntityOptions options) => world.AddEntity(entity, x, 0, z, options);

    public void Remove(ulong entity) => world.RemoveEntity(entity);

    public void Board(ulong entity, ulong ship) => world.SetCarrier(entity, ship);

    public void AddObserver(ulong observer, uint layers) => world.AddObserver(observer, new ObserverOptions { Layers = layers });

    public void Follow(ulong observer, ulong entity) => world.SetFocus(observer, Focus.Following(entity));

    public void Tick(Span<ulong> ids, Span<Float3> positions)
    {
        world.SetPositions(ids, positions);
        world.Tick();
    }

    public void Tally(Plan plan)
    {
        foreach (ObserverChange change in world.Changes)
        {
            foreach (ulong entity in change.Leaves) plan.Tally(change.Observer, entity, isLeave: true);
            foreach (ulong entity in change.Enters) plan.Tally(change.Observer, entity, isLeave: false);
        }
    }

    public void Dispose() => world.Dispose();
}
