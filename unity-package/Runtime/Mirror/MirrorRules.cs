namespace Nearcast
{
    /// <summary>The rules that one of Mirror's managers applies.</summary>
    internal sealed class MirrorRules
    {
        public readonly bool HasDistance, HasRanges, HasScenes, HasMatches, HasTeams, NeedsMatch;
        public readonly DistanceRule Distance;

        /// <summary>What is wrong with the settings, or null.</summary>
        public readonly string Problem;

        /// <summary>The distance managers look from a connection's player even while that is unspawned, or has no owner.</summary>
        public bool LooksFromAnyPlayer => HasDistance && !HasTeams;

        public MirrorRules(NearcastInterestManagement host)
        {
            MirrorManager manager = host.Replaces;
            bool isCombined = manager == MirrorManager.Combined, isRound = manager is MirrorManager.Distance or MirrorManager.SceneDistance;
            HasRanges = isCombined || isRound;
            HasDistance = HasRanges || manager == MirrorManager.SpatialHashing;
            HasScenes = host.SeparateScenes || manager is MirrorManager.Scene or MirrorManager.SceneDistance;
            NeedsMatch = manager == MirrorManager.Match;
            HasMatches = isCombined || NeedsMatch;
            HasTeams = isCombined || manager == MirrorManager.Team;
            if (isRound) Distance = new DistanceRule { Axes = WorldAxes.XYZ, IsStrict = true };
            if (manager == MirrorManager.SpatialHashing)
            {
                // Mirror halves a whole number, and drops the remainder.
                Distance.CellSize = (int)host.Settings.Radius / 2;
                if (Distance.CellSize < 1) Problem = $"Radius is {host.Settings.Radius}, and spatial hashing needs at least 2.";
            }
            if (manager is < MirrorManager.Combined or > MirrorManager.Team) Problem = $"Replaces is {manager}, which is none of Mirror's managers.";
        }
    }
}
