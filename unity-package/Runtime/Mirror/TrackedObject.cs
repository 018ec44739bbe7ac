using System;
using Mirror;
using UnityEngine;

namespace Nearcast
{
    /// <summary>A spawned object, with the rules that the world was last given for it.</summary>
    internal sealed class TrackedObject
    {
        public readonly NetworkIdentity Identity;
        public readonly Transform Transform;
        public NetworkConnectionToClient Owner;
        public Visibility Visibility;
        public bool IsStatic, IsForAllTeams;
        public Reach Reach;
        public int Row, Scene;
        public string TeamId;
        public Guid MatchId;
        public ulong Entity, Scope;
        public uint Team;

        private readonly bool separateScenes;
        private NetworkMatch match;
        private NetworkTeam team;

        public TrackedObject(NetworkIdentity identity, bool separateScenes) =>
            (Identity, Transform, this.separateScenes) = (identity, identity.transform, separateScenes);

        /// <summary>Whether more than its owner and visibility can change.</summary>
        public bool HasOtherRules => match is not null || team is not null || (separateScenes && !IsStatic);

        /// <summary>Finds the optional components, and returns the object's own radius.</summary>
        public double ReadComponents()
        {
            match = Identity.TryGetComponent(out NetworkMatch foundMatch) ? foundMatch : null;
            team = Identity.TryGetComponent(out NetworkTeam foundTeam) ? foundTeam : null;
            bool hasSettings = Identity.TryGetComponent(out NearcastNetworkObject settings);
            (IsStatic, Reach) = hasSettings ? (settings.IsStatic, settings.Reach) : (false, Reach.Near);
            if (hasSettings && settings.Radius != 0) return settings.Radius;
            return Identity.TryGetComponent(out DistanceInterestManagementCustomRange range) ? range.visRange : 0;
        }

        public bool HasChanged() =>
            Identity.connectionToClient != Owner
            || Identity.visibility != Visibility
            || (match is not null && match.matchId != MatchId)
            || (team is not null && (team.teamId != TeamId || team.forceShown != IsForAllTeams))
            || (separateScenes && !IsStatic && Identity.gameObject.scene.GetHashCode() != Scene);

        public void ReadRules()
        {
            (Owner, Visibility) = (Identity.connectionToClient, Identity.visibility);
            MatchId = match is null ? Guid.Empty : match.matchId;
            (TeamId, IsForAllTeams) = team is null ? (null, true) : (team.teamId, team.forceShown);
            // A scene's hash code is its handle, whose own type differs between versions of Unity.
            Scene = separateScenes ? Identity.gameObject.scene.GetHashCode() : 0;
        }
    }
}
