using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;
using Unity.Netcode;
using UnityEngine;
using UnityStandIns;

namespace Nearcast.Tests
{
    /// <summary>A server and its clients, on our stand-ins for Unity and Netcode for GameObjects.</summary>
    public abstract class NetcodeFixture
    {
        protected static readonly Guid Arena = new(1, 0, 0, new byte[8]);

        private ulong lastClientId;

        protected NetworkManager Server { get; private set; }

        protected NearcastNetcodeInterest Interest => Server.GetComponent<NearcastNetcodeInterest>();

        [SetUp]
        public void MakeServer()
        {
            UnityHost.EnterPlayMode();
            (Server, lastClientId) = (MakePeer(), 0);
        }

        [TearDown]
        public void StopAll()
        {
            foreach (NetworkManager peer in UnityHost.Objects.Select(gameObject => gameObject.GetComponent<NetworkManager>())) peer?.Shutdown();
            Run(1);
            UnityHost.ExitPlayMode();
            Assert.IsEmpty(UnityHost.Output);
        }

        /// <summary>A test stands where a game's Update does, between Netcode's tick and its sending.</summary>
        protected static void Run(int frames = 20)
        {
            while (frames-- > 0)
            {
                NetworkUpdateLoop.Run(NetworkUpdateStage.PostLateUpdate);
                UnityHost.RunFrame();
                NetworkUpdateLoop.Run(NetworkUpdateStage.EarlyUpdate);
                NetworkUpdateLoop.Run(NetworkUpdateStage.PreUpdate);
            }
        }

        protected static void Move(Component target, float x) => target.transform.position = new Vector3(x, 0, 0);

        protected static NearcastNetcodeObject Rules(NetworkObject target) => target.GetComponent<NearcastNetcodeObject>() ?? target.gameObject.AddComponent<NearcastNetcodeObject>();

        protected static NetworkObject CopyOf(NetworkObject target, NetworkManager client) => client.SpawnManager.SpawnedObjects.GetValueOrDefault(target.NetworkObjectId);

        protected static bool IsDrawn(NetworkObject target) => !target.GetComponent<Renderer>().forceRenderingOff;

        /// <summary>What a client has once things have settled.</summary>
        protected static string Held(NetworkManager client)
        {
            Run();
            return string.Join(" ", client.SpawnManager.SpawnedObjectsList.Select(copy => copy.name).OrderBy(name => name, StringComparer.Ordinal));
        }

        /// <summary>What a client has been sent since the last call, once things have settled.</summary>
        protected static string Sent(NetworkManager client)
        {
            Run();
            string messages = string.Join(", ", client.Messages);
            client.Messages.Clear();
            return messages;
        }

        protected static void ExpectOneError(string text)
        {
            StringAssert.Contains(text, UnityHost.Output.Single());
            UnityHost.Output.Clear();
        }

        /// <summary>Runs some code in the server's OnNetworkSpawn.</summary>
        protected static NetworkObject WhenSpawning(NetworkObject target, Action action)
        {
            target.gameObject.AddComponent<Script>().OnSpawn = action;
            return target;
        }

        protected NetworkObject Make(string name, float x = 0)
        {
            NetworkObject made = Server.MakeObject(name);
            Move(made, x);
            return made;
        }

        protected NetworkObject Spawn(string name, float x = 0, Action<NearcastNetcodeObject> setRules = null, NetworkManager owner = null)
        {
            NetworkObject made = Make(name, x);
            setRules?.Invoke(Rules(made));
            made.SpawnWithOwnership(owner?.LocalClientId ?? NetworkManager.ServerClientId);
            return made;
        }

        /// <summary>Approves a client, which is then loading its scenes.</summary>
        protected NetworkManager Connect(NetworkObject player)
        {
            NetworkManager client = MakePeer();
            Server.Approve(client, ++lastClientId, player);
            Run(1);
            return client;
        }

        protected NetworkManager Join(NetworkObject player)
        {
            NetworkManager client = Connect(player);
            client.SceneManager.FinishLoad();
            Run();
            return client;
        }

        /// <summary>Joins, and forgets the messages of that.</summary>
        protected NetworkManager Settle(NetworkObject player)
        {
            NetworkManager client = Join(player);
            client.Messages.Clear();
            return client;
        }

        private static NetworkManager MakePeer()
        {
            NetworkManager peer = new GameObject("manager").AddComponent<NetworkManager>();
            peer.gameObject.AddComponent<NearcastNetcodeInterest>();
            return peer;
        }

        private sealed class Script : NetworkBehaviour
        {
            public Action OnSpawn;

            public override void OnNetworkSpawn() => OnSpawn?.Invoke();
        }
    }
}
