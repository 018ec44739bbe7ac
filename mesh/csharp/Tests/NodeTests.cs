// Expected arrays are written in place.
#pragma warning disable CA1861
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading;
using NUnit.Framework;

namespace Nearcast.Tests
{
    [TestFixture]
    public class NodeTests : MeshFixture
    {
        [Test]
        public void APlayerIsToldOfEachChange()
        {
            ShowShipToPlayer();
            Assert.AreEqual(PlayerEventKind.Enter, Told.Single().News.Kind);
            CollectionAssert.AreEqual(new byte[] { 1, 2, 3 }, Told[0].State);

            Worker.SetPositions(new[] { Ship }, new[] { new Float3(120, 0, 101) });
            TickUntil(() => Told.Count == 2);
            Assert.AreEqual((MeshFields.Position, 120.0, 101.0), (Told[1].News.Fields, Told[1].Position.X, Told[1].Position.Z));

            Assert.IsTrue(Worker.SetState(Ship, new byte[100_000]));
            TickUntil(() => Told.Count == 3);
            Assert.AreEqual((MeshFields.State, 100_000), (Told[2].News.Fields, Told[2].State.Length));

            Worker.AddEntity(Sailor, new Double3(100, 0, 100));
            WaitUntilPlayerHolds(Ship, Sailor);
            Worker.SetCarrier(Sailor, Ship);
            TickUntil(() => Told.Last().News.Fields.HasFlag(MeshFields.Carrier));

            Worker.RemoveEntity(Sailor);
            WaitUntilPlayerHolds(Ship);
            Assert.AreEqual(InterestReason.Removed, Told.Last().News.Reason);
            Assert.Throws<ArgumentException>(() => Gateway.EntityOf(Told.Last().News));
        }

        [Test]
        public void EventsComeByPlayerWhetherItHasEntersUpdatesOrBoth()
        {
            ShowShipToPlayer();
            foreach (ulong player in new ulong[] { 2, 3, 4, 5 }) Gateway.AddPlayer(player);
            foreach (ulong player in new ulong[] { 3, 5 }) Gateway.SetFocus(player, Focus.At(100, 0, 100));
            foreach (ulong player in new ulong[] { 2, 4 }) Gateway.SetFocus(player, Focus.At(300, 0, 100));
            Gateway.SetPlayerLayers(3, 3);
            TickUntil(() => Gateway.Held(5).Count == 1);
            Told.Clear();

            Worker.SetPositions(new[] { Ship }, new[] { new Double3(200, 0, 100) });
            Worker.AddEntity(Sailor, new Double3(100, 0, 100), options: new EntityOptions { Layers = 2 });
            TickUntil(() => Told.Count > 0);
            string[] expected = { "1 Update 8", "2 Enter 8", "3 Enter 9", "3 Update 8", "4 Enter 8", "5 Update 8" };
            CollectionAssert.AreEqual(expected, Told.Select(told => $"{told.News.Player} {told.News.Kind} {told.News.Entity}"));
        }

        [Test]
        public void WhoMaySeeAnEntityCrossesTheMesh()
        {
            ShowShipToPlayer();
            var secret = new EntityOptions { Scope = 5, Layers = 2, RequiredLayers = 4, Group = 6, Radius = 50, Owner = 77, Reach = Reach.Scope };
            Worker.SetEntityOptions(Ship, secret);
            Assert.AreEqual(secret, Worker.GetEntityOptions(Ship));
            WaitUntilPlayerHolds();

            Gateway.SetPlayerScope(Player, 5);
            Gateway.SetPlayerLayers(Player, 6);
            TickUntil(() => Gateway.TryGetEntity(Ship, out MeshEntity copy) && copy.Scope == 5);
            Assert.AreEqual(0, Gateway.Held(Player).Count);
            Gateway.SetPlayerGroups(Player, new ulong[] { 6 });
            WaitUntilPlayerHolds(Ship);
        }

        [Test]
        public void ABudgetSpreadsWhatAPlayerIsSentAgain()
        {
            ShowShipToPlayer();
            Worker.AddEntity(Sailor, new Double3(300, 0, 100));
            Gateway.SetFoci(Player, new[] { Focus.At(100, 0, 100), Focus.At(300, 0, 100) });
            WaitUntilPlayerHolds(Ship, Sailor);
            Gateway.SetPlayerBudget(Player, 1);
            Gateway.Resync(Player);
            Assert.AreEqual((1, 1, 0), (Gateway.Tick().Count, Gateway.Tick().Count, Gateway.Tick().Count));
            Gateway.RemovePlayer(Player);
            Assert.Throws<KeyNotFoundException>(() => Gateway.Held(Player));
        }

        [Test]
        public void ALostUpdateIsListedAgainAtItsTiersPace()
        {
            ShowShipToPlayer();
            Gateway.SetTiers(new[] { new UpdateTier(500, 4) });
            Gateway.SetPlayerLink(Player, uint.MaxValue, ackTicks: 1000);
            Worker.SetStates<int>(new[] { Ship }, new[] { 0x01010101 });
            TickUntil(() => Told.Count == 2);
            long first = Gateway.TickNumber;
            Assert.IsFalse(Gateway.Acknowledge(Player, first + 1));
            Assert.IsTrue(Gateway.Acknowledge(Player, first, isLost: true));
            TickUntil(() => Told.Count == 3);
            CollectionAssert.AreEqual(new byte[] { 1, 1, 1, 1 }, Told[2].State);
            Assert.AreEqual(first + 4, Gateway.TickNumber);
        }

        [Test]
        public void APlayersMessageReachesTheWorker()
        {
            ShowShipToPlayer();
            Assert.IsFalse(Gateway.Send(Player, Sailor, new byte[] { 9 }));
            Assert.IsTrue(Gateway.Send(Player, Ship, new byte[] { 4, 5 }));
            TickUntil(() => Events.Messages.Count > 0);
            Assert.AreEqual((Player, Ship), (Events.Messages[0].Player, Events.Messages[0].Entity));
            CollectionAssert.AreEqual(new byte[] { 4, 5 }, Events.Messages[0].Bytes);

            Gateway.SendAt(Player, new Double3(700, 0, 100), new byte[] { 6 });
            TickUntil(() => Events.Messages.Count > 0);
            Assert.AreEqual((0UL, (byte)6), (Events.Messages[0].Entity, Events.Messages[0].Bytes.Single()));
        }

        [Test]
        public void ABatchSkipsItsBadRows()
        {
            ShowShipToPlayer();
            BatchReport report = Worker.SetStates(new[] { Sailor, Ship }, new byte[] { 7, 8, 9 }, new[] { 1, 2 });
            Assert.AreEqual((1, 0, NearcastStatus.UnknownId), (report.Skipped, report.FirstRow, report.FirstStatus));
            Assert.IsTrue(Worker.TryGetEntity(Ship, out MeshEntity ship));
            CollectionAssert.AreEqual(new byte[] { 8, 9 }, ship.State);
            Assert.IsFalse(Worker.SetState(Sailor, default));
            Assert.Throws<ArgumentException>(() => Worker.SetStates(new[] { Ship }, new byte[1], new[] { -1 }));
            Assert.Throws<ArgumentException>(() => Worker.SetPositions(new[] { Ship }, new Double3[2]));
            CollectionAssert.AreEqual(new[] { Ship }, Worker.GetEntities());
        }

        [Test]
        public void WhatAWorkerDidIsStoredBeforeItHasLeft()
        {
            ShowShipToPlayer();
            Assert.IsTrue(Zones.All(zone => zone.IsNew && zone.Min == (512.0 * zone.Zone, 0) && zone.Max.Z == 512));
            long now = Events.Tick;
            TickUntil(() => Worker.StoredTick >= now);
            Assert.IsTrue(Worker.HoldsLease && Worker.Stats.IsConnected && Worker.Stats.BytesStored > 0);
            Assert.IsTrue(Worker.Stats.BytesSent > 0 && Gateway.Stats.BytesReceived > 0 && Gateway.Stats.Entities == 1);
            StringAssert.Contains("role=\"gateway\"", Gateway.GetMetrics());
            StringAssert.Contains("role=\"worker\"", Worker.GetMetrics());
            Worker.Leave();
            TickUntil(() => Worker.HasLeft);
            Worker.Close(TimeSpan.FromSeconds(30));
            Assert.Throws<ObjectDisposedException>(() => Worker.Tick());
            StringAssert.Contains("INFO", MeshLibrary.TakeLog());
        }

        [Test]
        public void ASteadyTickAllocatesNothing()
        {
            ShowShipToPlayer();
            ulong[] ids = { Ship };
            var positions = new[] { new Double3(100, 0, 100) };
            var (states, order) = (new int[1], new byte[4]);
            var (updates, messages) = (0, 0);
            void Tick()
            {
                Thread.Sleep(10);
                positions[0].X = 100 + ++states[0] % 20;
                Worker.SetPositions(ids, positions);
                Worker.SetStates<int>(ids, states);
                foreach (PlayerMessage message in Worker.Tick().Messages) messages += message.Bytes.Count;
                foreach (PlayerEvent news in Gateway.Tick()) updates += Gateway.EntityOf(news).State.Count;
                Gateway.Send(Player, Ship, order);
                Worker.TryGetEntity(Ship, out _);
                _ = Worker.Stats.Entities + Gateway.Held(Player).Count;
            }

            // On a busy machine a burst of messages can grow a buffer, so make room for one first.
            for (int i = 0; i < 200; i++) Gateway.Send(Player, Ship, order);
            TickUntil(() => Events.Messages.Count > 50);
            Assert.AreEqual(0, Memory.AllocatedBy(Tick));
            Assert.IsTrue(updates > 0 && messages > 0);
        }

        [Test]
        public void AForgottenNodeIsFreed()
        {
            Memory.OffStack(() => Assert.IsNotNull(new Gateway(Options)));
            Assert.IsTrue(Memory.CollectUntil(() => MeshLibrary.LiveNodeCount == 2));
        }

        [Test]
        public void AWrongUrlOrCredentialIsNamed()
        {
            T Refusal<T>(Action<MeshOptions> spoil, string words) where T : Exception
            {
                MeshOptions options = NewOptions(Options.Name);
                spoil(options);
                T refusal = Assert.Throws<T>(() => new Worker(options).Dispose());
                StringAssert.Contains(words, refusal.Message);
                StringAssert.DoesNotContain(options.Password, refusal.Message);
                return refusal;
            }

            string stranger = Path.Combine(Path.GetDirectoryName(Setting("NATS_CA")), "stranger.pem");
            Assert.AreEqual(MeshError.Denied, Refusal<MeshException>(options => options.Password = "pässword", "credentials").Error);
            Assert.AreEqual(MeshError.Mismatch, Refusal<MeshException>(options => options.ZoneSize = 900, "900").Error);
            Assert.AreEqual(MeshError.Unreachable, Refusal<MeshException>(options => options.TlsCaFile = stranger, "certificate").Error);
            Refusal<ArgumentException>(options => options.Servers = "nats://127.0.0.1:port", "`servers`");
            Refusal<ArgumentException>(options => options.TlsKeyFile = "absent-é.key", "absent-é.key");
            Refusal<ArgumentException>(options => options.User = "a\0b", "0 character");
        }
    }
}
