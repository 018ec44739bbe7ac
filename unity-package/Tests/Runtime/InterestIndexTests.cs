using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;

namespace Nearcast.Tests
{
    public sealed class InterestIndexTests
    {
        private const ulong Ship = 1, Crate = 2, Cat = 3, Stranger = 9, Harbour = 10, Sea = 11;

        private InterestIndex<string> index;

        [SetUp]
        public void LoadTheShip()
        {
            index = new InterestIndex<string>();
            index.Add(Ship, Harbour, "ship");
            index.AddGlobal(Crate, "crate");
            index.AddWide(Cat, "cat");
            index.SetCarrier(Crate, Ship);
            index.SetCarrier(Cat, Crate);
        }

        [TearDown]
        public void DisposeIndex() => index.Dispose();

        [Test]
        public void RidersSitWhereTheirRootSits()
        {
            Assert.IsTrue(index.Move(Ship, Sea));
            CollectionAssert.AreEquivalent(new[] { "ship", "crate", "cat" }, Values(index.Region(Sea)));
            Assert.AreEqual((3, 1, 0, 0), (index.Count, index.RegionCount, index.WideCount, index.GlobalCount));
            Assert.IsTrue(index.TryGetPlacement(Cat, out InterestPlacement placement, out ulong region));
            Assert.AreEqual((InterestPlacement.Region, Sea), (placement, region));
            Assert.IsTrue(index.TryGetOwnPlacement(Cat, out placement, out region));
            Assert.AreEqual((InterestPlacement.Wide, 0UL), (placement, region));
            Assert.AreEqual((Crate, Ship, 2, true), (index.CarrierOf(Cat), index.RootOf(Cat), index.DepthOf(Cat), index.HasCarried(Crate)));
        }

        [Test]
        public void RidersThatGetOffGoToTheirOwnLists()
        {
            Assert.AreEqual(CarrierLink.Cycle, index.SetCarrier(Ship, Cat));
            Assert.AreEqual(CarrierLink.Detached, index.SetCarrier(Cat, 0));
            Assert.IsTrue(index.Remove(Ship));
            CollectionAssert.AreEqual(new[] { "cat" }, Values(index.Wide));
            CollectionAssert.AreEqual(new[] { "crate" }, Values(index.Global));
        }

        [Test]
        public void AnAbsentItemHasDefaultAnswers()
        {
            Assert.IsFalse(index.Contains(Stranger) || index.Move(Stranger, Sea) || index.SetValue(Stranger, "x") || index.Remove(Stranger));
            Assert.IsFalse(index.TryGetValue(Stranger, out string value));
            Assert.IsNull(value);
        }

        [Test]
        public void IdZeroIsRefusedAndNothingChanges()
        {
            Assert.Throws<ArgumentException>(() => index.Add(0, Sea, "x"));
            var refusal = Assert.Throws<ArgumentException>(() => index.AddBatch(new ulong[] { Ship, 0 }, new[] { Sea, Sea }, new[] { "x", "y" }));
            StringAssert.Contains("1", refusal.Message);
            index.AddBatch(new ulong[] { 20, 21, 22 }, new[] { Sea, Sea, Sea }, new[] { "a", "b", "c" });
            CollectionAssert.AreEquivalent(new[] { "ship", "crate", "cat" }, Values(index.Region(Harbour)));
            CollectionAssert.AreEquivalent(new[] { "a", "b", "c" }, Values(index.Region(Sea)));
        }

        [Test]
        public void CollectCarriedAppendsALoadOfAnySize()
        {
            ulong[] riders = Enumerable.Range(100, 1000).Select(id => (ulong)id).ToArray();
            index.AddBatch(riders, riders, new string[riders.Length]);
            index.SetCarrierBatch(riders, riders.Select(_ => Cat).ToArray());
            var aboard = new List<ulong> { Stranger };
            Assert.AreEqual(1002, index.CollectCarried(Ship, aboard));
            CollectionAssert.AreEqual(new[] { Stranger, Crate, Cat }.Concat(riders), aboard);
            Assert.AreEqual(0, index.CollectCarried(Ship, null));
        }

        [Test]
        public void EveryChangeEndsAWalk()
        {
            using var publisher = new RegionPublisher();
            Action[] changes =
            {
                () => index.Add(Stranger, Sea, "x"),
                () => index.Move(Stranger, 12),
                () => index.MoveBatch(new[] { Stranger }, new[] { Sea }),
                () => publisher.MoveAndPublish(index, new[] { Stranger }, new[] { Harbour }),
                () => publisher.Publish<string>(index, new[] { InterestChange<string>.Move(Stranger, Sea) }),
                () => index.SetCarrier(Stranger, Ship),
                () => index.SetCarrierBatch(new[] { Stranger }, new[] { 0UL }),
                () => index.Remove(Stranger),
                () => index.AddBatch(new[] { Stranger }, new[] { Sea }, new[] { "x" }),
                () => index.RemoveBatch(new[] { Stranger }),
                index.Clear,
            };
            foreach (Action change in changes)
            {
                var entries = index.Region(Harbour).GetEnumerator();
                var regions = index.Regions.GetEnumerator();
                Assert.IsTrue(entries.MoveNext());
                change();
                Values(index.Region(Harbour));
                Assert.Throws<InvalidOperationException>(() => entries.MoveNext());
                Assert.Throws<InvalidOperationException>(() => regions.MoveNext());
            }
        }

        [Test]
        public void AWalkAllowsReadsNewValuesAndOtherWalks()
        {
            for (ulong id = 100; id < 400; id++) index.Add(id, id % 50 + 100, "far");
            var seen = new List<string>();
            foreach (var entry in index.Region(Harbour))
            {
                seen.Add(entry.Value);
                foreach (var other in index.Region(Harbour)) index.SetValue(other.Id, "new");
                Assert.AreEqual(303, index.Regions.Sum(region => Values(index.Region(region)).Count));
                Assert.IsFalse(index.Move(Cat, Sea) || index.Remove(Stranger));
            }
            CollectionAssert.AreEqual(new[] { "ship", "new", "new" }, seen);
        }

        [Test]
        public void AKeptBucketShowsItsOwnRegionAsItIsNow()
        {
            InterestIndex<string>.Bucket harbour = index.Region(Harbour);
            InterestIndex<string>.RegionCollection regions = index.Regions;
            Assert.AreEqual(3, Values(harbour).Count);
            index.Move(Ship, Sea);
            Assert.AreEqual(0, harbour.Count);
            index.Add(Stranger, Harbour, "stranger");
            Assert.AreEqual(Stranger, harbour[0].Id);
            Assert.AreEqual(2, regions.Count);
            var keys = new List<ulong>();
            foreach (ulong key in regions) keys.Add(key);
            CollectionAssert.AreEquivalent(new[] { Harbour, Sea }, keys);
        }

        [Test]
        public void AnIndexOutOfRangeThrowsEvenOnAnEmptyBucket()
        {
            foreach (var bucket in new[] { default, index.Region(Sea), index.Region(Harbour) })
            {
                Assert.Throws<ArgumentOutOfRangeException>(() => _ = bucket[-1]);
                Assert.Throws<ArgumentOutOfRangeException>(() => _ = bucket[bucket.Count]);
                Assert.AreEqual(bucket.Count, Values(bucket).Count);
            }
        }

        [Test]
        public void ALargeBucketsIndexerAgreesWithItsWalkAndDrainsIt()
        {
            for (ulong id = 100; id < 2100; id++) index.Add(id, Sea, $"item {id}");
            var sea = index.Region(Sea);
            CollectionAssert.AreEqual(Enumerable.Range(0, sea.Count).Select(i => sea[i].Value).ToList(), Values(sea));
            while (sea.Count > 0) index.Remove(sea[0].Id);
            Assert.AreEqual(3, index.Count);
        }

        [Test]
        public void AWalkOfALargeBucketMayStopAtItsFirstEntryOrGoOn()
        {
            for (ulong id = 100; id < 2100; id++) index.Add(id, Sea, $"item {id}");
            var sea = index.Region(Sea);
            var (whole, changed) = (sea.GetEnumerator(), sea.GetEnumerator());
            var ids = new HashSet<ulong>();
            while (whole.MoveNext()) Assert.IsTrue(ids.Add(whole.Current.Id));
            Assert.AreEqual(sea.Count, ids.Count);

            Assert.IsTrue(changed.MoveNext());
            index.Remove(changed.Current.Id);
            Assert.Throws<InvalidOperationException>(() => changed.MoveNext());
            for (var walk = sea.GetEnumerator(); walk.MoveNext(); walk = sea.GetEnumerator()) Assert.IsTrue(index.Remove(walk.Current.Id));
            Assert.AreEqual(0, sea.Count);
        }

        [Test]
        public void BatchesAnswerForEachRow()
        {
            BatchReport report = index.MoveBatch(new[] { Ship, Cat, Stranger }, new[] { Sea, Sea, Sea });
            Assert.AreEqual((2, 1, NearcastStatus.Carried), (report.Skipped, report.FirstRow, report.FirstStatus));
            var links = new CarrierLink[3];
            index.SetCarrierBatch(new[] { Cat, Cat, Stranger }, new[] { Crate, Ship, Ship }, links);
            CollectionAssert.AreEqual(new[] { CarrierLink.Unchanged, CarrierLink.Linked, CarrierLink.UnknownItem }, links);
            Assert.AreEqual(1, index.RemoveBatch(new[] { Cat, Cat, Stranger }));
        }

        [Test]
        public void ColumnsOfDifferentLengthsAreRefused()
        {
            ulong[] one = { Ship }, two = { Sea, Sea };
            Assert.Throws<ArgumentException>(() => index.AddBatch(two, one, new string[2]));
            Assert.Throws<ArgumentException>(() => index.AddBatch(two, two, new string[1]));
            Assert.Throws<ArgumentException>(() => index.MoveBatch(two, one));
            Assert.Throws<ArgumentException>(() => index.SetCarrierBatch(two, one));
            Assert.Throws<ArgumentException>(() => index.SetCarrierBatch(two, two, new CarrierLink[1]));
            Assert.Throws<ArgumentException>(() => index.TryReadRegions(two, default, out _, new int[1]));
        }

        [Test]
        public void ManyRegionsAreReadInOneCall()
        {
            index.Add(Stranger, Sea, "stranger");
            ulong[] regions = { Sea, 99, Harbour };
            Assert.IsFalse(index.TryReadRegions(regions, new InterestIndex<string>.Entry[3], out int count));
            var entries = new InterestIndex<string>.Entry[count];
            var ends = new int[3];
            Assert.IsTrue(index.TryReadRegions(regions, entries, out count, ends));
            CollectionAssert.AreEqual(new[] { 1, 1, 4 }, ends);
            CollectionAssert.AreEqual(Values(index.Region(Sea)).Concat(Values(index.Region(Harbour))), entries.Select(entry => entry.Value));
        }

        [Test]
        public void ValuesFollowADictionaryThroughAnyMixOfCalls()
        {
            var random = new Random(1);
            var model = new Dictionary<ulong, (ulong Region, string Value)>();
            using var publisher = new RegionPublisher();
            index.Clear();
            for (int step = 0; step < 3000; step++)
            {
                ulong[] ids = Enumerable.Range(0, random.Next(1, 6)).Select(_ => (ulong)random.Next(1, 30)).ToArray();
                ulong[] regions = ids.Select(_ => (ulong)random.Next(20)).ToArray();
                string[] values = ids.Select((_, row) => $"{step}.{row}").ToArray();
                int call = random.Next(5);
                bool Adds(int row) => call < 2 || (call == 4 && regions[row] % 2 == 0);
                for (int row = 0; row < ids.Length; row++)
                {
                    if (Adds(row)) model[ids[row]] = (regions[row], values[row]);
                    else model.Remove(ids[row]);
                    if (call == 0) index.Add(ids[row], regions[row], values[row]);
                    if (call == 2) index.Remove(ids[row]);
                }
                if (call == 1) index.AddBatch(ids, regions, values);
                if (call == 3) index.RemoveBatch(ids);
                if (call == 4)
                {
                    publisher.Publish<string>(index, ids.Select((id, row) =>
                        Adds(row) ? InterestChange<string>.Add(id, regions[row], values[row]) : InterestChange<string>.Remove(id)).ToArray());
                }

                int seen = 0;
                foreach (ulong region in index.Regions)
                    foreach (var entry in index.Region(region))
                        seen += model[entry.Id] == (region, entry.Value) ? 1 : -1000;
                Assert.AreEqual(model.Count, seen);
            }
        }

        private static List<string> Values(InterestIndex<string>.Bucket bucket)
        {
            var values = new List<string>();
            foreach (var entry in bucket) values.Add(entry.Value);
            return values;
        }
    }
}
