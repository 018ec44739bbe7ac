using System;

namespace Nearcast
{
    /// <summary>Converts between a game's type for fields and the library's 32 bits, without boxing.</summary>
    internal static unsafe class FieldBits
    {
        public static void CheckType<TFields>() where TFields : unmanaged
        {
            object sample = default(TFields);
            if (sample is not (Enum or uint)) throw new ArgumentException("Fields must be an enum or a uint.", nameof(TFields));
        }

        public static uint Of<TFields>(TFields fields, string name) where TFields : unmanaged =>
            TryConvert(fields, out uint bits) ? bits : throw TooWide(name);

        public static bool TryConvert<TFields>(TFields fields, out uint bits) where TFields : unmanaged
        {
            ulong all = sizeof(TFields) switch
            {
                sizeof(byte) => *(byte*)&fields,
                sizeof(ushort) => *(ushort*)&fields,
                sizeof(uint) => *(uint*)&fields,
                _ => *(ulong*)&fields,
            };
            bits = (uint)all;
            return bits == all;
        }

        public static TFields To<TFields>(uint bits) where TFields : unmanaged
        {
            TFields fields = default;
            switch (sizeof(TFields))
            {
                case sizeof(byte): *(byte*)&fields = (byte)bits; break;
                case sizeof(ushort): *(ushort*)&fields = (ushort)bits; break;
                case sizeof(uint): *(uint*)&fields = bits; break;
                default: *(ulong*)&fields = bits; break;
            }
            return fields;
        }

        public static ArgumentOutOfRangeException TooWide(string name, string place = "") =>
            new(name, $"An entity has 32 fields, but a higher bit is set{place}.");
    }
}
