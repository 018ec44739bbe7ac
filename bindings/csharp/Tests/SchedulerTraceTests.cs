using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;

namespace Nearcast.Tests
{
    public sealed class SchedulerTraceTests
    {
        public static IEnumerable<string> Files() => Trace.Files("spawn", "mirror-*").Concat(Trace.Files("spawn", "throws-*"));

        [TestCaseSource(nameof(Files))]
        public void VisitsComeInTheRecordedOrder(string file) => Trace.Replay(file, () => new Player());

        private sealed class Player : ITracePlayer
        {
            private readonly Dictionary<ulong, Spawner> spawners = new();
            private readonly List<ulong> visits = new();

            public void Dispose() => ObjectSpawnerScheduler.Clear();

            public string Play(string call, Words arguments)
            {
                switch (call)
                {
                    case "tick": return string.Join(" ", Enumerable.Range(0, (int)arguments.I64()).Select(_ => Tick()));
                    case "member": return Find(arguments.U64()).SchedulerIndex == ObjectSpawnerScheduler.NotActive ? "0" : "1";
                    case "count": break;
                    case "clear":
                        ObjectSpawnerScheduler.Clear();
                        break;
                    case "once" or "always":
                        Spawner[] scripted = Named(arguments.Next()).ToArray();
                        var script = new List<string>();
                        while (arguments.More) script.Add(arguments.Next());
                        foreach (Spawner spawner in scripted) (call == "once" ? ref spawner.Once : ref spawner.Always) = script;
                        return null;
                    default:
                        foreach (Spawner spawner in Named(arguments.Next())) Act(call, spawner);
                        if (call is "busy" or "idle") return null;
                        break;
                }
                return $"{ObjectSpawnerScheduler.ActiveCount}";
            }

            public void Visit(Spawner spawner)
            {
                visits.Add(spawner.Id);
                List<string> script = spawner.Once ?? spawner.Always ?? new List<string>();
                spawner.Once = null;
                foreach (Words action in script.Select(text => new Words(text, ':'))) Act(action.Next(), action.More ? Find(action.U64()) : spawner);
            }

            private static void Act(string action, Spawner spawner)
            {
                if (action is "busy" or "join" or "idle" or "leave") spawner.IsBusy = action is "busy" or "join";
                if (action is "refresh" or "join" or "leave") ObjectSpawnerScheduler.Refresh(spawner);
                else if (action == "unregister") ObjectSpawnerScheduler.Unregister(spawner);
                else if (action == "clear") ObjectSpawnerScheduler.Clear();
                else if (action == "tick") ObjectSpawnerScheduler.Tick(default, 0);
                else if (action == "throw") throw new InvalidOperationException("scripted");
                else if (action is not ("busy" or "idle")) throw new FormatException($"unknown action {action}");
            }

            private string Tick()
            {
                visits.Clear();
                try
                {
                    ObjectSpawnerScheduler.Tick(default, 0);
                    return Trace.Join(",", visits);
                }
                catch (InvalidOperationException)
                {
                    return Trace.Join(",", visits) + "!";
                }
            }

            private Spawner Find(ulong id) => spawners.TryGetValue(id, out Spawner found) ? found : spawners[id] = new Spawner { Id = id, Player = this };

            private IEnumerable<Spawner> Named(string list)
            {
                foreach (Words range in list.Split(',').Where(item => item != "-").Select(item => new Words(item, '.')))
                {
                    ulong first = range.U64(), count = range.More ? range.U64() - first + 1 : 1;
                    for (ulong i = 0; i < count; i++) yield return Find(first + i);
                }
            }
        }

        private sealed class Spawner : IObjectSpawner
        {
            public ulong Id;
            public Player Player;
            public bool IsBusy;
            public List<string> Once, Always;

            public int SchedulerIndex { get; set; } = ObjectSpawnerScheduler.NotActive;

            public bool HasRespawnWork() => IsBusy;

            public void RunScheduledRespawn(DateTime nowUtc, float nowTime) => Player.Visit(this);
        }
    }
}
