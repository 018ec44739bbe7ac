using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;

namespace Nearcast.Tests
{
    public sealed class ReceiverTests : PublishingFixture
    {
        [Test]
        public void ADeltaShowsAtOnceButCountsOnlyAtItsCommit()
        {
            using var receiver = new RegionSubscriptionReceiver();
            int commits = 0;
            void Count(RegionSubscriptionReceiver _) => commits++;
            receiver.Apply(Snapshot(1, Harbour), out _);
            receiver.Changed += Count;

            var delta = new InterestSubscribeMsg { Seq = 2, BaseSeq = 1, Grid = receiver.Grid, Add = new() { Sea }, Remove = new() { Harbour } };
            Assert.IsFalse(delta.IsFull || delta.IsCommit);
            Assert.IsTrue(receiver.Apply(delta, out string rejection));
            Assert.AreEqual((null as string, true, 1u, true, 0), (rejection, receiver.IsStaging, receiver.Seq, receiver.Contains(Sea), commits));

            (delta.Flags, delta.SetCount, delta.SetHash) = (InterestSubscribeFlags.Commit, 1, RegionSubscription.Mix(Sea));
            (delta.FociRegions, delta.Entities) = (new() { 5, 4 }, new() { Gull });
            receiver.Apply(delta, out _);
            Assert.AreEqual((1, 1, delta.SetHash), (commits, receiver.Count, receiver.Hash));
            CollectionAssert.AreEqual(new[] { Sea, Harbour, 5UL, 4UL, Gull }, receiver.Added.Concat(receiver.Removed).Concat(receiver.FociRegions).Concat(receiver.Entities));

            receiver.Changed -= Count;
            receiver.Reset();
            Assert.AreEqual((0u, 0, 0), (receiver.Seq, receiver.Added.Count, receiver.Entities.Count));
        }

        [Test]
        public void AnotherGridIsRejectedWithItsCause()
        {
            using var receiver = new RegionSubscriptionReceiver { Grid = new InterestGrid(32) };
            Assert.IsFalse(receiver.Apply(Snapshot(1, Sea), out string rejection));
            StringAssert.Contains("grid", rejection);
            Assert.AreEqual(SubscribeRejection.Grid, receiver.LastRejection);
            receiver.Grid = default;
            Assert.IsTrue(receiver.Apply(Snapshot(1, Sea), out _));
            Assert.AreEqual(SubscribeRejection.None, receiver.LastRejection);
        }

        [Test]
        public void AMessageCarriesItsGridAsFloats()
        {
            var message = new InterestSubscribeMsg { Grid = new InterestGrid(0.1, 2, 3, 4, 5, 6, true) };
            CollectionAssert.AreEqual(new[] { 0.1f, 2, 3, 4, 5, 6 }, new[] { message.EdgeX, message.EdgeY, message.EdgeZ, message.OffsetX, message.OffsetY, message.OffsetZ });
            Assert.IsTrue(message.Planar && message.Grid.EdgeX == 0.1f);
        }

        [Test]
        public void AHandlerMayApplyAgainOrThrow()
        {
            using var receiver = new RegionSubscriptionReceiver();
            receiver.Changed += changed =>
            {
                if (changed.Seq == 2) throw new FormatException();
                changed.Apply(Snapshot(2, Sea), out _);
            };
            Assert.Throws<FormatException>(() => receiver.Apply(Snapshot(1, Harbour), out _));
            Assert.AreEqual((2u, Sea), (receiver.Seq, receiver.Added.Single()));
        }

        [Test]
        public void AMessageEndsAWalkOfTheSet()
        {
            using var receiver = new RegionSubscriptionReceiver();
            receiver.Apply(Snapshot(1, Harbour), out _);
            Assert.Throws<InvalidOperationException>(() =>
            {
                foreach (ulong region in receiver) receiver.Apply(Snapshot(2, region + 1), out _);
            });
            Assert.IsTrue(receiver.Contains(Sea));
        }

        [TestCase(0)]
        [TestCase(128)]
        [TestCase(300)]
        public void TheHashIsTheSameForAnyCollection(int count)
        {
            IEnumerable<ulong> regions = Enumerable.Range(0, count).Select(i => (ulong)i);
            ulong expected = regions.Aggregate(RegionSubscription.Hash(null), (hash, region) => hash ^ RegionSubscription.Mix(region));
            foreach (IEnumerable<ulong> form in new[] { regions, regions.ToList(), new HashSet<ulong>(regions) }) Assert.AreEqual(expected, RegionSubscription.Hash(form));
        }
    }
}
