namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
    }

    public struct Quaternion
    {
        public float x, y, z, w;

        public Quaternion(float x, float y, float z, float w) => (this.x, this.y, this.z, this.w) = (x, y, z, w);

        public static Quaternion identity => new(0, 0, 0, 1);
    }

    public static class Time
    {
        public static float time => (float)timeAsDouble;

        public static double timeAsDouble { get; internal set; }

        public static double unscaledTimeAsDouble { get; internal set; }

        public static float timeScale { get; set; } = 1;
    }

    public static class Application
    {
        public static bool isPlaying { get; internal set; }

        public static event System.Action quitting;

        internal static void RaiseQuitting() => quitting?.Invoke();
    }
}

namespace UnityEngine.SceneManagement
{
    public struct Scene
    {
        internal int Handle;

        public override readonly int GetHashCode() => Handle;
    }
}
