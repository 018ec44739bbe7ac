using System;
using Unity.Netcode;

namespace Nearcast.Samples
{
    /// <summary>Distance, match and team at once, on the server. It needs a NearcastNetcodeInterest beside the NetworkManager.</summary>
    public static class Skirmish
    {
        /// <summary>Puts a player in a match and a team. Enemies still see the player, but not its team's traps.</summary>
        /// <param name="player">A player with a NearcastNetcodeObject.</param>
        /// <param name="match">The match that it joins.</param>
        /// <param name="team">The team that it joins.</param>
        public static void Enlist(NetworkObject player, Guid match, string team)
        {
            NearcastNetcodeObject rules = player.GetComponent<NearcastNetcodeObject>();
            rules.IsForAllTeams = true;
            rules.Team = team;
            rules.Match = match;
        }

        /// <summary>Spawns a trap that only one team of one match sees, and only from nearby.</summary>
        /// <param name="trap">An instance of a network prefab, in its place and not yet spawned.</param>
        /// <param name="match">The match that it is in.</param>
        /// <param name="team">The team that laid it.</param>
        public static void LayTrap(NetworkObject trap, Guid match, string team)
        {
            if (!trap.TryGetComponent(out NearcastNetcodeObject rules)) rules = trap.gameObject.AddComponent<NearcastNetcodeObject>();
            rules.Match = match;
            rules.Team = team;
            rules.Radius = 15;
            rules.IsStatic = true;
            trap.Spawn();
        }
    }
}
