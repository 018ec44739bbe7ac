// Prints the nanoseconds that one lookup takes in a Dictionary<ulong, ulong> of 100,000 random keys.
// The peers' figures were recorded beside these two loops, so neither may change.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.Linq;

internal static class Yardstick
{
    private const int Keys = 100_000;
    private const int MinRounds = 50;
    private const double MinSeconds = 1.5; // long enough for a tiered JIT to finish

    private static int Main(string[] args)
    {
        double? best = args.FirstOrDefault() switch
        {
            "shuffled" => Shuffled(),
            "strided" => Strided(),
            _ => null,
        };
        Console.WriteLine(best?.ToString("F3", CultureInfo.InvariantCulture) ?? "usage: Yardstick shuffled|strided");
        return best.HasValue ? 0 : 1;
    }

    /// <summary>Each round fills a new table and times five passes over it, in random order.</summary>
    private static double Shuffled() => Best(() =>
    {
        ulong[] keys = Enumerable.Range(1, Keys).Select(i => Random(0, i)).ToArray();
        Dictionary<ulong, ulong> table = Fill(keys);
        for (int i = keys.Length - 1; i > 0; i--)
        {
            int j = (int)(Random(1, i) % (ulong)(i + 1));
            (keys[i], keys[j]) = (keys[j], keys[i]);
        }
        GC.Collect();
        return TimeLookups(table, keys, passes: 5);
    });

    /// <summary>Each round times one pass over the same table, 7,919 keys apart.</summary>
    private static double Strided()
    {
        ulong[] keys = Enumerable.Range(1, Keys).Select(i => SplitMix(1 + (ulong)i * 0x9E3779B97F4A7C15)).ToArray();
        Dictionary<ulong, ulong> table = Fill(keys);
        ulong[] order = Enumerable.Range(0, Keys).Select(j => keys[(long)j * 7919 % Keys]).ToArray();
        return Best(() => TimeLookups(table, order, passes: 1));
    }

    private static Dictionary<ulong, ulong> Fill(ulong[] keys)
    {
        var table = new Dictionary<ulong, ulong>();
        foreach (ulong key in keys) table[key] = key >> 8;
        return table;
    }

    private static double Best(Func<double> round)
    {
        double best = double.MaxValue;
        var total = Stopwatch.StartNew();
        for (int n = 0; n < MinRounds || total.Elapsed.TotalSeconds < MinSeconds; n++) best = Math.Min(best, round());
        return best;
    }

    private static double TimeLookups(Dictionary<ulong, ulong> table, ulong[] keys, int passes)
    {
        long start = Stopwatch.GetTimestamp();
        ulong sum = 0;
        for (int pass = 0; pass < passes; pass++)
            foreach (ulong key in keys)
                if (table.TryGetValue(key, out ulong value)) sum += value;
        double nanoseconds = (Stopwatch.GetTimestamp() - start) * 1e9 / Stopwatch.Frequency;
        return sum != 0 ? nanoseconds / (passes * keys.Length) : throw new InvalidOperationException("no key was found");
    }

    private static ulong Random(int stream, int i)
    {
        ulong value = ((ulong)stream << 32 | (uint)i) * 0x9E3779B97F4A7C15;
        value = (value ^ value >> 32) * 0xD6E8FEB86659FD93;
        return value ^ value >> 32;
    }

    private static ulong SplitMix(ulong value)
    {
        value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
        value = (value ^ value >> 27) * 0x94D049BB133111EB;
        return value ^ value >> 31;
    }
}
