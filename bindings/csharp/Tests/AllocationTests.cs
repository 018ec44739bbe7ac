using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;

namespace Nearcast.Tests
{
    /// <summary>A steady-state tick allocates no managed memory.</summary>
    public sealed class AllocationTests : PublishingFixture
    {
        private static readonly ulong[] Ids = Enumerable.Range(100, 500).Select(id => (ulong)id).ToArray();

        private object kept;
        private ulong turn, sum;

        [Test]
        public void TheMeasureSeesOneSmallObject() => Assert.Greater(Memory.AllocatedBy(() => kept = new[] { kept == null }), 0);

        [Test]
        public void ChangingAndScanningTheIndex()
        {
            var grid = new InterestGrid(64);
            var list = new List<ulong>();
            AssertSteady(() =>
            {
                foreach (ulong id in Ids) Index.Add(id, (id + turn) % 20, "item");
                Index.Move(Ship, Harbour + turn % 2);
                Index.SetCarrier(Ids[0], Ship);
                Index.SetValue(Cat, "cat");
                list.Clear();
                grid.CollectDisc(0, 0, 0, 1000, list);
                Index.CollectCarried(Ship, list);
                foreach (ulong region in list)
                    foreach (var entry in Index.Region(region)) sum += entry.Id;
                foreach (ulong region in Index.Regions) sum += Index.Region(region)[0].Id + grid.RegionOf(region, 0, 0);
                Publisher.BuildGroups(Index);
                foreach (RegionPublisher.Group group in Publisher.Groups) sum += group.Mask;
                foreach (ulong id in Ids) Index.Remove(id);
            });
        }

        [Test]
        public void BatchesAndPublishing()
        {
            ulong[] regions = new ulong[Ids.Length];
            string[] values = new string[Ids.Length];
            var links = new CarrierLink[Ids.Length];
            var entries = new InterestIndex<string>.Entry[Ids.Length + 2];
            InterestChange<string>[] changes = { InterestChange<string>.Add(Gull, Sea, "gull"), InterestChange<string>.Move(Cat, Sea), InterestChange<string>.Remove(Gull) };
            AssertSteady(() =>
            {
                regions.AsSpan().Fill(Harbour);
                Index.AddBatch(Ids, regions, values);
                Index.MoveBatch(Ids, regions);
                regions.AsSpan().Fill(Sea);
                Publisher.MoveAndPublish(Index, Ids, regions);
                foreach (GatewayNotice notice in Publisher.Spawns) sum += notice.Id;
                Publisher.Publish<string>(Index, changes);
                Index.TryReadRegions(regions.AsSpan(0, 1), entries, out _);
                Index.SetCarrierBatch(Ids, regions, links);
                Index.RemoveBatch(Ids);
            });
        }

        [Test]
        public void AddingAndRemovingEntitiesInBatches()
        {
            using var world = new World();
            (var positions, var options) = (new Float3[Ids.Length], new EntityOptions[Ids.Length]);
            AssertSteady(() =>
            {
                world.AddEntities(Ids, positions, options);
                world.RemoveEntities(Ids);
                world.AddEntities(Ids, positions);
                sum += (ulong)world.Stats.Entities;
                world.RemoveEntities(Ids);
                world.Tick();
            });
        }

        [Test]
        public void TransitionsAndSubscriptions()
        {
            using var transition = new CarriedTransition();
            using var handover = new HandoverScope();
            using var receiver = new RegionSubscriptionReceiver();
            receiver.Changed += changed => Publisher.ApplyChanges(2, changed);
            InterestSubscribeMsg[] messages = { Snapshot(1, Harbour), Snapshot(2, Sea) };
            Func<ulong, ulong> reach = id => id;
            AssertSteady(() =>
            {
                using HandoverScope.Frame frame = handover.Begin();
                transition.Capture(Index, Ship, Publisher, null, reach);
                Index.Move(Ship, Harbour + turn % 2);
                transition.Resolve(Index, Publisher, null, handover);
                receiver.Apply(messages[turn % 2], out _);
                foreach (ulong region in receiver) sum += region + transition[0].After;
                foreach (ulong region in receiver.Added) sum += region + RegionSubscription.Hash(messages[0].Add);
            });
        }

        [Test]
        public void SpawningAndOwners()
        {
            using var queue = new RespawnQueue(0);
            using var system = new FindOwnersSystem();
            queue.AddBatch(Ids.Select(id => new SpawnerSettings(id, 1, default, default)).ToArray());
            (var owners, var parts, var results) = (new[] { OwnerCandidate.FromCurve(1, 0, default, default) }, new OwnerDefinition[9], new OwnerResult[9]);
            var spawner = new BusySpawner();
            AssertSteady(() =>
            {
                foreach (Respawn due in queue.Tick(new TimeSpan((long)turn))) sum += queue.Despawned(due.Id) ? 1u : 0;
                system.Update(owners, parts, results);
                spawner.IsBusy = true;
                ObjectSpawnerScheduler.Refresh(spawner);
                spawner.IsBusy = false;
                ObjectSpawnerScheduler.Tick(default);
            });
        }

        private void AssertSteady(Action tick)
        {
            sum = 0;
            Assert.AreEqual(0, Memory.AllocatedBy(() =>
            {
                turn++;
                tick();
            }));
            Assert.AreNotEqual(0, sum);
        }
    }
}
