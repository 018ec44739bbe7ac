namespace Nearcast
{
    /// <summary>Three floats, laid out like Unity's <c>Vector3</c>.</summary>
    public struct Float3
    {
        /// <summary>A component. Y is height.</summary>
        public float X, Y, Z;

        /// <summary>Sets the components.</summary>
        public Float3(float x, float y, float z) => (X, Y, Z) = (x, y, z);
    }
}
