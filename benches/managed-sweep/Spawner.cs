// FishMMO's rules for a spawner, in plain C#.
using System;
using System.Collections.Generic;

internal sealed partial class Spawner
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

    public int SchedulerIndex { get; set; } = Sweep.NotActive;

    public bool HasRespawnWork() => kinds.Count > 0 && timers.Count > 0 && live.Count < Cap;

    public void Die(DateTime now, int delayMin, int delayMax)
    {
        live.Remove(0);
        timers.Add(now.AddTicks(Draw(ref delayStream, delayMin, delayMax) * TimeSpan.TicksPerMillisecond));
        sweep.Refresh(this);
    }

    public void RunScheduledRespawn(DateTime nowUtc, float nowTime)
    {
        if (nowTime < nextCheck) return;
        nextCheck = nowTime + Draw(ref checkStream, CheckMin, CheckMax) / 1000f;
        for (int i = timers.Count - 1; i >= 0 && live.Count < Cap; i--)
        {
            if (timers[i] > nowUtc) continue;
            timers.RemoveAt(i);
            live.Add(live.Count, kinds[0]);
            spawned.Add(this);
            sweep.Refresh(this);
        }
    }

    /// <summary>Takes the high half of a 128-bit product in two steps, since Mono has no such multiply.</summary>
    private static long Draw(ref ulong stream, int min, int max)
    {
        ulong bits = Mix(stream += 0x9E3779B97F4A7C15), width = (ulong)(max - min + 1);
        return min + (long)((bits >> 32) * width + ((uint)bits * width >> 32) >> 32);
    }

    private static ulong Mix(ulong value)
    {
        value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
        value = (value ^ value >> 27) * 0x94D049BB133111EB;
        return value ^ value >> 31;
    }
}
