using System;
using System.Collections.Generic;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>What an entity's fields mean, and what they cost to send.</summary>
    /// <typeparam name="TFields">A <c>[Flags]</c> enum or <c>uint</c>, with a bit for each of up to 32 fields.</typeparam>
    public sealed unsafe class UpdateOptions<TFields> where TFields : unmanaged
    {
        private nearcast_update_options native;

        /// <summary>The defaults, with which a link's limit counts updates.</summary>
        /// <exception cref="ArgumentException"><typeparamref name="TFields"/> is neither an enum nor <c>uint</c>.</exception>
        public UpdateOptions()
        {
            FieldBits.CheckType<TFields>();
            NearcastLibrary.EnsureLoaded();
            fixed (nearcast_update_options* options = &native) Status.Check(nearcast_update_options_init(options, (nuint)sizeof(nearcast_update_options)));
        }

        /// <summary>The fields that a move touches. The default is the lowest bit, and 0 leaves that to you.</summary>
        public TFields MovedFields { get => FieldBits.To<TFields>(native.moved_fields); set => native.moved_fields = FieldBits.Of(value, nameof(MovedFields)); }

        /// <summary>The fields that only an entity's owner is told of. The default is none.</summary>
        public TFields OwnerFields { get => FieldBits.To<TFields>(native.owner_fields); set => native.owner_fields = FieldBits.Of(value, nameof(OwnerFields)); }

        /// <summary>The cost of any update, up to 65,535. The default is 1.</summary>
        public int HeaderBytes { get => (int)native.header_bytes; set => native.header_bytes = Status.Unsigned(value, nameof(HeaderBytes)); }

        /// <summary>The added cost of each field, up to 65,535. A key is one field, and one that is left out costs 0.</summary>
        public IDictionary<TFields, int> FieldBytes { get; } = new Dictionary<TFields, int>();

        internal nearcast_update_options ToNative()
        {
            nearcast_update_options options = native;
            foreach (KeyValuePair<TFields, int> cost in FieldBytes)
                options.field_bytes[IndexOf(cost.Key, nameof(FieldBytes))] = Status.Unsigned(cost.Value, nameof(FieldBytes));
            return options;
        }

        private static int IndexOf(TFields field, string name)
        {
            uint bits = FieldBits.Of(field, name);
            for (int index = 0; index < 32; index++)
                if (bits == 1u << index) return index;
            throw new ArgumentException($"A key must be exactly one field, and {field} is not.", name);
        }
    }
}
