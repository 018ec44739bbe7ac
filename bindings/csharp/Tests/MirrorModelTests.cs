using System;
using System.Collections.Generic;
using System.Linq;
using Mirror;
using NUnit.Framework;
using UnityEngine;
using UnityStandIns;

namespace Nearcast.Tests
{
    /// <summary>Random games, against what each of Mirror's managers gives when it rebuilds.</summary>
    public sealed class MirrorModelTests : MirrorFixture
    {
        public static IEnumerable<object[]> Games() =>
            from manager in Enum.GetValues(typeof(MirrorManager)).Cast<MirrorManager>() from seed in new[] { 1, 2 } select new object[] { manager, seed };

        [TestCaseSource(nameof(Games))]
        public void SpawnsJoinsRebuildsAndTicksAllGiveTheManagersAnswer(MirrorManager manager, int seed)
        {
            (Interest.Replaces, Interest.SeparateScenes) = (manager, seed == 2 && manager == MirrorManager.Combined);
            var random = new Random(seed);
            T Any<T>(params T[] choices) => choices[random.Next(choices.Length)];
            GameObject New() => Make("thing", 10 * random.Next(25), Any<int?>(null, 0, 1, 1, 2), Any(null, "red", "red", "blue", " "), Any<int?>(null, null, 0, 50));
            for (int id = 0; id < 4; id++) Join(New(), id);
            for (int step = 0; step < 1500; step++)
            {
                NetworkIdentity target = NetworkServer.spawned.Count > 0 ? Any(NetworkServer.spawned.Values.ToArray()) : Spawn(New());
                NetworkConnectionToClient client = Any(NetworkServer.connections.Values.ToArray());
                bool isPlayer = target.connectionToClient?.identity == target;
                switch (random.Next(17))
                {
                    case 0 or 1 when NetworkServer.spawned.Count < 20: Check(step, Spawn(New(), Any(null, null, client))); break;
                    case 2 when !isPlayer: NetworkServer.UnSpawn(target.gameObject); break;
                    case 3: target.visibility = Any(Visibility.Default, Visibility.Default, Visibility.ForceHidden, Visibility.ForceShown); break;
                    case 4 when target.TryGetComponent(out NetworkMatch match): match.matchId = Match(random.Next(3)); break;
                    case 5 when target.TryGetComponent(out NetworkTeam team): (team.teamId, team.forceShown) = (Any("red", "blue", ""), random.Next(4) == 0); break;
                    case 6: UnityHost.MoveToScene(target.gameObject, Any(1, 1, 0)); break;
                    case 7 when random.Next(3) == 0: NetworkServer.SetClientNotReady(client); break;
                    case 8: NetworkServer.SetClientReady(client); break;
                    case 9 when !isPlayer:
                        target.connectionToClient = null;
                        target.connectionToClient = Any(null, client);
                        // As AssignClientAuthority does.
                        NetworkServer.RebuildObservers(target, false);
                        if (target.visibility == Visibility.ForceShown) Interest.Tick();
                        break;
                    case 10 when client.identity == null: NetworkServer.AddPlayerForConnection(client, target.connectionToClient == null ? target.gameObject : New()); break;
                    case 10: NetworkServer.ReplacePlayerForConnection(client, New(), Any(true, false)); break;
                    case 11 when client.identity != null && random.Next(3) == 0: NetworkServer.RemovePlayerForConnection(client, Any(true, false)); break;
                    case 12 when random.Next(4) == 0:
                        foreach (NetworkIdentity owned in client.owned.ToArray()) NetworkServer.UnSpawn(owned.gameObject);
                        NetworkServer.SetClientNotReady(client);
                        NetworkConnectionToClient joined = Join(New(), client.connectionId);
                        foreach (NetworkIdentity item in NetworkServer.spawned.Values) Check(step, item, joined);
                        break;
                    case 13 when target.visibility != Visibility.ForceShown:
                        NetworkServer.RebuildObservers(target, false);
                        Check(step, target);
                        break;
                    default: Move(target, 10 * random.Next(25), 50 * random.Next(2), 10 * random.Next(9)); break;
                }
                if (random.Next(4) > 0) continue;
                Interest.Tick();
                foreach (NetworkIdentity item in NetworkServer.spawned.Values) Check(step, item);
            }
        }

        private static Guid MatchOf(NetworkIdentity item) => item.GetComponent<NetworkMatch>()?.matchId ?? Guid.Empty;

        private static bool IsInRange(NetworkIdentity player, NetworkIdentity target, bool isRound)
        {
            (Vector3 a, Vector3 b) = (player.transform.position, target.transform.position);
            int range = target.GetComponent<DistanceInterestManagementCustomRange>()?.visRange ?? 120;
            float planar = (a.x - b.x) * (a.x - b.x) + (a.z - b.z) * (a.z - b.z);
            return isRound ? planar + (a.y - b.y) * (a.y - b.y) < range * range : range > 0 && planar <= range * range;
        }

        private static bool AreNeighbours(float a, float b) => Math.Abs(Math.Round(a / 60) - Math.Round(b / 60)) <= 1;

        private void Check(int step, NetworkIdentity target, NetworkConnectionToClient only = null)
        {
            foreach (NetworkConnectionToClient client in NetworkServer.connections.Values.Where(client => only == null || client == only))
                if (ShouldSee(client, target) is bool expected && expected != target.observers.ContainsValue(client))
                    Assert.Fail($"step {step}: object {target.netId} is wrongly {(expected ? "hidden from" : "shown to")} {client}");
        }

        /// <summary>Null where it depends on what came before.</summary>
        private bool? ShouldSee(NetworkConnectionToClient client, NetworkIdentity target)
        {
            NetworkIdentity player = client.identity;
            if (!client.isReady) return false;
            if (target.connectionToClient == client) return true;
            if (target.visibility != Visibility.Default) return target.visibility == Visibility.ForceHidden ? false : player != null ? true : null;

            NetworkTeam team = target.GetComponent<NetworkTeam>();
            bool isOpen = team == null || team.forceShown;
            bool isTeammate = !isOpen && !string.IsNullOrWhiteSpace(team.teamId) && client.owned.Any(item => item.GetComponent<NetworkTeam>()?.teamId == team.teamId);
            bool IsInScene(NetworkIdentity item) => item.gameObject.scene.Equals(target.gameObject.scene);
            return Interest.Replaces switch
            {
                MirrorManager.Scene => client.owned.Any(IsInScene),
                MirrorManager.Match => MatchOf(target) != Guid.Empty && client.owned.Any(item => MatchOf(item) == MatchOf(target)),
                MirrorManager.Team => isOpen ? player != null : isTeammate,
                _ when player == null => false,
                MirrorManager.Distance => IsInRange(player, target, isRound: true),
                MirrorManager.SceneDistance => IsInScene(player) && IsInRange(player, target, isRound: true),
                MirrorManager.SpatialHashing => AreNeighbours(player.transform.position.x, target.transform.position.x) && AreNeighbours(player.transform.position.z, target.transform.position.z),
                _ => IsInRange(player, target, isRound: false) && (isOpen || isTeammate) && (IsInScene(player) || !Interest.SeparateScenes)
                    && MatchOf(player) == MatchOf(target) && target.GetComponent<NetworkMatch>()?.matchId != Guid.Empty,
            };
        }
    }
}
