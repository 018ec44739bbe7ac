using System;
using System.Runtime.CompilerServices;
using System.Threading;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>The buckets that have been read since an index last changed, and the list of its regions.</summary>
    /// <remarks>
    /// Each is copied once, however many observers scan it, and lies still until the next change. So walks nest and
    /// own no buffer, and the copies never outgrow the index. All but the epoch needs the index's gate.
    /// </remarks>
    internal sealed unsafe class IndexCopies
    {
        /// <summary>What a native call costs, in entries copied.</summary>
        private const int CallCost = 32;

        /// <summary>A walk of a bucket of more entries than this starts before the bucket is copied.</summary>
        private const int MostCopiedUnasked = 256;

        private static readonly ulong Seed = (uint)Guid.NewGuid().GetHashCode();

        /// <summary>Names the present copies. It is 0 from a change until the next read.</summary>
        public long Epoch;
        public nearcast_entry[] Entries = Array.Empty<nearcast_entry>();

        private readonly nearcast_index index;
        private readonly ulong seed = Seed;
        private readonly ResultList<ulong> regions = new();
        private long latestEpoch, regionsEpoch, uncopiedReadCost;
        private int entryCount, cellCount;
        private Run wide, global;

        // Open addressing. A cell of an older epoch is vacant, so a change costs no clearing.
        private Run[] cells = new Run[16];

        public IndexCopies(nearcast_index index) => this.index = index;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Expire() => Volatile.Write(ref Epoch, 0);

        /// <summary>A bucket's place in <see cref="Entries"/>. It is copied there if need be.</summary>
        public Run Read(InterestPlacement placement, ulong region)
        {
            ref Run run = ref Find(placement, region);
            return run.Epoch == latestEpoch ? run : Copy(ref run, placement, region, int.MaxValue);
        }

        /// <summary><see cref="Read"/>, but of a large bucket it may give only the first entry, since a walk may want no more.</summary>
        public Run ReadStart(InterestPlacement placement, ulong region, out bool isPartial)
        {
            isPartial = false;
            ref Run cell = ref Find(placement, region);
            if (cell.Epoch == latestEpoch) return cell;
            Run run = Copy(ref cell, placement, region, MostCopiedUnasked);
            if (run.Epoch == latestEpoch) return run;
            if (uncopiedReadCost >= run.Count) return Read(placement, region);
            isPartial = true;
            Buffers.Reserve(ref Entries, entryCount + 1);
            Entries[entryCount] = ReadUncopied(placement, region, 0);
            return new Run { Epoch = latestEpoch, Start = entryCount++, Count = 1 };
        }

        public int Count(InterestPlacement placement, ulong region)
        {
            ref Run run = ref Find(placement, region);
            if (run.Epoch == latestEpoch) return run.Count;
            nuint count;
            Status.Check(nearcast_index_bucket_entry_count(index, (uint)placement, region, &count));
            return (int)count;
        }

        /// <summary>Copies the bucket only once single reads have cost as much, so that neither a loop nor a drain from either end is quadratic.</summary>
        public nearcast_entry EntryAt(InterestPlacement placement, ulong region, int i)
        {
            int count = Count(placement, region);
            if ((uint)i >= (uint)count) throw new ArgumentOutOfRangeException(nameof(i));
            if (Find(placement, region).Epoch != latestEpoch && uncopiedReadCost < count) return ReadUncopied(placement, region, i);
            Run run = Read(placement, region);
            return i < run.Count ? Entries[run.Start + i] : throw new ArgumentOutOfRangeException(nameof(i));
        }

        public ResultList<ulong> ReadRegions(out long epoch)
        {
            if (Volatile.Read(ref Epoch) == 0) BeginEpoch();
            if (regionsEpoch != latestEpoch)
            {
                Lists.Read(regions, index.bits, (bits, keys, capacity, count) =>
                    nearcast_index_regions(new nearcast_index { bits = bits }, (ulong*)keys, capacity, count));
                regionsEpoch = latestEpoch;
            }
            epoch = latestEpoch;
            return regions;
        }

        public static void ThrowChanged() =>
            throw new InvalidOperationException("The index was changed during a walk of it. Collect the ids first, then change it.");

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private ref Run Find(InterestPlacement placement, ulong region)
        {
            if (Volatile.Read(ref Epoch) == 0) BeginEpoch();
            if (placement == InterestPlacement.Region) return ref CellOf(cells, region);
            return ref placement == InterestPlacement.Wide ? ref wide : ref global;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private ref Run CellOf(Run[] table, ulong region)
        {
            for (int i = HomeOf(region); ; i++)
            {
                ref Run cell = ref table[i & (table.Length - 1)];
                if (cell.Epoch != latestEpoch || cell.Region == region) return ref cell;
            }
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private int HomeOf(ulong region)
        {
            const ulong Odd = 0x9E3779B97F4A7C15;
            ulong hash = unchecked((region ^ seed) * Odd);
            return unchecked((int)((hash ^ hash >> 32) * Odd >> 33));
        }

        private nearcast_entry ReadUncopied(InterestPlacement placement, ulong region, int i)
        {
            uncopiedReadCost += i + CallCost;
            nearcast_entry entry;
            Status.Check(nearcast_index_bucket_entry(index, (uint)placement, region, (nuint)i, &entry));
            return entry;
        }

        private void BeginEpoch()
        {
            (entryCount, cellCount, uncopiedReadCost) = (0, 0, 0);
            // A full fence: a move that the copies miss must expire this epoch, not the one before.
            Interlocked.Exchange(ref Epoch, ++latestEpoch);
        }

        /// <summary>A bucket of more than <paramref name="most"/> entries is only counted, and its run has no epoch.</summary>
        private Run Copy(ref Run vacant, InterestPlacement placement, ulong region, int most)
        {
            nuint count;
            int status;
            do
            {
                fixed (nearcast_entry* entries = Entries)
                    status = nearcast_index_read_bucket(index, (uint)placement, region, entries + entryCount, (nuint)Math.Min(Entries.Length - entryCount, most), &count);
                if (status == NEARCAST_ERROR_BUFFER_TOO_SMALL && count > (nuint)most) return new Run { Count = (int)count };
            }
            while (status != NEARCAST_OK && Buffers.MustRetry(status, ref Entries, (nuint)entryCount + count));

            var run = new Run { Region = region, Epoch = latestEpoch, Start = entryCount, Count = (int)count };
            // There is no end of empty regions, so they are not remembered.
            if (count == 0) return run;
            vacant = run;
            entryCount += run.Count;
            if (2 * ++cellCount > cells.Length) GrowCells();
            return run;
        }

        private void GrowCells()
        {
            var larger = new Run[2 * cells.Length];
            foreach (Run run in cells)
                if (run.Epoch == latestEpoch) CellOf(larger, run.Region) = run;
            cells = larger;
        }

        internal struct Run
        {
            public ulong Region;
            public long Epoch;
            public int Start, Count;
        }
    }
}
