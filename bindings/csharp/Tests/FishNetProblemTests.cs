using System;
using FishNet.Component.Observing;
using FishNet.Connection;
using FishNet.Object;
using NUnit.Framework;
using UnityEngine;

namespace Nearcast.Tests
{
    /// <summary>Each mistake gives one line in the console, and sends nothing that FishNet would hide.</summary>
    public sealed class FishNetProblemTests : FishNetFixture
    {
        [Test]
        public void WithoutAWorldTheConditionRefusesEverybody()
        {
            Interest.Interval = -1;
            NetworkConnection client = Join(1);
            Spawn("near", 1);
            NetworkObject pet = Make("pet", 1);
            pet.gameObject.AddComponent<NearcastFishNetTransform>();
            Spawn(pet, client);
            Assert.AreEqual(("+pet", ""), (Tick(client), Tick(client)));
            ExpectOneLine("Interval is -1");
        }

        [TestCase(-5f, 0.1f)]
        [TestCase(float.NaN, 0.1f)]
        [TestCase(100f, -1f)]
        [TestCase(100f, float.NaN)]
        public void AnImpossibleConditionHidesItsObjects(float distance, float hideShare)
        {
            NetworkObject door = Spawn("door", 0);
            NetworkConnection client = Join(1);
            (ConditionOf(door).MaximumDistance, ConditionOf(door).HideDistancePercent) = (distance, hideShare);
            Assert.AreEqual("-door", Tick(client));
            Spawn(Make("gate", 0, new[] { Distance(distance, hideShare) }));
            Assert.AreEqual("", Tick(client));
            ExpectOneLine("'door' is hidden from all but its owner");
        }

        [TestCase(float.NaN)]
        [TestCase(1e9f)]
        public void AnObjectOutsideTheWorldIsHiddenUntilItReturns(float x)
        {
            NetworkObject wolf = Spawn("wolf", 1);
            NetworkConnection client = Join(1);
            Move(wolf, x);
            Assert.AreEqual(("-wolf", ""), (Tick(client), Tick(client)));
            Move(wolf, 1);
            Assert.AreEqual("+wolf", Tick(client));
            ExpectOneLine("wolf");
        }

        [TestCase(true)]
        [TestCase(false)]
        public void FishNetsOwnDistanceBesideOursIsReported(bool isGrid)
        {
            Server.DefaultConditions.Add(isGrid ? new GridCondition() : new DistanceCondition());
            NetworkConnection client = Join(1);
            Spawn("far", 500);
            Assert.AreEqual("", Tick(client));
            ExpectOneLine("has a Distance or Grid Condition");
        }

        [TestCase(true)]
        [TestCase(false)]
        public void ASecondManagerDoesNothing(bool isBeside)
        {
            NetworkConnection client = Join(1);
            (isBeside ? Manager.gameObject : new GameObject("stray")).AddComponent<NearcastObserverManager>();
            Move(Spawn("wolf", 500), 1);
            Assert.AreEqual("+wolf", Tick(client));
            ExpectOneLine("There must be just one");
        }

        [Test]
        public void AManagerWithNoConditionSaysThatItHidesNothing()
        {
            Server.DefaultConditions.Clear();
            Assert.IsNull(Interest.World);
            Tick(Join(1));
            ExpectOneLine("No object so far has a Nearcast Condition");
        }

        [Test]
        public void FishNetPollsAgainOnceTheManagerIsDestroyed()
        {
            NetworkObject wolf = Spawn("wolf", 1);
            NetworkConnection client = Join(1);
            UnityEngine.Object.Destroy(Interest);
            Move(wolf, 500);
            Assert.AreEqual("-wolf", Tick(client));
            Spawn("cub", 900);
            Move(wolf, 1);
            Assert.AreEqual(("+wolf", 0), (Tick(client), Server.Objects.Timed.Count));
        }

        [Test]
        public void ACallbackThatThrowsSendsNoClientAnothersBundle()
        {
            NetworkObject mine = Spawn("mine", 5), faulty = Make("faulty", 5), gold = Make("gold", 900), wolf = Spawn("wolf", 900);
            faulty.gameObject.AddComponent<FishNetCallbacks>().Hidden = () => throw new InvalidOperationException("the game's fault");
            gold.gameObject.AddComponent<NearcastFishNetTransform>();
            Spawn(faulty);
            Spawn(gold);
            NetworkConnection first = Join(1), second = Join(2, 5000);
            Move(mine, 900);
            Move(faulty, 900);
            Move(gold, 5);
            Move(wolf, 5001);
            Assert.AreEqual(("-mine", "+wolf", "+gold"), (Tick(first), Messages(second), Tick(first)));
            ExpectOneLine("the game's fault");
        }
    }
}
