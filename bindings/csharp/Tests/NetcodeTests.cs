using System;
using System.Collections.Generic;
using System.Linq;
using Nearcast.Samples;
using NUnit.Framework;
using Unity.Netcode;
using UnityStandIns;

namespace Nearcast.Tests
{
    /// <summary>The Netcode adapter: spawns, joins, rules and bad input.</summary>
    public sealed class NetcodeTests : NetcodeFixture
    {
        [Test]
        public void AnUnmarkedObjectGoesAtOnceToThoseNearItAndNeverToOthers()
        {
            Server.StartServer();
            NetworkManager near = Settle(Make("a")), far = Settle(Make("b", 900));
            Spawn("wolf", 50).Ping();
            Assert.AreEqual(("spawn wolf, rpc wolf", ""), (Sent(near), Sent(far)));
        }

        [TestCase(true)]
        [TestCase(false)]
        public void ALateJoinGetsWhatIsNearInItsFirstBatch(bool hasSceneManagement)
        {
            Start(hasSceneManagement);
            Spawn("near", 50);
            Spawn("far", 900);
            NetworkManager client = Connect(Make("player"));
            CollectionAssert.AreEqual(new[] { "spawn near", "spawn player" }, client.Messages);
            client.SceneManager.FinishLoad();
            Assert.AreEqual("spawn near, spawn player", Sent(client));
        }

        [TestCase(true)]
        [TestCase(false)]
        public void PlayersThatAreFarApartNeverHearOfEachOther(bool hasSceneManagement)
        {
            Start(hasSceneManagement);
            NetworkObject[] players = { Make("a"), Make("b", 900), Make("c", 1800) };
            NetworkManager[] clients = { Join(players[0]), Join(players[1]), Join(null) };
            players[2].SpawnAsPlayerObject(clients[2].LocalClientId);
            foreach (NetworkObject player in players) player.Ping();
            CollectionAssert.AreEqual(new[] { "spawn a, rpc a", "spawn b, rpc b", "spawn c, rpc c" }, clients.Select(Sent).ToArray());
        }

        [TestCase(true)]
        [TestCase(false)]
        public void APlayerThatIsPlacedAsItSpawnsLeaksNothingAtTheOrigin(bool hasSceneManagement)
        {
            Start(hasSceneManagement);
            NetworkObject statue = Spawn("statue"), player = Make("player");
            NetworkManager bystander = Settle(Make("bystander"));
            NetworkManager client = Join(WhenSpawning(player, () =>
            {
                statue.Ping();
                Move(player, 900);
            }));
            Assert.AreEqual(("spawn player", "rpc statue"), (Sent(client), Sent(bystander)));
        }

        [Test]
        public void RulesThatAreSetInOnNetworkSpawnDecideWhoGetsTheSpawn()
        {
            Server.StartServer();
            NetworkObject fighter = Make("fighter"), card = Make("card");
            Rules(fighter).Match = Arena;
            NetworkManager lobby = Settle(Make("idler")), arena = Settle(fighter);
            WhenSpawning(card, () => Rules(card).Match = Arena).Spawn();
            Assert.AreEqual(("", "spawn card"), (Sent(lobby), Sent(arena)));
        }

        [Test]
        public void AnObjectThatSpawnedForNobodyIsShownOnceToPlayersOfTheSameFrame()
        {
            Server.StartServer();
            NetworkManager client = Settle(null);
            NetworkObject board = Spawn("board", 0, rules => rules.NeedsMatch = true), player = Make("player");
            Rules(board).Match = Rules(player).Match = Arena;
            player.SpawnAsPlayerObject(client.LocalClientId);
            board.Ping();
            Assert.AreEqual("spawn player, rpc board, spawn board", Sent(client));
        }

        [Test]
        public void AChangeOfRulesActsBeforeTheNextRpc()
        {
            Server.StartServer();
            NetworkObject player = Make("player"), spy = Spawn("spy"), board = Spawn("board", 0, rules => rules.Match = Arena);
            NetworkManager client = Settle(player);
            Rules(spy).IsHidden = true;
            spy.Ping();
            Assert.AreEqual("despawn spy", Sent(client));

            // A client keeps an RPC that overtakes its object's spawn.
            Rules(player).Match = Arena;
            board.Ping();
            Assert.AreEqual("rpc board, spawn board", Sent(client));
        }

        [Test]
        public void RefreshActsOnATeleportAtOnce()
        {
            Server.StartServer();
            NetworkObject player = Make("player"), here = Spawn("here"), there = Spawn("there", 900);
            NetworkManager client = Settle(player);
            Move(player, 900);
            Interest.Refresh(player);
            here.Ping();
            there.Ping();
            Assert.AreEqual("despawn here, rpc there, spawn there", Sent(client));
        }

        [Test]
        public void ATickShowsInTheFrameInWhichItDecides()
        {
            Server.StartServer();
            NetworkObject wolf = Spawn("wolf", 900);
            NetworkManager client = Settle(Make("player"));
            Move(wolf, 0);
            for (int i = 0; i < 20 && !wolf.IsNetworkVisibleTo(client.LocalClientId); i++) Run(1);
            CollectionAssert.AreEqual(new[] { "spawn wolf" }, client.Messages);
        }

        [Test]
        public void AnOwnerHasItsObjectFromTheNextNetworkTickAndOnlyWhileItOwnsIt()
        {
            Interest.Settings.Interval = 100;
            Server.StartServer();
            NetworkManager client = Settle(Make("player"));
            NetworkObject cart = Spawn("cart", 900);
            cart.ChangeOwnership(client.LocalClientId);
            Assert.AreEqual("spawn cart", Sent(client));
            cart.ChangeOwnership(NetworkManager.ServerClientId);
            Assert.AreEqual("despawn cart", Sent(client));
        }

        [Test]
        public void AClientThatLosesItsPlayerKeepsNoGhostsAndGetsBackWhatItShouldHave()
        {
            Server.StartServer();
            NetworkObject player = Make("player"), score = Spawn("score", 0, rules => rules.Reach = Reach.World);
            NetworkManager client = Settle(player);
            NetworkObject gun = Spawn("gun", owner: client);
            Spawn("tree");
            player.Despawn();
            gun.Despawn();
            Assert.AreEqual(("score", true), (Held(client), score.IsNetworkVisibleTo(client.LocalClientId)));
            Make("reborn").SpawnAsPlayerObject(client.LocalClientId);
            Assert.AreEqual("reborn score tree", Held(client));
        }

        [Test]
        public void AReplacedPlayerIsNoLongerLookedFrom()
        {
            Server.StartServer();
            NetworkObject tree = Spawn("tree");
            NetworkManager client = Settle(Make("old"));
            Make("new", 900).SpawnAsPlayerObject(client.LocalClientId);
            tree.Ping();
            Assert.AreEqual("despawn tree, spawn new", Sent(client));
        }

        [Test]
        public void APooledObjectIsNotSentByAShowOfItsLastLife()
        {
            Server.StartServer();
            NetworkManager client = Settle(Make("player"));
            NetworkObject arrow = Spawn("arrow", 900);
            Run();
            Move(arrow, 0);
            Interest.Refresh(arrow);
            arrow.Despawn();
            Assert.AreEqual((true, true), (arrow.SpawnWithObservers, arrow.CheckObjectVisibility == null));
            Move(arrow, 900);
            arrow.Spawn();
            StringAssert.DoesNotContain(" spawn", " " + Sent(client));
        }

        [Test]
        public void TheHostObservesAllAndDrawsWhatItsPlayerSees()
        {
            NetworkObject player = Make("host");
            Server.StartServer(player);
            NetworkObject near = Spawn("near"), far = Spawn("far", 900);
            Assert.AreEqual((true, true, false), (IsDrawn(player), IsDrawn(near), IsDrawn(far)));
            Move(player, 900);
            Run();
            Assert.AreEqual((false, true, true), (IsDrawn(near), IsDrawn(far), near.IsNetworkVisibleTo(NetworkManager.ServerClientId)));
            near.Despawn();
            Assert.IsTrue(IsDrawn(near));
        }

        [Test]
        public void SeparateScenesFollowAPlayerThatChangesScene()
        {
            Interest.SeparateScenes = true;
            Server.StartServer();
            NetworkObject player = Make("player"), cellar = Make("cellar");
            UnityHost.MoveToScene(cellar.gameObject, 2);
            cellar.Spawn();
            Spawn("yard");
            NetworkManager client = Join(player);
            Assert.AreEqual("player yard", Held(client));
            UnityHost.MoveToScene(player.gameObject, 2);
            Assert.AreEqual("cellar player", Held(client));
        }

        [Test]
        public void ABudgetSpreadsAJoinOverTicks()
        {
            Interest.Budget = 1;
            Server.StartServer();
            Spawn("far", 100);
            Spawn("near", 50);
            NetworkManager client = Connect(Make("player"));
            CollectionAssert.AreEqual(new[] { "spawn player" }, client.Messages);
            client.SceneManager.FinishLoad();
            Run();
            Assert.AreEqual("spawn player, spawn near, spawn far", Sent(client));
        }

        [Test]
        public void AnObjectWithoutSpawnWithObserversIsLeftToTheGame()
        {
            Server.StartServer();
            NetworkManager client = Settle(Make("player"));
            NetworkObject letter = Make("letter");
            letter.SpawnWithObservers = false;
            letter.Spawn();
            Assert.AreEqual("", Sent(client));
            Move(letter, 900);
            letter.NetworkShow(client.LocalClientId);
            Interest.Refresh(letter);
            Assert.AreEqual("spawn letter", Sent(client));
        }

        [Test]
        public void TheGamesOwnCallbacksGiveOneErrorAndHideTheirObjects()
        {
            Server.StartServer();
            NetworkManager client = Settle(Make("player"));
            NetworkObject early = Make("early"), late = Make("late", 900);
            early.CheckObjectVisibility = _ => true;
            early.Spawn();
            WhenSpawning(late, () => late.CheckObjectVisibility += _ => true).Spawn();
            Assert.AreEqual(("", "spawn joiner"), (Sent(client), Sent(Join(Make("joiner", 900)))));
            ExpectOneError("'early' has a CheckObjectVisibility of its own");
        }

        [Test]
        public void AnImpossibleSettingGivesOneErrorAndEachClientOnlyItsOwn()
        {
            Interest.Settings.Radius = float.NaN;
            Server.StartServer();
            Spawn("before");
            NetworkManager client = Join(Make("player"));
            Join(Make("other"));
            Spawn("after");
            Spawn("pet", owner: client);
            Assert.AreEqual("spawn player, spawn pet", Sent(client));
            ExpectOneError("only what it owns");
        }

        [Test]
        public void DistributedAuthorityStopsTheSession()
        {
            Server.DistributedAuthorityMode = true;
            Server.StartServer(Make("host"));
            Run(1);
            Assert.IsFalse(Server.IsListening);
            ExpectOneError("client-server");
        }

        [Test]
        public void AServerThatIsRestartedHasANewWorld()
        {
            Server.StartServer();
            NetworkObject tree = Spawn("tree");
            Server.DisconnectClient(Join(Make("first")).LocalClientId);
            Server.Shutdown();
            Run(1);
            Assert.IsNull(Interest.World);
            Server.StartServer();
            tree.Spawn();
            NetworkManager client = Join(Make("second"));
            Assert.AreEqual("second tree", Held(client));
            CollectionAssert.AreEqual(new[] { Interest.ObserverOf(client.LocalClientId) }, Interest.World.Holders(Interest.EntityOf(tree)));
        }

        [Test]
        public void TheSamplesTrapIsSeenByItsTeamAlone()
        {
            Server.StartServer();
            NetworkObject red = Make("red"), blue = Make("blue");
            Rules(red).NeedsTeam = Rules(blue).NeedsTeam = true;
            NetworkManager friend = Join(red), enemy = Join(blue);
            Assert.AreEqual("blue", Held(enemy));
            Skirmish.Enlist(red, Arena, "red");
            Skirmish.Enlist(blue, Arena, "blue");
            Skirmish.LayTrap(Make("trap", 10), Arena, "red");
            Assert.AreEqual(("blue red trap", "blue red"), (Held(friend), Held(enemy)));
        }

        [Test]
        public void ARandomGameAgreesWithBruteForce()
        {
            Interest.Settings.Radius = 120.5f;
            Server.StartServer(Make("host"));
            var random = new System.Random(1);
            var clients = new List<NetworkManager>();
            int held = 0;
            for (int round = 0; round < 80; round++)
            {
                for (int step = 0; step < 10; step++) PlayAtRandom(random, clients);
                Run();
                foreach (NetworkManager client in clients)
                {
                    ulong[] expected = Server.SpawnManager.SpawnedObjectsList.Where(target => ShouldHave(client.LocalClientId, target)).Select(target => target.NetworkObjectId).ToArray();
                    CollectionAssert.AreEquivalent(expected, client.SpawnManager.SpawnedObjects.Keys, $"round {round}");
                    held += expected.Length;
                }
            }
            Assert.Greater(held, 500);
        }

        private void Start(bool hasSceneManagement)
        {
            Server.NetworkConfig.EnableSceneManagement = hasSceneManagement;
            Server.StartServer();
        }

        private void PlayAtRandom(System.Random random, List<NetworkManager> clients)
        {
            NetworkManager client = clients.ElementAtOrDefault(random.Next(clients.Count));
            NetworkObject[] all = Server.SpawnManager.SpawnedObjectsList.OrderBy(target => target.NetworkObjectId).ToArray();
            NetworkObject any = all.ElementAtOrDefault(random.Next(all.Length)) ?? Spawn("first");
            switch (random.Next(11))
            {
                case 0 when clients.Count < 4: clients.Add(Join(Make("player", random.Next(400)))); break;
                case 1 or 2: Spawn("thing", random.Next(400), owner: random.Next(3) == 0 ? client : null); break;
                case 3: Move(any, random.Next(400)); break;
                case 4: Rules(any).Match = random.Next(3) == 0 ? Arena : Guid.Empty; break;
                case 5: Rules(any).Team = new[] { null, "red", "blue" }[random.Next(3)]; break;
                case 6 when client != null && !any.IsPlayerObject: any.ChangeOwnership(client.LocalClientId); break;
                case 7: any.Despawn(); break;
                case 8 when client != null: Make("player", random.Next(400)).SpawnAsPlayerObject(client.LocalClientId); break;
                case 9 when random.Next(8) == 0 && clients.Remove(client): Server.DisconnectClient(client.LocalClientId); break;
                default: Run(random.Next(3)); break;
            }
        }

        private bool ShouldHave(ulong clientId, NetworkObject target)
        {
            NetworkObject[] owned = Server.SpawnManager.SpawnedObjectsList.Where(other => other.OwnerClientId == clientId).ToArray();
            return owned.Contains(target) || (
                (Rules(target).Team == null || owned.Any(other => Rules(other).Team == Rules(target).Team))
                && owned.Any(other => other.IsPlayerObject && Rules(other).Match == Rules(target).Match && Math.Abs(other.transform.position.x - target.transform.position.x) <= 120));
        }
    }
}
