using System.Linq;
using NUnit.Framework;
using Unity.Netcode;
using UnityStandIns;

namespace Nearcast.Tests
{
    /// <summary>The Netcode adapter: scene loads, in-scene objects and nesting.</summary>
    public sealed class NetcodeSceneTests : NetcodeFixture
    {
        [Test]
        public void AJoiningClientIsShownNothingUntilItHasLoadedAndMissesNoHide()
        {
            Server.StartServer();
            NetworkObject leaver = Spawn("leaver"), comer = Spawn("comer", 900);
            Spawn("rider").transform.SetParent(leaver.transform);
            NetworkManager client = Connect(Make("player"));
            Move(leaver, 900);
            Move(comer, 0);
            Assert.AreEqual("spawn leaver, spawn rider, spawn player, despawn rider, despawn leaver", Sent(client));
            UnityHost.RunFrame(60);
            client.SceneManager.FinishLoad();
            Assert.AreEqual(("comer player", 10f), (Held(client), client.NetworkConfig.SpawnTimeout));
        }

        [Test]
        public void AnInSceneObjectWaitsForItsSceneAndIsDrawnOnlyWhileSpawned()
        {
            Server.StartServer();
            NetworkObject player = Make("player");
            NetworkManager client = Settle(player);
            Server.SceneManager.LoadScene(Make("door"), Make("gate", 900), Make("tower", 5000));
            Move(player, 900);
            Assert.AreEqual("spawn door, despawn door", Sent(client));
            client.SceneManager.FinishLoad();
            Assert.AreEqual(("gate player", "gate player"), (Held(client), Drawn(client)));
            Move(player, 0);
            Assert.AreEqual(("door player", "door player"), (Held(client), Drawn(client)));
        }

        [Test]
        public void WithoutSceneManagementHiddenInSceneObjectsDoNotPileUp()
        {
            Server.NetworkConfig.EnableSceneManagement = false;
            Server.StartServer();
            Server.SceneManager.LoadScene(Make("door"));
            NetworkObject player = Make("player");
            NetworkManager client = Join(player);
            Move(player, 900);
            Run();
            Move(player, 0);
            Assert.AreEqual(("door player", "door player"), (Held(client), Drawn(client)));
        }

        [Test]
        public void AChildThatSpawnsBeforeItsParentInASceneWaitsForIt()
        {
            Server.StartServer();
            NetworkManager client = Settle(Make("player"));
            NetworkObject gold = Make("gold"), vault = Make("vault"), barrel = Make("barrel"), cart = Make("cart");
            Rules(vault).IsHidden = true;
            gold.transform.SetParent(vault.transform);
            barrel.transform.SetParent(cart.transform);
            Server.SceneManager.LoadScene(gold, vault, barrel, cart);
            Assert.AreEqual("spawn barrel, spawn cart", Sent(client));
        }

        [Test]
        public void RidersComeAfterTheirCarrierAndLeaveBeforeIt()
        {
            Server.StartServer();
            NetworkObject crew = Spawn("crew"), ship = Spawn("ship", 900);
            NetworkManager client = Settle(Make("player"));
            crew.transform.SetParent(ship.transform);
            crew.Ping();
            Assert.AreEqual("despawn crew", Sent(client));
            Move(ship, 0);
            Assert.AreEqual("spawn ship, spawn crew", Sent(client));
            Move(ship, 900);
            Assert.AreEqual("despawn crew, despawn ship", Sent(client));
        }

        [Test]
        public void AHiddenRiderStaysOutOfTheFirstBatch()
        {
            Server.StartServer();
            NetworkObject ship = Spawn("ship");
            Spawn("crew").transform.SetParent(ship.transform);
            Spawn("gold", 0, rules => rules.IsHidden = true).transform.SetParent(ship.transform);
            Assert.AreEqual("spawn player, spawn ship, spawn crew", Sent(Join(Make("player"))));
        }

        [Test]
        public void APlayerThatMovesToAShipItsClientLacksEndsUpAboard()
        {
            Server.StartServer();
            NetworkObject player = Make("player"), boat = Spawn("boat"), ship = Spawn("ship", 900);
            NetworkManager client = Join(player);
            player.transform.SetParent(boat.transform);
            player.transform.SetParent(ship.transform);
            Interest.Refresh(player);
            Assert.AreEqual(("player ship", "ship"), (Held(client), CopyOf(player, client).transform.parent?.name));
        }

        [Test]
        public void AStaleChangeOfParentIsUndone()
        {
            Server.StartServer();
            NetworkObject coin = Spawn("coin"), thief = Spawn("thief", 0, rules => rules.IsHidden = true);
            NetworkManager client = Join(Make("player"));
            coin.transform.SetParent(thief.transform);
            Assert.AreEqual("player", Held(client));
            Rules(coin).IsHidden = true;
            coin.transform.SetParent(null);
            Rules(thief).IsHidden = false;
            Rules(coin).IsHidden = false;
            Assert.AreEqual(("coin player thief", null as string), (Held(client), CopyOf(coin, client).transform.parent?.name));
        }

        private static string Drawn(NetworkManager client) => string.Join(" ", UnityHost.Objects
            .Where(gameObject => gameObject.GetComponent<NetworkObject>() is NetworkObject copy && copy.NetworkManager == client && IsDrawn(copy))
            .Select(gameObject => gameObject.name).OrderBy(name => name, System.StringComparer.Ordinal));
    }
}
