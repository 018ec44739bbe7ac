using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>Knows which gateways want each region. It does not record what a gateway has been sent.</summary>
    /// <remarks>
    /// A mask has a bit for each gateway, 0 to 63. A call for -1 does nothing. The calls that publish
    /// throw for any other bit; the rest ignore it, as Nebula's do.
    /// Any thread may call anything, but <see cref="Groups"/>, <see cref="Spawns"/> and <see cref="Forgets"/> serve one at a time.
    /// </remarks>
    public sealed unsafe partial class RegionPublisher : NativeObject
    {
        /// <summary>How many gateways one publisher serves.</summary>
        public const int MaxGateways = NEARCAST_MAX_GATEWAYS;

        private readonly nearcast_publisher handle;
        private readonly ResultList<Group> groups = new();
        private readonly ResultList<nearcast_group> groupRows = new();
        private readonly ResultList<ulong> groupRegions = new();

        /// <summary>A publisher with no gateways.</summary>
        public RegionPublisher() : base(Create(), bits => nearcast_publisher_destroy(Handle(bits))) => handle = Handle(Bits);

        /// <summary>The linked gateways: the audience of a global entity.</summary>
        public ulong LinkedMask => Totals.linked_mask;

        /// <summary>How many regions some gateway wants.</summary>
        public int SubscribedRegions => (int)Totals.subscribed_regions;

        /// <summary>The result of the last <see cref="BuildGroups"/>, in no set order.</summary>
        public ResultList<Group> Groups => IfAlive(groups);

        /// <summary>How many items sat in regions that some gateway wants, at the last <see cref="BuildGroups"/>.</summary>
        public long FilteredEntities => (long)Totals.filtered_entities;

        /// <summary>How many items sat in regions at the last <see cref="BuildGroups"/>.</summary>
        public long TotalEntities => (long)Totals.total_entities;

        private nearcast_publisher_totals Totals
        {
            get
            {
                nearcast_publisher_totals totals;
                Check(nearcast_publisher_get_totals(handle, &totals));
                return totals;
            }
        }

        /// <summary>One gateway's mask, or 0 for a bit outside 0 to 63.</summary>
        public static ulong Bit(int gatewayBit) => gatewayBit is >= 0 and < MaxGateways ? 1UL << gatewayBit : 0;

        /// <summary>Turns two masks into messages. Gateways in <paramref name="stickyMask"/> need neither.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static void RebucketBits(ulong fromMask, ulong toMask, ulong stickyMask, out ulong spawn, out ulong forget)
        {
            spawn = toMask & ~fromMask & ~stickyMask;
            forget = fromMask & ~toMask & ~stickyMask;
        }

        /// <summary>Links a gateway, and subscribes it to the regions of its receiver, which may be null.</summary>
        public void AddGateway(int gatewayBit, RegionSubscriptionReceiver receiver) =>
            Check(nearcast_publisher_add_gateway(handle, gatewayBit, RegionSubscriptionReceiver.HandleOf(receiver)), receiver);

        /// <summary>Unlinks a gateway and clears its bit everywhere, so that its next holder inherits nothing.</summary>
        public void RemoveGateway(int gatewayBit) => Check(nearcast_publisher_remove_gateway(handle, gatewayBit));

        /// <summary>Links a gateway to a receiver, and applies the receiver's last commit. Call it after each commit.</summary>
        public void ApplyChanges(int gatewayBit, RegionSubscriptionReceiver receiver) =>
            Check(nearcast_publisher_apply_changes(handle, gatewayBit, RegionSubscriptionReceiver.HandleOf(receiver)), receiver);

        /// <summary>Sets a gateway's bit in a region's mask. Calls are not counted, and need no link.</summary>
        public void Subscribe(int gatewayBit, ulong region) => Check(nearcast_publisher_subscribe(handle, gatewayBit, region));

        /// <summary>Clears a gateway's bit in a region's mask.</summary>
        public void Unsubscribe(int gatewayBit, ulong region) => Check(nearcast_publisher_unsubscribe(handle, gatewayBit, region));

        /// <summary>The gateways that want a region.</summary>
        public ulong MaskOf(ulong region)
        {
            ulong mask;
            Check(nearcast_publisher_mask_of(handle, region, &mask));
            return mask;
        }

        /// <summary>The gateways that gain an entity that goes from one region to another.</summary>
        public ulong SpawnBits(ulong from, ulong to) => Rebucket(from, to).spawn;

        /// <summary>The gateways that lose an entity that goes from one region to another.</summary>
        public ulong ForgetBits(ulong from, ulong to) => Rebucket(from, to).forget;

        /// <summary>The gateways whose receiver has a focus within a radius of a position in the public world.</summary>
        public ulong WideMask(in InterestGrid grid, double x, double y, double z, double radius) => WideMaskSalted(grid, 0, x, y, z, radius);

        /// <summary>The gateways whose receiver has a focus within a radius of a position in a scope.</summary>
        public ulong WideMask(in InterestGrid grid, ulong instanceId, double x, double y, double z, double radius) =>
            WideMaskSalted(grid, RegionKeys.SaltOf(instanceId), x, y, z, radius);

        /// <summary>The gateways whose receiver has a focus within a radius of a position, in the scope or frame with this salt.</summary>
        /// <exception cref="ArgumentException">The position is NaN, or the radius is negative or NaN.</exception>
        public ulong WideMaskSalted(in InterestGrid grid, ulong salt, double x, double y, double z, double radius)
        {
            nearcast_grid nativeGrid = grid.ToNative();
            ulong mask;
            Check(nearcast_publisher_wide_mask(handle, &nativeGrid, salt, x, y, z, radius, &mask));
            return mask;
        }

        /// <summary>The gateways whose receiver names this entity.</summary>
        public ulong ExplicitMask(ulong netId)
        {
            ulong mask;
            Check(nearcast_publisher_explicit_mask(handle, netId, &mask));
            return mask;
        }

        /// <summary>Groups an index's occupied regions by their mask, so that each group can share one packet.</summary>
        public void BuildGroups<T>(InterestIndex<T> index)
        {
            Check(nearcast_publisher_build_groups(handle, InterestIndex<T>.HandleOf(index)), index);
            ReadGroups();
        }

        /// <summary>Goes back to the state of a new publisher. Receivers are untouched.</summary>
        public void Clear()
        {
            Check(nearcast_publisher_clear(handle));
            groups.Refilled(0);
            spawns.Refilled(0);
            forgets.Refilled(0);
        }

        internal static nearcast_publisher HandleOf(RegionPublisher publisher) => publisher == null ? default : publisher.handle;

        private static nearcast_publisher Handle(ulong bits) => new() { bits = bits };

        private static ulong Create()
        {
            NearcastLibrary.EnsureLoaded();
            nearcast_publisher publisher;
            Status.Check(nearcast_publisher_create(&publisher));
            return publisher.bits;
        }

        private nearcast_rebucket Rebucket(ulong from, ulong to)
        {
            nearcast_rebucket rebucket;
            Check(nearcast_publisher_rebucket(handle, from, to, &rebucket));
            return rebucket;
        }

        private void ReadGroups()
        {
            Read(groupRows, (bits, rows, capacity, count) => nearcast_publisher_groups(Handle(bits), (nearcast_group*)rows, capacity, count));
            Read(groupRegions, (bits, keys, capacity, count) => nearcast_publisher_group_regions(Handle(bits), (ulong*)keys, capacity, count));
            Buffers.Reserve(ref groups.Items, groupRows.Count);
            for (int i = 0, nextRegion = 0; i < groupRows.Count; i++)
            {
                nearcast_group row = groupRows[i];
                List<ulong> regions = groups.Items[i].Regions ?? new List<ulong>();
                regions.Clear();
                while (regions.Count < row.region_count) regions.Add(groupRegions[nextRegion++]);
                groups.Items[i] = new Group { Mask = row.mask, Regions = regions, EntityCount = (int)row.entity_count };
            }
            groups.Refilled(groupRows.Count);
        }

        /// <summary>The occupied regions that one set of gateways wants.</summary>
        public struct Group
        {
            /// <summary>The gateways. It is never 0.</summary>
            public ulong Mask;

            /// <summary>The regions. The list belongs to the publisher, which reuses it at the next build.</summary>
            public List<ulong> Regions;

            /// <summary>How many items sit in them.</summary>
            public int EntityCount;
        }
    }
}
