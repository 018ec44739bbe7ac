using System;
using System.Collections.Generic;
using NUnit.Framework;

namespace Nearcast.Tests
{
    public sealed class SenderTests
    {
        private static readonly InterestGrid Grid = new(64, 64, 64, 0, 0, 0, true);

        [Test]
        public void AReceiverFollowsAnUpdateInSeveralMessages()
        {
            using var sender = new RegionSubscriptionSender(Grid, maxRegionsPerMessage: 2);
            using var receiver = new RegionSubscriptionReceiver();
            Assert.IsTrue(Deliver(sender, sender.Update(new() { 1, 2, 1 }), receiver));
            Assert.AreEqual(2, sender.Update(new() { 2, 3, 4 }, new() { 3 }, new() { 9, 8 }));
            Assert.IsTrue(Deliver(sender, 2, receiver));
            CollectionAssert.AreEquivalent(new ulong[] { 3, 4 }, receiver.Added);
            CollectionAssert.AreEqual(new ulong[] { 1 }, receiver.Removed);
            CollectionAssert.AreEqual(new ulong[] { 3 }, receiver.FociRegions);
            CollectionAssert.AreEqual(new ulong[] { 9, 8 }, receiver.Entities);
        }

        [Test]
        public void AHeartbeatShowsALossAndASnapshotRepairsIt()
        {
            using var sender = new RegionSubscriptionSender(Grid);
            using var receiver = new RegionSubscriptionReceiver();
            var regions = new List<ulong> { 7 };
            Assert.AreEqual((1, 0), (sender.Update(regions), sender.Update(regions)));
            sender.RequestHeartbeat();
            Assert.IsFalse(Deliver(sender, sender.Update(regions), receiver));
            Assert.IsTrue(Deliver(sender, sender.Update(regions), receiver) && receiver.Contains(7));

            receiver.Reset();
            sender.RequestSnapshot();
            Assert.IsTrue(Deliver(sender, sender.Update(regions), receiver) && receiver.Contains(7));
        }

        [Test]
        public void BadArgumentsAreRefused()
        {
            Assert.Throws<ArgumentException>(() => _ = new RegionSubscriptionSender(default));
            Assert.Throws<ArgumentOutOfRangeException>(() => _ = new RegionSubscriptionSender(Grid, -1));
            using var sender = new RegionSubscriptionSender(Grid);
            InterestSubscribeMsg msg = default;
            Assert.AreEqual(1, sender.Update(null));
            Assert.Throws<ArgumentException>(() => sender.ReadMessage(1, ref msg));
            Assert.Throws<ArgumentException>(() => sender.ReadMessage(-1, ref msg));
        }

        private static bool Deliver(RegionSubscriptionSender sender, int messages, RegionSubscriptionReceiver receiver)
        {
            InterestSubscribeMsg msg = default;
            for (int i = 0; i < messages; i++)
            {
                sender.ReadMessage(i, ref msg);
                if (receiver.Apply(msg, out _)) continue;
                sender.HandleRejection(msg.Seq);
                return false;
            }
            return true;
        }
    }
}
