using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;
using UnityEngine;

namespace Nearcast.Tests
{
    public sealed class WorldTests
    {
        private const ulong Viewer = 1, Ship = 10, Cat = 11;

        private World world;

        [SetUp]
        public void WatchAShip()
        {
            world = new World();
            world.AddObserver(Viewer);
            world.SetFocus(Viewer, Focus.At(0, 0, 0));
            world.AddEntity(Ship, 30, 0, 40);
            world.AddEntity(Cat, 0, 0, 0);
            world.SetCarrier(Cat, Ship);
        }

        [TearDown]
        public void FreeTheWorld() => world.Dispose();

        [Test]
        public void ACarrierEntersFirstAndLeavesLast()
        {
            CollectionAssert.AreEqual(new[] { Ship, Cat }, world.Tick().Single().Enters);
            world.SetPosition(Ship, 500, 0, 0);
            CollectionAssert.AreEqual(new[] { Cat, Ship }, world.Tick().Single().Leaves);
            Assert.AreEqual(Viewer, world.Changes.Single().Observer);
            Assert.IsEmpty(world.Tick());
        }

        [Test]
        public void DefaultOptionsAreTheDocumentedOnes()
        {
            var options = new WorldOptions();
            Assert.AreEqual((WorldAxes.XZ, 6, 120.0, 16.0, 0), (options.Axes, options.Precision, options.Radius, options.Margin, options.Linger));
            Assert.AreEqual((0.0, 1, InstructionSet.Auto, 1u << 25), (options.CellSize, options.ThreadCount, options.InstructionSet, options.MaxEnters));
            ObserverOptions observer = default;
            Assert.AreEqual((0ul, 1u, 0u, 1u), (observer.Scope, observer.Layers, observer.Budget, default(EntityOptions).Layers));
        }

        [Test]
        public void AnEntityReadsBackAsItWasAdded()
        {
            world.AddEntity(5, 1, 2, 3, new EntityOptions { Scope = 4, Radius = 5, Reach = Reach.Scope, Owner = 6, Layers = 0, RequiredLayers = 8 });
            Assert.IsTrue(world.TryGetEntity(5, out EntityInfo info));
            EntityOptions read = info.Options;
            Assert.AreEqual((4ul, 5.0, Reach.Scope, 6ul, 0u, 8u), (read.Scope, read.Radius, read.Reach, read.Owner, read.Layers, read.RequiredLayers));
            Assert.IsTrue(world.TryGetEntity(Cat, out info));
            Assert.AreEqual((Ship, Ship, new Double3(30, 0, 40)), (info.Carrier, info.Root, info.Position));
            Assert.IsFalse(world.TryGetEntity(99, out _));
        }

        [Test]
        public void PositionsAreReadFromTheCallersOwnStructs()
        {
            Body[] bodies = { new() { Id = 99 }, new() { Id = Ship, Rough = new Float3(1, 0, 2), Exact = new Double3(3, 0, 4) } };
            BatchReport report = world.SetPositionsStrided<Body>(bodies, idOffset: 24, positionOffset: 32);
            Assert.AreEqual((1, NearcastStatus.UnknownId, new Double3(1, 0, 2)), (report.Skipped, report.FirstStatus, PositionOf(Ship)));
            world.SetPositionsStrided<Body>(bodies, 24, 0, isDouble: true);
            Assert.AreEqual(new Double3(3, 0, 4), PositionOf(Ship));
            Assert.AreEqual(0, world.SetPositionsStrided<Body>(default, 24, 32).Skipped);
            Assert.Throws<ArgumentOutOfRangeException>(() => world.SetPositionsStrided<Body>(bodies, -1, 32));
            Assert.Throws<ArgumentOutOfRangeException>(() => world.SetPositionsStrided<Body>(bodies, 24, 32, isDouble: true));
        }

        [Test]
        public void EntitiesComeAndGoInBatches()
        {
            ulong[] ids = { 20, 21 };
            EntityOptions[] each = { new() { Scope = 5 }, new() { Scope = 6, Layers = 0 } };
            (Action Add, ulong Scope, uint Layers)[] ways =
            {
                (() => world.AddEntities(ids, new Float3[] { default, new(3, 0, 4) }), 0, 1),
                (() => world.AddEntities(ids, new Double3[] { default, new(3, 0, 4) }, each[0]), 5, 1),
                (() => world.AddEntities(ids, new Vector3[] { default, new(3, 0, 4) }, each[0]), 5, 1),
                (() => world.AddEntities(ids, new Float3[] { default, new(3, 0, 4) }, each), 6, 0),
                (() => world.AddEntities(ids, new Double3[] { default, new(3, 0, 4) }, each), 6, 0),
                (() => world.AddEntities(ids, new Vector3[] { default, new(3, 0, 4) }, each), 6, 0),
            };
            foreach ((Action add, ulong scope, uint layers) in ways)
            {
                add();
                Assert.IsTrue(world.TryGetEntity(21, out EntityInfo info));
                Assert.AreEqual((new Double3(3, 0, 4), scope, layers), (info.Position, info.Options.Scope, info.Options.Layers));
                world.RemoveEntities(ids);
                Assert.AreEqual(2, world.Stats.Entities);
            }
        }

        [Test]
        public void ABatchWithABadRowChangesNothingAndNamesIt()
        {
            ulong[] ids = { 20, Ship };
            StringAssert.Contains("row 1", Assert.Throws<ArgumentException>(() => world.AddEntities(ids, new Float3[2])).Message);
            StringAssert.Contains("row 2", Assert.Throws<KeyNotFoundException>(() => world.RemoveEntities(new[] { Ship, Cat, Ship })).Message);
            ids[1] = 21;
            Assert.Throws<ArgumentException>(() => world.AddEntities(ids, new Float3[1]));
            Assert.Throws<ArgumentException>(() => world.AddEntities(ids, new Float3[2], new EntityOptions[1]));
            world.AddEntities(Array.Empty<ulong>(), Array.Empty<Float3>(), Array.Empty<EntityOptions>());
            world.RemoveEntities(default);
            CollectionAssert.AreEqual(new[] { Ship, Cat }, world.Tick().Single().Enters);
        }

        [Test]
        public void BadPositionsAreRefused()
        {
            Assert.Throws<ArgumentException>(() => world.SetPositions(new[] { Ship, Cat }, new Float3[1]));
            Assert.Throws<ArgumentException>(() => world.SetPosition(Ship, double.NaN, 0, 0));
            Assert.Throws<KeyNotFoundException>(() => world.SetPosition(99, 0, 0, 0));
        }

        [Test]
        public void UnitysVectorsAreTakenAsTheyAre()
        {
            world.AddEntity(5, new Vector3(1, 0, 2));
            world.SetPosition(Ship, new Vector3(3, 0, 4));
            Assert.AreEqual((new Double3(1, 0, 2), new Double3(3, 0, 4)), (PositionOf(5), PositionOf(Ship)));
            world.SetPositions(new[] { 5ul, Ship }, new[] { new Vector3(5, 0, 6), new Vector3(7, 0, 8) });
            world.SetOrigin(new Vector3(1, 0, 2));
            world.SetFocus(Viewer, new Vector3(6, 0, 9));
            Assert.AreEqual((new Double3(6, 0, 6), (double?)3), (PositionOf(Ship), world.Explain(Viewer, Ship).Distance));
        }

        [Test]
        public void BatchQueriesAgreeWithSingleOnes()
        {
            var tier = new UpdateTier(20, 2);
            Assert.AreEqual((20.0, 2), (tier.Radius, tier.Period));
            world.SetTiers(new[] { tier });
            ulong[] ids = Enumerable.Range(100, 40).Select(id => (ulong)id).ToArray();
            foreach (ulong id in ids)
            {
                world.AddEntity(id, id * 10, 0, 0);
                world.AddObserver(id);
                world.SetFocus(id, Focus.Following(id));
            }
            world.Tick();
            CollectionAssert.AreEqual(ids, world.HoldersBatch(ids).Select(group => group.Id));
            foreach (IdGroup group in world.HoldersBatch(ids)) CollectionAssert.AreEquivalent(world.Holders(group.Id), group.Ids);
            CollectionAssert.AreEqual(ids.Prepend(Viewer), world.DueAll().Select(group => group.Id));
            foreach (IdGroup group in world.DueAll()) CollectionAssert.AreEquivalent(world.Due(group.Id), group.Ids);
        }

        [Test]
        public void AnExplanationIsGivenInWordsToo()
        {
            Assert.IsFalse(world.Explain(Viewer, Ship).IsHeld);
            StringAssert.Contains("50", world.ExplainText(Viewer, Ship));
            Assert.AreEqual(-1, world.ExplainText(Viewer, Ship).IndexOf('\0'));
        }

        [Test]
        public void TuningAndWorkShowInTheStats()
        {
            Assert.IsTrue(World.Supports(InstructionSet.Portable));
            using var tuned = new World(new WorldOptions { InstructionSet = InstructionSet.Portable, ThreadCount = 2, CellSize = 50, MaxEnters = 1 });
            tuned.AddObserver(Viewer);
            tuned.SetFocus(Viewer, Focus.At(0, 0, 0));
            for (ulong id = 1; id <= 3; id++) tuned.AddEntity(id, 0, 0, 0);
            tuned.BeginTick(4);
            Assert.Throws<InvalidOperationException>(() => tuned.RemoveEntity(1));
            Assert.AreEqual((1, true), (tuned.EndTick().Single().Enters.Count, tuned.WasLimited));
            WorldStats stats = tuned.Stats;
            Assert.AreEqual((InstructionSet.Portable, 2, 4), (stats.InstructionSet, stats.ThreadCount, stats.Parts));
            Assert.AreEqual((1L, 3L, 1L, 3L, 0L), (stats.Ticks, stats.Entities, stats.Observers, stats.RootsSeated, stats.PairsLingering));
            Assert.Greater(new[] { stats.Cells, stats.ObserversReviewed, stats.BlocksScanned, stats.PairsDecided }.Min(), 0);
            Assert.Greater(stats.PrepareNanoseconds + stats.ReviewNanoseconds + stats.CommitNanoseconds, 0);
        }

        private Double3 PositionOf(ulong entity) => world.TryGetEntity(entity, out EntityInfo info) ? info.Position : throw new KeyNotFoundException();

        private struct Body
        {
            public Double3 Exact;
            public ulong Id;
            public Float3 Rough;
        }
    }
}
