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
        public void AWholeFrame()
        {
            using var world = new World();
            WorldUpdates<Fields> updates = world.EnableUpdates<Fields>();
            (var positions, var touched, var acks) = (new Float3[Ids.Length], new Fields[Ids.Length], new UpdateAck[3]);
            touched.AsSpan().Fill(Fields.Health);
            world.AddEntities(Ids, positions);
            for (ulong observer = 1; observer <= 3; observer++)
            {
                world.AddObserver(observer);
                world.SetFocus(observer, Focus.At(0, 0, 0));
                updates.SetLink(observer, 100, 6);
            }
            int answered = 0, leaves = 0;
            AssertSteady(() =>
            {
                updates.Acknowledge(acks.AsSpan(0, answered));
                updates.Acknowledge(1, 1);
                updates.Touch(Ids, touched);
                updates.Touch(Ids[1], Fields.Position);
                positions[0].X = turn % 2 * 1000;
                world.SetPositions(Ids, positions);
                foreach (ObserverChange change in world.Tick())
                    for (int i = 0; i < change.Leaves.Count; i++) leaves += change.LeaveReason(i) == InterestReason.Far ? 1 : 0;
                answered = 0;
                foreach (ObserverUpdates<Fields> packet in updates.Read())
                {
                    foreach (EntityUpdate<Fields> update in packet.Updates) sum += update.Has(Fields.Health) ? (ulong)update.Fields : 0;
                    acks[answered++] = new UpdateAck(packet.Observer, packet.Tick, isLost: turn % 5 == 0);
                }
                sum += (ulong)updates.GetLinkStats(1).BytesUsed * (ulong)updates.Explain(1, Ids[1]).PendingFields;
            });
            Assert.AreEqual((3, 3 * 19), (answered, leaves));
        }

        [Test]
        public void TouchingFieldsOfAnotherWidth()
        {
            using var world = new World();
            WorldUpdates<NarrowFields> updates = world.EnableUpdates<NarrowFields>();
            var touched = new NarrowFields[Ids.Length];
            AssertSteady(() => sum += (ulong)updates.Touch(Ids, touched).Skipped);
        }

        [Test]
        public void ViewsAndSearches()
        {
            using var world = new World();
            world.AddEntities(Ids, new Float3[Ids.Length]);
            world.AddObserver(1);
            world.AddObserver(2);
            (var views, var searches, var overrides, var carriers) = (new ObserverView[2], new WorldSearch[2], new PairOverride[1], new ulong[Ids.Length]);
            AssertSteady(() =>
            {
                (views[0], views[1]) = (ObserverView.At(turn, 0, 0).WithScale(2), ObserverView.Following(Ids[0]).WithLayers(2).WithLimit(9));
                (searches[0], overrides[0]) = (new WorldSearch(default, 50), new PairOverride(2, Ids[0], OverrideRule.Never));
                world.SetViews(1, views);
                world.Unshare(2, 1);
                world.Share(2, 1);
                world.SetObserverGroups(2, Ids);
                world.SetObserverCap(2, (uint)turn);
                world.SetOverrides(overrides);
                world.SetCarriers(Ids, carriers);
                world.Tick();
                foreach (IdGroup found in world.FindEntitiesBatch(searches)) sum += (ulong)found.Ids.Count;
                foreach (IdGroup found in world.FindObserversBatch(searches)) sum += (ulong)found.Ids.Count;
                sum += world.FindEntities(searches[0])[0] + world.FindObservers(searches[0])[0] + (world.TryGetObserver(2, out ObserverInfo info) ? info.Cap : 0);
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
