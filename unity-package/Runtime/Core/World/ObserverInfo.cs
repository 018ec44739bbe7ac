using Nearcast.Native;

namespace Nearcast
{
    /// <summary>An observer as it is now.</summary>
    public readonly struct ObserverInfo
    {
        private readonly nearcast_observer_info info;

        internal ObserverInfo(in nearcast_observer_info info) => this.info = info;

        /// <summary>Its scope, layers and budget.</summary>
        public ObserverOptions Options => new() { Scope = info.scope, Layers = info.layers, Budget = info.budget };

        /// <summary>How many roots its cap allows, or 0 if it has none.</summary>
        public uint Cap => info.cap;

        /// <summary>The layers that count against the cap.</summary>
        public uint CapLayers => info.cap_layers;

        /// <summary>How many foci or views it has, active or not.</summary>
        public int ViewCount => (int)info.view_count;

        /// <summary>How many groups it is in.</summary>
        public int GroupCount => (int)info.group_count;

        /// <summary>How many observers it shares.</summary>
        public int SourceCount => (int)info.source_count;

        /// <summary>How many entities it holds, as of the last tick.</summary>
        public long HeldCount => (long)info.held_count;
    }
}
