using System;
using Mirror;

namespace Nearcast
{
    /// <summary>Reads the rules of one of Mirror's objects from its components.</summary>
    internal sealed class MirrorObject : TrackedObject
    {
        public readonly NetworkIdentity Identity;

        /// <summary>Its place in <see cref="MirrorObjects"/>.</summary>
        public int PolledRow;

        private readonly MirrorRules manager;
        private readonly MirrorObjects all;
        private NetworkMatch match;
        private NetworkTeam team;
        private DistanceInterestManagementCustomRange range;
        private NearcastNetworkObject settings;

        public MirrorObject(NetworkIdentity identity, MirrorRules manager, MirrorObjects all) : base(identity.transform) =>
            (Identity, this.manager, this.all) = (identity, manager, all);

        /// <summary>Whether Mirror's own manager would act within the frame on a change of its rules.</summary>
        public bool IsUrgent => match is not null || team is not null || (manager.HasScenes && !Rules.IsStatic);

        /// <summary>Whether more than its owner and visibility can change its rules.</summary>
        public bool HasOtherRules => IsUrgent || range is not null || settings is not null || Rules.IsViewpoint;

        /// <summary>The connection whose player it was when it was last read, or null.</summary>
        public object Viewer => Rules.IsViewpoint ? Rules.Owner : null;

        public void FindComponents()
        {
            match = manager.HasMatches && Identity.TryGetComponent(out NetworkMatch foundMatch) ? foundMatch : null;
            team = manager.HasTeams && Identity.TryGetComponent(out NetworkTeam foundTeam) ? foundTeam : null;
            range = manager.HasRanges && Identity.TryGetComponent(out DistanceInterestManagementCustomRange foundRange) ? foundRange : null;
            settings = Identity.TryGetComponent(out NearcastNetworkObject foundSettings) ? foundSettings : null;
        }

        public override void OnRulesChanged() => all.Note(this);

        public bool HasChanged()
        {
            ObjectRules now = default;
            Read(ref now);
            return !now.Matches(Rules);
        }

        public override void Read(ref ObjectRules rules)
        {
            NetworkConnectionToClient owner = Identity.connectionToClient;
            rules.Owner = owner;
            rules.IsViewpoint = owner != null && ReferenceEquals(owner.identity, Identity);
            rules.IsHidden = Identity.visibility == Visibility.ForceHidden;
            // A scene's hash code is its handle, whose own type differs between versions of Unity.
            if (manager.HasScenes) rules.Scene = Identity.gameObject.scene.GetHashCode();
            ReadRange(ref rules);

            if (match is not null) rules.Match = match.matchId;
            if (match is not null || manager.NeedsMatch) rules.IsHidden |= rules.Match == Guid.Empty;
            if (team is not null)
            {
                (rules.Team, rules.IsForAllTeams) = (string.IsNullOrWhiteSpace(team.teamId) ? null : team.teamId, team.forceShown);
                rules.IsHidden |= rules.Team == null && !rules.IsForAllTeams;
            }
            // Mirror shows a scene, match or team to all who own something in it, with a player or not.
            rules.NeedsViewpoint = manager.HasDistance || !(manager.HasScenes || manager.HasMatches || (rules.Team != null && !rules.IsForAllTeams));

            if (Identity.visibility == Visibility.ForceShown) (rules.Reach, rules.IsHidden, rules.IsForAllTeams) = (Reach.World, false, true);
            // A client with no player has not prepared its scene objects, and would drop one for good.
            rules.NeedsViewpoint |= rules.Reach == Reach.World;
        }

        private void ReadRange(ref ObjectRules rules)
        {
            if (settings is not null) (rules.IsStatic, rules.Reach, rules.Radius) = (settings.IsStatic, settings.Reach, settings.Radius);
            if (rules.Reach != Reach.Near || rules.Radius != 0) return;
            if (!manager.HasDistance) rules.Reach = Reach.Scope;
            else if (range is not null)
            {
                rules.Radius = Math.Abs((double)range.visRange);
                rules.IsHidden |= range.visRange == 0;
            }
        }
    }
}
