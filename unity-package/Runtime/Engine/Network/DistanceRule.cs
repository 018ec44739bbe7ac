namespace Nearcast
{
    /// <summary>How the framework's own system measures distance, where that differs from the settings.</summary>
    internal struct DistanceRule
    {
        /// <summary>Null keeps the settings' axes.</summary>
        public WorldAxes? Axes;

        /// <summary>What is at the radius is hidden, and rounding never shows what is beyond it.</summary>
        public bool IsStrict;

        /// <summary>Above 0, an object is seen from its own cell of a grid and from those around it, whatever the settings' radius.</summary>
        public float CellSize;
    }
}
