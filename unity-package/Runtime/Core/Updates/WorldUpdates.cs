using System;
using System.Text;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>Which changes to send each client, within its bytes. <see cref="World.EnableUpdates"/> makes it, and it ends with that world.</summary>
    /// <remarks>A frame is: acknowledge, touch, set positions, tick the world, send its leaves and enters, and then <see cref="Read"/>.</remarks>
    /// <typeparam name="TFields">As in <see cref="UpdateOptions{TFields}"/>.</typeparam>
    public sealed unsafe class WorldUpdates<TFields> where TFields : unmanaged
    {
        private readonly World world;
        private readonly nearcast_world handle;
        private readonly ResultList<ObserverUpdates<TFields>> lists = new();
        private nearcast_world_list[] listRows = Array.Empty<nearcast_world_list>();
        private EntityUpdate<TFields>[] updates = Array.Empty<EntityUpdate<TFields>>();

        internal WorldUpdates(World world) => (this.world, handle) = (world, new nearcast_world { bits = world.Bits });

        /// <summary>Sets how much an entity's updates matter where bytes are short, from 1, the default, to 255.</summary>
        public void SetWeight(ulong entity, int weight) => Check(nearcast_world_set_entity_weight(handle, entity, Status.Unsigned(weight, nameof(weight))));

        /// <summary>Sets what an observer's link can carry. It may change on any tick.</summary>
        /// <param name="observer">Whose link it is.</param>
        /// <param name="bytesPerTick">
        /// <see cref="World.UnlimitedBytes"/> until it is set. A list passes it only if its one update does. 0 pauses the link, which also
        /// suits an observer that is no client.
        /// </param>
        /// <param name="ackTicks">
        /// 0 for a reliable channel. Otherwise how long a list may go unanswered before it counts as lost, up to
        /// <see cref="World.MaxAckTicks"/>. It must be above the round trip, or every list is sent again.
        /// </param>
        public void SetLink(ulong observer, uint bytesPerTick, int ackTicks) =>
            Check(nearcast_world_set_observer_link(handle, observer, bytesPerTick, Status.Unsigned(ackTicks, nameof(ackTicks))));

        /// <summary>Marks fields of one entity as changed. For many, a batch is faster.</summary>
        public void Touch(ulong entity, TFields fields)
        {
            uint bits = FieldBits.Of(fields, nameof(fields));
            Status.Check((int)Touch(&entity, &bits, 1).FirstStatus);
        }

        /// <summary>Marks fields of many entities as changed, for all who hold them after the next tick.</summary>
        /// <remarks>A row with an unknown id is skipped, so check the report.</remarks>
        public BatchReport Touch(ReadOnlySpan<ulong> ids, ReadOnlySpan<TFields> fields)
        {
            Status.CheckColumn(fields.Length, ids.Length, nameof(fields));
            fixed (ulong* firstId = ids.Rows())
            {
                if (sizeof(TFields) == sizeof(uint))
                    fixed (TFields* first = fields.Rows()) return Touch(firstId, (uint*)first, ids.Length);
                fixed (ulong* first = Converted(fields)) return Touch(firstId, (uint*)first, ids.Length);
            }
        }

        /// <summary>Passes on a client's answer to one list. Only the first for each list counts.</summary>
        /// <returns>False if the observer is unknown, or the tick is below 1 or yet to come. A client's lie throws nothing.</returns>
        public bool Acknowledge(ulong observer, long tick, bool isLost = false)
        {
            var ack = new UpdateAck(observer, tick, isLost);
            return Acknowledge(&ack, 1).Skipped == 0;
        }

        /// <summary>Passes on many answers. The fields of a lost list are pending again at the next tick.</summary>
        /// <remarks>A row with an unknown observer, or a tick that is below 1 or yet to come, is skipped.</remarks>
        public BatchReport Acknowledge(ReadOnlySpan<UpdateAck> acks)
        {
            fixed (UpdateAck* first = acks.Rows()) return Acknowledge(first, acks.Length);
        }

        /// <summary>The last tick's updates: a list for each observer that has any, by ascending id.</summary>
        /// <remarks>Call it after every tick, since what is listed counts as sent. The next call refills the result.</remarks>
        public ResultList<ObserverUpdates<TFields>> Read()
        {
            WorldStats stats = world.Stats;
            Buffers.Reserve(ref updates, checked((int)stats.Updates));
            while (true)
            {
                (nearcast_world_list[] rows, EntityUpdate<TFields>[] items) = (listRows, updates);
                nuint rowCount, itemCount;
                int status;
                fixed (nearcast_world_list* firstRow = rows)
                fixed (EntityUpdate<TFields>* firstItem = items)
                    status = nearcast_world_read_updates(handle, firstRow, (nuint)rows.Length, &rowCount, (nearcast_update*)firstItem, (nuint)items.Length, &itemCount);
                GC.KeepAlive(world);
                if (!Buffers.MustRetry(status, ref updates, itemCount)) return Refill(rows, (int)rowCount, stats.Ticks, items);
                Buffers.Reserve(ref listRows, (int)rowCount);
            }
        }

        /// <summary>What is pending for one pair, when it was last sent, and why it waits.</summary>
        public UpdateExplanation<TFields> Explain(ulong observer, ulong entity)
        {
            nearcast_update_explanation explanation;
            Check(nearcast_world_explain_update(handle, observer, entity, &explanation, (nuint)sizeof(nearcast_update_explanation)));
            return new UpdateExplanation<TFields>(explanation);
        }

        /// <summary><see cref="Explain"/> in English, for a person. The wording may change between releases.</summary>
        public string ExplainText(ulong observer, ulong entity)
        {
            byte* text = stackalloc byte[(int)NEARCAST_EXPLANATION_CAPACITY];
            nuint count;
            Check(nearcast_world_explain_update_text(handle, observer, entity, text, NEARCAST_EXPLANATION_CAPACITY, &count));
            return Encoding.UTF8.GetString(text, (int)count - 1);
        }

        /// <summary>What is needed to tune an observer's link. It reads all that the observer holds.</summary>
        public LinkStats GetLinkStats(ulong observer)
        {
            nearcast_link_stats stats;
            Check(nearcast_world_get_link_stats(handle, observer, &stats, (nuint)sizeof(nearcast_link_stats)));
            return new LinkStats(stats);
        }

        /// <summary>This thread's scratch buffer, with 32 bits for each row of an enum that has another width.</summary>
        private static ulong[] Converted(ReadOnlySpan<TFields> fields)
        {
            Span<TFields> rows = fields.Rows();
            ulong[] buffer = Buffers.Scratch;
            Buffers.Reserve(ref buffer, rows.Length / 2 + 1);
            Buffers.KeepScratch(buffer);
            fixed (ulong* first = buffer)
                for (int row = 0; row < rows.Length; row++)
                    if (!FieldBits.TryConvert(rows[row], out ((uint*)first)[row])) throw FieldBits.TooWide(nameof(fields), $" in row {row}");
            return buffer;
        }

        private BatchReport Touch(ulong* ids, uint* fields, int count)
        {
            nearcast_batch_report report;
            Check(nearcast_world_touch(handle, ids, sizeof(ulong), fields, sizeof(uint), (nuint)count, &report));
            return new BatchReport(report);
        }

        private BatchReport Acknowledge(UpdateAck* acks, int count)
        {
            nearcast_batch_report report;
            Check(nearcast_world_acknowledge(handle, (nearcast_ack*)acks, (nuint)count, &report));
            return new BatchReport(report);
        }

        private ResultList<ObserverUpdates<TFields>> Refill(nearcast_world_list[] rows, int count, long tick, EntityUpdate<TFields>[] items)
        {
            Buffers.Reserve(ref lists.Items, count);
            for (int i = 0; i < count; i++) lists.Items[i] = new ObserverUpdates<TFields>(rows[i], tick, items);
            lists.Refilled(count);
            return lists;
        }

        private void Check(int status)
        {
            Status.Check(status);
            GC.KeepAlive(world);
        }
    }
}
