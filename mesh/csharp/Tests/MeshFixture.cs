using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Threading;
using NUnit.Framework;

namespace Nearcast.Tests
{
    /// <summary>A mesh of two zones, on the broker that <c>cargo xtask test mesh-csharp</c> starts.</summary>
    public abstract class MeshFixture
    {
        protected const ulong Player = 1, Ship = 8, Sailor = 9, Parrot = 10;

        protected MeshOptions Options { get; private set; }

        protected Worker Worker { get; private set; }

        protected Gateway Gateway { get; private set; }

        protected WorkerEvents Events { get; private set; }

        /// <summary>All that the player has been told, with each entity as it was then.</summary>
        protected List<(PlayerEvent News, Double3 Position, byte[] State)> Told { get; } = new();

        protected List<GainedZone> Zones { get; } = new();

        [SetUp]
        public void Connect()
        {
            Options = NewOptions("csharp-" + Guid.NewGuid().ToString("N"));
            Worker = new Worker(Options);
            Gateway = new Gateway(Options);
            Gateway.AddPlayer(Player);
        }

        [TearDown]
        public void Disconnect()
        {
            Worker?.Dispose();
            Gateway?.Dispose();
            Assert.AreEqual(0, MeshLibrary.LiveNodeCount);
        }

        protected static string Setting(string name) =>
            Environment.GetEnvironmentVariable(name) ?? throw new InvalidOperationException($"{name} is not set. Run: cargo xtask test mesh-csharp");

        /// <summary>The lease is long enough for a busy machine.</summary>
        protected static MeshOptions NewOptions(string name) => new()
        {
            Name = name,
            Servers = Setting("NATS_URL"),
            User = Setting("NATS_USER"),
            Password = Setting("NATS_PASSWORD"),
            TlsCaFile = Setting("NATS_CA"),
            TlsCertificateFile = Setting("NATS_CERT"),
            TlsKeyFile = Setting("NATS_KEY"),
            Origin = (0, 0),
            Columns = 2,
            Rows = 1,
            Lease = TimeSpan.FromSeconds(10),
        };

        protected void TickUntil(Func<bool> holds)
        {
            var waited = Stopwatch.StartNew();
            do
            {
                if (waited.Elapsed.TotalSeconds > 60) Assert.Fail("It did not come about. The log:\n" + MeshLibrary.TakeLog());
                Thread.Sleep(5);
                Events = Worker.Tick();
                Zones.RemoveAll(zone => Events.ZonesLost.Contains(zone.Zone));
                Zones.AddRange(Events.ZonesGained);
                foreach (PlayerEvent news in Gateway.Tick())
                {
                    MeshEntity entity = news.Kind == PlayerEventKind.Leave ? default : Gateway.EntityOf(news);
                    Told.Add((news, entity.Position, entity.State.ToArray()));
                }
            }
            while (!holds());
        }

        protected void WaitUntilPlayerHolds(params ulong[] ids) => TickUntil(() => new HashSet<ulong>(Gateway.Held(Player)).SetEquals(ids));

        protected void ShowShipToPlayer()
        {
            TickUntil(() => Zones.Count == 2);
            Worker.AddEntity(Ship, new Double3(110, 0, 100), new byte[] { 1, 2, 3 });
            Gateway.SetFocus(Player, Focus.At(100, 0, 100));
            WaitUntilPlayerHolds(Ship);
        }
    }
}
