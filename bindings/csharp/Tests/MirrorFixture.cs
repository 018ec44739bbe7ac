using System;
using System.Linq;
using Mirror;
using NUnit.Framework;
using UnityEngine;
using UnityStandIns;

namespace Nearcast.Tests
{
    /// <summary>A Mirror server, of our stand-ins for Unity and Mirror.</summary>
    public abstract class MirrorFixture
    {
        private static readonly Guid[] Matches = { Guid.Empty, new("00000001-0000-0000-0000-000000000000"), new("00000002-0000-0000-0000-000000000000") };

        protected NearcastInterestManagement Interest { get; private set; }

        [SetUp]
        public void StartServer()
        {
            UnityHost.LoadScripts(typeof(InterestWindow).Assembly);
            UnityHost.EnterPlayMode();
            Interest = new GameObject("manager").AddComponent<NearcastInterestManagement>();
            NetworkServer.Listen();
        }

        [TearDown]
        public void StopServer()
        {
            NetworkServer.Shutdown();
            NetworkClient.connection = null;
            UnityHost.ExitPlayMode();
            Assert.IsEmpty(UnityHost.Output);
        }

        /// <summary>Match 0 is the empty one.</summary>
        protected static Guid Match(int number) => Matches[number];

        protected static GameObject Make(string name, float x = 0, int? match = null, string team = null, int? range = null, Visibility visibility = default)
        {
            var gameObject = new GameObject(name);
            gameObject.transform.position = new Vector3(x, 0, 0);
            gameObject.AddComponent<NetworkIdentity>().visibility = visibility;
            if (match != null) gameObject.AddComponent<NetworkMatch>().matchId = Match(match.Value);
            if (team != null) gameObject.AddComponent<NetworkTeam>().teamId = team;
            if (range != null) gameObject.AddComponent<DistanceInterestManagementCustomRange>().visRange = range.Value;
            return gameObject;
        }

        protected static NetworkIdentity Spawn(GameObject gameObject, NetworkConnectionToClient owner = null)
        {
            NetworkServer.Spawn(gameObject, owner);
            return gameObject.GetComponent<NetworkIdentity>();
        }

        protected static NetworkConnectionToClient Connect(int id) => NetworkServer.connections[id] = new NetworkConnectionToClient(id) { isReady = true };

        protected static NetworkConnectionToClient Join(GameObject player, int id = 1)
        {
            NetworkConnectionToClient client = Connect(id);
            NetworkServer.AddPlayerForConnection(client, player);
            return client;
        }

        /// <summary>A client that has joined and been through a tick, with nothing left to read. The next frame has no tick due.</summary>
        protected static NetworkConnectionToClient Settled(GameObject player, int id = 1)
        {
            NetworkConnectionToClient client = Join(player, id);
            UnityHost.RunFrame(1);
            UnityHost.RunFrame(0);
            Messages(client);
            return client;
        }

        protected static void Move(Component item, float x, float y = 0, float z = 0) => item.transform.position = new Vector3(x, y, z);

        /// <summary>+ is a spawn, - a hide, x a destroy, and brackets hold a join's first batch.</summary>
        protected static string Messages(NetworkConnectionToClient client)
        {
            string messages = string.Join(" ", client.Messages.Select(message => message.Kind switch { "spawn" => "+", "hide" => "-", "destroy" => "x", string kind => kind } + message.Identity?.name));
            client.Messages.Clear();
            return messages;
        }

        protected static string Frame(NetworkConnectionToClient client)
        {
            UnityHost.RunFrame();
            return Messages(client);
        }

        protected static string Console()
        {
            string lines = string.Join("\n", UnityHost.Output);
            UnityHost.Output.Clear();
            return lines;
        }

        protected string Tick(NetworkConnectionToClient client)
        {
            Interest.Tick();
            return Messages(client);
        }
    }
}
