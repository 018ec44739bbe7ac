using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>One row of <see cref="RegionPublisher.Publish"/>. Each stands for the call of the same name.</summary>
    /// <typeparam name="T">The type of the index's values.</typeparam>
    public readonly struct InterestChange<T>
    {
        internal readonly T Value;
        private readonly ulong id, target;
        private readonly uint kind;
        private readonly int gateway;

        private InterestChange(uint kind, ulong id = 0, ulong target = 0, int gateway = 0, T value = default)
        {
            this.kind = kind;
            this.id = id;
            this.target = target;
            this.gateway = gateway;
            Value = value;
        }

        internal bool IsDefault => kind == 0;

        internal bool IsAdd => kind is NEARCAST_CHANGE_ADD or NEARCAST_CHANGE_ADD_WIDE or NEARCAST_CHANGE_ADD_GLOBAL;

        internal bool TouchesItem => IsAdd || kind is NEARCAST_CHANGE_MOVE or NEARCAST_CHANGE_SET_CARRIER or NEARCAST_CHANGE_REMOVE;

        /// <summary>Inserts or updates an item in a region.</summary>
        public static InterestChange<T> Add(ulong id, ulong region, in T value) => new(NEARCAST_CHANGE_ADD, id, region, value: value);

        /// <summary>Inserts or updates an item in the wide list.</summary>
        public static InterestChange<T> AddWide(ulong id, in T value) => new(NEARCAST_CHANGE_ADD_WIDE, id, value: value);

        /// <summary>Inserts or updates an item in the global list.</summary>
        public static InterestChange<T> AddGlobal(ulong id, in T value) => new(NEARCAST_CHANGE_ADD_GLOBAL, id, value: value);

        /// <summary>Moves an item with all that it carries.</summary>
        public static InterestChange<T> Move(ulong id, ulong region) => new(NEARCAST_CHANGE_MOVE, id, region);

        /// <summary>Puts an item in a carrier. Carrier 0 lets it off.</summary>
        public static InterestChange<T> SetCarrier(ulong id, ulong carrier) => new(NEARCAST_CHANGE_SET_CARRIER, id, carrier);

        /// <summary>Removes an item, and drops the masks stored for it.</summary>
        public static InterestChange<T> Remove(ulong id) => new(NEARCAST_CHANGE_REMOVE, id);

        /// <summary>Subscribes a gateway to a region.</summary>
        public static InterestChange<T> Subscribe(int gatewayBit, ulong region) => new(NEARCAST_CHANGE_SUBSCRIBE, 0, region, gatewayBit);

        /// <summary>Unsubscribes a gateway from a region.</summary>
        public static InterestChange<T> Unsubscribe(int gatewayBit, ulong region) => new(NEARCAST_CHANGE_UNSUBSCRIBE, 0, region, gatewayBit);

        /// <summary>Links a gateway, with no receiver.</summary>
        public static InterestChange<T> AddGateway(int gatewayBit) => new(NEARCAST_CHANGE_ADD_GATEWAY, gateway: gatewayBit);

        /// <summary>Unlinks a gateway. It makes the batch look at every entity.</summary>
        public static InterestChange<T> RemoveGateway(int gatewayBit) => new(NEARCAST_CHANGE_REMOVE_GATEWAY, gateway: gatewayBit);

        /// <summary>Stores one of an entity's masks.</summary>
        public static InterestChange<T> SetEntityMask(ulong id, EntityMask which, ulong mask) => new(KindOf(which), id, mask);

        internal nearcast_change ToNative(ulong slot) => new() { kind = kind, gateway = gateway, id = id, target = target, value = slot };

        private static uint KindOf(EntityMask which) => which switch
        {
            EntityMask.Sticky => NEARCAST_CHANGE_SET_STICKY_MASK,
            EntityMask.Wide => NEARCAST_CHANGE_SET_WIDE_MASK,
            EntityMask.Reach => NEARCAST_CHANGE_SET_REACH_MASK,
            _ => throw new System.ArgumentException("It is not a kind of mask.", nameof(which)),
        };
    }
}
