// The peer of the spawn benchmark: FishMMO's rules for its scheduler and spawners, in plain C#.
using System;
using System.Collections.Generic;

internal sealed class Sweep
{
    public const int NotActive = -1;
    private const int FramesPerSweep = 60;

    private readonly List<Spawner> members = new();
    private int cursor;

    public void Refresh(Spawner spawner)
    {
        if (spawner.HasWork == (spawner.Position != NotActive)) return;
        if (spawner.HasWork)
        {
            spawner.Position = members.Count;
            members.Add(spawner);
            return;
        }
        Spawner last = members[^1];
        members[spawner.Position] = last;
        last.Position = spawner.Position;
        members.RemoveAt(members.Count - 1);
        spawner.Position = NotActive;
    }

    public void Tick(DateTime now, float seconds)
    {
        for (int left = (members.Count + FramesPerSweep - 1) / FramesPerSweep; left > 0 && members.Count > 0; left--)
        {
            if (cursor >= members.Count) cursor = 0;
            Spawner spawner = members[cursor];
            spawner.Visit(now, seconds);
            if (spawner.Position != cursor) continue;
            if (spawner.HasWork) cursor++;
            else Refresh(spawner);
        }
    }
}

internal sealed class Spawner
{
    private const int Cap = 1, CheckMin = 3000, CheckMax = 6000;

    private readonly List<int> kinds = new() { 0 };
    private readonly List<DateTime> timers = new();
    private readonly Dictionary<long, int> live = new() { [0] = 0 };
    private readonly Sweep sweep;
    private readonly List<Spawner> spawned;
    private ulong delayStream, checkStream;
    private float nextCheck;

    /// <summary>Starts full, and adds itself to <paramref name="spawned"/> whenever it spawns.</summary>
    public Spawner(ulong id, Sweep sweep, List<Spawner> spawned)
    {
        (this.sweep, this.spawned) = (sweep, spawned);
        (delayStream, checkStream) = (Mix(1 ^ Mix(id)), Mix(2 ^ Mix(id)));
        nextCheck = Draw(ref checkStream, 0, CheckMax) / 1000f;
    }

    public int Position { get; set; } = Sweep.NotActive;

    public bool HasWork => kinds.Count > 0 && timers.Count > 0 && live.Count < Cap;

    public void Die(DateTime now, int delayMin, int delayMax)
    {
        live.Remove(0);
        timers.Add(now.AddTicks(Draw(ref delayStream, delayMin, delayMax) * TimeSpan.TicksPerMillisecond));
        sweep.Refresh(this);
    }

    public void Visit(DateTime now, float seconds)
    {
        if (seconds < nextCheck) return;
        nextCheck = seconds + Draw(ref checkStream, CheckMin, CheckMax) / 1000f;
        for (int i = timers.Count - 1; i >= 0 && live.Count < Cap; i--)
        {
            if (timers[i] > now) continue;
            timers.RemoveAt(i);
            live.Add(live.Count, kinds[0]);
            spawned.Add(this);
            sweep.Refresh(this);
        }
    }

    private static long Draw(ref ulong stream, int min, int max) =>
        min + (long)Math.BigMul(Mix(stream += 0x9E3779B97F4A7C15), (ulong)(max - min + 1), out _);

    private static ulong Mix(ulong value)
    {
        value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
        value = (value ^ value >> 27) * 0x94D049BB133111EB;
        return value ^ value >> 31;
    }
}
