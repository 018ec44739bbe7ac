using System;
using System.Linq;
using NUnit.Framework;
using Unity.Collections;
using Unity.Netcode;
using UnityEngine;

namespace Nearcast.Tests
{
    /// <summary>The transform component, through Netcode's spawns and named messages.</summary>
    public sealed class NetcodeTransformTests : NetcodeFixture
    {
        [Test]
        public void AClientFollowsInSmallSteps()
        {
            Server.StartServer();
            NetworkObject wolf = SpawnMover(5);
            Transform copy = CopyOf(wolf, Join(Make("player"))).transform;
            Assert.AreEqual(5, copy.position.x);
            for (int frame = 1; frame <= 120; frame++)
            {
                float before = copy.position.x;
                Move(wolf, 5 + Math.Min(frame, 60) / 10f);
                Run(1);
                Assert.That(copy.position.x - before, Is.InRange(0f, 0.3f));
            }
            Assert.AreEqual(11, copy.position.x);
        }

        [Test]
        public void ATeleportIsAJumpAndHidesAtOnce()
        {
            Server.StartServer();
            NetworkObject wolf = SpawnMover(0);
            NetworkManager client = Settle(Make("player"));
            wolf.GetComponent<NearcastNetcodeTransform>().Teleport(new Vector3(30, 0, 0));
            float[] places = Enumerable.Range(0, 40).Select(_ =>
            {
                Run(1);
                return CopyOf(wolf, client).transform.position.x;
            }).Distinct().ToArray();
            CollectionAssert.AreEqual(new[] { 0f, 30f }, places);

            wolf.GetComponent<NearcastNetcodeTransform>().Teleport(new Vector3(900, 0, 0));
            wolf.Ping();
            Assert.AreEqual("despawn wolf", Sent(client));
        }

        [Test]
        public void ACrowdStaysWithinTheLimitAndArrivesDespiteLoss()
        {
            const int BytesPerSecond = 2000;
            Interest.Transforms.BytesPerSecond = BytesPerSecond;
            Server.StartServer();
            NetworkObject[] crowd = Enumerable.Range(0, 60).Select(i => SpawnMover(i)).ToArray();
            NetworkManager client = Join(Make("player"));
            var random = new System.Random(1);
            int sent = 0;
            Server.CustomMessagingManager.Network = size => (sent += size) > 0 && random.Next(4) > 0;
            for (int frame = 0; frame < 180; frame++)
            {
                foreach (NetworkObject wolf in crowd) Move(wolf, wolf.transform.position.x + 0.1f);
                Run(1);
            }
            Assert.That(sent, Is.InRange(2 * BytesPerSecond, 3 * BytesPerSecond));
            Run(300);
            foreach (NetworkObject wolf in crowd) Assert.AreEqual(wolf.transform.position.x, CopyOf(wolf, client).transform.position.x);

            // Once all is answered, nothing more is sent.
            sent = 0;
            Run(120);
            Assert.AreEqual(0, sent);
        }

        [TestCase(0)]
        [TestCase(8)]
        [TestCase(5000)]
        public void AMalformedAnswerIsDropped(int size)
        {
            Server.StartServer();
            NetworkObject wolf = SpawnMover(0);
            NetworkManager client = Join(Make("player"));
            using var writer = new FastBufferWriter(size, Allocator.Temp);
            writer.WriteBytesSafe(Enumerable.Repeat((byte)0x7F, size).ToArray(), size);
            client.CustomMessagingManager.SendNamedMessage("Nearcast", NetworkManager.ServerClientId, writer, NetworkDelivery.Unreliable);
            Move(wolf, 3);
            Run(60);
            Assert.AreEqual(3, CopyOf(wolf, client).transform.position.x);
        }

        [Test]
        public void ItSaysSoIfNothingWillSyncIt()
        {
            UnityEngine.Object.Destroy(Interest);
            Server.StartServer();
            SpawnMover(0);
            ExpectOneError("has no NearcastNetcodeInterest");
        }

        private NetworkObject SpawnMover(float x)
        {
            NetworkObject wolf = Make("wolf", x);
            wolf.gameObject.AddComponent<NearcastNetcodeTransform>();
            wolf.Spawn();
            return wolf;
        }
    }
}
