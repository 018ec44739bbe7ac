using System.Runtime.InteropServices;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>Something that can own parts: a transform, such as a building, or a curve, such as a road.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct OwnerCandidate
    {
        private readonly ulong entity, prefab;
        private readonly Float3 position;
        private readonly Float4 rotation;
        private readonly uint flags;

        private OwnerCandidate(ulong entity, ulong prefab, Float3 position, Float4 rotation, uint flags)
        {
            this.entity = entity;
            this.prefab = prefab;
            this.position = position;
            this.rotation = rotation;
            this.flags = flags;
        }

        /// <summary>Its id, which is not 0.</summary>
        public ulong Entity => entity;

        /// <summary>Its prefab: any value.</summary>
        public ulong Prefab => prefab;

        /// <summary>Its position, or a curve's start.</summary>
        public Float3 Position => position;

        /// <summary>Its quaternion, or a curve's end in X, Y and Z.</summary>
        public Float4 Rotation => rotation;

        /// <summary>Whether it belongs to a tool's preview copy. Temp rows match only each other.</summary>
        public bool IsTemp => (flags & NEARCAST_OWNER_TEMP) != 0;

        /// <summary>Whether it is a curve.</summary>
        public bool IsCurve => (flags & NEARCAST_OWNER_CURVE) != 0;

        /// <summary>An owner with a position and a rotation.</summary>
        public static OwnerCandidate FromTransform(ulong entity, ulong prefab, Float3 position, Float4 rotation, bool temp = false) =>
            new(entity, prefab, position, rotation, temp ? NEARCAST_OWNER_TEMP : 0);

        /// <summary>An owner with two ends.</summary>
        public static OwnerCandidate FromCurve(ulong entity, ulong prefab, Float3 start, Float3 end, bool temp = false) =>
            new(entity, prefab, start, new Float4(end.X, end.Y, end.Z, 0), NEARCAST_OWNER_CURVE | (temp ? NEARCAST_OWNER_TEMP : 0));
    }
}
