using System;

namespace Nearcast
{
    /// <summary>Who may see one networked object. The default is everybody near it.</summary>
    internal struct ObjectRules
    {
        /// <summary>The framework's connection that always sees it, or null. It makes that client a member of its scene, match and team.</summary>
        public object Owner;

        /// <summary>What it rides in, or null. It is then in its carrier's place, scene and match.</summary>
        public TrackedObject Carrier;

        /// <summary>Its owner looks from it, as from a player.</summary>
        public bool IsViewpoint;

        /// <summary>Only its owner sees it.</summary>
        public bool IsHidden;

        /// <summary>A client with no viewpoint does not see it, whatever its reach.</summary>
        public bool NeedsViewpoint;

        /// <summary>Ticks do not read its position.</summary>
        public bool IsStatic;

        public Reach Reach;

        /// <summary>0 is the world's radius.</summary>
        public double Radius;

        public int Scene;

        public Guid Match;

        /// <summary>Null is no team.</summary>
        public string Team;

        /// <summary>Other teams see it too.</summary>
        public bool IsForAllTeams;

        public readonly bool Matches(in ObjectRules other) =>
            Owner == other.Owner && Carrier == other.Carrier && IsViewpoint == other.IsViewpoint && IsHidden == other.IsHidden
            && NeedsViewpoint == other.NeedsViewpoint && IsStatic == other.IsStatic && Reach == other.Reach && Radius.Equals(other.Radius)
            && Scene == other.Scene && Match == other.Match && Team == other.Team && IsForAllTeams == other.IsForAllTeams;
    }
}
