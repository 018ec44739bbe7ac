using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Nearcast;

/// <summary>What the workloads ask of a world.</summary>
internal interface ISubject : IDisposable
{
    void Add(ulong entity, float x, float z, in EntityOptions options);
    void Remove(ulong entity);
    void Board(ulong entity, ulong ship);
    void AddObserver(ulong observer, uint layers);
    void Follow(ulong observer, ulong entity);
    void Tick(ulong[] ids, Float3[] positions);
    void Tally(int tick, Checksums sums);
}

internal sealed class Checksums
{
    /// <summary>The enters' count and sum, then the leaves'.</summary>
    public readonly ulong[] Values = new ulong[4];

    public void Add(int tick, ulong observer, ulong entity, bool isLeave)
    {
        Values[isLeave ? 2 : 0]++;
        Values[isLeave ? 3 : 1] += Game.Mix(Game.Mix(Game.Mix((ulong)tick) + observer) + entity);
    }
}

/// <summary>The plain workloads' generator: a port of benches/support/world_workload.h.</summary>
internal sealed class Game
{
    public const int StepsPerMetre = 64, Radius = 120, Margin = 16, Linger = 10;

    private readonly Shape shape;
    private readonly ISubject world;
    private readonly int edge;
    private readonly (int X, int Z)[] centres;
    private readonly Actor[] actors;
    private readonly List<(int Index, ulong OldId, Actor Actor)> respawns = new();
    private readonly ulong[] rowIds;
    private readonly Float3[] rowPositions;
    private ulong random = 1, lastId;

    public Game(Shape shape, ISubject world)
    {
        (this.shape, this.world, edge) = (shape, world, StepsPerMetre * shape.HalfWidth);
        (centres, actors) = (new (int, int)[shape.Clusters], new Actor[shape.Entities]);
        rowIds = new ulong[(shape.Entities + shape.OneMoverIn - 1) / shape.OneMoverIn];
        rowPositions = new Float3[rowIds.Length];

        for (int cluster = 0; cluster < centres.Length; cluster++) centres[cluster] = (Around(edge), Around(edge));
        for (int i = 0; i < actors.Length; i++) Add(i, Spawn(i));
        for (int i = 0; i < actors.Length; i++)
            if (shape.Carrier(i) != 0) world.Board(actors[i].Id, actors[shape.Carrier(i)].Id);
        for (int i = 0; i < shape.Observers; i++)
        {
            world.AddObserver((ulong)i + 1, i % 4 == 0 ? 3u : 1u);
            world.Follow((ulong)i + 1, actors[i].Id);
        }
    }

    public static ulong Mix(ulong value)
    {
        value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
        value = (value ^ value >> 27) * 0x94D049BB133111EB;
        return value ^ value >> 31;
    }

    public void Plan(int tick)
    {
        respawns.Clear();
        for (int n = 0; n < shape.Respawns; n++)
        {
            int i = Below(actors.Length);
            if (!shape.IsShip(i) && shape.Carrier(i) == 0) respawns.Add((i, actors[i].Id, Spawn(i)));
        }
        for (int row = 0, i = 0; row < rowIds.Length; row++, i += shape.OneMoverIn)
        {
            if ((tick + row) % 32 == 0) Steer(i);
            ref Actor actor = ref actors[i];
            rowIds[row] = actor.Id;
            rowPositions[row].X = Metres(actor.X = Clamp(actor.X + actor.VelocityX));
            rowPositions[row].Z = Metres(actor.Z = Clamp(actor.Z + actor.VelocityZ));
        }
    }

    /// <summary>All that is timed.</summary>
    public void Play()
    {
        foreach ((int index, ulong oldId, Actor actor) in respawns)
        {
            world.Remove(oldId);
            Add(index, actor);
            if (index < shape.Observers) world.Follow((ulong)index + 1, actor.Id);
        }
        world.Tick(rowIds, rowPositions);
    }

    private static float Metres(int steps) => steps * (1f / StepsPerMetre);

    private int Below(int limit) => (int)(Mix(random += 0x9E3779B97F4A7C15) % (ulong)limit);

    private int Around(int half) => Below(2 * half + 1) - half;

    private int Clamp(int steps) => Math.Min(Math.Max(steps, -edge), edge);

    private void Steer(int i)
    {
        int speed = shape.IsFast ? 162 : shape.IsShip(i) ? 192 : 48;
        (actors[i].VelocityX, actors[i].VelocityZ) = (Around(speed), Around(speed));
    }

    private Actor Spawn(int i)
    {
        if (centres.Length > 0 && Below(4) != 0)
        {
            (int x, int z) = centres[Below(centres.Length)];
            (actors[i].X, actors[i].Z) = (Clamp(x + Around(12800) + Around(12800)), Clamp(z + Around(12800) + Around(12800)));
        }
        else
        {
            (actors[i].X, actors[i].Z) = (Around(edge), Around(edge));
        }
        Steer(i);
        actors[i].Id = ++lastId;
        return actors[i];
    }

    private void Add(int i, in Actor actor)
    {
        var options = new EntityOptions { Owner = i < shape.Observers ? (ulong)i + 1 : 0 };
        if (shape.HasExtras && i >= shape.Observers + 10 * shape.Ships)
        {
            if (i >= actors.Length - 4) options.Reach = Reach.Scope;
            else if (i >= actors.Length - 20) options.Radius = 500;
            else if (i % 8 == 1) options.Radius = 40;
            else if (i % 64 == 4) options.Layers = 2;
        }
        world.Add(actor.Id, Metres(actor.X), Metres(actor.Z), options);
    }

    /// <summary>As large as the C generator's, so that both push as much of the world out of the caches.</summary>
    [StructLayout(LayoutKind.Sequential, Size = 56)]
    private struct Actor
    {
        public ulong Id;
        public int X, Z, VelocityX, VelocityZ;
    }
}
