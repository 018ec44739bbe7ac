namespace Nearcast
{
    /// <summary>Four floats, laid out like Unity's <c>Quaternion</c>.</summary>
    public struct Float4
    {
        /// <summary>A component.</summary>
        public float X, Y, Z, W;

        /// <summary>Sets the components.</summary>
        public Float4(float x, float y, float z, float w) => (X, Y, Z, W) = (x, y, z, w);
    }
}
