using System.Collections.Generic;
using Nearcast.Samples;
using NUnit.Framework;
using UnityEngine;
using UnityStandIns;

namespace Nearcast.Tests
{
    /// <summary>The scheduler's driver and the samples, against our stand-ins for Unity.</summary>
    public sealed class UnityTests
    {
        [SetUp]
        public void Play()
        {
            ReloadScripts();
            UnityHost.EnterPlayMode();
        }

        [TearDown]
        public void Stop()
        {
            UnityHost.ExitPlayMode();
            ReloadScripts();
        }

        [Test]
        public void TheFirstSpawnerStartsOneHiddenDriverThatSurvivesSceneLoads()
        {
            Assert.IsEmpty(UnityHost.Objects);
            BusySpawner first = Join(), second = Join();
            UnityHost.LoadScene();
            UnityHost.RunFrame(seconds: 2);
            Assert.AreEqual((1, HideFlags.HideInHierarchy), (UnityHost.Objects.Count, UnityHost.Objects[0].hideFlags));
            Assert.AreEqual((2f, 0), (first.LastVisit, second.Visits));
        }

        [Test]
        public void EditModeGetsNoDriver()
        {
            UnityHost.ExitPlayMode();
            ReloadScripts();
            Join();
            Assert.IsEmpty(UnityHost.Objects);
        }

        [Test]
        public void ASpawnerThatJoinsDuringTheLastTeardownStartsNoDriver()
        {
            Join();
            new GameObject().AddComponent<JoinsWhenDestroyed>();
            UnityHost.ExitPlayMode();
            Assert.AreEqual((2, 0), (ObjectSpawnerScheduler.ActiveCount, UnityHost.Objects.Count));
        }

        [Test]
        public void PlayingAgainWithoutAReloadStartsAfresh()
        {
            BusySpawner old = Join();
            ObjectSpawnerScheduler.TimeSource = () => 99;
            UnityHost.ExitPlayMode();
            UnityHost.EnterPlayMode();
            Assert.AreEqual((0, ObjectSpawnerScheduler.NotActive), (ObjectSpawnerScheduler.ActiveCount, old.SchedulerIndex));
            BusySpawner fresh = Join();
            UnityHost.RunFrame(seconds: 1);
            Assert.AreEqual(1, fresh.LastVisit);
        }

        [Test]
        public void AReloadDuringPlayLeavesNoDriverAndNoHandle()
        {
            long before = Memory.SettledObjectCount();
            Join();
            ReloadScripts();
            Assert.AreEqual((0, before), (UnityHost.Objects.Count, NearcastLibrary.LiveObjectCount));
            Join();
            Assert.AreEqual(1, UnityHost.Objects.Count);
        }

        [Test]
        public void TheSampleVeinRefillsAndLeavesWhenDestroyed()
        {
            var vein = new GameObject().AddComponent<OreVein>();
            vein.Mine();
            UnityHost.RunFrame(seconds: 29);
            Assert.IsFalse(vein.HasOre);
            UnityHost.RunFrame(seconds: 1);
            Assert.IsTrue(vein.HasOre);
            vein.Mine();
            UnityHost.LoadScene();
            Assert.AreEqual(0, ObjectSpawnerScheduler.ActiveCount);
        }

        [Test]
        public void TheSampleCampRefills()
        {
            var camp = new GameObject().AddComponent<Camp>();
            UnityHost.RunFrame(seconds: 10);
            camp.OnWolfDied(1);
            camp.OnWolfDied(1);
            UnityHost.RunFrame(seconds: 4);
            Assert.AreEqual(2, camp.Wolves);
            UnityHost.RunFrame(seconds: 6);
            Assert.AreEqual(3, camp.Wolves);
        }

        [Test]
        public void TheSampleNeighbourhoodFollowsItsTransforms()
        {
            var neighbourhood = new GameObject().AddComponent<Neighbourhood>();
            Transform last = null;
            for (int i = 0; i < 40; i++) neighbourhood.Track(last = new GameObject().transform);
            last.position = new Vector3(1000, 0, 0);
            UnityHost.RunFrame();
            var found = new List<Transform>();
            neighbourhood.FindNear(last.position, 50, found);
            CollectionAssert.AreEqual(new[] { last }, found);
        }

        [Test]
        public void TheSamplePartIsTriedOnce()
        {
            var owners = new GameObject().AddComponent<PartOwners>();
            var answers = new List<ulong>();
            owners.PlacePart(5, owners.transform, answers.Add);
            owners.PlaceBuilding(77, 5, owners.transform);
            UnityHost.RunFrame();
            UnityHost.RunFrame();
            CollectionAssert.AreEqual(new ulong[] { 77 }, answers);
        }

        private static void ReloadScripts() => UnityHost.LoadScripts(typeof(SchedulerDriver).Assembly);

        private static BusySpawner Join()
        {
            var spawner = new BusySpawner();
            ObjectSpawnerScheduler.Refresh(spawner);
            return spawner;
        }

        private sealed class JoinsWhenDestroyed : MonoBehaviour
        {
            public BusySpawner Spawner { get; private set; }

            private void OnDestroy() => Spawner = Join();
        }
    }
}
