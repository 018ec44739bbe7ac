// Runs the cases of Bench.cs and their batch forms, checks each against Nebula's checksum, and prints CSV.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

internal static class Program
{
    private static readonly Dictionary<string, ulong> NebulaChecksums = new()
    {
        ["yardstick"] = 0xbb742ca05493da5c,
        ["add"] = 0x44281a2259231135,
        ["move-flat"] = 0x9e10b319e3468b02,
        ["move-ship"] = 0x046b013d36e80a19,
        ["set-carrier"] = 0xe63f634739add26a,
        ["crowd-board"] = 0xf1d69a5e17a738f6,
        ["crowd-unboard"] = 0xc4775d56d6b3839d,
        ["chain-build"] = 0x5c667a1334d1174c,
        ["chain-move"] = 0x96ed6f4f3bba02ad,
        ["transition-flat"] = 0xe810f9b57ba1bd0e,
        ["transition-ship"] = 0xf8e87ced8aa73af5,
        ["region-scan"] = 0xceed1a3683c64449,
    };

    private static int Main(string[] args)
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        bool Chosen(string name) => args.Length == 0 || args.Any(name.Contains);
        var cases = new List<(string Name, string Subject, Delegate Prepare, ulong Checksum)>();
        foreach ((string name, Delegate prepare) in Original.Cases())
            if (Chosen(name)) cases.Add((name, "nearcast", prepare, NebulaChecksums[name]));
        foreach ((string name, Func<Work> prepare, Func<ulong> checksum) in Batches.Cases(NebulaChecksums))
            if (Chosen(name)) cases.Add((name, "nearcast", Original.Adapt(prepare), checksum()));
        foreach ((string name, Func<Work> prepare) in ManagedPeer.Cases())
            if (Chosen(name)) cases.Add((name, "managed", Original.Adapt(prepare), NebulaChecksums[name]));
        if (cases.Count == 0) return 0;

        // As in Bench.cs, the yardstick runs between all cases and keeps its best.
        Delegate lookups = Original.Yardstick();
        double yardstick = Measure("yardstick", lookups, NebulaChecksums["yardstick"], 1.5);
        foreach ((string name, string subject, Delegate prepare, ulong checksum) in cases.OrderBy(row => row.Name, StringComparer.Ordinal))
        {
            Print(name, subject, Measure(name, prepare, checksum, 1.5));
            yardstick = Math.Min(yardstick, Measure("yardstick", lookups, NebulaChecksums["yardstick"], 0));
        }
        Print("yardstick", "nearcast", yardstick);
        return 0;
    }

    private static double Measure(string name, Delegate prepare, ulong expected, double minSeconds)
    {
        (_, double nanoseconds, ulong checksum) = Original.Call<(string, double, ulong)>("Measure", name, prepare, minSeconds);
        return checksum == expected ? nanoseconds : throw new InvalidOperationException($"{name}: the checksum is {checksum:x16}, not {expected:x16}");
    }

    private static void Print(string name, string subject, double nanoseconds) =>
        Console.WriteLine($"{name},{subject}{(Type.GetType("Mono.Runtime") == null ? "" : "-mono")},1,{nanoseconds:F2}");
}
