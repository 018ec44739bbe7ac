using System;
using System.Collections.Generic;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    public sealed unsafe partial class InterestIndex<T>
    {
        // Scratch for batches, used under the gate.
        private ulong[] newSlots = Array.Empty<ulong>(), oldSlots = Array.Empty<ulong>();
        private uint[] linkAnswers = Array.Empty<uint>();
        private nuint[] regionEnds = Array.Empty<nuint>();
        private nearcast_entry[] regionEntries = Array.Empty<nearcast_entry>();
        private nearcast_change[] changeRows = Array.Empty<nearcast_change>();

        /// <summary><see cref="Add"/> for each row.</summary>
        /// <exception cref="ArgumentException">An id is 0, or the lengths differ. Nothing has changed.</exception>
        public void AddBatch(ReadOnlySpan<ulong> ids, ReadOnlySpan<ulong> regions, ReadOnlySpan<T> values)
        {
            int rows = ids.Length;
            Status.CheckColumn(regions.Length, rows, nameof(regions));
            Status.CheckColumn(values.Length, rows, nameof(values));
            gate.Enter();
            try
            {
                PrepareSlots(rows, adds: rows);
                Span<T> valueRows = values.Rows();
                for (int row = 0; row < rows; row++) newSlots[row] = (ulong)slots.Take(valueRows[row]);
                int status;
                fixed (ulong* idRows = ids.Rows(), regionRows = regions.Rows(), slotRows = newSlots, old = oldSlots)
                    status = nearcast_index_add_batch(handle, idRows, regionRows, slotRows, (nuint)rows, old);
                SettleSlots(status, rows, rows != 0);
            }
            finally
            {
                gate.Exit();
            }
        }

        /// <summary><see cref="Move"/> for each row. One whose item cannot move is skipped and reported.</summary>
        public BatchReport MoveBatch(ReadOnlySpan<ulong> ids, ReadOnlySpan<ulong> regions)
        {
            Status.CheckColumn(regions.Length, ids.Length, nameof(regions));
            nearcast_batch_report report;
            int status;
            fixed (ulong* idRows = ids.Rows(), regionRows = regions.Rows())
                status = nearcast_index_move_batch(handle, idRows, regionRows, (nuint)ids.Length, &report);
            Moved(status, ids.Length, report);
            Check(status);
            return new BatchReport(report);
        }

        /// <summary><see cref="SetCarrier"/> for each row. Unless <paramref name="links"/> is empty, it gets each row's answer.</summary>
        public void SetCarrierBatch(ReadOnlySpan<ulong> ids, ReadOnlySpan<ulong> carriers, Span<CarrierLink> links = default)
        {
            Status.CheckColumn(carriers.Length, ids.Length, nameof(carriers));
            if (!links.IsEmpty) Status.CheckColumn(links.Length, ids.Length, nameof(links));
            bool changed = false;
            gate.Enter();
            try
            {
                Buffers.Reserve(ref linkAnswers, ids.Length);
                fixed (ulong* idRows = ids.Rows(), carrierRows = carriers.Rows())
                fixed (uint* answers = linkAnswers)
                    Check(nearcast_index_set_carrier_batch(handle, idRows, carrierRows, (nuint)ids.Length, answers));
                for (int row = 0; row < ids.Length && !changed; row++) changed = IsChange(linkAnswers[row]);
                for (int row = 0; row < links.Length; row++) links[row] = (CarrierLink)linkAnswers[row];
            }
            finally
            {
                if (changed) copies.Expire();
                gate.Exit();
            }
        }

        /// <summary><see cref="Remove"/> for each id. Returns how many were present.</summary>
        public int RemoveBatch(ReadOnlySpan<ulong> ids)
        {
            gate.Enter();
            try
            {
                PrepareSlots(ids.Length, adds: 0);
                nuint removed = 0;
                int status;
                fixed (ulong* idRows = ids.Rows(), old = oldSlots)
                    status = nearcast_index_remove_batch(handle, idRows, (nuint)ids.Length, &removed, old);
                Check(status);
                SettleSlots(status, ids.Length, removed != 0);
                return (int)removed;
            }
            finally
            {
                gate.Exit();
            }
        }

        /// <summary>Copies the entries of many regions, one region after another.</summary>
        /// <param name="regions">The regions to read.</param>
        /// <param name="entries">Gets their entries.</param>
        /// <param name="count">How many entries there are, whether they fit or not.</param>
        /// <param name="ends">Unless it is empty, gets the position just past each region's entries.</param>
        /// <returns>False, with nothing copied, if <paramref name="entries"/> is too short.</returns>
        public bool TryReadRegions(ReadOnlySpan<ulong> regions, Span<Entry> entries, out int count, Span<int> ends = default)
        {
            if (!ends.IsEmpty) Status.CheckColumn(ends.Length, regions.Length, nameof(ends));
            gate.Enter();
            try
            {
                Buffers.Reserve(ref regionEnds, ends.Length);
                nuint found = 0;
                int status;
                do
                {
                    fixed (ulong* keys = regions.Rows())
                    fixed (nuint* endRows = regionEnds)
                    fixed (nearcast_entry* rows = regionEntries)
                    {
                        status = nearcast_index_read_regions(
                            handle, keys, (nuint)regions.Length, ends.IsEmpty ? null : endRows, rows, (nuint)regionEntries.Length, &found);
                    }
                    count = checked((int)found);
                    if (count > entries.Length) return false;
                }
                while (MustRetry(status, ref regionEntries, found));

                LookUpValues(regionEntries, slots.Values, entries.Slice(0, count));
                for (int row = 0; row < ends.Length; row++) ends[row] = (int)regionEnds[row];
                return true;
            }
            finally
            {
                gate.Exit();
            }
        }

        /// <summary>Ends the walks in progress, unless a batch of moves skipped every row.</summary>
        internal void Moved(int status, int rows, in nearcast_batch_report report)
        {
            if (status != NEARCAST_OK || (int)report.skipped < rows) copies.Expire();
        }

        /// <summary>The index's half of <see cref="RegionPublisher.Publish"/>: it keeps the values that the rows add and remove.</summary>
        internal nearcast_publication Publish(nearcast_publisher publisher, nearcast_handover handover, Span<InterestChange<T>> changes)
        {
            int rows = changes.Length, adds = 0;
            bool touchesItems = false;
            gate.Enter();
            try
            {
                Buffers.Reserve(ref changeRows, rows);
                for (int row = 0; row < rows; row++)
                {
                    if (changes[row].IsDefault) throw new ArgumentException($"Row {row} was never set. Pass only the rows in use.", nameof(changes));
                    adds += changes[row].IsAdd ? 1 : 0;
                }
                PrepareSlots(rows, adds);
                for (int row = 0; row < rows; row++)
                {
                    ref readonly InterestChange<T> change = ref changes[row];
                    newSlots[row] = change.IsAdd ? (ulong)slots.Take(change.Value) : NoSlot;
                    changeRows[row] = change.ToNative(newSlots[row]);
                    touchesItems |= change.TouchesItem;
                }
                nearcast_publication publication;
                int status;
                fixed (nearcast_change* nativeRows = changeRows)
                fixed (ulong* old = oldSlots)
                    status = nearcast_publisher_publish(publisher, handle, handover, nativeRows, (nuint)rows, &publication, old);
                SettleSlots(status, rows, touchesItems);
                if (publication.report.first_status is NEARCAST_ERROR_OUT_OF_MEMORY or NEARCAST_ERROR_LIMIT) ReleaseSkippedAdds(rows);
                return publication;
            }
            finally
            {
                gate.Exit();
            }
        }

        private static void LookUpValues(nearcast_entry[] rows, T[] values, Span<Entry> entries)
        {
            for (int i = 0; i < entries.Length; i++)
            {
                ref nearcast_entry row = ref rows[i];
                ref Entry entry = ref entries[i];
                entry.Id = row.id;
                entry.Value = values[(int)row.value];
            }
        }

        private void PrepareSlots(int rows, int adds)
        {
            ThrowIfDisposed();
            slots.Reserve(adds);
            Buffers.Reserve(ref newSlots, rows);
            Buffers.Reserve(ref oldSlots, rows);
            oldSlots.AsSpan(0, rows).Fill(NoSlot);
        }

        /// <summary>Frees the slots that a batch displaced or, if it was refused, frees those that it took and throws.</summary>
        private void SettleSlots(int status, int rows, bool touchedItems)
        {
            if (touchedItems && status == NEARCAST_OK) copies.Expire();
            ulong[] unused = status == NEARCAST_OK ? oldSlots : newSlots;
            for (int row = 0; row < rows; row++)
                if (unused[row] != NoSlot) slots.Release((int)unused[row]);
            Check(status);
        }

        /// <summary>The rows of a published batch stand alone, so an add that found no memory has left its slot unused.</summary>
        private void ReleaseSkippedAdds(int rows)
        {
            var displaced = new HashSet<ulong>(new ArraySegment<ulong>(oldSlots, 0, rows)) { NoSlot };
            for (int row = 0; row < rows; row++)
                if (!displaced.Contains(newSlots[row]) && SlotOf(changeRows[row].id) != newSlots[row]) slots.Release((int)newSlots[row]);
        }
    }
}
