using System.Runtime.InteropServices;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>A part's description of its owner.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct OwnerDefinition
    {
        private readonly ulong currentOwner, prefab;
        private readonly Float3 position;
        private readonly Float4 rotation;
        private readonly uint flags;

        /// <summary>Describes an owner by its position and rotation.</summary>
        public OwnerDefinition(ulong prefab, Float3 position, Float4 rotation, bool temp = false, ulong currentOwner = 0)
        {
            this.currentOwner = currentOwner;
            this.prefab = prefab;
            this.position = position;
            this.rotation = rotation;
            flags = temp ? NEARCAST_OWNER_TEMP : 0;
        }

        /// <summary>The owner that the part has now, or 0. Only an exact match replaces one.</summary>
        public ulong CurrentOwner => currentOwner;

        /// <summary>The prefab wanted.</summary>
        public ulong Prefab => prefab;

        /// <summary>The position wanted, or the curve's start.</summary>
        public Float3 Position => position;

        /// <summary>The rotation wanted, or the curve's end in X, Y and Z.</summary>
        public Float4 Rotation => rotation;

        /// <summary>Whether the part belongs to a tool's preview copy.</summary>
        public bool IsTemp => flags != 0;

        /// <summary>Describes an owner by its two ends.</summary>
        public static OwnerDefinition ForCurve(ulong prefab, Float3 start, Float3 end, bool temp = false, ulong currentOwner = 0) =>
            new(prefab, start, new Float4(end.X, end.Y, end.Z, 0), temp, currentOwner);
    }
}
