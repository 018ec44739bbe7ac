// Plays a World workload from C#, and prints the time of each tick. xtask/src/bench/ticks.rs describes the output.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.Linq;

internal static class Program
{
    private static int Main(string[] args)
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        if (args.Length != 3 || args[0] is not ("nearcast" or "managed"))
        {
            Console.Error.WriteLine("usage: WorldBench nearcast|managed WORKLOAD RUNS");
            return 1;
        }
        for (int runs = int.Parse(args[2], CultureInfo.InvariantCulture); runs > 0; runs--)
        {
            using ISubject subject = args[0] == "managed" ? new ManagedGrid() : new NearcastWorld();
            Run(args[1], subject);
        }
        return 0;
    }

    private static void Run(string workload, ISubject subject)
    {
        using var plan = new Plan(workload);
        Game.Fill(subject, plan);
        var times = new List<long>();
        GC.Collect();
        while (plan.Advance())
        {
            long start = Stopwatch.GetTimestamp();
            Game.Play(subject, plan);
            times.Add(Stopwatch.GetTimestamp() - start);
            subject.Tally(plan);
        }
        Console.WriteLine(string.Join(" ", times.Select(time => Math.Round(time * 1e9 / Stopwatch.Frequency))));
    }
}
