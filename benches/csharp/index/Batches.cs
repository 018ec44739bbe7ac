using System;
using System.Collections.Generic;
using System.Linq;
using Nearcast;

/// <summary>The work of Bench.cs, done by the batch calls.</summary>
internal static class Batches
{
    private static readonly int Entities = Original.Field<int>("Entities");
    public static readonly ulong[] Ids = Original.Field<ulong[]>("Ids");
    public static readonly ulong[] Homes = Enumerable.Range(0, Entities).Select(i => Original.Call<ulong>("Home", i)).ToArray();
    public static readonly (ulong[] Ids, ulong[] Targets) Steps = Original.Call<(ulong[], ulong[])>("Steps", Entities);

    public static (string Name, Func<Work> Prepare, Func<ulong> Checksum)[] Cases(Dictionary<string, ulong> nebula) => new (string, Func<Work>, Func<ulong>)[]
    {
        ("add-batch", Add, () => nebula["add"]),
        ("move-flat-batch", Move, () => nebula["move-flat"]),
        ("transition-flat-batch", MoveAndPublish, ChecksumOfSingleMoves),
        ("region-scan-batch", () => Scan(ReadAtOnce()), () => nebula["region-scan"]),
        ("region-scan-uncached", () => Scan(ReadAfterAChange), () => nebula["region-scan"]),
    };

    public delegate ulong Reader(InterestIndex<int> index, ulong[] regions, int count);

    private static Work Add()
    {
        var index = new InterestIndex<int>();
        int[] values = Enumerable.Range(0, Entities).ToArray();
        return On(index, Entities, () =>
        {
            index.AddBatch(Ids, Homes, values);
            return 0;
        });
    }

    private static Work Move()
    {
        InterestIndex<int> index = World();
        return On(index, Entities, () => (ulong)(Entities - index.MoveBatch(Steps.Ids, Steps.Targets).Skipped));
    }

    private static Work MoveAndPublish()
    {
        Work work = Transition(out RegionPublisher publisher);
        work.Run = () =>
        {
            publisher.MoveAndPublish(work.Index, Steps.Ids, Steps.Targets);
            ulong sum = 0;
            foreach (GatewayNotice spawn in publisher.Spawns) sum += spawn.Id * spawn.Gateways;
            foreach (GatewayNotice forget in publisher.Forgets) sum += forget.Id * ~forget.Gateways;
            return sum;
        };
        return work;
    }

    /// <summary>A batch lists its messages in another order than transitions do, so it is held against single calls.</summary>
    private static ulong ChecksumOfSingleMoves()
    {
        InterestIndex<int> index = Transition(out RegionPublisher publisher).Index;
        ulong sum = 0;
        foreach ((ulong id, ulong to) in Steps.Ids.Zip(Steps.Targets, (id, to) => (id, to)))
        {
            index.TryGetPlacement(id, out _, out ulong from);
            index.Move(id, to);
            ulong forget = publisher.ForgetBits(from, to);
            sum += id * publisher.SpawnBits(from, to) + (forget == 0 ? 0 : id * ~forget);
        }
        return sum + Original.Call<ulong>("Fingerprint", index);
    }

    public static Work Scan(Reader read)
    {
        const int Observers = 2_000, Width = 6400, Radius = 168;
        InterestIndex<int> index = World();
        ulong[] Coordinates(int stream) => Enumerable.Range(0, Observers).Select(i => Original.Call<ulong>("Random", stream, i) % Width).ToArray();
        ulong[] xs = Coordinates(6), zs = Coordinates(7), regions = new ulong[64];
        var grid = new InterestGrid(64);
        return On(index, Observers, () =>
        {
            ulong sum = 0;
            for (int i = 0; i < Observers; i++)
                if (grid.TryCollectDisc(xs[i], 0, zs[i], Radius, regions, out int count)) sum += read(index, regions, count);
            return sum;
        });
    }

    private static Reader ReadAtOnce()
    {
        var entries = new InterestIndex<int>.Entry[1024];
        return (index, regions, regionCount) =>
        {
            index.TryReadRegions(regions.AsSpan(0, regionCount), entries, out int count);
            ulong sum = 0;
            for (int i = 0; i < count; i++) sum += entries[i].Id ^ (ulong)entries[i].Value;
            return sum;
        };
    }

    /// <summary>The worst case for single reads: a change before every scan, so that no bucket's copy is used twice.</summary>
    private static ulong ReadAfterAChange(InterestIndex<int> index, ulong[] regions, int count)
    {
        index.Move(Ids[0], Homes[0]);
        ulong sum = 0;
        for (int i = 0; i < count; i++)
            foreach (var entry in index.Region(regions[i])) sum += entry.Id ^ (ulong)entry.Value;
        return sum;
    }

    private static Work Transition(out RegionPublisher publisher)
    {
        Work work = Original.Unwrap(Original.Call<object>("Transition", World(), Entities));
        publisher = work.Others.OfType<RegionPublisher>().Single();
        return work;
    }

    public static InterestIndex<int> World() => Original.Call<InterestIndex<int>>("World");

    public static Work On(InterestIndex<int> index, int operations, Func<ulong> run) => new() { Index = index, Operations = operations, Run = run };
}
