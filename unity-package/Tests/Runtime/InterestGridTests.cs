using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using NUnit.Framework;

namespace Nearcast.Tests
{
    public sealed class InterestGridTests
    {
        private static readonly InterestGrid Grid = new(64);

        [Test]
        public void ABorderBelongsToTheHigherRegion()
        {
            Assert.AreEqual(InterestGrid.PackRegion(1, 0, -1), Grid.RegionOf(64, double.NaN, -64));
            Grid.CoordOf(63.9, 5, -64.1, out int x, out int y, out int z);
            Assert.AreEqual((0, 0, -2), (x, y, z));
        }

        [Test]
        public void WithZUpNoZIsRead()
        {
            InterestGrid zUp = Grid.WithUpAxis(UpAxis.Z);
            Assert.AreEqual(InterestGrid.PackRegion(1, -1, 0), zUp.RegionOf(64, -64, double.NaN));
            Assert.AreEqual((UpAxis.Y, UpAxis.Z), (Grid.UpAxis, zUp.UpAxis));
            Assert.AreEqual(Grid, zUp.WithUpAxis(UpAxis.Y));
            Assert.AreEqual(UpAxis.Y, new InterestGrid(64, planar: false).WithUpAxis(UpAxis.Z).UpAxis);
            Assert.Throws<ArgumentException>(() => Grid.WithUpAxis((UpAxis)(-1)));
        }

        [Test]
        public void AMessageCarriesTheUpAxis()
        {
            InterestGrid zUp = Grid.WithUpAxis(UpAxis.Z), arrived = new InterestSubscribeMsg { Grid = zUp }.Grid;
            Assert.IsTrue(arrived.Matches(zUp));
            Assert.IsFalse(arrived.Matches(Grid) || Grid.Matches(arrived));
        }

        [Test]
        public void PositionsBeyondTheNearKeysGetFarOnes()
        {
            ulong far = Grid.RegionOf(64.0 * (InterestGrid.MaxCoordinate + 1), 0, 0);
            Assert.AreEqual(InterestGrid.FarBit | InterestGrid.PackRegion((InterestGrid.MaxCoordinate + 1) / InterestGrid.FarScale, 0, 0), far);
            Assert.IsFalse(InterestGrid.IsFar(Grid.RegionOf(64.0 * InterestGrid.MinCoordinate, 0, 0)));
        }

        [Test]
        public void GeometryDescribesTheRegionsBox()
        {
            var grid = new InterestGrid(2, 4, 8, 1, 1, 1, planar: false);
            ulong region = InterestGrid.PackRegion(1, 1, 1);
            grid.BoundsOf(region, out double minX, out double minY, out double minZ, out double maxX, out double maxY, out double maxZ);
            grid.CenterOf(region, out double x, out double y, out double z);
            CollectionAssert.AreEqual(new double[] { 3, 5, 9, 5, 9, 17, 4, 7, 13 }, new[] { minX, minY, minZ, maxX, maxY, maxZ, x, y, z });
            Assert.AreEqual(25, grid.SqrDistanceToRegion(region, 0, 1, 10));
        }

        [Test]
        public void ResolveLinesUpWithTheWorldsCells()
        {
            InterestGrid grid = InterestGrid.Resolve(InterestSettings.Default, 100, cellsCentred: true);
            CollectionAssert.AreEqual(new double[] { 50, 50, 50, -50, -50, -50 }, new[] { grid.EdgeX, grid.EdgeY, grid.EdgeZ, grid.OffsetX, grid.OffsetY, grid.OffsetZ });
            Assert.IsTrue(grid.Planar && grid.IsValid);
            var settings = new InterestSettings { CellSize = 10, Planar = false };
            Assert.IsTrue(new InterestGrid(10, 12, 10, 0, 0, 0, false) == InterestGrid.Resolve(settings, 0, 24, 30, false));
            Assert.AreEqual(50, InterestGrid.SnapEdge(64, 100));
        }

        [Test]
        public void MatchingAllowsForFloatsButEqualityDoesNot()
        {
            var close = new InterestGrid(64.0001);
            Assert.IsTrue(Grid.Matches(close) && Grid != close);
            Assert.IsFalse(Grid.Matches(close, tolerance: 0));
        }

        [Test]
        public void TextIsTheSameInEveryCulture()
        {
            CultureInfo before = CultureInfo.CurrentCulture;
            var commas = (CultureInfo)CultureInfo.InvariantCulture.Clone();
            commas.NumberFormat.NumberDecimalSeparator = ",";
            CultureInfo.CurrentCulture = commas;
            string text = new InterestGrid(1.5, 2, 3, -4, 5, 6, false).ToString();
            CultureInfo.CurrentCulture = before;
            Assert.AreEqual("grid(1.5x2x3 @ -4,5,6)", text);
            Assert.AreEqual("grid(64x64x64 @ 0,0,0, planar)", Grid.ToString());
        }

        [Test]
        public void CollectingAppendsHoweverManyThereAre()
        {
            var regions = new List<ulong> { 7 };
            Grid.CollectBox(0, 0, 0, 6399, 0, 6399, regions);
            Assert.AreEqual(1 + 100 * 100, regions.Count);
            regions.Clear();
            Grid.CollectDisc(32, 0, 32, 32, regions);
            CollectionAssert.AreEqual(new[] { 0UL, InterestGrid.PackRegion(0, 0, 1), InterestGrid.PackRegion(1, 0, 0) }, regions);
        }

        [Test]
        public void ANullListOrABadGridCollectsNothing()
        {
            Grid.CollectDisc(0, 0, 0, 1, null);
            Grid.CollectBox(0, 0, 0, 1, 1, 1, null);
            var regions = new List<ulong>();
            default(InterestGrid).CollectDisc(0, 0, 0, 1, regions);
            Assert.IsEmpty(regions);
        }

        [Test]
        public void AShortSpanYieldsTheCountNeeded()
        {
            Assert.IsFalse(Grid.TryCollectDisc(32, 0, 32, 32, default, out int count));
            Assert.IsTrue(Grid.TryCollectDisc(32, 0, 32, 32, new ulong[count], out count));
            Assert.AreEqual(3, count);
            Assert.IsFalse(Grid.TryCollectBox(0, 0, 0, 64, 0, 64, new ulong[3], out count));
            Assert.AreEqual(4, count);
        }

        [Test]
        public void BadInputThrowsWithItsCause()
        {
            StringAssert.Contains("NaN", Assert.Throws<ArgumentException>(() => Grid.RegionOf(double.NaN, 0, 0)).Message);
            Assert.Throws<ArgumentException>(() => default(InterestGrid).RegionOf(0, 0, 0));
            Assert.Throws<ArgumentOutOfRangeException>(() => Grid.CollectDisc(0, 0, 0, 1e9, new List<ulong>()));
            Assert.Throws<ArgumentException>(() => Grid.RegionOfBatch(new Float3[2], new ulong[1]));
            Assert.Throws<ArgumentException>(() => Grid.RegionOfBatch(new Double3[1], new ulong[2]));
        }

        [Test]
        public void ABatchSkipsOnlyItsBadRows()
        {
            Float3[] floats = { new(70, 0, -3), new(float.NaN, 0, 0), new(-500, 9, 900) };
            Double3[] doubles = floats.Select(p => new Double3(p.X, p.Y, p.Z)).ToArray();
            ulong salt = RegionKeys.SaltOf(5);
            ulong[] expected = { Grid.RegionOf(doubles[0].X, doubles[0].Y, doubles[0].Z) ^ salt, 0, Grid.RegionOf(-500, 9, 900) ^ salt };
            ulong[] fromFloats = new ulong[3], fromDoubles = new ulong[3];
            foreach (BatchReport report in new[] { Grid.RegionOfBatch(floats, fromFloats, salt), Grid.RegionOfBatch(doubles, fromDoubles, salt) })
                Assert.AreEqual((1, 1, NearcastStatus.Invalid), (report.Skipped, report.FirstRow, report.FirstStatus));
            StringAssert.Contains("NaN", NearcastLibrary.LastError);
            CollectionAssert.AreEqual(expected, fromFloats);
            CollectionAssert.AreEqual(expected, fromDoubles);
        }

        [Test]
        public void OnlyDynamicAndRuntimeContainersKeepAnId()
        {
            ContainerRef[] all = { ContainerRef.None, ContainerRef.Dynamic(9), ContainerRef.Runtime(9), new(3, 9) };
            CollectionAssert.AreEqual(new ulong[] { 0, 9, 9, 0 }, all.Select(c => c.NetId));
            CollectionAssert.AreEqual(new ulong[] { 0, 0, 9, 0 }, all.Select(c => c.RuntimeId));
            CollectionAssert.AreEqual(new[] { ContainerRef.NoneIndex, ContainerRef.DynamicIndex, ContainerRef.RuntimeIndex, 3 }, all.Select(c => (int)c.Index));
            for (int i = 0; i < all.Length; i++)
                Assert.AreEqual((i == 0, i == 1, i == 2, i == 3), (all[i].IsNone, all[i].IsDynamic, all[i].IsRuntime, all[i].IsStatic));
            Assert.IsTrue(all[3] == new ContainerRef(3) && all[1] != all[2] && all[3].Equals(new ContainerRef(3, 1)));
        }

        [Test]
        public void EachContainerHasAFrameOfItsOwn()
        {
            Assert.AreEqual(0, RegionKeys.FrameKeyOf(ContainerRef.None));
            ulong frame = RegionKeys.FrameKeyOf(ContainerRef.Dynamic(9));
            Assert.AreNotEqual(RegionKeys.FrameKeyOf(ContainerRef.Runtime(9)), frame);
            Assert.AreNotEqual(RegionKeys.SaltOf(4), RegionKeys.SaltOf(4, frame));
        }
    }
}
