using System;
using System.Collections.Generic;
using System.Linq;
using Nearcast;

/// <summary>The plainest managed index, with no carriers. It shows what the flat cases cost in C# on this very machine.</summary>
internal sealed class ManagedPeer : IDisposable
{
    private readonly Dictionary<ulong, (ulong Region, int Position)> items = new();
    private readonly Dictionary<ulong, List<(ulong Id, int Value)>> buckets = new();
    private readonly InterestIndex<int> expected;

    private ManagedPeer(InterestIndex<int> expected) => this.expected = expected;

    /// <summary>Each case ends with the contents of its native twin, whose checksum then stands for both.</summary>
    public static (string Name, Func<Work> Prepare)[] Cases() => new (string, Func<Work>)[] { ("add", AddAll), ("move-flat", MoveAll), ("region-scan", Scan) };

    /// <summary>Runs after the timing.</summary>
    public void Dispose()
    {
        bool IsRight(ulong region, ulong id, int value) =>
            expected.TryGetPlacement(id, out _, out ulong at) && expected.TryGetValue(id, out int stored) && (at, stored) == (region, value);
        if (buckets.Sum(bucket => bucket.Value.Count(entry => IsRight(bucket.Key, entry.Id, entry.Value))) != expected.Count)
            throw new InvalidOperationException("the managed index differs from ours");
    }

    private static Work AddAll()
    {
        var peer = new ManagedPeer(Batches.World());
        return peer.With(Batches.On(peer.expected, Batches.Ids.Length, peer.Fill));
    }

    private static Work MoveAll()
    {
        (ulong[] ids, ulong[] targets) = Batches.Steps;
        var peer = new ManagedPeer(Batches.World());
        peer.expected.MoveBatch(ids, targets);
        peer.Fill();
        return peer.With(Batches.On(peer.expected, ids.Length, () =>
        {
            for (int i = 0; i < ids.Length; i++) peer.Move(ids[i], targets[i]);
            return (ulong)ids.Length;
        }));
    }

    private static Work Scan()
    {
        var peer = new ManagedPeer(null);
        Work work = Batches.Scan((_, regions, count) =>
        {
            ulong sum = 0;
            for (int i = 0; i < count; i++)
                if (peer.buckets.TryGetValue(regions[i], out var bucket))
                    foreach ((ulong id, int value) in bucket) sum += id ^ (ulong)value;
            return sum;
        });
        peer.Fill();
        return work;
    }

    private Work With(Work work)
    {
        work.Others = new object[] { this };
        return work;
    }

    private ulong Fill()
    {
        ulong[] ids = Batches.Ids, homes = Batches.Homes;
        for (int i = 0; i < ids.Length; i++) Seat(ids[i], homes[i], i);
        return 0;
    }

    private void Seat(ulong id, ulong region, int value)
    {
        if (!buckets.TryGetValue(region, out var bucket)) buckets[region] = bucket = new();
        items[id] = (region, bucket.Count);
        bucket.Add((id, value));
    }

    private void Move(ulong id, ulong to)
    {
        (ulong from, int position) = items[id];
        List<(ulong Id, int Value)> bucket = buckets[from];
        int value = bucket[position].Value;
        bucket[position] = bucket[^1];
        items[bucket[position].Id] = (from, position);
        bucket.RemoveAt(bucket.Count - 1);
        if (bucket.Count == 0) buckets.Remove(from);
        Seat(id, to, value);
    }
}
