using System;
using NUnit.Framework;

namespace Nearcast.Tests
{
    public sealed class SchedulerTests
    {
        [SetUp]
        [TearDown]
        public void Restore()
        {
            ObjectSpawnerScheduler.Clear();
            ObjectSpawnerScheduler.TimeSource = null;
        }

        [Test]
        public void ASweepVisitsEveryMemberOnce()
        {
            var spawners = new Spawner[100 * ObjectSpawnerScheduler.FramesPerSweep];
            for (int i = 0; i < spawners.Length; i++) ObjectSpawnerScheduler.Refresh(spawners[i] = new Spawner());
            for (int frame = 0; frame < ObjectSpawnerScheduler.FramesPerSweep; frame++) ObjectSpawnerScheduler.Tick(default, 0);
            Assert.IsTrue(Array.TrueForAll(spawners, spawner => spawner.Visits == 1));
        }

        [Test]
        public void NewcomersThatFinishAtOnceStarveNobody()
        {
            var members = new Spawner[10];
            for (int i = 0; i < members.Length; i++) ObjectSpawnerScheduler.Refresh(members[i] = new Spawner());
            for (int period = 0; period < 3; period++)
            {
                foreach (Spawner member in members) member.Visits = 0;
                for (int frame = 0; frame < 1200; frame++)
                {
                    var newcomer = new Spawner();
                    newcomer.Work = () => newcomer.Visits == 0;
                    ObjectSpawnerScheduler.Refresh(newcomer);
                    ObjectSpawnerScheduler.Tick(default, 0);
                }
                Assert.IsTrue(Array.TrueForAll(members, member => member.Visits > 0));
            }
        }

        [Test]
        public void ASetterThatChangesTheListCostsNobodyAVisit()
        {
            var spawners = new Spawner[2 * ObjectSpawnerScheduler.FramesPerSweep];
            for (int i = 0; i < spawners.Length; i++) ObjectSpawnerScheduler.Refresh(spawners[i] = new Spawner());
            spawners[0].Work = () => false;
            spawners[0].OnSetIndex = () => ObjectSpawnerScheduler.Unregister(spawners[5]);
            ObjectSpawnerScheduler.Tick(default, 0);
            Assert.AreEqual(1, spawners[spawners.Length - 1].Visits);
        }

        [Test]
        public void BothTimesArePassedOn()
        {
            var spawner = new Spawner();
            ObjectSpawnerScheduler.Refresh(spawner);
            Assert.GreaterOrEqual(ObjectSpawnerScheduler.TimeSource(), 0);
            ObjectSpawnerScheduler.TimeSource = () => 7;
            ObjectSpawnerScheduler.Tick(DateTime.MaxValue);
            Assert.AreEqual((DateTime.MaxValue, 7f), spawner.LastVisit);
        }

        [Test]
        public void NullAndAStrayIndexDoNoHarm()
        {
            var member = new Spawner();
            ObjectSpawnerScheduler.Refresh(member);
            ObjectSpawnerScheduler.Refresh(null);
            ObjectSpawnerScheduler.Unregister(null);
            foreach (int stray in new[] { ((IObjectSpawner)member).SchedulerIndex, int.MaxValue, int.MinValue })
                ObjectSpawnerScheduler.Unregister(new Spawner { SchedulerIndex = stray });
            Assert.AreEqual(1, ObjectSpawnerScheduler.ActiveCount);
            ObjectSpawnerScheduler.Refresh(new Spawner { SchedulerIndex = member.SchedulerIndex });
            Assert.AreEqual(2, ObjectSpawnerScheduler.ActiveCount);
        }

        [Test]
        public void ANestedTickThrowsAndLeavesTheOuterOneWhole()
        {
            var spawner = new Spawner();
            spawner.OnVisit = () =>
            {
                StringAssert.Contains("its own visit", Assert.Throws<InvalidOperationException>(() => ObjectSpawnerScheduler.Tick(default, 0)).Message);
                spawner.Work = () => false;
            };
            ObjectSpawnerScheduler.Refresh(spawner);
            ObjectSpawnerScheduler.Tick(default, 0);
            Assert.AreEqual((1, ObjectSpawnerScheduler.NotActive, 0), (spawner.Visits, spawner.SchedulerIndex, ObjectSpawnerScheduler.ActiveCount));
        }

        [Test]
        public void AQuestionThatThrowsEndsOnlyThatTick()
        {
            Spawner first = new(), second = new();
            ObjectSpawnerScheduler.Refresh(first);
            ObjectSpawnerScheduler.Refresh(second);
            first.Work = () => throw new FormatException();
            Assert.Throws<FormatException>(() => ObjectSpawnerScheduler.Tick(default, 0));
            ObjectSpawnerScheduler.Tick(default, 0);
            Assert.AreEqual((1, 1, 2), (first.Visits, second.Visits, ObjectSpawnerScheduler.ActiveCount));
        }

        [Test]
        public void ASetterThatThrowsEndsOnlyThatTick()
        {
            var spawners = new Spawner[2 * ObjectSpawnerScheduler.FramesPerSweep];
            for (int i = 0; i < spawners.Length; i++) ObjectSpawnerScheduler.Refresh(spawners[i] = new Spawner());
            spawners[0].Work = () => false;
            spawners[0].OnSetIndex = () => throw new FormatException();
            Assert.Throws<FormatException>(() => ObjectSpawnerScheduler.Tick(default, 0));
            ObjectSpawnerScheduler.Tick(default, 0);
            Assert.AreEqual((spawners.Length - 1, 1), (ObjectSpawnerScheduler.ActiveCount, spawners[1].Visits));
        }

        [Test]
        public void ASetterMayCallBackIn()
        {
            var spawners = new Spawner[3 * ObjectSpawnerScheduler.FramesPerSweep];
            for (int i = 0; i < spawners.Length; i++) ObjectSpawnerScheduler.Refresh(spawners[i] = new Spawner());
            spawners[0].Work = () => false;
            spawners[0].OnSetIndex = ObjectSpawnerScheduler.Clear;
            ObjectSpawnerScheduler.Tick(default, 0);
            Assert.AreEqual(0, ObjectSpawnerScheduler.ActiveCount);
            Assert.IsTrue(Array.TrueForAll(spawners, spawner => spawner.SchedulerIndex == ObjectSpawnerScheduler.NotActive));
        }

        private sealed class Spawner : IObjectSpawner
        {
            public Func<bool> Work = () => true;
            public Action OnVisit, OnSetIndex;
            public int Visits;
            public (DateTime, float) LastVisit;
            private int index = ObjectSpawnerScheduler.NotActive;

            public int SchedulerIndex
            {
                get => index;
                set
                {
                    index = value;
                    OnSetIndex?.Invoke();
                }
            }

            public bool HasRespawnWork() => Work();

            public void RunScheduledRespawn(DateTime nowUtc, float nowTime)
            {
                Visits++;
                LastVisit = (nowUtc, nowTime);
                OnVisit?.Invoke();
            }
        }
    }
}
