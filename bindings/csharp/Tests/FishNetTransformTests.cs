using System;
using System.Collections.Generic;
using System.Linq;
using FishNet.Connection;
using FishNet.Managing;
using FishNet.Object;
using FishNet.Observing;
using NUnit.Framework;
using UnityEngine;
using UnityStandIns;

namespace Nearcast.Tests
{
    /// <summary>The transform component, from FishNet's server to a client.</summary>
    public sealed class FishNetTransformTests : FishNetFixture
    {
        private NetworkManager remote;

        [SetUp]
        public void MakeClient()
        {
            remote = new GameObject("client").AddComponent<NetworkManager>();
            remote.ClientManager.Instantiate = item => item.TryGetComponent(out NearcastFishNetTransform _) ? MakeMover("copy", -1) : Make("copy", -1);
        }

        [Test]
        public void AClientFollowsSmoothlyAndJumpsAtATeleport()
        {
            NetworkConnection client = Join(1, 0, remote);
            NetworkObject wolf = Spawn(MakeMover("wolf", 1));
            Assert.AreEqual(1, CopyX(wolf));
            var steps = new List<float>();
            for (int frame = 1; frame <= 180; frame++)
            {
                float before = CopyX(wolf);
                Move(wolf, 1 + frame * 0.1f);
                UnityHost.RunFrame();
                if (frame > 120) steps.Add(CopyX(wolf) - before);
            }
            Assert.That(steps, Has.All.InRange(0.07f, 0.13f));
            Rest();
            Assert.AreEqual(19, CopyX(wolf));

            wolf.GetComponent<NearcastFishNetTransform>().Teleport(new Vector3(80, 0, 0));
            Tick(client);
            Assert.AreEqual(80, CopyX(wolf));
            Rest();
            client.Bytes = 0;
            Rest();
            Assert.AreEqual(0, client.Bytes);
        }

        [Test]
        public void ALostPacketIsSentAgain()
        {
            NetworkConnection client = Join(1, 0, remote);
            NetworkObject wolf = Spawn(MakeMover("wolf", 1));
            Rest();
            client.LosesUnreliable = true;
            Move(wolf, 7);
            Tick(client);
            Assert.AreEqual(1, CopyX(wolf));
            client.LosesUnreliable = false;
            Rest();
            Assert.AreEqual(7, CopyX(wolf));
        }

        [Test]
        public void WhateverFishNetShowsKeepsMoving()
        {
            Join(1, 0, remote);
            NetworkObject leaving = Spawn(MakeMover("leaving", 90)), forced = Spawn(MakeMover("forced", 900));
            NetworkObject moon = Spawn(MakeMover("moon", 5000, Array.Empty<ObserverCondition>()));
            ConditionOf(forced).SetIsEnabled(false);
            Rest();
            Move(leaving, 109);
            Move(forced, 910);
            Move(moon, 5010);
            Rest();
            Assert.AreEqual((109f, 910f, 5010f), (CopyX(leaving), CopyX(forced), CopyX(moon)));
        }

        [Test]
        public void ACrowdKeepsToTheLimitAndAnotherMatchTakesNoneOfIt()
        {
            Interest.Transforms.BytesPerSecond = 1000;
            NetworkConnection client = Join(1, 0, remote);
            NetworkObject mine = MakeMover("mine", 90);
            NetworkObject[] crowd = Enumerable.Range(0, 200).Select(_ => MakeMover("other", 1)).ToArray();
            foreach (NetworkObject item in crowd) Matches[item] = 2;
            foreach (NetworkObject item in crowd.Append(mine)) Spawn(item);

            foreach (int match in new[] { 1, 2, 1 })
            {
                SetMatch(client, match);
                Rest();
                client.Bytes = 0;
                for (int frame = 0; frame < 120; frame++)
                {
                    foreach (NetworkObject item in crowd) Move(item, frame * 0.1f);
                    Move(mine, 90 - frame * 0.1f);
                    UnityHost.RunFrame();
                }
                Assert.That(client.Bytes, match == 2 ? Is.InRange(1200, 2000) : Is.InRange(100, 200));
                if (match == 1) Assert.That(CopyX(mine), Is.InRange(78, 85));
            }
        }

        [Test]
        public void AnObjectWithoutOurConditionWaitsUntilFishNetShowsIt()
        {
            bool isLoaded = false;
            NetworkConnection client = Server.Connect(1, remote);
            NetworkObject lift = MakeMover("lift", 1, new[] { new TestCondition { Rule = (_, _) => isLoaded } });
            Spawn(lift);
            Spawn("player", 0, client);
            isLoaded = true;
            Assert.AreEqual("+player", Tick(client));
            Server.Objects.RebuildObservers(client);
            Move(lift, 4);
            Rest();
            Assert.AreEqual(4, CopyX(lift));
        }

        [Test]
        public void AClientIsToldOfANewParent()
        {
            NetworkConnection client = Join(1, 0, remote);
            NetworkObject ship = Spawn("ship", 5), sailor = Spawn(MakeMover("sailor", 5));
            sailor.SetParent(ship.GetComponent<NetworkBehaviour>());
            Tick(client);
            Assert.AreSame(remote.ClientManager.CopyOf(ship), remote.ClientManager.CopyOf(sailor).Parent);
            sailor.UnsetParent();
            Tick(client);
            Assert.IsNull(remote.ClientManager.CopyOf(sailor).Parent);
        }

        [Test]
        public void AHostIsSentNothingAndItsObjectsStayWhereTheServerPutThem()
        {
            NetworkConnection host = Join(1, 0, Manager);
            NetworkObject wolf = Spawn(MakeMover("wolf", 1));
            Move(wolf, 9);
            Rest();
            Assert.AreEqual(("+wolf", 0, 9f), (Messages(host), host.Bytes, wolf.transform.position.x));
        }

        [Test]
        public void AClientFollowsARestartedServerWhoseTicksBeginAgain()
        {
            NetworkConnection client = Join(1, 0, remote);
            NetworkObject wolf = Spawn(MakeMover("wolf", 1));
            Rest();
            Move(wolf, 2);
            Rest();
            Server.Disconnect(client);
            Server.StopConnection();
            Server.StartConnection();
            Join(1, 0, remote);
            Move(Spawn(wolf), 3);
            Rest();
            client = Server.Clients[1];
            client.Bytes = 0;
            Rest();
            Assert.AreEqual((3f, 0), (CopyX(wolf), client.Bytes));
        }

        private static NetworkObject MakeMover(string name, float x, IEnumerable<ObserverCondition> ownConditions = null)
        {
            NetworkObject item = Make(name, x, ownConditions);
            item.gameObject.AddComponent<NearcastFishNetTransform>();
            return item;
        }

        private static void Rest()
        {
            for (int frame = 0; frame < 40; frame++) UnityHost.RunFrame(0.05);
        }

        private float CopyX(NetworkObject item) => remote.ClientManager.CopyOf(item).transform.position.x;
    }
}
