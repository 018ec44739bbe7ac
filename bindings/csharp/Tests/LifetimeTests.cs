using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Threading;
using Nearcast.Native;
using NUnit.Framework;

namespace Nearcast.Tests
{
    public sealed class LifetimeTests
    {
        /// <summary>One of each kind of native object.</summary>
        public static NativeObject[] OneOfEach() => new NativeObject[]
        {
            new InterestIndex<string>(),
            new RegionPublisher(),
            new RegionSubscriptionReceiver(),
            new CarriedTransition(),
            new HandoverScope(),
            new RespawnQueue(0),
            new FindOwnersSystem { ThreadCount = 2 },
            new RegionSubscriptionSender(new InterestGrid(64, 64, 64, 0, 0, 0, true)),
            new World(new WorldOptions { ThreadCount = 2 }),
        };

        [Test]
        public void DisposingFreesAtOnceAndMayBeRepeated()
        {
            long before = Memory.SettledObjectCount();
            NativeObject[] objects = OneOfEach();
            Assert.AreEqual(before + objects.Length, NearcastLibrary.LiveObjectCount);
            foreach (NativeObject native in objects.Concat(objects)) native.Dispose();
            Assert.AreEqual(before, NearcastLibrary.LiveObjectCount);
            Assert.IsTrue(objects.All(native => native.IsDisposed));
        }

        [Test]
        public void ForgottenObjectsAreFreedByTheCollector()
        {
            long before = Memory.SettledObjectCount();
            Memory.OffStack(() =>
            {
                for (int round = 0; round < 50; round++) OneOfEach();
                Assert.Throws<ArgumentException>(() => _ = new RespawnQueue(0, TimeSpan.MinValue));
            });
            Assert.IsTrue(Memory.CollectUntil(() => NearcastLibrary.LiveObjectCount <= before));
        }

        [Test]
        [Category("AppDomains")]
        public void UnloadingADomainFreesAllThatItHeld()
        {
            // Mono has this method, but .NET Standard does not name it.
            MethodInfo createInstance = typeof(AppDomain).GetMethod("CreateInstanceFrom", new[] { typeof(string), typeof(string) });
            long before = Memory.SettledObjectCount();
            for (int reload = 0; reload < 100; reload++)
            {
                AppDomain domain = AppDomain.CreateDomain("scripts");
                createInstance.Invoke(domain, new object[] { typeof(Hoarder).Assembly.Location, typeof(Hoarder).FullName });
                Assert.Greater(NearcastLibrary.LiveObjectCount, before);
                AppDomain.Unload(domain);
            }
            Assert.LessOrEqual(NearcastLibrary.LiveObjectCount, before);
        }

        [Test]
        public void EveryPropertyAndPlainMethodRefusesADisposedObject()
        {
            foreach (NativeObject native in OneOfEach())
            {
                native.Dispose();
                foreach (MethodInfo method in native.GetType().GetMethods(BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly))
                {
                    Type[] types = method.GetParameters().Select(parameter => parameter.ParameterType).ToArray();
                    bool isEvent = types.Length == 1 && typeof(Delegate).IsAssignableFrom(types[0]);
                    if (isEvent || method.IsGenericMethod || types.Any(type => type.Name.Contains("Span`"))) continue;
                    object[] arguments = types.Select(type => type.Name == "List`1" ? Activator.CreateInstance(type) : null).ToArray();
                    var failure = Assert.Throws<TargetInvocationException>(() => method.Invoke(native, arguments), method.Name);
                    Assert.IsInstanceOf<ObjectDisposedException>(failure.InnerException, method.Name);
                }
            }
        }

        [Test]
        public void ADisposedArgumentIsNotTakenForNull()
        {
            using var transition = new CarriedTransition();
            using var publisher = new RegionPublisher();
            using var index = new InterestIndex<int>();
            NativeObject[] gone = OneOfEach();
            foreach (NativeObject native in gone) native.Dispose();
            Assert.Throws<ObjectDisposedException>(() => publisher.BuildGroups((InterestIndex<string>)gone[0]));
            Assert.Throws<ObjectDisposedException>(() => transition.Capture(index, 1, (RegionPublisher)gone[1]));
            Assert.Throws<ObjectDisposedException>(() => publisher.AddGateway(0, (RegionSubscriptionReceiver)gone[2]));
            Assert.Throws<ObjectDisposedException>(() => publisher.Publish(index, default, (HandoverScope)gone[4]));
        }

        [Test]
        public void ViewsAndBatchesRefuseADisposedIndex()
        {
            var index = new InterestIndex<int>();
            index.Add(1, 1, 1);
            var bucket = index.Region(1);
            var walk = bucket.GetEnumerator();
            index.Dispose();
            TestDelegate[] uses =
            {
                () => walk.MoveNext(),
                () => bucket.GetEnumerator(),
                () => _ = bucket.Count,
                () => _ = bucket[0],
                () => index.AddBatch(default, default, default),
                () => index.MoveBatch(default, default),
                () => index.SetCarrierBatch(default, default),
                () => index.RemoveBatch(default),
                () => index.TryReadRegions(default, default, out _),
            };
            foreach (TestDelegate use in uses) Assert.Throws<ObjectDisposedException>(use);
        }

        [Test]
        public void AValueThatLeavesTheIndexCanBeCollected()
        {
            using var publisher = new RegionPublisher();
            ulong[] one = { 1 };
            Action<InterestIndex<object>>[] ways =
            {
                index => index.Remove(1),
                index => index.RemoveBatch(one),
                index => index.SetValue(1, null),
                index => index.AddWide(1, null),
                index => index.AddBatch(one, one, new object[1]),
                index => publisher.Publish<object>(index, new[] { InterestChange<object>.Remove(1) }),
                index => publisher.Publish<object>(index, new[] { InterestChange<object>.AddGlobal(1, null) }),
                index => index.Clear(),
                index => index.Dispose(),
            };
            foreach (Action<InterestIndex<object>> way in ways)
            {
                using var index = new InterestIndex<object>();
                WeakReference weak = null;
                Memory.OffStack(() =>
                {
                    var value = new object();
                    weak = new WeakReference(value);
                    Assert.Throws<ArgumentException>(() => index.Add(0, 1, value));
                    Assert.Throws<ArgumentException>(() => index.AddBatch(new ulong[1], one, new[] { value }));
                    index.Add(1, 1, value);
                    foreach (var entry in index.Region(1)) Assert.AreSame(value, entry.Value);
                    way(index);
                });
                Assert.IsTrue(Memory.CollectUntil(() => !weak.IsAlive), $"way {Array.IndexOf(ways, way)}");
            }
        }

        [Test]
        public void TheSchedulerHoldsOnlyItsMembers()
        {
            WeakReference member = null, leaver = null;
            Memory.OffStack(() =>
            {
                BusySpawner first = new(), second = new();
                (member, leaver) = (new WeakReference(first), new WeakReference(second));
                ObjectSpawnerScheduler.Refresh(second);
                ObjectSpawnerScheduler.Refresh(first);
                ObjectSpawnerScheduler.Tick(default, 0);
                ObjectSpawnerScheduler.Unregister(second);
            });
            Assert.IsTrue(Memory.CollectUntil(() => !leaver.IsAlive) && member.IsAlive);
            Memory.OffStack(ObjectSpawnerScheduler.Clear);
            Assert.IsTrue(Memory.CollectUntil(() => !member.IsAlive));
        }

        [Test]
        public void AFinalizerNeverCutsIntoAnObjectsLastCall()
        {
            bool done = false;
            var collector = new Thread(() =>
            {
                while (!Volatile.Read(ref done))
                {
                    GC.Collect();
                    Thread.Sleep(1);
                }
            });
            collector.Start();
            try
            {
                for (int round = 0; round < 5000; round++) Assert.AreEqual(0, new HandoverScope().Collect(new InterestIndex<int>(), 1));
            }
            finally
            {
                Volatile.Write(ref done, true);
                collector.Join();
            }
        }

        [Test]
        public void ThreadsNeverSeeAnotherItemsValue()
        {
            using var index = new InterestIndex<ulong>();
            int wrong = 0;
            void Churn(int seed)
            {
                var random = new Random(seed);
                for (int step = 0; step < 30_000; step++)
                {
                    ulong id = (ulong)random.Next(1, 50), region = (ulong)random.Next(3);
                    try
                    {
                        switch (random.Next(5))
                        {
                            case 0: index.Add(id, region, id); break;
                            case 1: index.Remove(id); break;
                            case 2: index.Move(id, region); break;
                            case 3 when index.TryGetValue(id, out ulong value) && value != id: Interlocked.Increment(ref wrong); break;
                            case 4:
                                foreach (var entry in index.Region(region))
                                    if (entry.Value != entry.Id) Interlocked.Increment(ref wrong);
                                break;
                        }
                    }
                    catch (InvalidOperationException)
                    {
                        // Another thread's change ended the walk.
                    }
                }
            }
            Thread[] threads = Enumerable.Range(0, 3).Select(seed => new Thread(() => Churn(seed))).ToArray();
            foreach (Thread thread in threads) thread.Start();
            foreach (Thread thread in threads) thread.Join();
            Assert.AreEqual((0, index.Count), (wrong, index.Regions.Sum(region => index.Region(region).Count)));
        }

        [Test]
        public void AMissingOrOldLibraryIsExplained()
        {
            NearcastLibrary.EnsureLoaded();
            string Advice(Func<uint> version) => Assert.Throws<DllNotFoundException>(() => NearcastLibrary.Verify(version)).Message;
            StringAssert.Contains("Runtime/Plugins", Advice(() => throw new BadImageFormatException()));
            StringAssert.Contains("restart the editor", Advice(() => NativeMethods.NEARCAST_ABI_VERSION - 1));
            NearcastLibrary.Verify(() => NativeMethods.NEARCAST_ABI_VERSION + 1);
        }

        /// <summary>Keeps objects in statics, with their finalizers off: Unity does not promise to run them.</summary>
        public sealed class Hoarder : MarshalByRefObject
        {
            private static readonly NativeObject[] Hoard = OneOfEach();

            public Hoarder()
            {
                ObjectSpawnerScheduler.Refresh(new BusySpawner());
                Array.ForEach(Hoard, GC.SuppressFinalize);
            }
        }
    }

    internal sealed class BusySpawner : IObjectSpawner
    {
        public bool IsBusy = true;
        public float LastVisit = -1;
        public int Visits;

        public int SchedulerIndex { get; set; } = ObjectSpawnerScheduler.NotActive;

        public bool HasRespawnWork() => IsBusy;

        public void RunScheduledRespawn(DateTime nowUtc, float nowTime) => (LastVisit, Visits) = (nowTime, Visits + 1);
    }
}
