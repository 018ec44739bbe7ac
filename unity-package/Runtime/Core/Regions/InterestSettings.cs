namespace Nearcast
{
    /// <summary>What <see cref="InterestGrid.Resolve(in InterestSettings, double, bool)"/> makes a grid from.</summary>
    public struct InterestSettings
    {
        /// <summary>The edge wanted for a region. One that is not above 0 means 64.</summary>
        public float CellSize;

        /// <summary>Whether regions are columns of endless height.</summary>
        public bool Planar;

        /// <summary>Planar regions of 64.</summary>
        public static InterestSettings Default => new() { CellSize = 64, Planar = true };
    }
}
