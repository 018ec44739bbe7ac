using System.Linq;
using Mirror;
using NUnit.Framework;
using UnityEngine;
using UnityStandIns;

namespace Nearcast.Tests
{
    /// <summary>The transform component's way through Mirror. <see cref="TransformTests"/> has its rules.</summary>
    public sealed class MirrorTransformTests : MirrorFixture
    {
        [Test]
        public void AClientIsSentMovesAndAnswersThemAndAHostIsNot()
        {
            NetworkConnectionToClient client = Settled(Make("player")), host = Settled(Make("host"), id: 0);
            NearcastMirrorTransform wolf = Make("wolf", 5).AddComponent<NearcastMirrorTransform>();
            wolf.Weight = 3;
            uint netId = Spawn(wolf.gameObject).netId;
            NetworkWriter spawn = client.Spawns[wolf.netIdentity];
            UnityHost.RunFrame(0.2);
            wolf.Teleport(new Vector3(9, 0, 0));
            UnityHost.RunFrame(0.2);
            Assert.IsEmpty(host.Outbox);

            // The same process now plays the client.
            NetworkServer.Shutdown();
            NetworkClient.connection = new NetworkConnection();
            NearcastMirrorTransform copy = Make("copy").AddComponent<NearcastMirrorTransform>();
            NetworkClient.Spawn(copy.gameObject, netId, spawn);
            Assert.AreEqual(5, copy.transform.position.x);
            NetworkClient.Handler(client.Outbox.Single());
            UnityHost.RunFrame();
            Assert.AreEqual((9f, 1), (copy.transform.position.x, NetworkClient.connection.Outbox.Count));
            copy.OnStopClient();
        }
    }
}
