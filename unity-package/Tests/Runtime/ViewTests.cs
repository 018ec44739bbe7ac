using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;
using UnityEngine;
using static Nearcast.Tests.Refusals;

namespace Nearcast.Tests
{
    public sealed class ViewTests
    {
        private const ulong Viewer = 1, Team = 2, Near = 10, Far = 11;

        private World world;

        [SetUp]
        public void HoldWhatIsNear()
        {
            world = new World();
            world.AddObserver(Viewer, new ObserverOptions { Layers = 3, Budget = 9 });
            world.AddObserver(Team);
            world.SetView(Viewer, ObserverView.At(0, 0, 0));
            world.AddEntity(Near, 10, 0, 0);
            world.AddEntity(Far, 500, 0, 0);
            world.Tick();
        }

        [TearDown]
        public void FreeTheWorld() => world.Dispose();

        [Test]
        public void AnObserverAndAGroupReadBack()
        {
            world.Share(Viewer, Team);
            world.SetObserverGroups(Viewer, new ulong[] { 5, 6, 5 });
            world.SetObserverCap(Viewer, 100);
            world.SetViews(Viewer, Enumerable.Repeat(ObserverView.Following(Near), 17).ToArray());
            Assert.IsTrue(world.TryGetObserver(Viewer, out ObserverInfo info));
            Assert.AreEqual((0ul, 3u, 9u, 100u, uint.MaxValue), (info.Options.Scope, info.Options.Layers, info.Options.Budget, info.Cap, info.CapLayers));
            Assert.AreEqual((17, 2, 1, 1L), (info.ViewCount, info.GroupCount, info.SourceCount, info.HeldCount));
            Assert.IsFalse(world.TryGetObserver(99, out _));
            world.AddEntities(new ulong[] { 20 }, new Float3[1], new[] { new EntityOptions { Group = ulong.MaxValue } });
            Assert.IsTrue(world.TryGetEntity(20, out EntityInfo entity));
            Assert.AreEqual(ulong.MaxValue, entity.Options.Group);
        }

        [Test]
        public void OnlyALeaveHasAReason()
        {
            world.RemoveEntity(Near);
            world.SetPosition(Far, 0, 0, 0);
            ObserverChange change = world.Tick().Single();
            Assert.AreEqual(InterestReason.Removed, change.LeaveReason(0));
            Assert.Throws<ArgumentOutOfRangeException>(() => change.LeaveReason(1));
            Assert.Throws<ArgumentOutOfRangeException>(() => change.LeaveReason(-1));
        }

        [Test]
        public void ABatchOfSearchesHasAnAnswerForEachRow()
        {
            WorldSearch[] searches = { new(new Double3(490, 0, 0), 1000, most: 2), new(default, 1000, scope: 4), new(default, 10) };
            Assert.AreEqual("0: 11 10 | 1:  | 2: 10", Describe(world.FindEntitiesBatch(searches)));
            Assert.AreEqual("0: 1 | 1:  | 2: 1", Describe(world.FindObserversBatch(searches)));
            Assert.IsEmpty(world.FindEntitiesBatch(default));
        }

        [Test]
        public void SearchesTakeVectors()
        {
            CollectionAssert.AreEqual(new[] { Far }, world.FindEntities(new Vector3(400, 0, 0), 1000, most: 1));
            Assert.IsEmpty(world.FindEntities(new Vector3(400, 0, 0), 1000, layers: 2));
            CollectionAssert.AreEqual(new[] { Viewer }, world.FindObservers(new Vector3(3, 0, 4), 5));
            Assert.IsEmpty(world.FindObservers(new Vector3(3, 0, 4), 5, scope: 1));
        }

        [Test]
        public void OverridesAndCarriersComeInBatches()
        {
            world.SetOverrides(new[] { new PairOverride(Viewer, Near, OverrideRule.Never), new PairOverride(Team, Far, OverrideRule.Always) });
            world.SetCarriers(new[] { Near }, new[] { Far });
            world.Tick();
            Assert.IsEmpty(world.Held(Viewer));
            CollectionAssert.AreEquivalent(new[] { Near, Far }, world.Held(Team));
        }

        [TestCase(0.0)]
        [TestCase(-0.0)]
        [TestCase(0.003)]
        [TestCase(257.0)]
        [TestCase(double.NaN)]
        public void ABadScaleIsRefused(double scale)
        {
            Refused<ArgumentException>("`scale`", () => world.SetView(Viewer, ObserverView.Following(Far).WithScale(scale)));
            Assert.IsEmpty(world.Tick());
        }

        [Test]
        public void BadCallsAreNamedAndChangeNothing()
        {
            ObserverView good = ObserverView.Following(Far);
            world.Share(Viewer, Team);
            Refused<ArgumentException>("row 1", () => world.SetViews(Viewer, new[] { good, good.WithLimit(-1) }));
            Refused<ArgumentException>("`entity`", () => world.SetView(Viewer, default));
            Refused<ArgumentException>("65,536", () => world.SetViews(Viewer, Enumerable.Repeat(good, World.MaxViews + 1).ToArray()));
            Refused<InvalidOperationException>("`source`", () => world.Share(Team, Viewer));
            Refused<KeyNotFoundException>("`source`", () => world.Unshare(Viewer, 99));
            Refused<ArgumentException>("row 1", () => world.SetObserverGroups(Viewer, new ulong[] { 4, 0 }));
            Refused<ArgumentOutOfRangeException>("`groups`", () => world.SetObserverGroups(Viewer, Enumerable.Repeat(4ul, World.MaxGroups + 1).ToArray()));
            Refused<KeyNotFoundException>("99", () => world.SetObserverCap(99, 1));
            Refused<KeyNotFoundException>("99", () => world.SetEntityGroup(99, 1));
            Refused<ArgumentException>("row 1", () => world.SetOverrides(new PairOverride[] { new(Viewer, Near, OverrideRule.Never), new(Viewer, Far, (OverrideRule)9) }));
            Refused<KeyNotFoundException>("row 1", () => world.SetOverrides(new PairOverride[] { new(Viewer, Near, OverrideRule.Never), new(Viewer, 99, OverrideRule.Never) }));
            Refused<InvalidOperationException>("row 1", () => world.SetCarriers(new[] { Near, Far }, new[] { Far, Near }));
            Refused<ArgumentException>("carriers", () => world.SetCarriers(new[] { Near, Far }, new[] { Far }));
            Refused<ArgumentException>("row 1", () => world.FindEntitiesBatch(new WorldSearch[] { new(default, 1), new(default, double.NaN) }));
            Refused<ArgumentException>("`radius`", () => world.FindObservers(new WorldSearch(default, -1)));
            Refused<ArgumentOutOfRangeException>("most", () => world.FindEntities(new WorldSearch(default, 1, most: -1)));
            Assert.IsEmpty(world.Tick());
            Assert.IsTrue(world.TryGetObserver(Viewer, out ObserverInfo info));
            Assert.AreEqual((1, 0, 1), (info.ViewCount, info.GroupCount, info.SourceCount));
        }

        private static string Describe(ResultList<IdGroup> answers) => string.Join(" | ", answers.Select(answer => $"{answer.Id}: {string.Join(" ", answer.Ids)}"));
    }
}
