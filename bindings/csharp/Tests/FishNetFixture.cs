using System;
using System.Collections.Generic;
using FishNet.Connection;
using FishNet.Managing;
using FishNet.Managing.Server;
using FishNet.Object;
using FishNet.Observing;
using NUnit.Framework;
using UnityEngine;
using UnityStandIns;

namespace Nearcast.Tests
{
    /// <summary>A server on our stand-ins for Unity and FishNet. Its default conditions are a match, and then a distance of 100.</summary>
    public abstract class FishNetFixture
    {
        /// <summary>The match of each object and connection that is in one.</summary>
        protected Dictionary<object, int> Matches { get; } = new();

        protected NetworkManager Manager { get; private set; }

        protected ServerManager Server => Manager.ServerManager;

        protected NearcastObserverManager Interest =>
            Manager.TryGetComponent(out NearcastObserverManager found) ? found : Manager.gameObject.AddComponent<NearcastObserverManager>();

        [SetUp]
        public void StartServer()
        {
            UnityHost.EnterPlayMode();
            Matches.Clear();
            Manager = new GameObject("server").AddComponent<NetworkManager>();
            Server.DefaultConditions.Add(Distance(100));
            Server.DefaultConditions.Add(Match());
            Server.StartConnection();
        }

        [TearDown]
        public void StopServer()
        {
            Server.StopConnection();
            UnityHost.ExitPlayMode();
            Assert.IsEmpty(UnityHost.Output);
        }

        protected static NearcastCondition Distance(float distance, float hideShare = 0.1f)
        {
            NearcastCondition condition = ScriptableObject.CreateInstance<NearcastCondition>();
            (condition.MaximumDistance, condition.HideDistancePercent) = (distance, hideShare);
            return condition;
        }

        protected static NearcastCondition ConditionOf(NetworkObject item) => (NearcastCondition)item.NetworkObserver.GetObserverCondition<NearcastCondition>();

        protected static NetworkObject Make(string name, float x, IEnumerable<ObserverCondition> ownConditions = null)
        {
            NetworkObject item = new GameObject(name).AddComponent<NetworkObject>();
            item.OwnConditions = ownConditions;
            Move(item, x);
            return item;
        }

        protected static void Move(NetworkObject item, float x) => item.transform.position = new Vector3(x, 0, 0);

        /// <summary>What a client was sent since the last look.</summary>
        protected static string Messages(NetworkConnection client)
        {
            string messages = string.Join(" ", client.Messages);
            client.Messages.Clear();
            return messages;
        }

        /// <summary>Runs one frame that is long enough for a tick, and returns the client's messages.</summary>
        protected static string Tick(NetworkConnection client)
        {
            UnityHost.RunFrame(0.11);
            return Messages(client);
        }

        protected static void ExpectOneLine(string part)
        {
            Assert.AreEqual(1, UnityHost.Output.Count, string.Join("\n", UnityHost.Output));
            StringAssert.Contains(part, UnityHost.Output[0]);
            UnityHost.Output.Clear();
        }

        protected TestCondition Match() =>
            new() { Rule = (item, client) => !Matches.TryGetValue(item, out int match) || match == Matches.GetValueOrDefault(client) };

        protected NetworkObject Spawn(NetworkObject item, NetworkConnection owner = null)
        {
            Server.Spawn(item, owner);
            return item;
        }

        protected NetworkObject Spawn(string name, float x, NetworkConnection owner = null) => Spawn(Make(name, x), owner);

        /// <summary>Connects a client with a player, ticks, and forgets what it was sent.</summary>
        protected NetworkConnection Join(int id, float x = 0, NetworkManager client = null)
        {
            NetworkConnection connection = Server.Connect(id, client);
            Spawn("player" + id, x, connection);
            Tick(connection);
            return connection;
        }

        /// <summary>As FishNet's own call does, it asks about every object at once.</summary>
        protected void SetMatch(NetworkConnection client, int match)
        {
            Matches[client] = match;
            Server.Objects.RebuildObservers(client);
        }
    }

    /// <summary>Runs the game's own code inside FishNet's calls.</summary>
    public sealed class FishNetCallbacks : NetworkBehaviour
    {
        public Action Shown { get; set; }

        public Action Hidden { get; set; }

        public override void OnSpawnServer(NetworkConnection connection) => Shown?.Invoke();

        public override void OnDespawnServer(NetworkConnection connection) => Hidden?.Invoke();
    }
}
