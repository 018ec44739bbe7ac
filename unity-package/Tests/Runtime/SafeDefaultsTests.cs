using System.Linq;
using NUnit.Framework;

namespace Nearcast.Tests
{
    /// <summary>What a world must not give away, and what it must not keep quiet about.</summary>
    public sealed class SafeDefaultsTests
    {
        private const ulong Viewer = 1, Hero = 1, Other = 2, Ship = 3, Dart = 4;
        private const uint Stealth = 2, GameMaster = 1u << 31;

        private World world;

        [SetUp]
        public void WatchAnotherPlayer()
        {
            world = new World(new WorldOptions { Linger = 10 });
            world.AddEntity(Hero, 0, 0, 0, new EntityOptions { Owner = Viewer });
            world.AddEntity(Other, 100, 0, 0);
            world.AddObserver(Viewer);
            world.SetFocus(Viewer, Focus.Following(Hero));
            CollectionAssert.AreEqual(new[] { Hero, Other }, world.Tick().Single().Enters);
        }

        [TearDown]
        public void FreeTheWorld() => world.Dispose();

        [Test]
        public void APlayerLingersNearbyButLeavesAtOnceOnATeleport()
        {
            world.SetPosition(Other, 272, 0, 0);
            Assert.IsEmpty(world.Tick());
            world.SetPosition(Other, 5000, 0, 0);
            CollectionAssert.AreEqual(new[] { Other }, world.Tick().Single().Leaves);
            CollectionAssert.AreEqual(new[] { Hero }, world.Due(Viewer));
        }

        [Test]
        public void ADefaultObserverSeesNoLayerThatItWasNotGranted()
        {
            world.AddEntity(8, 0, 0, 0, new EntityOptions { Layers = Stealth });
            world.AddEntity(9, 0, 0, 0, new EntityOptions { RequiredLayers = GameMaster });
            Assert.IsEmpty(world.Tick());
            world.SetObserverLayers(Viewer, 1 | Stealth | GameMaster);
            CollectionAssert.AreEqual(new ulong[] { 8, 9 }, world.Tick().Single().Enters);
        }

        [Test]
        public void ADartGivesNoCloakedShipAwayButACharacterAboardPullsItIn()
        {
            world.AddEntity(Ship, 50_000, 0, 0, new EntityOptions { Layers = Stealth });
            world.AddEntity(Dart, 0, 0, 0, new EntityOptions { Owner = Viewer });
            world.SetCarrier(Dart, Ship);
            for (ulong crew = 100; crew < 120; crew++)
            {
                world.AddEntity(crew, 0, 0, 0);
                world.SetCarrier(crew, Ship);
            }
            Assert.IsEmpty(world.Tick());
            world.SetCarrier(Hero, Ship);
            Assert.AreEqual(22, world.Tick().Single().Enters.Count);
        }

        [Test]
        public void APositionOutOfRangeIsReportedAndCounted()
        {
            BatchReport report = world.SetPositions(new[] { Hero, Other }, new[] { new Float3(1, 0, 0), new Float3(2e7f, 0, 0) });
            Assert.AreEqual((1, 1, NearcastStatus.Invalid), (report.Skipped, report.FirstRow, report.FirstStatus));
            StringAssert.Contains("row 1", NearcastLibrary.LastError);
            world.Tick();
            Assert.AreEqual(1, world.Stats.RowsSkipped);
        }
    }
}
