using System;

namespace UnityEngine
{
    public struct Vector2
    {
        public float x, y;
    }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);

        public static Vector3 Lerp(Vector3 a, Vector3 b, float t)
        {
            t = Math.Clamp(t, 0, 1);
            return new(a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.z + (b.z - a.z) * t);
        }
    }

    public struct Quaternion
    {
        public float x, y, z, w;

        public Quaternion(float x, float y, float z, float w) => (this.x, this.y, this.z, this.w) = (x, y, z, w);

        public static Quaternion identity => new(0, 0, 0, 1);

        /// <summary>Along the same arc as Unity's, but not at an even pace.</summary>
        public static Quaternion Slerp(Quaternion a, Quaternion b, float t)
        {
            t = Math.Clamp(t, 0, 1);
            (float from, float to) = (1 - t, a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w < 0 ? -t : t);
            (float x, float y, float z, float w) = (a.x * from + b.x * to, a.y * from + b.y * to, a.z * from + b.z * to, a.w * from + b.w * to);
            float length = (float)Math.Sqrt(x * x + y * y + z * z + w * w);
            return new(x / length, y / length, z / length, w / length);
        }
    }

    public static class Time
    {
        public static float time => (float)timeAsDouble;

        public static double timeAsDouble { get; internal set; }

        public static double unscaledTimeAsDouble { get; internal set; }

        public static float unscaledDeltaTime { get; internal set; }

        public static int frameCount { get; internal set; }

        public static float timeScale { get; set; } = 1;
    }

    public static class Application
    {
        public static bool isPlaying { get; internal set; }

        public static event Action quitting;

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
