// Times a sweep on the workloads of benches/spawn, by the same method.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;

internal static class Program
{
    private const int Spawners = 100_000, TimedFrames = 1800, MinRuns = 3, MinMilliseconds = 1500;

    private static readonly string Subject = Type.GetType("Mono.Runtime") == null ? Sweep.SubjectOnDotnet : Sweep.SubjectOnMono;

    private static readonly (string Name, int Active, int DelayMin, int DelayMax, int UntimedFrames, int Respawns)[] Workloads =
    {
        ("wait-10", Spawners / 10, 3_600_000, 3_600_000, 600, 0),
        ("wait-100", Spawners, 3_600_000, 3_600_000, 600, 0),
        ("churn-10", Spawners / 10, 30_000, 60_000, 7200, 6267),
        ("churn-100", Spawners, 30_000, 60_000, 7200, 62_832),
    };

    private static int Main(string[] args)
    {
        foreach (var work in Workloads.Where(work => args.Length == 0 || args.Any(work.Name.Contains)))
        {
            double[] best = Enumerable.Repeat(double.MaxValue, TimedFrames).ToArray();
            var total = Stopwatch.StartNew();
            for (int run = 0; run < MinRuns || total.ElapsedMilliseconds < MinMilliseconds; run++)
            {
                int respawns = Run(work.Active, work.DelayMin, work.DelayMax, work.UntimedFrames, best);
                if (respawns == work.Respawns) continue;
                Console.Error.WriteLine($"{work.Name}: {respawns} respawns, but there should be {work.Respawns}");
                return 1;
            }
            Console.WriteLine(FormattableString.Invariant($"{work.Name},{Subject},1,{best.Average():F2},{work.Respawns} respawns"));
        }
        return 0;
    }

    /// <summary>Lowers each timed frame's best time, and returns the respawns in those frames.</summary>
    private static int Run(int active, int delayMin, int delayMax, int untimedFrames, double[] best)
    {
        var sweep = new Sweep();
        var spawned = new List<Spawner>();
        Spawner[] spawners = Enumerable.Range(0, Spawners).Select(id => new Spawner((ulong)id, sweep, spawned)).ToArray();
        for (long n = 0; n < active; n++) spawners[n * 7919 % Spawners].Die(DateTime.UnixEpoch, delayMin, delayMax);
        GC.Collect();

        int respawns = 0;
        for (int frame = 1; frame <= untimedFrames + TimedFrames; frame++)
        {
            long start = Stopwatch.GetTimestamp(), milliseconds = frame * 1000L / 60;
            DateTime now = DateTime.UnixEpoch.AddTicks(milliseconds * TimeSpan.TicksPerMillisecond);
            spawned.Clear();
            sweep.Tick(now, milliseconds / 1000f);
            foreach (Spawner spawner in spawned) spawner.Die(now, delayMin, delayMax);
            double nanoseconds = (Stopwatch.GetTimestamp() - start) * 1e9 / Stopwatch.Frequency;

            int timed = frame - untimedFrames - 1;
            if (timed < 0) continue;
            best[timed] = Math.Min(best[timed], nanoseconds);
            respawns += spawned.Count;
        }
        GC.KeepAlive(spawners);
        return respawns;
    }
}
