using System;
using Mirror;
using UnityEngine;

namespace Nearcast.Samples
{
    /// <summary>Distance, match and team at once. It needs a NearcastInterestManagement beside the NetworkManager.</summary>
    public static class Arena
    {
        /// <summary>Spawns a trap that only one team of one match sees, and only from nearby.</summary>
        /// <param name="trap">An instance with a NetworkIdentity, a NetworkMatch and a NetworkTeam.</param>
        /// <param name="match">The match that it is in.</param>
        /// <param name="team">The team that laid it.</param>
        public static void LayTrap(GameObject trap, Guid match, string team)
        {
            trap.GetComponent<NetworkMatch>().matchId = match;
            trap.GetComponent<NetworkTeam>().teamId = team;
            NearcastNetworkObject settings = trap.AddComponent<NearcastNetworkObject>();
            settings.Radius = 15;
            settings.IsStatic = true;
            NetworkServer.Spawn(trap);
        }
    }
}
