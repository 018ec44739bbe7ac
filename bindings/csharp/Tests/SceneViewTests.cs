using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Nearcast.Samples;
using NUnit.Framework;
using UnityEngine;
using UnityStandIns;
using Object = UnityEngine.Object;

namespace Nearcast.Tests
{
    /// <summary>Views, sources, groups, caps and leave reasons on the scene components, against our stand-ins for Unity.</summary>
    public sealed class SceneViewTests
    {
        private readonly List<string> events = new();
        private NearcastWorld world;
        private NearcastObserver viewer;

        private static string[] Culprits => UnityHost.Output.Select(line => line.Split(':')[0].Replace("error in ", "")).ToArray();

        [SetUp]
        public void Play()
        {
            UnityHost.EnterPlayMode();
            viewer = Add<NearcastObserver>("viewer", 0);
            viewer.Entered += entity => events.Add("+" + entity.name);
            viewer.LeftWithReason += (entity, reason) => events.Add($"-{entity.name}:{reason}");
            world = Add<NearcastWorld>("world", 0);
            (world.enabled, world.Settings.Linger) = (false, 0);
            world.enabled = true;
        }

        [TearDown]
        public void Stop() => UnityHost.ExitPlayMode();

        [Test]
        public void ASceneWithOnlyTheFirstReleasesFieldsActsAsItDid()
        {
            Load(viewer, ("radius", 200f), ("scope", 3UL), ("layers", uint.MaxValue), ("budget", 2u));
            foreach ((string name, float x, float radius, uint layers) in new (string, float, float, uint)[] { ("a", 10, 0, 1), ("b", 200, 0, 8), ("c", 201, 0, 1), ("d", 900, 900, 1), ("e", 0, 0, 0) })
                Load(Entity(name, x), ("isStatic", true), ("radius", radius), ("reach", Reach.Near), ("scope", 3UL), ("layers", layers), ("owner", null));
            Assert.AreEqual(("+a +b", "+d", ""), (Tick(), Tick(), Tick()));
            Assert.IsTrue(world.World.TryGetObserver(viewer.Id, out ObserverInfo info));
            Assert.AreEqual((0u, 1, 0, 0), (info.Cap, info.ViewCount, info.GroupCount, info.SourceCount));
            Assert.IsEmpty(UnityHost.Output);
        }

        [Test]
        public void NewFieldsHaveTheDocumentedDefaults()
        {
            (NearcastEntity entity, NearcastView view) = (Entity("entity", 0), Add<NearcastView>("view", 0));
            Assert.AreEqual((0u, 0UL), (entity.RequiredLayers, entity.Group));
            Assert.AreEqual((true, 1f, 0f, 0u, uint.MaxValue), (viewer.LooksFromHere, viewer.Scale, viewer.Limit, viewer.Cap, viewer.CapLayers));
            Assert.AreEqual((true, 0f, false, 0UL, 0u, 1f, 0f), (view.Observer is null, view.Radius, view.HasOwnScope, view.Scope, view.Layers, view.Scale, view.Limit));
        }

        [Test]
        public void GroupsAndRequiredLayersHideFromTheFirstTick()
        {
            (Entity("ghost", 0).Group, Entity("vault", 0).RequiredLayers) = (40, 6);
            Expect(
                (() => viewer.Layers = 3, ""),
                (() => viewer.Layers = 7, "+vault"),
                (() => viewer.Groups.AddRange(new ulong[] { 0, 40 }), "+ghost"),
                (() => viewer.Groups[1] = 0, "-ghost:Group"));
            Assert.IsEmpty(UnityHost.Output);
        }

        [Test]
        public void TooManyGroupsAreLoggedOnceAndGrantNone()
        {
            Entity("ghost", 0).Group = 40;
            Expect(
                (() => viewer.Groups.Add(40), "+ghost"),
                (() => viewer.Groups.AddRange(Enumerable.Repeat(41UL, World.MaxGroups)), "-ghost:Group"),
                (() => { }, ""));
            CollectionAssert.AreEqual(new[] { "viewer" }, Culprits);
        }

        [Test]
        public void ScaleLimitAndCapTakeEffectAtTheNextTick()
        {
            Entity("near", 10);
            Entity("far", 200);
            Expect(
                (() => { }, "+near"),
                (() => viewer.Scale = 2, "+far"),
                (() => viewer.Cap = 1, "-far:Capped"),
                (() => viewer.CapLayers = 2, "+far"),
                (() => viewer.Limit = 100, "-far:Far"),
                (() => viewer.LooksFromHere = false, "-near:Far"));
        }

        [Test]
        public void ACameraLooksIntoItsOwnScope()
        {
            Entity("thief", 5000).Scope = 7;
            NearcastView camera = Add<NearcastView>("camera", 5050);
            Expect(
                (() => (camera.Observer, camera.Scope) = (viewer, 7), ""),
                (() => camera.HasOwnScope = true, "+thief"),
                (() => camera.Radius = 20, "-thief:Far"),
                (() => camera.Scale = 3, "+thief"),
                (() => camera.enabled = false, "-thief:Scope"),
                (() => camera.enabled = true, "+thief"),
                (() => Object.Destroy(camera.gameObject), "-thief:Scope"));
        }

        [Test]
        public void AViewFollowsItsEntityAndSeesNothingWithoutIt()
        {
            NearcastEntity drone = Entity("drone", 5000);
            NearcastView view = drone.gameObject.AddComponent<NearcastView>();
            Entity("secret", 5000);
            Expect(
                (() => (drone.Scope, view.Observer) = (7, viewer), ""),
                (() => view.HasOwnScope = true, "+drone"),
                (() => drone.enabled = false, "-drone:Removed"));
        }

        [Test]
        public void ADetectorOnTheObserverSeesStealthWithinItsLimit()
        {
            NearcastEntity rogue = Entity("rogue", 50);
            NearcastView detector = viewer.gameObject.AddComponent<NearcastView>();
            Expect(
                (() => (rogue.Layers, rogue.Radius, detector.Layers, detector.Limit) = (2, 500, 2, 15), ""),
                (() => viewer.transform.position = new Vector3(35, 0, 0), "+rogue"),
                (() => detector.enabled = false, "-rogue:Layers"));
        }

        [Test]
        public void ABadViewIsLoggedOnceSeesNothingAndStopsNoOther()
        {
            (NearcastView first, NearcastView second) = (Add<NearcastView>("first", 1000), Add<NearcastView>("second", 2000));
            Entity("home", 0);
            Entity("one", 1000);
            Entity("two", 2000);
            Expect(
                (() => first.Observer = viewer, "+home +one"),
                (() => (first.Scale, second.Observer) = (0, viewer), "-one:Far +two"),
                (() => viewer.transform.position = new Vector3(float.NaN, 0, 0), ""),
                (() => second.enabled = false, "-two:Far"),
                (() => first.Scale = 1, "+one"));
            CollectionAssert.AreEqual(new[] { "first", "viewer" }, Culprits);
            StringAssert.Contains("`scale`", UnityHost.Output[0]);
        }

        [Test]
        public void ASourceGivesWhatItHoldsWhileItIsEnabled()
        {
            NearcastObserver friend = Add<NearcastObserver>("friend", 5000);
            Entity("wolf", 5000);
            Entity("quest", 5000).Group = 9;
            friend.Groups.Add(9);
            Expect(
                (() => viewer.Sources.AddRange(new[] { null, friend, friend }), "+wolf"),
                (() => friend.enabled = false, "-wolf:Far"),
                (() => friend.enabled = true, "+wolf"),
                (() => viewer.Sources.Remove(friend), ""),
                (() => viewer.Sources.Remove(friend), "-wolf:Far"),
                (() => viewer.Sources.Add(friend), "+wolf"),
                (() => (world.enabled, world.enabled) = (false, true), "+wolf"),
                (() => Object.Destroy(friend.gameObject), "-wolf:Far"));
            Assert.IsEmpty(UnityHost.Output);
        }

        [Test]
        public void SwappingASourceIsNoLoopAndARealLoopIsLoggedOnceUntilItOpens()
        {
            NearcastObserver friend = Add<NearcastObserver>("friend", 5000);
            Entity("wolf", 5000);
            void Swap(NearcastObserver former, NearcastObserver next)
            {
                former.Sources.Clear();
                next.Sources.Add(former);
            }
            Expect((() => Swap(viewer, friend), ""), (() => Swap(friend, viewer), "+wolf"), (() => Swap(viewer, friend), "-wolf:Far"));
            Assert.IsEmpty(UnityHost.Output);
            Expect((() => viewer.Sources.Add(friend), ""), (() => { }, ""), (friend.Sources.Clear, "+wolf"));
            CollectionAssert.AreEqual(new[] { "viewer" }, Culprits);
        }

        [Test]
        public void ReasonsFollowLeftEvenIfAHandlerThrows()
        {
            NearcastEntity wolf = Entity("wolf", 0);
            Action<NearcastEntity, InterestReason> fail = (_, _) => throw new InvalidOperationException("planted");
            Action<NearcastObserver, NearcastEntity, InterestReason> hear = (observer, _, reason) => events.Add($"{observer.name}:{reason}");
            viewer.Left += _ => fail(null, default);
            viewer.LeftWithReason += fail;
            world.LeftWithReason += hear;
            Expect((() => { }, "+wolf"), (() => wolf.Layers = 2, "-wolf:Layers viewer:Layers"));
            viewer.LeftWithReason -= fail;
            world.LeftWithReason -= hear;
            Expect((() => wolf.Layers = 1, "+wolf"), (() => Object.Destroy(wolf.gameObject), "-wolf:Removed"));
        }

        [Test]
        public void GizmosShowTheScaleAndTheLimit()
        {
            NearcastView view = Add<NearcastView>("view", 5);
            (viewer.Scale, view.Limit) = (2, 30);
            UnityHost.DrawGizmos(viewer);
            UnityHost.DrawGizmos(view);
            CollectionAssert.AreEqual(new[] { "green sphere 0 240", "yellow sphere 0 256", "green sphere 5 30", "yellow sphere 5 46" }, UnityHost.Output);
        }

        [Test]
        public void ASteadyTickAllocatesNothing()
        {
            (NearcastObserver team, NearcastObserver player) = (Add<NearcastObserver>("team", 0), Add<NearcastObserver>("player", 0));
            NearcastView scout = Add<NearcastView>("scout", 0);
            (viewer.enabled, scout.Observer, Entity("wolf", 5000).Group) = (false, team, 9);
            team.Groups.Add(9);
            player.Groups.Add(9);
            player.Sources.Add(team);
            int turn = 0, leaves = 0;
            player.LeftWithReason += (_, _) => leaves++;
            Assert.AreEqual(0, Memory.AllocatedBy(() =>
            {
                scout.transform.position = new Vector3(++turn % 2 * 5000, 0, 0);
                world.Tick();
            }));
            Assert.AreEqual(20, leaves);
        }

        [Test]
        public void TheSampleFogOfWarShowsWhatUnitsSee()
        {
            (NearcastEntity scout, NearcastEntity wolf) = (Entity("scout", 5000), Entity("wolf", 5010));
            Entity("unseen", 0);
            Expect(
                (() => FogOfWar.SetUp(Add<NearcastObserver>("team", 0), new[] { scout.gameObject }, viewer), "+scout +wolf"),
                (() => wolf.transform.position = default, "-wolf:Far"),
                (() => Object.Destroy(scout.gameObject), "-scout:Removed"));
            CollectionAssert.AreEqual(new[] { "keep wolf greyed out", "play a death" }, UnityHost.Output);
        }

        /// <summary>As Unity loads a scene: the fields that the file lacks keep their initial values.</summary>
        private static void Load(Component component, params (string Name, object Value)[] saved)
        {
            foreach ((string name, object value) in saved)
            {
                FieldInfo field = component.GetType().GetField(name, BindingFlags.Instance | BindingFlags.NonPublic);
                Assert.IsTrue(field.IsDefined(typeof(SerializeFieldAttribute)) && (value == null || value.GetType() == field.FieldType), name);
                field.SetValue(component, value);
            }
        }

        private static T Add<T>(string name, float x) where T : Component
        {
            var gameObject = new GameObject(name);
            gameObject.transform.position = new Vector3(x, 0, 0);
            return gameObject.AddComponent<T>();
        }

        private static NearcastEntity Entity(string name, float x) => Add<NearcastEntity>(name, x);

        private void Expect(params (Action Change, string Events)[] steps)
        {
            for (int step = 0; step < steps.Length; step++)
            {
                steps[step].Change();
                Assert.AreEqual(steps[step].Events, Tick(), $"step {step}");
            }
        }

        private string Tick()
        {
            events.Clear();
            world.Tick();
            return string.Join(" ", events);
        }
    }
}
