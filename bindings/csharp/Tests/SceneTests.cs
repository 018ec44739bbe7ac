using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using Nearcast.Samples;
using NUnit.Framework;
using UnityEngine;
using UnityStandIns;
using Object = UnityEngine.Object;

namespace Nearcast.Tests
{
    /// <summary>The scene components, against our stand-ins for Unity.</summary>
    public sealed class SceneTests
    {
        private readonly List<string> events = new();
        private NearcastWorld world;
        private NearcastObserver viewer;

        [SetUp]
        public void Play()
        {
            UnityHost.LoadScripts(Assembly.Load("Nearcast.Editor"));
            UnityHost.EnterPlayMode();
            events.Clear();
            viewer = new GameObject("viewer").AddComponent<NearcastObserver>();
            viewer.Entered += entity => events.Add("+" + entity.name);
            viewer.Left += entity => events.Add("-" + entity.name);
            world = new GameObject("world").AddComponent<NearcastWorld>();
        }

        [TearDown]
        public void Stop() => UnityHost.ExitPlayMode();

        [Test]
        public void AnEntityLingersByDefaultAndLeavesAtOnceWhenDestroyed()
        {
            NearcastEntity wolf = Entity("wolf", 100), rock = Entity("rock", 0);
            Assert.AreEqual("+wolf +rock", Tick());
            wolf.transform.position = new Vector3(200, 0, 0);
            Object.Destroy(rock.gameObject);
            Assert.AreEqual("-rock", Tick(world.Settings.Linger));
            Assert.AreEqual("-wolf", Tick());
        }

        [Test]
        public void AnEntityThatTeleportsLeavesAtOnce()
        {
            NearcastEntity mage = Entity("mage", 100);
            Assert.AreEqual("+mage", Tick());
            mage.transform.position = new Vector3(5000, 0, 0);
            Assert.AreEqual("-mage", Tick());
        }

        [Test]
        public void AStealthLayerIsHiddenUntilItIsGranted()
        {
            Entity("rogue", 0).Layers = 2;
            Assert.AreEqual("", Tick());
            // A scene saved with all bits sets the serialized field, and keeps its meaning.
            typeof(NearcastObserver).GetField("layers", BindingFlags.Instance | BindingFlags.NonPublic).SetValue(viewer, uint.MaxValue);
            Assert.AreEqual("+rogue", Tick());
        }

        [Test]
        public void ADartGivesNoCloakedShipAwayButABodyAboardPullsItIn()
        {
            NearcastEntity ship = Entity("ship", 50_000), dart = Entity("dart", 0);
            viewer.gameObject.AddComponent<NearcastEntity>();
            (ship.Layers, dart.Owner) = (2, viewer);
            dart.transform.SetParent(ship.transform);
            Assert.AreEqual("+viewer", Tick());
            viewer.transform.SetParent(ship.transform);
            Assert.AreEqual("+ship +dart", Tick());
        }

        [Test]
        public void NewComponentsHaveTheDocumentedDefaults()
        {
            WorldSettings settings = world.Settings;
            CollectionAssert.AreEqual(new object[] { WorldAxes.XZ, 120f, 16f, 0.1f, 10, 1 },
                new object[] { settings.Axes, settings.Radius, settings.Margin, settings.Interval, settings.Linger, settings.ThreadCount });
            Assert.AreEqual((0f, 0UL, 1u, 0u), (viewer.Radius, viewer.Scope, viewer.Layers, viewer.Budget));
        }

        [Test]
        public void ParentingSetsTheCarrier()
        {
            NearcastEntity cat = Entity("cat", 900), crate = Entity("crate", 900), ship = Entity("ship", 0);
            cat.transform.SetParent(crate.transform);
            crate.transform.SetParent(ship.transform);
            Assert.AreEqual("+ship +crate +cat", Tick());
            crate.enabled = false;
            Assert.AreEqual(("-crate", ship.Id), (Tick(), CarrierOf(cat)));
            cat.transform.SetParent(null);
            ship.transform.SetParent(cat.transform);
            Assert.AreEqual(("-cat -ship", cat.Id), (Tick(), CarrierOf(ship)));
        }

        [Test]
        public void AStaticEntityIsNotReadAgainUntilItIsToldTo()
        {
            NearcastEntity tree = Entity("tree", 500);
            tree.IsStatic = true;
            Tick();
            tree.transform.position = default;
            Assert.AreEqual("", Tick());
            tree.IsStatic = tree.IsStatic;
            Assert.AreEqual("+tree", Tick());
        }

        [Test]
        public void PropertiesTakeEffectAtTheNextTick()
        {
            NearcastEntity tower = Entity("tower", 500);
            (Action Change, string Events)[] steps =
            {
                (() => tower.Radius += 600, "+tower"),
                (() => tower.Layers <<= 1, "-tower"),
                (() => viewer.Layers = 3, "+tower"),
                (() => viewer.Layers = 1, "-tower"),
                (() => tower.Owner = tower.Owner == null ? viewer : null, "+tower"),
                (() => tower.Scope++, "-tower"),
                (() => viewer.Scope = 1, "+tower"),
                (() => (viewer.Scope, tower.Reach) = (2, tower.Reach + 2), ""),
                (() => viewer.enabled = false, ""),
                (() => viewer.enabled = true, "+tower"),
            };
            foreach ((Action change, string expected) in steps)
            {
                change();
                Assert.AreEqual(expected, Tick());
            }
        }

        [Test]
        public void AnObserverOwnsItsBodyAndTakesItsScope()
        {
            NearcastEntity body = viewer.gameObject.AddComponent<NearcastEntity>();
            (body.Layers, body.Scope, viewer.Budget, viewer.Radius) = (0, 7, 1, 300);
            Entity("far", 200).Scope = Entity("near", 100).Scope = 7;
            Assert.AreEqual(("+viewer +near", "+far"), (Tick(), Tick()));
        }

        [Test]
        public void HandlersMayDestroyThingsOrThrow()
        {
            NearcastEntity first = Entity("first", 0), second = Entity("second", 0);
            Entity("third", 0);
            Action<NearcastObserver, NearcastEntity> mischief = (_, entity) =>
            {
                Object.Destroy(second.gameObject);
                if (entity == first) world.Tick();
            };
            world.Entered += mischief;
            Assert.AreEqual("+first +third", Tick(3));
            StringAssert.Contains("error in first: A tick cannot start", UnityHost.Output.Single());
            world.Entered -= mischief;

            Action<NearcastObserver, NearcastEntity> quit = (_, _) => world.enabled = false;
            world.Left += quit;
            first.Layers = 0;
            Entity("late", 0);
            Assert.AreEqual("-first", Tick(2));
            world.Left -= quit;
            Action<NearcastEntity> unheard = _ => events.Add("unheard");
            viewer.Entered += unheard;
            viewer.Entered -= unheard;
            viewer.Left -= unheard;
            world.enabled = true;
            CollectionAssert.AreEquivalent(new[] { "+third", "+late" }, Tick().Split(' '));
        }

        [Test]
        public void ABadValueIsLoggedOnceAndStopsNobodyElse()
        {
            NearcastEntity lost = Entity("lost", 500), wolf = Entity("wolf", 500);
            Entity("broken", 500).Radius = -1;
            Tick();
            (lost.transform.position, wolf.transform.position) = (new Vector3(float.NaN, 0, 0), default);
            Assert.AreEqual("+wolf", Tick(5));
            CollectionAssert.AreEqual(new[] { "error in broken", "error in lost" }, UnityHost.Output.Select(line => line.Split(':')[0]));
        }

        [TestCase(0)]
        [TestCase(1000)]
        [TestCase(-1000)]
        public void AnEntityThatStartsOutOfBoundsIsHiddenUntilItIsBack(int originX)
        {
            world.World.SetOrigin(originX, 0, 0);
            NearcastEntity stray = Entity("stray", float.NaN);
            Assert.AreEqual("", Tick());
            StringAssert.StartsWith("error in stray", UnityHost.Output.Single());
            stray.transform.position = viewer.transform.position;
            Assert.AreEqual("+stray", Tick());
        }

        [Test]
        public void AStaticEntityThatStartsOutOfBoundsKeepsItsRadius()
        {
            NearcastEntity trap = Entity("trap", 2e7f);
            (trap.IsStatic, trap.Radius) = (true, 15);
            Assert.AreEqual("", Tick());
            trap.transform.position = new Vector3(50, 0, 0);
            Assert.AreEqual("", Tick());
            viewer.transform.position = new Vector3(40, 0, 0);
            Assert.AreEqual("+trap", Tick());
        }

        [Test]
        public void APositionOutOfRangeIsLoggedEvenAsAnotherComesBack()
        {
            NearcastEntity first = Entity("first", 2e7f), second = Entity("second", 0);
            Tick(2);
            (first.transform.position, second.transform.position) = (second.transform.position, first.transform.position);
            Tick(3);
            CollectionAssert.AreEqual(new[] { "error in first", "error in second" }, UnityHost.Output.Select(line => line.Split(':')[0]));
            Assert.AreEqual(5, world.World.Stats.RowsSkipped);
        }

        [Test]
        public void ASecondWorldIsRefused()
        {
            Assert.IsFalse(new GameObject("second").AddComponent<NearcastWorld>().enabled);
            Assert.AreSame(world, NearcastWorld.Active);
            StringAssert.Contains("Use scopes", UnityHost.Output.Single());
        }

        [Test]
        public void SettingsReachTheWorldAndTheIntervalPacesIt()
        {
            WorldOptions options = new WorldSettings { Axes = WorldAxes.XY, Radius = 1, Margin = 2, Linger = 3, ThreadCount = 4 }.ToOptions();
            Assert.AreEqual((WorldAxes.XY, 1.0, 2.0, 3, 4), (options.Axes, options.Radius, options.Margin, options.Linger, options.ThreadCount));
            world.Settings.Interval = 0.25f;
            for (int frame = 0; frame < 60; frame++) UnityHost.RunFrame(1.0 / 64);
            Assert.AreEqual(4, world.World.Stats.Ticks);
            double next = 99;
            Assert.IsFalse(world.Settings.IsTickDue(ref next));
        }

        [Test]
        public void APausedGameStillTicksAndAWorldEnabledAgainTicksAtOnce()
        {
            (Time.timeScale, world.Settings.Interval) = (0, 10);
            for (int frame = 0; frame < 3; frame++) UnityHost.RunFrame(6);
            Assert.AreEqual(2, world.World.Stats.Ticks);
            world.enabled = false;
            world.enabled = true;
            UnityHost.RunFrame(0.01);
            Assert.AreEqual(1, world.World.Stats.Ticks);
        }

        [Test]
        public void AnObserversHandlerThatThrowsHidesNothingFromTheWorlds()
        {
            int heard = 0;
            viewer.Entered += _ => throw new InvalidOperationException("planted");
            world.Entered += (_, _) => heard++;
            Entity("wolf", 0);
            Tick();
            Assert.AreEqual(1, heard);
        }

        [Test]
        public void TheGizmoAndTheInspectorShowWhatIsHeldAndWhy()
        {
            NearcastEntity near = Entity("near", 30), far = Entity("far", 500);
            StringAssert.Contains("has ticked", viewer.Explain(far));
            Tick();
            UnityHost.DrawGizmos(viewer);
            UnityHost.Inspect(viewer, far);
            CollectionAssert.AreEqual(new[] { "green sphere 0 120", "yellow sphere 0 136", "cyan line 0 30", world.World.ExplainText(viewer.Id, far.Id) }, UnityHost.Output);
            var held = new List<NearcastEntity> { far };
            viewer.GetHeld(held);
            CollectionAssert.AreEqual(new[] { near }, held);
        }

        [Test]
        public void ASteadyTickAllocatesNothing()
        {
            NearcastEntity blinker = Entity("blinker", 500);
            NearcastObserver walker = new GameObject().AddComponent<NearcastObserver>();
            (viewer.enabled, walker.Radius) = (false, 1000);
            int enters = 0;
            walker.Entered += _ => enters++;
            Assert.AreEqual(0, Memory.AllocatedBy(() =>
            {
                blinker.Layers ^= 1;
                walker.transform.position = new Vector3(enters, 0, 0);
                world.Tick();
            }));
            Assert.AreEqual(20, enters);
        }

        [Test]
        public void PlayingAgainLeavesNoHandleOrThread()
        {
            UnityHost.ExitPlayMode();
            (long handles, int threads) = (Memory.SettledObjectCount(), WorkerThreads());
            for (int run = 0; run < 3; run++)
            {
                Play();
                Busy(world);
                Assert.AreEqual("+wolf", Tick());
                Assert.IsTrue(!Directory.Exists("/proc/self/task") || WorkerThreads() > threads || Memory.CollectUntil(() => WorkerThreads() > threads));
                UnityHost.ExitPlayMode();
                Assert.AreEqual(handles, NearcastLibrary.LiveObjectCount);
                Assert.IsTrue(WorkerThreads() <= threads || Memory.CollectUntil(() => WorkerThreads() <= threads));
            }
        }

        [Test]
        [Category("AppDomains")]
        public void UnloadingADomainDuringPlayLeavesNoHandleOrThread()
        {
            MethodInfo createInstance = typeof(AppDomain).GetMethod("CreateInstanceFrom", new[] { typeof(string), typeof(string) });
            (long handles, int threads) = (Memory.SettledObjectCount(), WorkerThreads());
            AppDomain domain = AppDomain.CreateDomain("scripts");
            createInstance.Invoke(domain, new object[] { typeof(Game).Assembly.Location, typeof(Game).FullName });
            Assert.AreEqual(handles + 2, NearcastLibrary.LiveObjectCount);
            AppDomain.Unload(domain);
            Assert.AreEqual(handles, NearcastLibrary.LiveObjectCount);
            Assert.IsTrue(Memory.CollectUntil(() => WorkerThreads() <= threads));
        }

        [Test]
        public void TheSampleMeadowIsWalkedThrough()
        {
            UnityHost.LoadScene();
            new GameObject().AddComponent<Meadow>();
            for (int frame = 0; frame < 100; frame++) UnityHost.RunFrame(0.1);
            CollectionAssert.IsSubsetOf(new[] { "spawn Tree at 0", "spawn Tree at 300", "despawn Tree at 0" }, UnityHost.Output);
        }

        [Test]
        public void TheSampleJobTicksAWorld()
        {
            using var jobs = new World();
            jobs.AddObserver(1);
            jobs.AddEntity(2, 0, 0, 0, new EntityOptions { Owner = 1 });
            Assert.AreEqual(2, TickOnJobs.Tick(jobs, 4).Single().Enters.Single());
        }

        /// <summary>Only Linux lists threads by name. Elsewhere the count of handles stands for them, since destroying one joins its threads.</summary>
        private static int WorkerThreads() => !Directory.Exists("/proc/self/task") ? 0 : Directory.GetDirectories("/proc/self/task").Count(task =>
        {
            try
            {
                return File.ReadAllText(task + "/comm").StartsWith("nearcast", StringComparison.Ordinal);
            }
            catch (IOException)
            {
                return false;
            }
        });

        private static void Busy(NearcastWorld world)
        {
            (world.enabled, world.Settings.ThreadCount) = (false, 3);
            world.enabled = true;
            Entity("wolf", 0);
        }

        private static NearcastEntity Entity(string name, float x)
        {
            var gameObject = new GameObject(name);
            gameObject.transform.position = new Vector3(x, 0, 0);
            return gameObject.AddComponent<NearcastEntity>();
        }

        private ulong CarrierOf(NearcastEntity entity) => world.World.TryGetEntity(entity.Id, out EntityInfo info) ? info.Carrier : 0;

        private string Tick(int count = 1)
        {
            events.Clear();
            while (count-- > 0) world.Tick();
            return string.Join(" ", events);
        }

        /// <summary>A game with a scene world and a Mirror server, which is never stopped.</summary>
        public sealed class Game : MarshalByRefObject
        {
            public Game()
            {
                UnityHost.EnterPlayMode();
                Busy(new GameObject().AddComponent<NearcastWorld>());
                var interest = new GameObject().AddComponent<NearcastInterestManagement>();
                Mirror.NetworkServer.Listen();
                interest.Tick();
            }
        }
    }
}
