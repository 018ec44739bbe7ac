using System.Collections.Generic;
using NUnit.Framework;
using UnityEngine;

namespace Nearcast.Tests
{
    public sealed class VectorExtensionsTests : PublishingFixture
    {
        private static readonly InterestGrid Grid = new(10, planar: false);
        private static readonly Vector3 Point = new(11, 22, 33);
        private static readonly ulong Region = InterestGrid.PackRegion(1, 2, 3);

        [Test]
        public void AxesKeepTheirOrder()
        {
            Assert.AreEqual(Region, Grid.RegionOf(Point));
            Assert.AreEqual(new Vector3(15, 25, 35), Grid.CenterOf(Region));
            Assert.AreEqual(1 + 4 + 9, Grid.SqrDistanceToRegion(Region, new Vector3(9, 18, 27)));
            var regions = new List<ulong>();
            Grid.CollectDisc(Point, 0.5, regions);
            Grid.CollectBox(Point, Point, regions);
            var batch = new ulong[2];
            Grid.RegionOfBatch(new[] { default, Point }, batch, salt: 1);
            CollectionAssert.AreEqual(new[] { Region, Region }, regions);
            CollectionAssert.AreEqual(new[] { 1UL, Region ^ 1 }, batch);
        }

        [Test]
        public void AWideMaskIsOfOneScope()
        {
            using var receiver = new RegionSubscriptionReceiver();
            InterestSubscribeMsg message = Snapshot(1);
            message.FociRegions = new() { RegionKeys.Salt(Region, 7) };
            receiver.Apply(message, out _);
            Publisher.AddGateway(2, receiver);
            Assert.AreEqual((4UL, 0UL), (Publisher.WideMask(Grid, Point, 1, instanceId: 7), Publisher.WideMask(Grid, Point, 1)));
        }
    }
}
