using System;
using System.Runtime.InteropServices;
using System.Text;
using Nearcast;

/// <summary>A workload's ticks, from benches/plan/plan.c, which describes these structs.</summary>
internal sealed unsafe class Plan : IDisposable
{
    public const int WholeScope = -1;
    private const string Library = "benches-plan";

    private readonly IntPtr raw;
    private RawTick tick;

    public Plan(string workload) => raw = plan_open(Encoding.UTF8.GetBytes(workload + '\0'), out tick);

    /// <summary>Before the first <see cref="Advance"/>, these are all the entities.</summary>
    public Span<Spawn> Spawns => new(tick.Spawns, (int)tick.SpawnCount);

    public Span<ulong> Ids => new(tick.Ids, (int)tick.RowCount);

    public Span<Float3> Positions => new(tick.Positions, (int)tick.RowCount);

    /// <summary>Returns whether there was another tick. After the last, it checks the checksums.</summary>
    public bool Advance() => plan_next(raw, out tick) != 0;

    public void Tally(ulong observer, ulong entity, bool isLeave) => plan_tally(raw, observer, &entity, 1, isLeave ? 1 : 0);

    public void Dispose() => plan_close(raw);

    [DllImport(Library)]
    private static extern IntPtr plan_open(byte[] name, out RawTick start);

    [DllImport(Library)]
    private static extern int plan_next(IntPtr plan, out RawTick tick);

    [DllImport(Library)]
    private static extern void plan_tally(IntPtr plan, ulong observer, ulong* ids, nuint count, int areLeaves);

    [DllImport(Library)]
    private static extern void plan_close(IntPtr plan);

    [StructLayout(LayoutKind.Sequential)]
    public struct Spawn
    {
        public ulong Id, OldId, Carrier;
        public Float3 Position, SecondFocus;
        public uint Scope;
        public int Radius;
        public uint Layers, Observer, ObserverLayers, Budget;
    }

    [StructLayout(LayoutKind.Sequential)]
    private struct RawTick
    {
        public void* Spawns, Layers, Ids, Positions;
        public nuint SpawnCount, LayersCount, RowCount;
    }
}
