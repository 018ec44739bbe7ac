using System;
using System.Linq;
using FishNet.Connection;
using FishNet.Object;
using FishNet.Observing;
using Nearcast.Samples;
using NUnit.Framework;
using UnityEngine;

namespace Nearcast.Tests
{
    /// <summary>What FishNet's own DistanceCondition showed and hid on its real server, asked of ours.</summary>
    public sealed class FishNetTests : FishNetFixture
    {
        [TestCase(100f, 0.1f)]
        [TestCase(5f, 0.1f)]
        [TestCase(300f, 0.5f)]
        public void AnObjectComesAtItsDistanceAndGoesPastItsHideDistance(float distance, float hideShare)
        {
            NetworkConnection client = Join(1);
            NetworkObject wolf = Spawn(Make("wolf", 900, new[] { Distance(distance, hideShare) }));
            float hide = distance * (1 + hideShare);
            string[] seen = new[] { distance + 0.01f, distance, hide, hide + 0.01f, distance + 0.01f }.Select(x =>
            {
                Move(wolf, x);
                return Tick(client);
            }).ToArray();
            CollectionAssert.AreEqual(new[] { "", "+wolf", "", "-wolf", "" }, seen);
        }

        [Test]
        public void ASpawnIsAnsweredFromLivePositionsInThreeDimensions()
        {
            NetworkConnection client = Join(1), lobby = Server.Connect(2);
            Move(client.Objects.Single(), 1000);
            Spawn("old", 0);
            Spawn("new", 1000);
            NetworkObject above = Make("above", 0);
            above.transform.position = new Vector3(1000, 101, 0);
            Spawn(above);
            Assert.AreEqual(("+new", "", ""), (Messages(client), Tick(client), Messages(lobby)));
        }

        [Test]
        public void WhatIsShownOrHiddenBetweenTicksIsTakenBackIfTheWorldNeverSawIt()
        {
            NetworkObject spy = Spawn("spy", 5), ghost = Spawn("ghost", 500);
            NetworkConnection client = Join(1);
            Move(Spawn("blink", 5), 999);
            Assert.AreEqual("+blink -blink", Tick(client));

            Move(spy, 999);
            Move(ghost, 5);
            Server.Objects.RebuildObservers(client);
            Assert.AreEqual("-spy +ghost", Messages(client));
            Move(spy, 5);
            Move(ghost, 500);
            Assert.AreEqual("-ghost +spy", Tick(client));
        }

        [Test]
        public void AClientLooksFromAllThatItOwns()
        {
            NetworkConnection client = Join(1);
            NetworkObject[] units = Enumerable.Range(1, 20).Select(i => Spawn("unit", 1000 * i, client)).ToArray();
            NetworkObject cart = Spawn("cart", -5000), ore = Spawn("ore", -900);
            Spawn("well", -5010);
            Tick(client);
            Move(ore, 20010);
            Assert.AreEqual("+ore", Tick(client));
            cart.GiveOwnership(client);
            Assert.AreEqual("+cart +well", Tick(client));
            units[19].GiveOwnership(null);
            Assert.AreEqual(("-unit -ore", ""), (Messages(client), Tick(client)));
        }

        [Test]
        public void ATickAsksOnlyAboutWhatChangedAndSendsOneBundle()
        {
            NetworkObject[] herd = Enumerable.Range(0, 50).Select(i => Spawn("cow", 500 + i)).ToArray();
            NetworkConnection client = Join(1);
            int questions = Server.Objects.Questions;
            client.Bundles = 0;
            foreach (NetworkObject cow in herd.Take(3)) Move(cow, 1);
            Assert.AreEqual(("+cow +cow +cow", ""), (Tick(client), Tick(client)));
            Assert.AreEqual((3, 1), (Server.Objects.Questions - questions, client.Bundles));
        }

        [Test]
        public void ATickAllocatesNothingWhileObjectsMove()
        {
            Join(1);
            SpawnShip(out _)(0);
            NetworkObject inside = Spawn("inside", 50), between = Spawn("between", 105);
            NearcastObserverManager interest = Interest;
            long before = 0;
            for (int tick = 0; tick < 40; tick++)
            {
                if (tick == 10) before = GC.GetAllocatedBytesForCurrentThread();
                Move(inside, 50 + tick % 3);
                Move(between, 105 + tick % 3);
                interest.Tick();
            }
            Assert.AreEqual(0, GC.GetAllocatedBytesForCurrentThread() - before);
        }

        [Test]
        public void OtherConditionsKeepTheLastWordAndActAtOnce()
        {
            NetworkConnection client = Join(1);
            NetworkObject board = Spawn("board", 500);
            Matches[board] = 1;
            Move(board, 5);
            Assert.AreEqual("", Tick(client));
            SetMatch(client, 1);
            Assert.AreEqual("+board", Messages(client));
            SetMatch(client, 2);
            Assert.AreEqual(("-board", ""), (Messages(client), Tick(client)));
        }

        [Test]
        public void AMatchJoinedBetweenADeathAndARespawnIsShown()
        {
            NetworkObject board = Make("board", 5);
            Matches[board] = 1;
            Spawn(board);
            NetworkConnection client = Join(1);
            Server.Despawn(client.Objects.Single());
            SetMatch(client, 1);
            Spawn("again", 0, client);
            Assert.AreEqual("-player1 +again +board", Tick(client));
        }

        [Test]
        public void GlobalsAndPrefabsWithConditionsOfTheirOwnAreLeftAlone()
        {
            NetworkConnection client = Join(1);
            NetworkObject score = Make("score", 900);
            score.IsGlobal = true;
            Spawn(score);
            Spawn(Make("sky", 900, Array.Empty<ObserverCondition>()));
            Spawn(Make("secret", 0, new[] { new TestCondition { Rule = (_, _) => false } }));
            int questions = Server.Objects.Questions;
            Assert.AreEqual(("+score +sky", ""), (Tick(client), Tick(client)));
            Assert.AreEqual(questions, Server.Objects.Questions);
        }

        [Test]
        public void APooledObjectWithATimedConditionOfItsOwnStillObeysTheDistance()
        {
            bool isLit = true;
            NetworkConnection client = Join(1);
            NetworkObject lamp = Make("lamp", 5, new ObserverCondition[] { Distance(100), new TestCondition { Rule = (_, _) => isLit, Kind = ObserverConditionType.Timed } });
            Server.Despawn(Spawn(lamp));
            Move(lamp, 900);
            Spawn(lamp);
            Assert.AreEqual("+lamp -lamp", Tick(client));
            Move(lamp, 5);
            Assert.AreEqual("+lamp", Tick(client));
            isLit = false;
            Assert.AreEqual("-lamp", Tick(client));
        }

        [Test]
        public void ADistanceMayChangeOrBeSwitchedOff()
        {
            NetworkObject tower = Spawn("tower", 5000);
            NetworkConnection client = Join(1);
            foreach ((float distance, string expected) in new[] { (6000, "+tower"), (0, "-tower"), (float.PositiveInfinity, "+tower"), (10, "-tower") })
            {
                ConditionOf(tower).MaximumDistance = distance;
                Assert.AreEqual(expected, Tick(client));
            }
            ConditionOf(tower).SetIsEnabled(false);
            Assert.AreEqual(("+tower", ""), (Messages(client), Tick(client)));
            ConditionOf(tower).SetIsEnabled(true);
            Assert.AreEqual("-tower", Messages(client));
        }

        [Test]
        public void ANestedObjectNeedsItsParentAndItsOwnDistance()
        {
            NetworkConnection client = Join(1);
            Action<float> sail = SpawnShip(out _);
            sail(90);
            Assert.AreEqual("+ship +flag", Tick(client));
            sail(10);
            Assert.AreEqual("+bow", Tick(client));
            sail(-120);
            CollectionAssert.AreEquivalent(new[] { "-ship", "-flag", "-bow" }, Tick(client).Split(' '));
            sail(-100);
            Assert.AreEqual("+ship +bow +flag", Tick(client));
        }

        [Test]
        public void NestedObjectsMayRideWithTheirParentWhateverTheirDistance()
        {
            Interest.NestedObjectsRide = true;
            NetworkConnection client = Join(1);
            Action<float> sail = SpawnShip(out NetworkObject ship);
            sail(90);
            Assert.AreEqual("+ship +bow +flag", Tick(client));
            Assert.AreEqual(InterestReason.Riding, Interest.World.Explain(Interest.ObserverOf(client), Interest.EntityOf(ship.InitializedNestedNetworkObjects[0])).Reason);
            sail(-120);
            CollectionAssert.AreEquivalent(new[] { "-ship", "-flag", "-bow" }, Tick(client).Split(' '));
        }

        [Test]
        public void WhatIsNestedInAPrefabFollowsARebuildOfItsParentAlone()
        {
            NetworkConnection client = Join(1);
            SpawnShip(out NetworkObject ship)(0);
            Tick(client);
            Tick(client);
            Matches[ship] = 1;
            Server.Objects.RebuildObservers(ship);
            Assert.AreEqual("-ship -bow -flag", Tick(client));
            Matches.Remove(ship);
            Server.Objects.RebuildObservers(ship);
            Assert.AreEqual("+ship +bow +flag", Tick(client));
        }

        [Test]
        public void CallbacksMaySpawnDespawnAndDisconnectDuringATick()
        {
            NetworkConnection first = Join(1), second = Join(2), third = Join(3);
            NetworkObject chest = Make("chest", 500), key = Spawn("key", 500);
            FishNetCallbacks callbacks = chest.gameObject.AddComponent<FishNetCallbacks>();
            callbacks.Shown = () =>
            {
                callbacks.Shown = null;
                Server.Despawn(key);
                Server.Disconnect(second);
                Spawn("gift", 1);
            };
            Spawn(chest);
            Move(chest, 1);
            Move(key, 1);
            Messages(first);
            Assert.AreEqual(("+key +chest -key -player2 +gift", "-player2 +gift +chest"), (Tick(first), Messages(third)));
        }

        [Test]
        public void AServerMayStopInsideATickAndStartAgainWithTheSameClientId()
        {
            NetworkConnection client = Join(1);
            Join(2);
            World first = Interest.World;
            NetworkObject bomb = Make("bomb", 500);
            bomb.gameObject.AddComponent<FishNetCallbacks>().Shown = Server.StopConnection;
            Move(Spawn(bomb), 1);
            Tick(client);
            Assert.Throws<ObjectDisposedException>(() => first.Tick());

            Server.StartConnection();
            Server.Disconnect(Join(1, 900));
            client = Join(1);
            Move(Spawn("wolf", 900), 1);
            Assert.AreEqual("+wolf", Tick(client));
        }

        [Test]
        public void TheSampleScoutVanishesAtOnceWhenItSneaks()
        {
            NetworkConnection client = Join(1);
            NetworkObject item = Make("scout", 50);
            item.gameObject.AddComponent<NearcastFishNetTransform>();
            Scout scout = item.gameObject.AddComponent<Scout>();
            Spawn(item);
            scout.Sneak(true);
            Assert.AreEqual("+scout -scout", Messages(client));
            scout.Blink(new Vector3(9, 0, 0));
            Assert.AreEqual("+scout", Tick(client));
        }

        /// <summary>A ship whose bow is 50 ahead, with a flag there that has no conditions. Returns a way to move them all.</summary>
        private Action<float> SpawnShip(out NetworkObject spawned)
        {
            NetworkObject ship = spawned = Make("ship", 900), bow = Make("bow", 950), flag = Make("flag", 950, Array.Empty<ObserverCondition>());
            bow.NestIn(ship);
            flag.NestIn(ship);
            Spawn(ship);
            return x =>
            {
                Move(ship, x);
                Move(bow, x + 50);
                Move(flag, x + 50);
            };
        }
    }
}
