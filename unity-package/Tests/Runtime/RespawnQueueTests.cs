using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;

namespace Nearcast.Tests
{
    public sealed class RespawnQueueTests
    {
        private const ulong Camp = 7;

        private RespawnQueue queue;

        [SetUp]
        public void AddAFullCamp()
        {
            queue = new RespawnQueue(seed: 1, Seconds(100));
            queue.Add(new SpawnerSettings(Camp, cap: 2, Seconds(10), Seconds(10), Seconds(3), Seconds(3), live: 2));
        }

        [TearDown]
        public void DisposeQueue() => queue.Dispose();

        [Test]
        public void ANegativeCountIsNotTakenForAHugeOne()
        {
            TestDelegate[] calls =
            {
                () => queue.Add(new SpawnerSettings(Camp + 1, cap: -1, default, default)),
                () => queue.Add(new SpawnerSettings(Camp + 1, cap: 1, default, default, live: -1)),
                () => queue.Refuse(Camp, -1),
                () => queue.Rescale(Camp, -1, 1),
                () => queue.Rescale(Camp, 1, -1),
                () => queue.Tick(Seconds(100), -1),
            };
            foreach (TestDelegate call in calls) StringAssert.Contains("negative", Assert.Throws<ArgumentOutOfRangeException>(call).Message);
        }

        [Test]
        public void OneCheckIntervalServesAsBothEnds()
        {
            queue.Configure(new SpawnerSettings(Camp, 2, Seconds(1), Seconds(2), checkMin: Seconds(5)));
            Assert.AreEqual(Seconds(5), queue.GetSpawner(Camp, out _).CheckMax);
        }

        [Test]
        public void ARefusalHasItsStatusAndNamesThingsAsCSharpDoes()
        {
            ArgumentException inverted = Assert.Throws<ArgumentException>(() => queue.Configure(new SpawnerSettings(Camp, 2, Seconds(2), Seconds(1))));
            ArgumentException twice = Assert.Throws<ArgumentException>(() => queue.Add(new SpawnerSettings(Camp, 1, default, default)));
            Assert.AreEqual(NearcastStatus.Invalid, NearcastLibrary.StatusOf(inverted));
            Assert.AreEqual(NearcastStatus.Exists, NearcastLibrary.StatusOf(twice));
            Assert.IsNull(NearcastLibrary.StatusOf(new FormatException()));
            StringAssert.Contains("`delayM", inverted.Message);
            StringAssert.Contains("`ThreadCount`", Assert.Catch<ArgumentException>(() => new World(new WorldOptions { ThreadCount = 0 }).Dispose()).Message);
        }

        [Test]
        public void ARespawnComesAtItsDeadline()
        {
            Assert.IsTrue(queue.Despawned(Camp) && queue.Despawned(Camp, Seconds(4)));
            Assert.IsFalse(queue.Despawned(Camp) || queue.Despawned(Camp + 1));
            Assert.IsEmpty(queue.Tick(Seconds(103)));
            Assert.AreEqual(new Respawn(Camp, 1), queue.Tick(Seconds(104)).Single());
            Assert.AreEqual(new Respawn(Camp, 1), queue.Tick(Seconds(110)).Single());
        }

        [Test]
        public void OneBadClockReadingFiresNoTimer()
        {
            queue.Despawned(Camp);
            Assert.IsEmpty(queue.Tick(TimeSpan.Zero));
            Assert.IsEmpty(queue.Tick(Seconds(109)));
            Assert.AreEqual(1, queue.Tick(Seconds(110)).Count);
        }

        [Test]
        public void TwoClocksThatDisagreeDoNotSpeedTimersUp()
        {
            queue.Despawned(Camp, Seconds(60));
            int frame = 1;
            while (queue.Tick(Seconds(100) + TimeSpan.FromMilliseconds(20 * frame - frame % 2 * 50)).Count == 0) frame++;
            Assert.AreEqual(60 * 50, frame);
        }

        [Test]
        public void ADeathToldTwiceRespawnsOnce()
        {
            Assert.IsTrue(queue.DespawnedObject(Camp, objectId: 0));
            Assert.IsFalse(queue.DespawnedObject(Camp, objectId: 0));
            Assert.AreEqual(new Respawn(Camp, 1), queue.Tick(Seconds(110)).Single());
            Assert.AreEqual(1, queue.DespawnedObjectBatch(new[] { Camp, Camp, Camp }, new ulong[] { 0, 0, 1 }).Skipped);
            Assert.AreEqual(new Respawn(Camp, 2), queue.Tick(Seconds(120)).Single());
            Assert.Throws<ArgumentException>(() => queue.DespawnedObjectBatch(new[] { Camp, Camp }, new ulong[] { 5 }));
        }

        [Test]
        public void ARestoredQueueStillSkipsARepeatedDeath()
        {
            queue.Despawned(Camp);
            queue.DespawnedObject(Camp, 41, Seconds(4));
            var timers = new List<RespawnTimer>();
            Assert.AreEqual(2, queue.CollectTimers(Camp, timers));

            using var restored = new RespawnQueue(seed: 2);
            restored.Add(new SpawnerSettings(Camp, cap: 3, Seconds(10), Seconds(10), live: 3));
            foreach (RespawnTimer timer in timers)
                Assert.IsTrue(timer.ObjectId is ulong dead ? restored.DespawnedObject(Camp, dead, timer.TimeLeft) : restored.Despawned(Camp, timer.TimeLeft));
            Assert.IsFalse(restored.DespawnedObject(Camp, 41));
            Assert.AreEqual(new Respawn(Camp, 1), restored.Tick(Seconds(4)).Single());
            Assert.Throws<KeyNotFoundException>(() => queue.CollectTimers(Camp + 1, timers));
            Assert.Throws<ArgumentNullException>(() => queue.CollectTimers(Camp, null));
        }

        [Test]
        public void RescalingShortensTheTimeLeft()
        {
            queue.Despawned(Camp, Seconds(300));
            queue.Tick(Seconds(200));
            queue.Rescale(Camp, 1, 4);
            Assert.Throws<ArgumentException>(() => queue.Rescale(Camp, 1, 0));
            Assert.Throws<KeyNotFoundException>(() => queue.RescaleBatch(new[] { Camp, Camp + 1 }, 1, 4));
            Assert.IsEmpty(queue.Tick(Seconds(249)));
            Assert.AreEqual(new Respawn(Camp, 1), queue.Tick(Seconds(250)).Single());
        }

        [Test]
        public void ARefusalHoldsTheSpawnerForACheckInterval()
        {
            queue.DespawnedBatch(new[] { Camp, Camp });
            foreach (Respawn due in queue.Tick(Seconds(110))) queue.Refuse(due.Id, due.Count);
            Assert.AreEqual(0, queue.GetSpawner(Camp, out TimeSpan hold).Live);
            Assert.AreEqual(Seconds(3), hold);
            Assert.AreEqual(2, queue.Tick(Seconds(113)).Single().Count);
        }

        [Test]
        public void ABudgetLeavesABacklog()
        {
            queue.AddBatch(Enumerable.Range(100, 1000).Select(id => new SpawnerSettings((ulong)id, 1, default, default)).ToArray());
            Assert.AreEqual((300, true), (queue.Tick(Seconds(100), budget: 300).Count, queue.HasBacklog));
            Assert.AreEqual((700, false), (queue.Tick(Seconds(100)).Count, queue.HasBacklog));
            var ids = new List<ulong>();
            Assert.AreEqual((1001, 1001, true), (queue.CollectIds(ids), queue.Count, ids.Contains(Camp)));
        }

        [Test]
        public void AQueryGivesTheSettingsAndEveryTimer()
        {
            queue.Configure(new SpawnerSettings(Camp, RespawnQueue.MaxCap, Seconds(1), Seconds(2), Seconds(3), Seconds(4)));
            var timers = new List<TimeSpan>();
            SpawnerSettings camp = queue.GetSpawner(Camp, out _, timers);
            Assert.AreEqual((Camp, RespawnQueue.MaxCap, RespawnQueue.MaxCap - 2), (camp.Id, camp.Cap, timers.Count));
            Assert.AreEqual((Seconds(1), Seconds(2), Seconds(3), Seconds(4)), (camp.DelayMin, camp.DelayMax, camp.CheckMin, camp.CheckMax));
            Assert.IsTrue(timers.First() >= Seconds(1) && timers.Last() <= Seconds(2));
        }

        [Test]
        public void BadInputThrowsTheUsualExceptions()
        {
            Assert.Throws<ArgumentException>(() => queue.Add(new SpawnerSettings(Camp, 1, default, default)));
            Assert.Throws<ArgumentOutOfRangeException>(() => queue.Add(new SpawnerSettings(Camp + 1, -1, default, default)));
            Assert.Throws<ArgumentException>(() => queue.Refuse(Camp, 0));
            Assert.Throws<ArgumentException>(() => queue.DespawnedBatch(new[] { Camp, Camp }, new[] { RespawnQueue.DrawDelay }));
            Assert.Throws<ArgumentOutOfRangeException>(() => queue.Tick(Seconds(100), -1));
            Assert.Throws<ArgumentNullException>(() => queue.CollectIds(null));
            queue.Remove(Camp);
            Assert.IsFalse(queue.Contains(Camp));
            Assert.Throws<KeyNotFoundException>(() => queue.GetSpawner(Camp, out _));
        }

        private static TimeSpan Seconds(int seconds) => TimeSpan.FromSeconds(seconds);
    }
}
