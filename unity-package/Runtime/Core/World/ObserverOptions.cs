using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>The fields of a new observer. <c>default</c> has the defaults.</summary>
    public struct ObserverOptions
    {
        private uint? layers;

        /// <summary>The scene, match or instance that it looks into.</summary>
        public ulong Scope { get; set; }

        /// <summary>The layers that it can see. The default is 1, so any other is hidden until it is granted.</summary>
        public uint Layers { readonly get => layers ?? 1; set => layers = value; }

        /// <summary>After how many entities a tick stops admitting arrivals, nearest first. 0 is no limit.</summary>
        /// <remarks>Claims do not count, and a carrier arrives with all its riders, so a tick can list more.</remarks>
        public uint Budget { get; set; }

        internal readonly unsafe nearcast_observer_options ToNative()
        {
            nearcast_observer_options options;
            Status.Check(nearcast_observer_options_init(&options, (nuint)sizeof(nearcast_observer_options)));
            (options.scope, options.layers, options.budget) = (Scope, Layers, Budget);
            return options;
        }
    }
}
