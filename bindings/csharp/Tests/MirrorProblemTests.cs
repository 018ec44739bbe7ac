using System;
using Mirror;
using NUnit.Framework;
using UnityEditor;
using UnityEditor.Build;
using UnityEngine;
using UnityStandIns;

namespace Nearcast.Tests
{
    /// <summary>What goes wrong is said once and hides objects, and the editor says why an object is hidden.</summary>
    public sealed class MirrorProblemTests : MirrorFixture
    {
        private const string Window = "Window/Nearcast/Interest";

        [TestCase("radius")]
        [TestCase("Margin")]
        [TestCase("Interval")]
        [TestCase("Bytes Per Second")]
        [TestCase("Full Rate Radius")]
        [TestCase("spatial hashing")]
        [TestCase("Replaces")]
        public void AnImpossibleSettingLeavesEachClientItsOwnObjects(string setting)
        {
            switch (setting)
            {
                case "radius": Interest.Settings.Radius = float.NaN; break;
                case "Margin": Interest.Settings.Margin = -1; break;
                case "Interval": Interest.Settings.Interval = float.PositiveInfinity; break;
                case "Bytes Per Second": Interest.Transforms.BytesPerSecond = 0; break;
                case "Full Rate Radius": Interest.Transforms.FullRateRadius = float.NaN; break;
                case "spatial hashing": (Interest.Replaces, Interest.Settings.Radius) = (MirrorManager.SpatialHashing, 1); break;
                default: Interest.Replaces = (MirrorManager)99; break;
            }
            Spawn(Make("near"));
            NetworkConnectionToClient client = Join(Make("player"));
            Spawn(Make("later")).gameObject.AddComponent<NearcastMirrorTransform>();
            NetworkIdentity pet = Spawn(Make("pet"), client);
            Assert.AreEqual("[ ] +player +pet", Tick(client));
            pet.connectionToClient = null;
            Assert.AreEqual("-pet", Tick(client));
            StringAssert.IsMatch($"^error in manager: Nearcast shows each client only what it owns[^\n]*{setting}[^\n]*$", Console());
        }

        [TestCase(MirrorManager.Combined, float.NaN)]
        [TestCase(MirrorManager.SpatialHashing, 15)]
        public void AnImpossibleRadiusHidesThatObjectUntilItIsMended(MirrorManager manager, float radius)
        {
            Interest.Replaces = manager;
            NetworkConnectionToClient client = Settled(Make("player"));
            NearcastNetworkObject settings = Make("trap").AddComponent<NearcastNetworkObject>();
            settings.Radius = radius;
            Spawn(settings.gameObject);
            Assert.AreEqual(("", ""), (Tick(client), Tick(client)));
            StringAssert.IsMatch("^error in trap: 'trap' is hidden[^\n]*radius[^\n]*$", Console());
            settings.Radius = 0;
            Assert.AreEqual("+trap", Tick(client));
        }

        [TestCase(typeof(NearcastInterestManagement))]
        [TestCase(typeof(ShowsEverything))]
        public void ASecondManagerHidesObjectsUntilItIsGone(Type kind)
        {
            Spawn(Make("near"));
            NetworkConnectionToClient client = Settled(Make("player"));
            var second = new GameObject("second");
            _ = kind == typeof(ShowsEverything) ? (Component)second.AddComponent<ShowsEverything>() : second.AddComponent<NearcastInterestManagement>();
            Assert.AreEqual(("", "-near", ""), (Frame(client), Frame(client), Frame(client)));
            StringAssert.IsMatch("^error in manager[^\n]*'second' has a second interest manager[^\n]*$", Console());
            UnityEngine.Object.Destroy(second);
            Assert.AreEqual("+near", Frame(client));
        }

        [Test]
        public void AnObjectThatIsDestroyedBehindMirrorsBackStopsNoTick()
        {
            NetworkIdentity lost = Spawn(Make("lost", 900)), wolf = Spawn(Make("wolf", 900));
            NetworkConnectionToClient client = Settled(Make("player"));
            NetworkServer.spawned.Remove(lost.netId);
            UnityEngine.Object.Destroy(lost.gameObject);
            Move(wolf, 5);
            Interest.Tick();
            Assert.AreEqual("+wolf", Frame(client));
        }

        [Test]
        public void TheWindowListsWhatAConnectionHoldsAndSaysWhyAnotherObjectIsHidden()
        {
            UnityHost.DrawWindow(Window, 0, null);
            StringAssert.StartsWith("Start a server", Console());
            Settled(Make("other", 900));
            NetworkConnectionToClient client = Settled(Make("player", team: "red"), id: 2);
            Spawn(Make("wolf", 30));
            Tick(client);
            UnityHost.DrawWindow(Window, 1, null);
            StringAssert.IsMatch(@"1. connection\(1\) \(other\), 2. connection\(2\) \(player\)\nHolds: 2 of 3 objects\nplayer: Shown: the connection owns it.\nwolf: Shown: .*30", Console());

            foreach ((GameObject item, string cause) in new[]
            {
                (Make("spy", team: "blue"), "team 'blue'"), (Make("card", match: 1), "another scene or match"), (Make("ghost", range: 0), "only its owner"), (Make("far", 500), "500"),
            })
            {
                Spawn(item);
                var mesh = new GameObject();
                mesh.transform.SetParent(item.transform);
                UnityHost.DrawWindow(Window, 1, mesh);
                StringAssert.IsMatch($"\nHidden: [^\n]*{cause}", Console());
            }
        }

        [Test]
        public void ADedicatedServerGetsTheFrameworksSymbolAndIsNotBuiltWithoutTheAdapter()
        {
            PlayerSettings.SetScriptingDefineSymbols(NamedBuildTarget.Server, "MINE");
            for (int load = 0; load < 2; load++) AdapterSymbols.Define(assembly => assembly == "Mirror");
            Assert.AreEqual("MINE;MIRROR", PlayerSettings.GetScriptingDefineSymbols(NamedBuildTarget.Server));
            AdapterSymbols.Check(assembly => assembly is "Mirror" or "Nearcast.Mirror");
            StringAssert.Contains("Add MIRROR", Assert.Throws<BuildFailedException>(() => AdapterSymbols.Check(assembly => assembly == "Mirror")).Message);
        }

        private sealed class ShowsEverything : InterestManagementBase
        {
            public override bool OnCheckObserver(NetworkIdentity identity, NetworkConnectionToClient newObserver) => true;

            public override void Rebuild(NetworkIdentity identity, bool initialize) => Assert.Fail("Nearcast has not taken Mirror's calls back.");

            public override void OnSpawned(NetworkIdentity identity) => Rebuild(identity, true);

            public override void OnDestroyed(NetworkIdentity identity) => Rebuild(identity, false);

            public override void ResetState()
            {
            }
        }
    }
}
