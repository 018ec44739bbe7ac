using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>The fields of a new entity. <c>default</c> has the defaults.</summary>
    public struct EntityOptions
    {
        private uint? layers;

        /// <summary>The scene, match or instance that it is in.</summary>
        public ulong Scope { get; set; }

        /// <summary>Its own enter radius, which beats the focus's and the world's. 0 is none.</summary>
        public double Radius { get; set; }

        /// <summary>From how far it is seen.</summary>
        public Reach Reach { get; set; }

        /// <summary>An observer that holds it at any distance, and need not exist yet. 0 is none.</summary>
        public ulong Owner { get; set; }

        /// <summary>An observer must have one of these bits. The default is 1, and 0 makes it owner-only.</summary>
        public uint Layers { readonly get => layers ?? 1; set => layers = value; }

        /// <summary>An observer must have all of these bits.</summary>
        public uint RequiredLayers { get; set; }

        /// <summary>An observer must be in this group, such as a phase or a guild. 0 is everybody's.</summary>
        public ulong Group { get; set; }

        internal readonly unsafe nearcast_entity_options ToNative()
        {
            nearcast_entity_options options;
            Status.Check(nearcast_entity_options_init(&options, (nuint)sizeof(nearcast_entity_options)));
            return Over(options);
        }

        /// <summary>Sets its fields in options that the library has initialised.</summary>
        internal readonly nearcast_entity_options Over(nearcast_entity_options options)
        {
            (options.scope, options.radius, options.reach, options.group) = (Scope, Radius, (uint)Reach, Group);
            (options.owner, options.layers, options.required_layers) = (Owner, Layers, RequiredLayers);
            return options;
        }
    }
}
