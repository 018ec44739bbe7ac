namespace Nearcast
{
    /// <summary>Which of Mirror's interest managers a <see cref="NearcastInterestManagement"/> stands in for.</summary>
    public enum MirrorManager
    {
        /// <summary>None of them alone: distance, match and team rules all apply, each to the objects that have its component.</summary>
        Combined,

        /// <summary>Within the radius in three dimensions, or within an object's custom range.</summary>
        Distance,

        /// <summary>In the player's cell or a neighbouring one, where a cell is half the radius wide.</summary>
        SpatialHashing,

        /// <summary>In a scene in which the client owns an object.</summary>
        Scene,

        /// <summary>In the player's scene, and within range as for <see cref="Distance"/>.</summary>
        SceneDistance,

        /// <summary>In a match in which the client owns an object. An object with no match is hidden.</summary>
        Match,

        /// <summary>In a team in which the client owns an object. An object with no <c>NetworkTeam</c> is seen by every player.</summary>
        Team,
    }
}
