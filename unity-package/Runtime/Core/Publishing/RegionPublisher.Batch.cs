using System;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    public sealed unsafe partial class RegionPublisher
    {
        private readonly ResultList<GatewayNotice> spawns = new(), forgets = new();

        /// <summary>Who gains which entity by the last call that published. A carrier comes before its contents. Send these first.</summary>
        public ResultList<GatewayNotice> Spawns => IfAlive(spawns);

        /// <summary>Who loses which entity by the last call that published. Contents come before their carrier.</summary>
        public ResultList<GatewayNotice> Forgets => IfAlive(forgets);

        /// <summary>Stores one of an entity's masks, and publishes nothing. It stays until it is set to 0 or the removal is published.</summary>
        public void SetEntityMask(ulong id, EntityMask which, ulong mask) => Check(nearcast_publisher_set_entity_mask(handle, id, (uint)which, mask));

        /// <summary>One of the masks stored for an entity, or 0.</summary>
        public ulong GetEntityMask(ulong id, EntityMask which)
        {
            ulong mask;
            Check(nearcast_publisher_get_entity_mask(handle, id, (uint)which, &mask));
            return mask;
        }

        /// <summary>Moves each id to its region, and lists each entity's net change in <see cref="Spawns"/> and <see cref="Forgets"/>.</summary>
        /// <returns>The rows that were skipped because their item cannot move.</returns>
        public BatchReport MoveAndPublish<T>(InterestIndex<T> index, ReadOnlySpan<ulong> ids, ReadOnlySpan<ulong> regions)
        {
            Status.CheckColumn(regions.Length, ids.Length, nameof(regions));
            nearcast_publication publication;
            int status;
            fixed (ulong* idRows = ids.Rows(), regionRows = regions.Rows())
                status = nearcast_publisher_move_and_publish(handle, Required(index), idRows, regionRows, (nuint)ids.Length, &publication);
            index.Moved(status, ids.Length, publication.report);
            Check(status, index);
            return ReadNotices(publication);
        }

        /// <summary>Applies any mix of changes in order, and lists each entity's net change in <see cref="Spawns"/> and <see cref="Forgets"/>.</summary>
        /// <remarks>
        /// An id that is removed and added again is a new object, which is spawned at all that hold it afterwards.
        /// Nothing is listed about the followers of <paramref name="handover"/>. Rows about masks, subscriptions and gateways
        /// are allowed during a walk of the index; any other row ends it.
        /// </remarks>
        /// <returns>The moves and links that were skipped because the index declined them.</returns>
        /// <exception cref="ArgumentException">A row is the default value, adds id 0, or has a gateway outside -1 to 63. Nothing has changed.</exception>
        public BatchReport Publish<T>(InterestIndex<T> index, ReadOnlySpan<InterestChange<T>> changes, HandoverScope handover = null)
        {
            Required(index);
            nearcast_publication publication = index.Publish(handle, HandoverScope.HandleOf(handover), changes.Rows());
            GC.KeepAlive(handover);
            return ReadNotices(publication);
        }

        /// <summary>Links a gateway, subscribes it to the receiver's committed set, and lists what it gains in <see cref="Spawns"/>.</summary>
        public void AddGatewayAndPublish<T>(InterestIndex<T> index, int gatewayBit, RegionSubscriptionReceiver receiver)
        {
            nearcast_publication publication;
            nearcast_receiver source = RegionSubscriptionReceiver.HandleOf(receiver);
            Check(nearcast_publisher_add_gateway_and_publish(handle, Required(index), gatewayBit, source, &publication), index, receiver);
            ReadNotices(publication);
        }

        /// <summary>Brings a gateway up to the receiver's committed set, and lists what it gains and loses in <see cref="Spawns"/> and <see cref="Forgets"/>.</summary>
        /// <remarks>Any number of commits and resets may have come since the last call. Regions from <see cref="Subscribe"/> stay.</remarks>
        public void ApplyChangesAndPublish<T>(InterestIndex<T> index, int gatewayBit, RegionSubscriptionReceiver receiver)
        {
            nearcast_publication publication;
            nearcast_receiver source = RegionSubscriptionReceiver.HandleOf(receiver ?? throw new ArgumentNullException(nameof(receiver)));
            Check(nearcast_publisher_apply_changes_and_publish(handle, Required(index), gatewayBit, source, &publication), index, receiver);
            ReadNotices(publication);
        }

        private static nearcast_index Required<T>(InterestIndex<T> index) =>
            InterestIndex<T>.HandleOf(index ?? throw new ArgumentNullException(nameof(index)));

        private BatchReport ReadNotices(nearcast_publication publication)
        {
            // A retry would replace the message about a skipped row.
            Buffers.Reserve(ref spawns.Items, (int)publication.spawn_count);
            Buffers.Reserve(ref forgets.Items, (int)publication.forget_count);
            Read(spawns, (bits, rows, capacity, count) => nearcast_publisher_spawns(Handle(bits), (nearcast_notice*)rows, capacity, count));
            Read(forgets, (bits, rows, capacity, count) => nearcast_publisher_forgets(Handle(bits), (nearcast_notice*)rows, capacity, count));
            return new BatchReport(publication.report);
        }
    }
}
