namespace Nearcast
{
    /// <summary>Three doubles: a position in a world too large for floats.</summary>
    public struct Double3
    {
        /// <summary>A component. Y is height.</summary>
        public double X, Y, Z;

        /// <summary>Sets the components.</summary>
        public Double3(double x, double y, double z) => (X, Y, Z) = (x, y, z);
    }
}
