using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;
using UnityEngine;
using UnityStandIns;
using static Nearcast.Tests.ToyFramework;

namespace Nearcast.Tests
{
    /// <summary>A server's transforms and one client's copies, over a network that delays, loses, doubles and reorders.</summary>
    public sealed class TransformTests
    {
        private const double FrameSeconds = 0.02;

        private readonly List<(int Frame, Action Arrive)> inFlight = new();
        private readonly Dictionary<Thing, Transform> copies = new();
        private readonly HashSet<Thing> spawned = new();
        private TransformSettings settings;
        private ToyFramework server;
        private TransformReceiver receiver;
        private Client client;
        private Random random;
        private int frame, lossPercent, mostDelay, spawnDelay;
        private long bytes;

        [SetUp]
        public void Start()
        {
            UnityHost.EnterPlayMode();
            (settings, receiver, random) = (new TransformSettings(), new TransformReceiver(), new Random(1));
            (frame, lossPercent, mostDelay, spawnDelay, bytes) = (0, 0, 0, 0, 0);
            server = new ToyFramework(settings);
            client = server.Join();
            server.Shown = (_, thing) =>
            {
                byte[] payload = server.Transforms.WriteSpawn(thing).ToArray();
                inFlight.Add((frame + spawnDelay, () => receiver.Spawn(thing.Synced.NetworkId, copies[thing], payload)));
                spawned.Add(thing);
            };
            server.Sent = (_, packet) =>
            {
                Assert.LessOrEqual(packet.Count, 900);
                bytes += packet.Count;
                Post(packet, receiver.Receive);
            };
        }

        [TearDown]
        public void Stop()
        {
            inFlight.Clear();
            copies.Clear();
            spawned.Clear();
            server.Dispose();
            UnityHost.ExitPlayMode();
            Assert.IsEmpty(UnityHost.Output);
        }

        [TestCase(100, 0, 5)]
        [TestCase(2000, 30, 40)]
        [TestCase(16000, 10, 150)]
        [TestCase(100000, 30, 300)]
        public void CopiesEndEqualAndBytesStayWithinTheLimit(int bytesPerSecond, int loss, int count)
        {
            (settings.BytesPerSecond, lossPercent, mostDelay, spawnDelay) = (bytesPerSecond, loss, 8, 12);
            Thing[] things = Enumerable.Range(0, count).Select(_ => Spawn(random.Next(200))).ToArray();
            while (frame < 1200)
            {
                foreach (Thing thing in things.Where(_ => frame < 300 && random.Next(10) == 0))
                {
                    thing.X = random.Next(200);
                    thing.Transform.localRotation = AnyRotation();
                    if (random.Next(5) == 0) thing.Transform.localScale = new Vector3(1, random.Next(9), 1);
                    if (random.Next(5) == 0) server.Refresh(thing);
                }
                Run(1);
                Assert.LessOrEqual(bytes, settings.BytesPerSecond * frame * FrameSeconds);
            }
            Assert.Greater(client.Has.Count, count / 3);
            foreach (Thing thing in things.Where(client.Has.Contains))
            {
                Assert.AreEqual((thing.Transform.localPosition, thing.Transform.localScale), (copies[thing].localPosition, copies[thing].localScale));
                Assert.Less(Degrees(thing.Transform.localRotation, copies[thing].localRotation), 0.3);
            }
            long atRest = bytes;
            Run(100);
            Assert.AreEqual(atRest, bytes);
        }

        [TestCase(1, 0.25)]
        [TestCase(100, 0.8)]
        public void AnEvenWalkLooksEven(float start, double mostSecondsBehind)
        {
            mostDelay = 1;
            settings.FullRateRadius /= 2;
            Thing walker = Spawn(start);
            for (int step = 0; step < 400; step++)
            {
                float before = copies[walker].position.x;
                walker.X += 0.04f;
                Run(1);
                if (step < 250) continue;
                Assert.AreEqual(0.04, copies[walker].position.x - before, 0.008);
                Assert.Less(walker.X - copies[walker].position.x, 2 * mostSecondsBehind);
            }
        }

        [Test]
        public void ATeleportIsNotInterpolatedAndAWalkAfterARestDoesNotJump()
        {
            Thing thing = Spawn(0);
            Run(200);
            thing.X = 1;
            float[] walk = Watch(thing);
            Assert.Greater(walk.Distinct().Count(), 5);
            CollectionAssert.IsOrdered(walk);
            thing.X = 30;
            thing.Synced.Teleports++;
            CollectionAssert.AreEqual(new[] { 30f }, Watch(thing).Distinct().Where(x => x != 1));
        }

        [Test]
        public void AMoveBetweenASpawnAndTheNextTickIsSent()
        {
            Run(1);
            Thing thing = Spawn(1);
            thing.X = 2;
            Assert.AreEqual(2, Watch(thing).Last());
        }

        [Test]
        public void NothingIsSentOfWhatIsHiddenOrNotFinite()
        {
            Thing far = Spawn(500), vetoed = Spawn(5), broken = Spawn(6);
            Run(50);
            client.Has.Remove(vetoed);
            (bytes, far.X, vetoed.X) = (0, 501, 7);
            broken.Transform.localScale = new Vector3(float.NaN, 1, 1);
            Run(200);
            Assert.AreEqual(0, bytes);
        }

        [Test]
        public void AnyBytesAreHarmlessToBothSides()
        {
            Thing thing = Spawn(1);
            Run(50);
            var stranger = new TransformReceiver();
            for (int i = 0; i < 20_000; i++)
            {
                byte[] noise = new byte[random.Next(60)];
                random.NextBytes(noise);
                if (noise.Length > 9) (noise[8], noise[9]) = (0, 1);
                stranger.Receive(noise);
                stranger.Spawn(1, thing.Transform, new ArraySegment<byte>(noise, 0, Math.Min(noise.Length, 32)));
                server.Transforms.Acknowledge(client, noise);
            }
            thing.X = 3;
            Assert.AreEqual(3, Watch(thing).Last());
        }

        [Test]
        public void ASteadyTickAllocatesNothingOnEitherSide()
        {
            Thing thing = Spawn(1);
            Run(50);
            UnityHost.Objects.Clear();
            server.Sent = (_, packet) => receiver.Receive(packet);
            Assert.AreEqual(0, Memory.AllocatedBy(() =>
            {
                UnityHost.PassTime(0.1);
                thing.X = 3 - thing.X;
                server.Tick();
                server.Transforms.Acknowledge(client, receiver.Update());
            }));
            Assert.AreNotEqual(1, copies[thing].position.x);
        }

        private static double Degrees(Quaternion a, Quaternion b) => Math.Acos(Math.Min(1, Math.Abs((double)a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w))) * 360 / Math.PI;

        private Quaternion AnyRotation()
        {
            var rotation = new Quaternion(random.Next(-9, 9), random.Next(-9, 9), random.Next(-9, 9), random.Next(-9, 9) + 0.5f);
            return Quaternion.Slerp(rotation, rotation, 0);
        }

        private Thing Spawn(float x)
        {
            var thing = new Thing(x);
            copies.Add(thing, new GameObject().transform);
            server.Track(thing);
            server.Transforms.Add(thing, (uint)copies.Count, weight: 1 + copies.Count % 3);
            server.Refresh(thing);
            return thing;
        }

        private float[] Watch(Thing thing) => Enumerable.Range(0, 50).Select(_ =>
        {
            Run(1);
            return copies[thing].position.x;
        }).ToArray();

        private void Post(ArraySegment<byte> message, Action<ArraySegment<byte>> receive)
        {
            byte[] copy = message.ToArray();
            for (int times = random.Next(100) < lossPercent ? 0 : random.Next(100) < lossPercent ? 2 : 1; times > 0; times--)
                inFlight.Add((frame + random.Next(mostDelay + 1), () => receive(copy)));
        }

        private void Run(int frames)
        {
            for (; frames > 0; frames--)
            {
                frame++;
                UnityHost.PassTime(FrameSeconds);
                server.Update();
                foreach (Thing hidden in spawned.Where(thing => !client.Has.Contains(thing)).ToArray())
                {
                    inFlight.Add((frame + spawnDelay, () => receiver.Despawn(hidden.Synced.NetworkId, copies[hidden])));
                    spawned.Remove(hidden);
                }
                (int Frame, Action Arrive)[] arrived = inFlight.Where(message => message.Frame <= frame).ToArray();
                inFlight.RemoveAll(message => message.Frame <= frame);
                foreach ((_, Action arrive) in arrived) arrive();
                ArraySegment<byte> answer = receiver.Update();
                if (answer.Count > 0) Post(answer, bytes => server.Transforms.Acknowledge(client, bytes));
            }
        }
    }
}
