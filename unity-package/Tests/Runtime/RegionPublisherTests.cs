using System;
using System.Linq;
using NUnit.Framework;
using Change = Nearcast.InterestChange<string>;

namespace Nearcast.Tests
{
    public sealed class RegionPublisherTests : PublishingFixture
    {
        private string Sent => string.Join(" ", Publisher.Spawns.Select(n => $"+{n.Id}:{n.Gateways}").Concat(Publisher.Forgets.Select(n => $"-{n.Id}:{n.Gateways}")));

        [Test]
        public void MasksFollowSubscriptions()
        {
            Publisher.Subscribe(RegionPublisher.MaxGateways, Sea);
            Assert.AreEqual((3UL, 2, 2UL), (Publisher.LinkedMask, Publisher.SubscribedRegions, Publisher.MaskOf(Sea)));
            Assert.AreEqual((2UL, 1UL), (Publisher.SpawnBits(Harbour, Sea), Publisher.ForgetBits(Harbour, Sea)));
            Publisher.Unsubscribe(0, Harbour);
            Publisher.RemoveGateway(1);
            Assert.AreEqual((1UL, 0), (Publisher.LinkedMask, Publisher.SubscribedRegions));
        }

        [Test]
        public void GroupsLastUntilTheNextBuildOrClear()
        {
            Index.Add(Gull, 99, "gull");
            Publisher.BuildGroups(Index);
            Index.Clear();
            RegionPublisher.Group group = Publisher.Groups[0];
            Assert.AreEqual((1, 1UL, 2, Harbour), (Publisher.Groups.Count, group.Mask, group.EntityCount, group.Regions.Single()));
            Assert.AreEqual((2L, 3L), (Publisher.FilteredEntities, Publisher.TotalEntities));
            Publisher.Clear();
            Assert.IsEmpty(Publisher.Groups);
            Publisher.BuildGroups<int>(null);
            Assert.AreEqual(0, Publisher.TotalEntities);
        }

        [Test]
        public void ACarrierArrivesFirstAndLeavesLast()
        {
            BatchReport report = Publisher.MoveAndPublish(Index, new[] { Gull, Ship }, new[] { Sea, Sea });
            Assert.AreEqual("+1:2 +2:2 -2:1 -1:1", Sent);
            Assert.AreEqual((1, NearcastStatus.UnknownId), (report.Skipped, report.FirstStatus));
            StringAssert.Contains("ids", NearcastLibrary.LastError);
        }

        [Test]
        public void AStickyGatewayNeedsNoMessage()
        {
            Publisher.SetEntityMask(Cat, EntityMask.Sticky, 1);
            Assert.AreEqual((1UL, 0UL), (Publisher.GetEntityMask(Cat, EntityMask.Sticky), Publisher.GetEntityMask(Cat, EntityMask.Reach)));
            Publisher.MoveAndPublish(Index, new[] { Ship }, new[] { Sea });
            Assert.AreEqual("+1:2 +2:2", Sent);
        }

        [Test]
        public void AStoredMaskCountsForTheWholeShip()
        {
            Publisher.Publish<string>(Index, new[] { Change.SetEntityMask(Cat, EntityMask.Sticky, 4) });
            Assert.AreEqual("+1:4 +2:4", Sent);
            Publisher.Publish<string>(Index, new[] { Change.AddWide(Ship, "ship"), Change.SetEntityMask(Ship, EntityMask.Wide, 8) });
            Assert.AreEqual("+1:8 +2:8 -2:1 -1:1", Sent);
        }

        [Test]
        public void AnIdThatComesBackInOneBatchIsSpawnedAgain()
        {
            Publisher.Publish<string>(Index, new[] { Change.Remove(Ship), Change.Add(Ship, Harbour, "raft") });
            Assert.AreEqual("+1:1", Sent);
        }

        [Test]
        public void Gateway64IsRefusedByTheCallsThatPublish()
        {
            using var receiver = new RegionSubscriptionReceiver();
            TestDelegate[] calls =
            {
                () => Publisher.Publish<string>(Index, new[] { Change.AddGateway(64) }),
                () => Publisher.Publish<string>(Index, new[] { Change.Subscribe(64, Sea) }),
                () => Publisher.AddGatewayAndPublish(Index, 64, receiver),
                () => Publisher.ApplyChangesAndPublish(Index, 64, receiver),
            };
            foreach (TestDelegate call in calls) StringAssert.Contains("(64)", Assert.Throws<ArgumentException>(call).Message);
        }

        [Test]
        public void OneApplyCatchesUpWithSeveralCommitsOrAReset()
        {
            using var receiver = new RegionSubscriptionReceiver();
            receiver.Apply(Snapshot(1, 1), out _);
            Publisher.ApplyChangesAndPublish(Index, 2, receiver);
            receiver.Apply(Snapshot(2, 2), out _);
            receiver.Apply(Snapshot(3, 2, 3), out _);
            Publisher.ApplyChangesAndPublish(Index, 2, receiver);
            Assert.AreEqual((0UL, 4UL, 4UL), (Publisher.MaskOf(1), Publisher.MaskOf(2), Publisher.MaskOf(3)));
            receiver.Reset();
            receiver.Apply(Snapshot(1, 1), out _);
            Publisher.ApplyChangesAndPublish(Index, 2, receiver);
            Assert.AreEqual((4UL, 0UL, 0UL), (Publisher.MaskOf(1), Publisher.MaskOf(2), Publisher.MaskOf(3)));
        }

        [Test]
        public void EachKindOfChangeIsPublished()
        {
            (Change Change, string Sent)[] story =
            {
                (Change.Add(Gull, Sea, "gull"), "+3:2"),
                (Change.Move(Gull, Harbour), "+3:1 -3:2"),
                (Change.AddGlobal(Gull, "sun"), "+3:2"),
                (Change.AddGateway(2), "+3:4"),
                (Change.RemoveGateway(2), "-3:4"),
                (Change.AddWide(Gull, "kite"), "-3:3"),
                (Change.SetEntityMask(Gull, EntityMask.Wide, 2), "+3:2"),
                (Change.SetCarrier(Gull, Cat), "+3:1 -3:2"),
                (Change.SetEntityMask(Gull, EntityMask.Reach, 8), "+1:8 +2:8 +3:8"),
                (Change.SetEntityMask(Gull, EntityMask.Sticky, 16), "+1:16 +2:16 +3:16"),
                (Change.Remove(Gull), "-3:25 -2:24 -1:24"),
                (Change.Subscribe(1, Harbour), "+1:2 +2:2"),
                (Change.Unsubscribe(1, Harbour), "-2:2 -1:2"),
            };
            foreach ((Change change, string sent) in story)
            {
                Publisher.Publish<string>(Index, new[] { change });
                Assert.AreEqual(sent, Sent);
            }
        }

        [Test]
        public void NothingIsPublishedAboutFollowers()
        {
            using var handover = new HandoverScope();
            handover.Collect(Index, Ship);
            Publisher.Publish<string>(Index, new[] { Change.Remove(Ship), Change.Remove(Cat) }, handover);
            Assert.AreEqual("-1:1", Sent);
        }

        [Test]
        public void ARefusedBatchKeepsEveryValue()
        {
            Assert.Throws<ArgumentException>(() => Publisher.Publish<string>(Index, new[] { Change.Add(Ship, Sea, "wreck"), Change.Remove(Cat), Change.Add(0, Sea, "none") }));
            Change[] partlySet = { Change.Add(Ship, Sea, "wreck"), Change.Remove(Cat), default };
            StringAssert.Contains("Row 2 was never set", Assert.Throws<ArgumentException>(() => Publisher.Publish<string>(Index, partlySet)).Message);
            Assert.Throws<ArgumentException>(() => Change.SetEntityMask(Cat, (EntityMask)7, 1));
            Assert.Throws<ArgumentException>(() => Publisher.MoveAndPublish(Index, new[] { Ship, Cat }, new[] { Sea }));
            Assert.Throws<ArgumentNullException>(() => Publisher.MoveAndPublish<int>(null, default, default));
            Assert.Throws<ArgumentNullException>(() => Publisher.ApplyChangesAndPublish(Index, 0, null));
            Index.Add(Gull, Sea, "gull");
            CollectionAssert.AreEqual(new[] { "ship", "cat", "gull" }, new[] { Ship, Cat, Gull }.Select(id => Index.TryGetValue(id, out string value) ? value : null));
        }

        [Test]
        public void AGatewaysUpdatesArePublished()
        {
            using var receiver = new RegionSubscriptionReceiver();
            receiver.Apply(Snapshot(1, Harbour), out _);
            Publisher.AddGatewayAndPublish(Index, 2, receiver);
            Assert.AreEqual("+1:4 +2:4", Sent);
            receiver.Apply(Snapshot(2, Sea), out _);
            Publisher.ApplyChangesAndPublish(Index, 2, receiver);
            Assert.AreEqual("-2:4 -1:4", Sent);
        }

        [Test]
        public void ALinkKeepsTheFociAndNamesOfADisposedReceiver()
        {
            var grid = new InterestGrid(64);
            var receiver = new RegionSubscriptionReceiver();
            InterestSubscribeMsg message = Snapshot(1);
            message.FociRegions = new() { RegionKeys.Salt(grid.RegionOf(0, 0, 0), 7) };
            message.Entities = new() { Gull };
            receiver.Apply(message, out _);
            Publisher.ApplyChanges(2, receiver);
            receiver.Dispose();

            Assert.AreEqual(4, Publisher.ExplicitMask(Gull));
            Assert.AreEqual(0, Publisher.WideMask(grid, 100, 0, 0, 50));
            Assert.AreEqual(4, Publisher.WideMask(grid, 7, 100, 0, 0, 50));
            Assert.AreEqual(4, Publisher.WideMaskSalted(grid, RegionKeys.SaltOf(7), 100, 0, 0, 50));
            Assert.Throws<ArgumentException>(() => Publisher.WideMask(grid, 0, 0, 0, -1));
        }

        [Test]
        public void ABatchThatChangesNoItemEndsNoWalk()
        {
            int seen = 0;
            foreach (var entry in Index.Region(Harbour))
            {
                Publisher.Publish(Index, new[] { InterestChange<string>.SetEntityMask(entry.Id, EntityMask.Reach, 2UL << seen) });
                Assert.AreEqual(2, Publisher.Spawns.Count);
                Publisher.MoveAndPublish(Index, new[] { Cat }, new[] { Sea });
                Index.AddBatch(default, default, default);
                Index.MoveBatch(new[] { Gull }, new[] { Sea });
                Index.SetCarrierBatch(new[] { Cat, Ship }, new[] { Ship, Cat });
                Index.RemoveBatch(new[] { Gull });
                seen++;
            }
            Assert.AreEqual(2, seen);
        }

        [Test]
        public void OneRowThatChangesAnItemEndsAWalk()
        {
            void Publish(InterestChange<string> change) => Publisher.Publish(Index, new[] { change, InterestChange<string>.Subscribe(2, Sea) });
            Action[] batches =
            {
                () => Index.MoveBatch(new[] { Gull, Ship }, new[] { Sea, Sea }),
                () => Publisher.MoveAndPublish(Index, new[] { Gull, Ship }, new[] { Harbour, Harbour }),
                () => Index.SetCarrierBatch(new[] { Gull, Cat, Gull }, new[] { Ship, 0UL, Ship }),
                () => Index.RemoveBatch(new[] { Gull, Cat }),
                () => Publish(InterestChange<string>.AddWide(Gull, "gull")),
                () => Publish(InterestChange<string>.SetCarrier(Gull, Ship)),
                () => Publish(InterestChange<string>.Move(Ship, Sea)),
                () => Publish(InterestChange<string>.Remove(Gull)),
            };
            foreach (Action batch in batches)
            {
                var walk = Index.Region(Harbour).GetEnumerator();
                batch();
                Assert.Throws<InvalidOperationException>(() => walk.MoveNext());
            }
        }

        [Test]
        public void AResultListEndsItsWalksWhenItIsRefilled()
        {
            Publisher.MoveAndPublish(Index, new[] { Ship }, new[] { Sea });
            Assert.AreEqual(Cat, Publisher.Spawns.AsSpan().ToArray()[1].Id);
            Assert.Throws<ArgumentOutOfRangeException>(() => _ = Publisher.Spawns[2]);
            Assert.Throws<InvalidOperationException>(() =>
            {
                foreach (GatewayNotice notice in Publisher.Spawns) Publisher.MoveAndPublish(Index, new[] { notice.Id }, new[] { Harbour });
            });
        }
    }
}
