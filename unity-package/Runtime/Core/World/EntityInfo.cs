using Nearcast.Native;

namespace Nearcast
{
    /// <summary>An entity as it is now. Lengths and positions have been cut to whole steps.</summary>
    public readonly struct EntityInfo
    {
        private readonly nearcast_entity_info info;

        internal EntityInfo(in nearcast_entity_info info) => this.info = info;

        /// <summary>Its root's position, from the current origin. An axis that does not count is 0.</summary>
        public unsafe Double3 Position => new(info.position[0], info.position[1], info.position[2]);

        /// <summary>What it rides in, or 0.</summary>
        public ulong Carrier => info.carrier;

        /// <summary>Its outermost carrier, or itself.</summary>
        public ulong Root => info.root;

        /// <summary>Its weight in updates: 1 unless it has been set.</summary>
        public int Weight => (int)info.weight;

        /// <summary>Its fields. The scope is its root's.</summary>
        public EntityOptions Options => new()
        {
            Scope = info.scope,
            Radius = info.radius,
            Reach = (Reach)info.reach,
            Owner = info.owner,
            Layers = info.layers,
            RequiredLayers = info.required_layers,
            Group = info.group,
        };
    }
}
