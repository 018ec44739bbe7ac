using System;
using Mirror;
using Nearcast.Samples;
using NUnit.Framework;
using UnityEngine;
using UnityStandIns;

namespace Nearcast.Tests
{
    /// <summary>What Mirror's own managers sent in each case when they were run, and what the adapter adds.</summary>
    public sealed class MirrorTests : MirrorFixture
    {
        [TestCase(MirrorManager.Combined)]
        [TestCase(MirrorManager.Distance)]
        [TestCase(MirrorManager.SpatialHashing)]
        [TestCase(MirrorManager.Scene)]
        [TestCase(MirrorManager.SceneDistance)]
        [TestCase(MirrorManager.Match)]
        [TestCase(MirrorManager.Team)]
        public void AJoinBringsAllInItsFirstBatchSoThatReferencesResolve(MirrorManager manager)
        {
            Interest.Replaces = manager;
            NetworkIdentity arrived = Spawn(Make("arrived", 900, match: 1));
            Spawn(Make("near", 5, match: 1));
            Interest.Tick();
            Move(arrived, 10);
            NetworkConnectionToClient client = Join(Make("player", match: 1));
            Assert.AreEqual(("[ +arrived +near ] +player", ""), (Messages(client), Tick(client)));
        }

        [Test]
        public void ABudgetSpreadsAJoinNearestFirst()
        {
            Interest.Budget = 1;
            Spawn(Make("far", 100));
            Spawn(Make("near", 50));
            NetworkConnectionToClient client = Join(Make("player"));
            Assert.AreEqual(("[ ] +player", "+near", "+far"), (Messages(client), Tick(client), Tick(client)));
        }

        [Test]
        public void ANewObjectThatWaitsForTheBudgetIsStillHiddenWhenItGoes()
        {
            Interest.Budget = 1;
            NetworkConnectionToClient client = Settled(Make("player"));
            NetworkIdentity last = null;
            for (int x = 1; x <= 4; x++) last = Spawn(Make($"{x}", x));
            Assert.AreEqual(("+1 +2 +3 +4", ""), (Tick(client), Tick(client)));
            Assert.AreEqual(5, Interest.World.Held(Interest.ObserverOf(client)).Count);
            for (int x = 5; x <= 7; x++) last = Spawn(Make($"{x}", x));
            Assert.AreEqual("+5 +6 +7", Tick(client));
            Move(last, 900);
            Assert.AreEqual("-7", Tick(client));
        }

        [Test]
        public void ASpawnGoesByWherePlayersAreNow()
        {
            NetworkConnectionToClient client = Settled(Make("player"));
            Move(client.identity, 1000);
            Spawn(Make("old"));
            NetworkIdentity arrow = Spawn(Make("new", 1000));
            Assert.AreEqual("+new", Messages(client));
            // The world never held it, and so reports no leave.
            Move(arrow, 400);
            Assert.AreEqual("-new", Tick(client));
        }

        [Test]
        public void AReplacedPlayerGetsItsNewMatchAtOnceAndLosesTheOldWithinTheFrame()
        {
            Interest.Replaces = MirrorManager.Match;
            Spawn(Make("a", match: 1));
            Spawn(Make("b", match: 2));
            NetworkConnectionToClient client = Settled(Make("first", match: 1));
            NetworkServer.ReplacePlayerForConnection(client, Make("second", match: 2), isOldOneKept: false);
            Assert.AreEqual(("[ +b ] +second xfirst", "-a"), (Messages(client), Frame(client)));
        }

        [TestCase(MirrorManager.Match, false)]
        [TestCase(MirrorManager.Match, true)]
        [TestCase(MirrorManager.Team, false)]
        [TestCase(MirrorManager.Team, true)]
        [TestCase(MirrorManager.Distance, true)]
        [TestCase(MirrorManager.Combined, false)]
        public void AClientWhosePlayerIsRemovedIsSentNothingMore(MirrorManager manager, bool isKept)
        {
            Interest.Replaces = manager;
            Spawn(Make("board", match: 1, team: "red"));
            NetworkConnectionToClient client = Settled(Make("player", match: 1, team: "red"));
            NetworkServer.RemovePlayerForConnection(client, isKept);
            Spawn(Make("secret", match: 1, team: "red"));
            Assert.AreEqual(isKept ? "-board -player" : "xplayer -board", Frame(client));
        }

        [Test]
        public void RebuildObserversActsAtOnce()
        {
            NetworkIdentity spy = Spawn(Make("spy", 5, team: "red"));
            NetworkConnectionToClient client = Settled(Make("player", team: "red"));
            string After(Action change)
            {
                change();
                NetworkServer.RebuildObservers(spy, false);
                return Messages(client);
            }
            Assert.AreEqual("-spy", After(() => spy.visibility = Visibility.ForceHidden));
            Assert.AreEqual("+spy", After(() => spy.visibility = Visibility.Default));
            Assert.AreEqual("-spy", After(() => spy.GetComponent<NetworkTeam>().teamId = "blue"));
            // The world has held it all along, and so reports no enter.
            spy.GetComponent<NetworkTeam>().teamId = "red";
            Assert.AreEqual("+spy", Frame(client));
        }

        [TestCase(MirrorManager.Match, "[ ] +player")]
        [TestCase(MirrorManager.Combined, "[ +plain ] +player +later")]
        public void ALobbyIsNotSentWhatHasAnEmptyMatch(MirrorManager manager, string expected)
        {
            Interest.Replaces = manager;
            Spawn(Make("plain"));
            Spawn(Make("empty", match: 0));
            NetworkConnectionToClient client = Join(Make("player", match: 0));
            Spawn(Make("card", match: 0)).GetComponent<NetworkMatch>().matchId = Match(1);
            Spawn(Make("later"));
            Assert.AreEqual(expected, Frame(client));
        }

        [TestCase(MirrorManager.Match)]
        [TestCase(MirrorManager.Team)]
        [TestCase(MirrorManager.Scene)]
        public void AnyOwnedObjectMakesAMemberAtAnyDistance(MirrorManager manager)
        {
            Interest.Replaces = manager;
            NetworkConnectionToClient client = Settled(Make("player"));
            GameObject board = Make("board", 5000, match: 1, team: "red"), unit = Make("unit", -5000, match: 1, team: "red");
            UnityHost.MoveToScene(board, 7);
            UnityHost.MoveToScene(unit, 7);
            Spawn(board);
            Spawn(unit, client);
            Assert.AreEqual("+unit +board", Frame(client));
            NetworkServer.UnSpawn(unit);
            Assert.AreEqual("xunit -board", Frame(client));
        }

        [Test]
        public void DistanceHasThreeAxesNoMarginAndEachObjectsOwnRange()
        {
            Interest.Replaces = MirrorManager.Distance;
            GameObject overhead = Make("overhead");
            Move(overhead.transform, 0, 1000);
            foreach (GameObject item in new[] { overhead, Make("inside", 119.9f), Make("edge", 120), Make("zero", range: 0) }) Spawn(item);
            NetworkIdentity walker = Spawn(Make("walker", 1, range: 5)), stealthy = Spawn(Make("stealthy", 50, range: 100));
            NetworkConnectionToClient client = Join(Make("player"));
            Assert.AreEqual("[ +inside +walker +stealthy ] +player", Tick(client));
            Move(walker, 5.1f);
            stealthy.GetComponent<DistanceInterestManagementCustomRange>().visRange = 5;
            Assert.AreEqual("-walker -stealthy", Tick(client));
        }

        [Test]
        public void AForceShownObjectWaitsUntilTheClientHasAPlayerAndSoHasLoadedItsScene()
        {
            NetworkConnectionToClient client = Settled(Make("first"));
            NetworkServer.SetClientNotReady(client);
            NetworkServer.RemovePlayerForConnection(client, isKept: false);
            Spawn(Make("door", 900, visibility: Visibility.ForceShown));
            NetworkServer.SetClientReady(client);
            Assert.AreEqual("", Tick(client));
            NetworkServer.AddPlayerForConnection(client, Make("second"));
            Assert.AreEqual("[ +door ] +second", Tick(client));
        }

        [Test]
        public void WhatMirrorShowedAClientWithNoPlayerCanBeHiddenAgain()
        {
            NetworkConnectionToClient client = Connect(1);
            NetworkIdentity sign = Spawn(Make("sign", visibility: Visibility.ForceShown));
            Assert.AreEqual("+sign", Tick(client));
            sign.visibility = Visibility.ForceHidden;
            Assert.AreEqual("-sign", Tick(client));
        }

        [Test]
        public void TheHostHasIdZeroAndDrawsOnlyWhatItSees()
        {
            NetworkConnectionToClient host = Join(Make("player"), id: 0);
            NetworkIdentity near = Spawn(Make("near", 50)), far = Spawn(Make("far", 500));
            UnityHost.RunFrame();
            Assert.AreEqual((true, true, false), (host.identity.IsDrawn, near.IsDrawn, far.IsDrawn));
            CollectionAssert.AreEqual(new[] { Interest.ObserverOf(host) }, Interest.World.Holders(Interest.EntityOf(near)));
        }

        [TestCase(false)]
        [TestCase(true)]
        public void AClientThatIsReadyAgainGetsAllAgain(bool hasTickBetween)
        {
            NetworkConnectionToClient client = Settled(Make("player"));
            Spawn(Make("wolf", 50));
            Spawn(Make("diary", visibility: Visibility.ForceHidden), client);
            Tick(client);
            NetworkServer.SetClientNotReady(client);
            if (hasTickBetween) Assert.AreEqual("", Tick(client));
            NetworkServer.SetClientReady(client);
            Assert.AreEqual("[ +player +wolf ] +diary", Tick(client));
        }

        [Test]
        public void ADestroyedPlayerIsNotSpawnedAgainBeforeTheFrameEnds()
        {
            NetworkConnectionToClient other = Settled(Make("other")), client = Settled(Make("player"), id: 2);
            NetworkServer.Destroy(client.identity.gameObject);
            Assert.AreEqual("+player xplayer", Tick(other));
        }

        [Test]
        public void AnUnspawnedPlayerIsStillLookedFromByTheDistanceManagers()
        {
            Interest.Replaces = MirrorManager.Distance;
            NetworkIdentity wolf = Spawn(Make("wolf", 5));
            NetworkConnectionToClient client = Settled(Make("player"));
            NetworkServer.UnSpawn(client.identity.gameObject);
            Assert.AreEqual("xplayer", Tick(client));
            Spawn(client.identity.gameObject);
            Move(wolf, 900);
            Assert.AreEqual("+player -wolf", Tick(client));
        }

        [Test]
        public void AConnectionThatLeavesItsBodyBehindStopsObservingAndItsIdCanReturn()
        {
            NetworkIdentity wolf = Spawn(Make("wolf", 5, range: int.MaxValue));
            Settled(Make("body"));
            NetworkServer.connections.Remove(1);
            NetworkConnectionToClient again = Join(Make("player"));
            Assert.AreEqual(("[ +wolf +body ] +player", again), (Tick(again), wolf.observers[1]));
        }

        [Test]
        public void TheSampleTrapIsSeenByOneTeamOfOneMatchFromNearby()
        {
            NetworkConnectionToClient ally = Settled(Make("ally", match: 1, team: "red")), enemy = Settled(Make("enemy", 20, match: 1, team: "blue"), id: 2);
            Arena.LayTrap(Make("trap", 20, match: 0, team: ""), Match(1), "red");
            Assert.AreEqual("", Tick(ally));
            Move(ally.identity, 10);
            Assert.AreEqual(("+trap", ""), (Tick(ally), Messages(enemy)));
        }

        [Test]
        public void AMarginIsKeptOnceItIsTurnedOn()
        {
            Interest.Settings.Margin = 16;
            NetworkIdentity wolf = Spawn(Make("wolf", 100));
            NetworkConnectionToClient client = Settled(Make("player"));
            Move(wolf, 130);
            NetworkServer.RebuildObservers(wolf, false);
            Assert.AreEqual("", Tick(client));
            Move(wolf, 140);
            Assert.AreEqual("-wolf", Tick(client));
        }

        [Test]
        public void StoppingTheServerFreesTheWorld()
        {
            long before = Memory.SettledObjectCount();
            Settled(Make("player"));
            NetworkServer.Shutdown();
            UnityHost.RunFrame();
            Assert.AreEqual(before, NearcastLibrary.LiveObjectCount);
            NetworkServer.Listen();
            Assert.AreEqual("[ ] +player", Tick(Join(Make("player"))));
        }

        [Test]
        public void ASteadyTickAllocatesNothingAndNorDoesARebuild()
        {
            NetworkConnectionToClient client = Settled(Make("player", match: 1, team: "red"));
            NetworkIdentity wolf = Spawn(Make("wolf", 50, match: 1)), pet = Spawn(Make("pet", match: 1), client);
            Assert.AreEqual(0, Memory.AllocatedBy(() =>
            {
                client.Messages.Clear();
                Move(wolf, 500 - wolf.transform.position.x);
                NetworkServer.RebuildObservers(pet, false);
                Interest.Tick();
            }));
            Assert.AreEqual(1, client.Messages.Count);
        }
    }
}
