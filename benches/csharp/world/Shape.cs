using System;
using System.IO;
using System.Linq;

/// <summary>A row of the table of workloads that the C benchmarks compile in.</summary>
internal sealed class Shape
{
    public readonly int Entities, Observers, HalfWidth, Clusters, Ships, OneMoverIn, Respawns;
    public readonly bool HasExtras, IsFast;
    public readonly ulong[] Expected;

    public Shape(string name)
    {
        string table = Path.Combine(Environment.GetEnvironmentVariable("NEARCAST_ROOT") ?? ".", "benches/support/world_shapes.inc");
        string[] fields = File.ReadLines(table).Select(line => line.Split("{}, \"".ToCharArray(), StringSplitOptions.RemoveEmptyEntries))
            .FirstOrDefault(row => row.Length == 14 && row[0] == name && row[9] is "PLAIN" or "FAST" or "BATCHED")
            ?? throw new ArgumentException($"`{name}` is not a workload that C# plays.");
        int Count(int field) => (int)Number(fields[field]);
        (Entities, Observers, HalfWidth, Clusters) = (Count(1), Count(2), Count(3), Count(4));
        (Ships, OneMoverIn, Respawns, HasExtras) = (Count(5), Count(6), Count(7), Count(8) != 0);
        IsFast = fields[9] == "FAST";
        Expected = fields.Skip(10).Select(Number).ToArray();
    }

    public bool IsShip(int actor) => actor >= Observers && actor < Observers + Ships;

    /// <summary>The ship that the actor rides in, or 0. Each has a player and nine more passengers.</summary>
    public int Carrier(int actor)
    {
        if (actor < Ships) return Observers + actor;
        return actor >= Observers + Ships && actor < Observers + 10 * Ships ? Observers + (actor - Observers) % Ships : 0;
    }

    private static ulong Number(string text) => Convert.ToUInt64(text, text.Contains('x') ? 16 : 10);
}
