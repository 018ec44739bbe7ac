using System;
using Mirror;

namespace Nearcast
{
    /// <summary>Reads the rules of one of Mirror's objects from its components.</summary>
    internal sealed class MirrorObject : TrackedObject
    {
        public readonly NetworkIdentity Identity;

        /// <summary>The last connection that was found to have it as its player.</summary>
        public NetworkConnectionToClient PlayerOf;

        /// <summary>Its place in <see cref="MirrorObjects"/>.</summary>
        public int PolledRow;

        private readonly MirrorRules manager;
        private readonly MirrorObjects all;
        private NetworkMatch match;
        private NetworkTeam team;
        private DistanceInterestManagementCustomRange range;
        private NearcastNetworkObject settings;
        private Values read;
        private bool hasNewComponents;

        public MirrorObject(NetworkIdentity identity, MirrorRules manager, MirrorObjects all) : base(identity.transform) =>
            (Identity, this.manager, this.all) = (identity, manager, all);

        /// <summary>Whether Mirror's own manager would act within the frame on a change of its rules.</summary>
        public bool IsUrgent => match is not null || team is not null || (manager.HasScenes && !read.IsStatic);

        /// <summary>Whether more than its owner and visibility can change its rules.</summary>
        public bool HasOtherRules => IsUrgent || range is not null || settings is not null || read.Viewer != null;

        /// <summary>The connection that looked from it when it was last read, or null.</summary>
        public NetworkConnectionToClient Viewer => read.Viewer;

        public void FindComponents()
        {
            match = manager.HasMatches && Identity.TryGetComponent(out NetworkMatch foundMatch) ? foundMatch : null;
            team = manager.HasTeams && Identity.TryGetComponent(out NetworkTeam foundTeam) ? foundTeam : null;
            range = manager.HasRanges && Identity.TryGetComponent(out DistanceInterestManagementCustomRange foundRange) ? foundRange : null;
            settings = Identity.TryGetComponent(out NearcastNetworkObject foundSettings) ? foundSettings : null;
            hasNewComponents = true;
        }

        public override bool MayHaveChanged() =>
            hasNewComponents || Identity.connectionToClient != read.Owner || Identity.visibility != read.Visibility
            || (read.Viewer != null && !ReferenceEquals(read.Viewer.identity, Identity))
            || (match is not null && match.matchId != read.Match)
            || (team is not null && (!ReferenceEquals(team.teamId, read.Team) || team.forceShown != read.IsForAllTeams))
            || (range is not null && range.visRange != read.Range)
            || (settings is not null && (settings.IsStatic != read.IsStatic || settings.Reach != read.Reach || !settings.Radius.Equals(read.Radius)))
            || (manager.HasScenes && Scene != read.Scene);

        // A scene's hash code is its handle, whose own type differs between versions of Unity.
        private int Scene => Identity.gameObject.scene.GetHashCode();

        public override void Read(ref ObjectRules rules)
        {
            ReadValues();
            (rules.Owner, rules.IsViewpoint, rules.IsStatic) = (read.Owner ?? read.Viewer, read.Viewer != null, read.IsStatic);
            (rules.Scene, rules.Match, rules.Reach, rules.Radius) = (read.Scene, read.Match, read.Reach, read.Radius);
            (rules.Team, rules.IsForAllTeams) = (string.IsNullOrWhiteSpace(read.Team) ? null : read.Team, read.IsForAllTeams);
            rules.IsHidden = read.Visibility == Visibility.ForceHidden
                || ((match is not null || manager.NeedsMatch) && rules.Match == Guid.Empty)
                || (team is not null && rules.Team == null && !rules.IsForAllTeams);

            if (rules.Reach == Reach.Near && rules.Radius == 0)
            {
                if (!manager.HasDistance) rules.Reach = Reach.Scope;
                rules.Radius = Math.Abs((double)read.Range);
                rules.IsHidden |= range is not null && read.Range == 0;
            }
            // Mirror shows a scene, match or team to all who own something in it, with a player or not.
            bool isForMembers = manager.HasScenes || manager.HasMatches || (rules.Team != null && !rules.IsForAllTeams);
            rules.NeedsViewpoint = manager.HasDistance || !isForMembers || rules.Reach == Reach.World;

            if (read.Visibility == Visibility.ForceShown) (rules.Reach, rules.IsHidden, rules.IsForAllTeams, rules.NeedsViewpoint) = (Reach.World, false, true, false);
        }

        private void ReadValues()
        {
            read = new Values { Owner = Identity.connectionToClient, Visibility = Identity.visibility, Scene = manager.HasScenes ? Scene : 0 };
            NetworkConnectionToClient viewer = read.Owner ?? (manager.LooksFromAnyPlayer ? PlayerOf : null);
            if (viewer != null && ReferenceEquals(viewer.identity, Identity)) read.Viewer = viewer;
            if (match is not null) read.Match = match.matchId;
            if (team is not null) (read.Team, read.IsForAllTeams) = (team.teamId, team.forceShown);
            if (range is not null) read.Range = range.visRange;
            if (settings is not null) (read.IsStatic, read.Reach, read.Radius) = (settings.IsStatic, settings.Reach, settings.Radius);
            hasNewComponents = false;
            all.Note(this);
        }

        /// <summary>What the components said at the last reading, which is quicker to compare than the rules are to work out.</summary>
        private struct Values
        {
            public NetworkConnectionToClient Owner, Viewer;
            public Visibility Visibility;
            public Guid Match;
            public string Team;
            public int Scene, Range;
            public float Radius;
            public Reach Reach;
            public bool IsForAllTeams, IsStatic;
        }
    }
}
