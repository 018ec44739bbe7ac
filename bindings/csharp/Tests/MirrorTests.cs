using System;
using System.Collections.Generic;
using System.Linq;
using Mirror;
using Nearcast.Samples;
using NUnit.Framework;
using UnityEngine;
using UnityStandIns;

namespace Nearcast.Tests
{
    /// <summary>The Mirror adapter, against our stand-ins for Unity and Mirror.</summary>
    public sealed class MirrorTests
    {
        private NearcastInterestManagement interest;

        [SetUp]
        public void StartServer()
        {
            UnityHost.EnterPlayMode();
            interest = new GameObject().AddComponent<NearcastInterestManagement>();
            (interest.Settings.Linger, interest.Settings.Margin, interest.SeparateScenes) = (0, 0, true);
            NetworkServer.Listen();
        }

        [TearDown]
        public void StopServer()
        {
            NetworkServer.Shutdown();
            UnityHost.ExitPlayMode();
            Assert.IsEmpty(UnityHost.Output);
        }

        [Test]
        public void AJoiningClientGetsItsPlayerAtOnceAndTheRestWithinTheBudget()
        {
            interest.Budget = 1;
            Spawn("far", 100);
            Spawn("near", 50);
            NetworkConnectionToClient client = Join(1);
            Assert.AreEqual(("spawn player", "spawn near", "spawn far"), (Messages(client), Tick(client), Tick(client)));
        }

        [Test]
        public void ANewObjectReachesThoseWhoShouldSeeItBeforeAnyTick()
        {
            NetworkConnectionToClient near = Join(1), far = Join(2), leaver = Join(3);
            far.identity.transform.position = new Vector3(900, 0, 0);
            interest.Tick();
            foreach (NetworkConnectionToClient client in new[] { near, far, leaver }) client.Messages.Clear();
            leaver.identity.GetComponent<NetworkMatch>().matchId = Guid.NewGuid();
            NetworkIdentity arrow = Spawn("arrow", 50);
            Spawn("hut", 850);
            NetworkServer.Spawn(Make("secret", 50, Visibility.ForceHidden));
            Assert.AreEqual(("spawn arrow", "spawn hut", ""), (Messages(near), Messages(far), Messages(leaver)));

            // The world never held it, and so reports no leave.
            arrow.transform.position = new Vector3(400, 0, 0);
            StringAssert.Contains("hide arrow", Tick(near));
        }

        [Test]
        public void TheHostHasIdZeroAndDrawsOnlyWhatItSees()
        {
            NetworkConnectionToClient host = Join(0);
            NetworkIdentity near = Spawn("near", 50), far = Spawn("far", 500);
            UnityHost.RunFrame();
            Assert.AreEqual((true, true, false), (host.identity.IsDrawn, near.IsDrawn, far.IsDrawn));
            CollectionAssert.AreEqual(new[] { interest.ObserverOf(host) }, interest.World.Holders(interest.EntityOf(near)));
        }

        [TestCase(0)]
        [TestCase(1)]
        public void AClientThatIsReadyAgainStartsAfresh(int ticksBetween)
        {
            NetworkConnectionToClient client = Join(1);
            Spawn("wolf", 50);
            Tick(client);
            NetworkServer.SetClientNotReady(client);
            if (ticksBetween > 0) Assert.AreEqual("", Tick(client));
            NetworkServer.SetClientReady(client);
            Assert.AreEqual("spawn player, spawn wolf", Tick(client));
        }

        [Test]
        public void AnObjectThatIsRespawnedWithinATickIsDestroyedAndSpawnedOnce()
        {
            NetworkConnectionToClient client = Join(1);
            NetworkIdentity wolf = Spawn("wolf", 50);
            Tick(client);
            NetworkServer.UnSpawn(wolf.gameObject);
            NetworkServer.Spawn(wolf.gameObject);
            Assert.AreEqual("destroy wolf, spawn wolf", Tick(client));
        }

        [Test]
        public void TheSampleTrapIsSeenByOneTeamOfOneMatchFromNearby()
        {
            NetworkConnectionToClient client = Join(1);
            var match = Guid.NewGuid();
            Arena.LayTrap(Make("trap", 20), match, "red");
            client.identity.GetComponent<NetworkMatch>().matchId = match;
            client.identity.GetComponent<NetworkTeam>().teamId = "red";
            Assert.AreEqual("spawn player", Tick(client));
            client.identity.transform.position = new Vector3(10, 0, 0);
            Assert.AreEqual("spawn trap", Tick(client));
        }

        [Test]
        public void StoppingTheServerFreesTheWorld()
        {
            long before = Memory.SettledObjectCount();
            Tick(Join(1));
            NetworkServer.Shutdown();
            UnityHost.RunFrame();
            Assert.AreEqual(before, NearcastLibrary.LiveObjectCount);
            NetworkServer.Listen();
            Assert.AreEqual("spawn player", Tick(Join(1)));
        }

        [Test]
        public void ASteadyTickAllocatesNothing()
        {
            NetworkConnectionToClient client = Join(1);
            NetworkIdentity wolf = Spawn("wolf", 50);
            Assert.AreEqual(0, Memory.AllocatedBy(() =>
            {
                client.Messages.Clear();
                wolf.transform.position = new Vector3(500 - wolf.transform.position.x, 0, 0);
                interest.Tick();
            }));
            Assert.AreEqual(1, client.Messages.Count);
        }

        [TestCase(1)]
        [TestCase(2)]
        [TestCase(3)]
        public void ObserversFollowEveryRuleAtOnce(int seed)
        {
            var random = new Random(seed);
            T Any<T>(params T[] choices) => choices[random.Next(choices.Length)];
            var matches = new[] { Guid.Empty, Guid.Empty, Guid.NewGuid() };
            for (int id = 0; id < 4; id++) Join(id);
            for (int step = 0; step < 3000; step++)
            {
                NetworkIdentity target = Any(NetworkServer.spawned.Values.ToArray());
                NetworkConnectionToClient client = Any(NetworkServer.connections.Values.ToArray());
                bool isPlayer = target.connectionToClient?.identity == target;
                switch (random.Next(13))
                {
                    case 0 when NetworkServer.spawned.Count < 20: NetworkServer.Spawn(Make("thing", 0, Any(Visibility.Default, Visibility.ForceShown)), Any(null, null, client)); break;
                    case 1 when !isPlayer: NetworkServer.UnSpawn(target.gameObject); break;
                    case 2: target.visibility = Any(Visibility.Default, Visibility.Default, Visibility.ForceHidden, isPlayer ? default : Visibility.ForceShown); break;
                    case 3: target.GetComponent<NetworkMatch>().matchId = Any(matches); break;
                    case 4: target.GetComponent<NetworkTeam>().teamId = Any("red", "blue", " "); break;
                    case 5: target.GetComponent<NetworkTeam>().forceShown ^= true; break;
                    case 6: UnityHost.MoveToScene(target.gameObject, Any(0, 0, 1)); break;
                    case 7: NetworkServer.SetClientNotReady(client); break;
                    case 8 or 9: NetworkServer.SetClientReady(client); break;
                    case 10 when !isPlayer:
                        target.connectionToClient?.owned.Remove(target);
                        (target.connectionToClient = Any(null, client))?.owned.Add(target);
                        break;
                    case 11 when random.Next(5) == 0:
                        foreach (NetworkIdentity owned in client.owned.ToArray()) NetworkServer.UnSpawn(owned.gameObject);
                        NetworkServer.SetClientNotReady(client);
                        Join(client.connectionId);
                        break;
                    default: target.transform.position = new Vector3(random.Next(250), 0, 0); break;
                }
                if (random.Next(3) > 0) continue;
                interest.Tick();
                foreach (NetworkIdentity identity in NetworkServer.spawned.Values)
                    foreach (NetworkConnectionToClient connection in NetworkServer.connections.Values)
                        if (ShouldSee(connection, identity) != identity.observers.ContainsValue(connection)) Assert.Fail($"step {step}, object {identity.netId}");
            }
        }

        [Test]
        public void AnAdapterNeedsOnlyPositionsAndTwoCallbacks()
        {
            using var adapter = new Recorder();
            (ulong entity, ulong observer) = (adapter.AddObject("ab"), adapter.AddClient("client"));
            Assert.Throws<ArgumentException>(() => adapter.AddObject("ab"));
            adapter.World.SetFocus(observer, Focus.At(0, 0, 0));
            adapter.SetMoving("ab", false);
            adapter.Tick();
            Assert.AreEqual((entity, observer, "ab"), (adapter.EntityOf("ab"), adapter.ObserverOf("client"), adapter.ObjectOf(entity)));
            adapter.RemoveObject("ab");
            Assert.AreNotEqual(entity, adapter.AddObject("ab"));
            adapter.Tick();
            adapter.RemoveClient("client");
            adapter.Tick();
            CollectionAssert.AreEqual(new[] { "+ab", "-ab True", "+ab" }, adapter.Calls);
            Assert.IsNull(adapter.ObjectOf(entity));
        }

        [Test]
        public void ScopesAndTeamsLastAsLongAsTheirMembers()
        {
            var scopes = new ScopeTable<string>();
            ulong arena = scopes.Acquire("arena");
            Assert.AreEqual(arena, scopes.Acquire("arena"));
            scopes.Release(arena);
            scopes.Release(arena);
            Assert.AreNotEqual(arena, scopes.Acquire("arena"));

            }

        

        private static bool ShouldSee(NetworkConnectionToClient client, NetworkIdentity target)
        {
            if (!client.isReady) return false;
            if (target.connectionToClient == client) return true;
            if (target.visibility != Visibility.Default) return target.visibility == Visibility.ForceShown;
            NetworkIdentity player = client.identity;
            NetworkTeam team = target.GetComponent<NetworkTeam>();
            return Math.Abs(target.transform.position.x - player.transform.position.x) <= 120
                && target.gameObject.scene.Equals(player.gameObject.scene)
                && target.GetComponent<NetworkMatch>().matchId == player.GetComponent<NetworkMatch>().matchId
                && (team.forceShown || (!string.IsNullOrWhiteSpace(team.teamId) && team.teamId == player.GetComponent<NetworkTeam>().teamId));
        }

        private static GameObject Make(string name, float x, Visibility visibility = Visibility.Default)
        {
            var gameObject = new GameObject(name);
            gameObject.transform.position = new Vector3(x, 0, 0);
            gameObject.AddComponent<NetworkIdentity>().visibility = visibility;
            gameObject.AddComponent<NetworkMatch>();
            gameObject.AddComponent<NetworkTeam>().forceShown = name != "trap";
            return gameObject;
        }

        private static NetworkIdentity Spawn(string name, float x)
        {
            GameObject gameObject = Make(name, x);
            NetworkServer.Spawn(gameObject);
            return gameObject.GetComponent<NetworkIdentity>();
        }

        private static NetworkConnectionToClient Join(int id)
        {
            NetworkConnectionToClient client = NetworkServer.connections[id] = new NetworkConnectionToClient(id);
            NetworkServer.AddPlayerForConnection(client, Make("player", 0));
            return client;
        }

        private static string Messages(NetworkConnectionToClient client)
        {
            string messages = string.Join(", ", client.Messages.Select(message => $"{message.Kind} {message.Identity.name}"));
            client.Messages.Clear();
            return messages;
        }

        private string Tick(NetworkConnectionToClient client)
        {
            interest.Tick();
            return Messages(client);
        }

        private sealed class Recorder : WorldAdapter<string, string>
        {
            public readonly List<string> Calls = new();

            public Recorder() : base(null)
            {
            }

            protected override Float3 PositionOf(string item) => new(item.Length, 0, 0);

            protected override void Show(string client, string item) => Calls.Add($"+{item}");

            protected override void Hide(string client, string item, bool wasRemoved) => Calls.Add($"-{item} {wasRemoved}");

            protected override void Report(Exception problem, string item) => Calls.Add(problem.Message);
        }
    }
}
