// Plays a World workload from C#, and prints the time of each tick. xtask/src/bench/ticks.rs describes the output.
using System;
using System.Diagnostics;
using System.Globalization;
using System.Linq;

internal static class Program
{
    private const int Ticks = 100;

    private static int Main(string[] args)
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        if (args.Length != 3 || args[0] is not ("nearcast" or "managed"))
        {
            Console.Error.WriteLine("usage: WorldBench nearcast|managed WORKLOAD RUNS");
            return 1;
        }
        var shape = new Shape(args[1]);
        for (int runs = int.Parse(args[2], CultureInfo.InvariantCulture); runs > 0; runs--)
        {
            using ISubject subject = args[0] == "managed" ? new ManagedGrid() : new NearcastWorld();
            Run(shape, subject);
        }
        return 0;
    }

    private static void Run(Shape shape, ISubject subject)
    {
        var game = new Game(shape, subject);
        var sums = new Checksums();
        var times = new long[Ticks];
        GC.Collect();
        for (int tick = 1; tick <= Ticks; tick++)
        {
            game.Plan(tick);
            long start = Stopwatch.GetTimestamp();
            game.Play();
            times[tick - 1] = Stopwatch.GetTimestamp() - start;
            subject.Tally(tick, sums);
        }
        if (!sums.Values.SequenceEqual(shape.Expected))
            throw new InvalidOperationException($"The checksums are {string.Join(", ", sums.Values)}, not {string.Join(", ", shape.Expected)}.");
        Console.WriteLine(string.Join(" ", times.Select(time => Math.Round(time * 1e9 / Stopwatch.Frequency))));
    }
}
