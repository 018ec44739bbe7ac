using System;
using UnityEngine;

namespace Nearcast
{
    [Flags]
    internal enum PoseFields : uint
    {
        Position = 1,
        Rotation = 2,
        Scale = 4,
        All = 7,
    }

    /// <summary>A transform's local values, as they are sent.</summary>
    internal unsafe struct SentPose
    {
        public const int PositionBytes = 12, RotationBytes = 4, ScaleBytes = 12, AllBytes = PositionBytes + RotationBytes + ScaleBytes;

        // All but the largest part of a unit quaternion lie within ±1/√2, and each gets 10 bits.
        private const float RotationSteps = 511 * 1.41421356f;

        public Vector3 Position, Scale;
        public uint Rotation;

        public static int BytesOf(PoseFields fields) =>
            ((fields & PoseFields.Position) != 0 ? PositionBytes : 0) + ((fields & PoseFields.Rotation) != 0 ? RotationBytes : 0) + ((fields & PoseFields.Scale) != 0 ? ScaleBytes : 0);

        public static uint Pack(Quaternion rotation)
        {
            float* parts = &rotation.x;
            int largest = 0;
            for (int i = 1; i < 4; i++)
                if (Math.Abs(parts[i]) > Math.Abs(parts[largest])) largest = i;
            float scale = parts[largest] < 0 ? -RotationSteps : RotationSteps;
            uint packed = (uint)largest;
            for (int i = 0; i < 4; i++)
                if (i != largest) packed = (packed << 10) | ((uint)(int)(parts[i] * scale + 511.5f) & 1023);
            return packed;
        }

        public static Quaternion Unpack(uint packed)
        {
            Quaternion rotation = default;
            float* parts = &rotation.x;
            float rest = 1;
            int largest = (int)(packed >> 30);
            for (int i = 3; i >= 0; i--)
            {
                if (i == largest) continue;
                parts[i] = ((int)(packed & 1023) - 511) / RotationSteps;
                rest -= parts[i] * parts[i];
                packed >>= 10;
            }
            parts[largest] = (float)Math.Sqrt(Math.Max(0, rest));
            return rotation;
        }

        /// <summary>Writes the fields, and returns the end of what it wrote.</summary>
        public readonly byte* Write(byte* to, PoseFields fields)
        {
            if ((fields & PoseFields.Position) != 0) to = Write(to, Position);
            if ((fields & PoseFields.Rotation) != 0) to = Wire.Write(to, Rotation);
            return (fields & PoseFields.Scale) != 0 ? Write(to, Scale) : to;
        }

        public void Read(ref byte* from, PoseFields fields)
        {
            if ((fields & PoseFields.Position) != 0) Position = ReadVector(ref from);
            if ((fields & PoseFields.Rotation) != 0) Rotation = Wire.Read(ref from);
            if ((fields & PoseFields.Scale) != 0) Scale = ReadVector(ref from);
        }

        private static byte* Write(byte* to, Vector3 vector) => Wire.Write(Wire.Write(Wire.Write(to, *(uint*)&vector.x), *(uint*)&vector.y), *(uint*)&vector.z);

        private static Vector3 ReadVector(ref byte* from)
        {
            (uint x, uint y, uint z) = (Wire.Read(ref from), Wire.Read(ref from), Wire.Read(ref from));
            return new Vector3(*(float*)&x, *(float*)&y, *(float*)&z);
        }
    }
}
