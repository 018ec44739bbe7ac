using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;

namespace Nearcast.Tests
{
    public sealed class QueueTraceTests
    {
        public static IEnumerable<string> Files() => Trace.Files("spawn", "queue-*").Concat(Trace.Files("spawn", "configure-*"));

        [TestCaseSource(nameof(Files))]
        public void RespawnsAreTheRecordedOnes(string file) => Trace.Replay(file, () => new Player());

        private sealed class Player : ITracePlayer
        {
            private RespawnQueue queue = new(0);

            public void Dispose() => queue.Dispose();

            public string Play(string call, Words arguments)
            {
                try
                {
                    return Call(call, arguments) ?? "ok";
                }
                catch (Exception refusal) when (refusal is ArgumentException or KeyNotFoundException)
                {
                    return "error";
                }
            }

            private static TimeSpan Time(Words words) => new(words.I64());

            private static SpawnerSettings Settings(Words row)
            {
                (ulong id, int cap, int live) = (row.U64(), (int)row.I64(), (int)row.I64());
                return new SpawnerSettings(id, cap, Time(row), Time(row), Time(row), Time(row), live);
            }

            private string Call(string call, Words arguments)
            {
                switch (call)
                {
                    case "q.new":
                        var next = new RespawnQueue(arguments.U64(), Time(arguments));
                        queue.Dispose();
                        queue = next;
                        return null;
                    case "q.add": queue.AddBatch(arguments.Rows(Settings)); return null;
                    case "q.configure": queue.ConfigureBatch(arguments.Rows(Settings)); return null;
                    case "q.remove": queue.RemoveBatch(arguments.Rows(row => row.U64())); return null;
                    case "q.refuse": queue.RefuseBatch(arguments.Rows(row => new Respawn(row.U64(), row.More ? (int)row.I64() : 1))); return null;
                    case "q.despawned":
                        (ulong Id, TimeSpan Delay)[] deaths = arguments.Rows(row => (row.U64(), row.More ? Time(row) : RespawnQueue.DrawDelay));
                        BatchReport report = queue.DespawnedBatch(deaths.Select(death => death.Id).ToArray(), deaths.Select(death => death.Delay).ToArray());
                        return report.Skipped == 0 ? null : $"bad={report.Skipped} first={report.FirstRow}";
                    case "q.tick":
                        var due = queue.Tick(Time(arguments), arguments.More ? (int)Math.Min(arguments.I64(), RespawnQueue.NoBudget) : RespawnQueue.NoBudget);
                        return Trace.Join(" ", due.Select(respawn => $"{respawn.Id}:{respawn.Count}"));
                    case "q.query":
                        var timers = new List<TimeSpan>();
                        int live = queue.GetSpawner(arguments.U64(), out TimeSpan hold, timers).Live;
                        return $"{live} {hold.Ticks} {Trace.Join(",", timers.Select(timer => timer.Ticks))}";
                    default: throw new FormatException($"unknown call {call}");
                }
            }
        }
    }
}
