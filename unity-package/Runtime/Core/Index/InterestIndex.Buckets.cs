using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;
using Nearcast.Native;

namespace Nearcast
{
    public sealed partial class InterestIndex<T>
    {
        private readonly RegionCollection regionCollection;

        /// <summary>The regions that hold at least one item. Any change may reorder them.</summary>
        public RegionCollection Regions => IfAlive(regionCollection);

        /// <summary>The items that are visible from beyond the scan's radius.</summary>
        public Bucket Wide => new(this, InterestPlacement.Wide, 0);

        /// <summary>The items that everyone sees.</summary>
        public Bucket Global => new(this, InterestPlacement.Global, 0);

        /// <summary>The items that sit in a region, riders included.</summary>
        public Bucket Region(ulong region) => new(this, InterestPlacement.Region, region);

        private IndexCopies.Run StartWalk(InterestPlacement placement, ulong region, out nearcast_entry[] entries, out bool isPartial)
        {
            gate.Enter();
            try
            {
                IndexCopies.Run run = copies.ReadStart(placement, region, out isPartial);
                entries = copies.Entries;
                return run;
            }
            finally
            {
                gate.Exit();
            }
        }

        /// <summary>Copies the large bucket whose first entry a walk has passed, and gives the second.</summary>
        private IndexCopies.Run ContinueWalk(ulong firstId, long epoch, out nearcast_entry[] entries, out Entry second)
        {
            gate.Enter();
            try
            {
                TryGetPlacement(firstId, out InterestPlacement placement, out ulong region);
                IndexCopies.Run run = copies.Read(placement, region);
                if (run.Epoch != epoch || run.Count < 2) ThrowChanged();
                entries = copies.Entries;
                second = new Entry { Id = entries[run.Start + 1].id, Value = slots.Values[entries[run.Start + 1].value] };
                return run;
            }
            finally
            {
                gate.Exit();
            }
        }

        private void ThrowChanged()
        {
            ThrowIfDisposed();
            IndexCopies.ThrowChanged();
        }

        /// <summary>An item, as a bucket lists it.</summary>
        public struct Entry
        {
            /// <summary>Its id.</summary>
            public ulong Id;

            /// <summary>Its value.</summary>
            public T Value;
        }

        /// <summary>A live view of one place: kept across a change, it shows what is there now. Any change may reorder it.</summary>
        public readonly struct Bucket
        {
            private readonly InterestIndex<T> index;
            private readonly ulong region;
            private readonly InterestPlacement placement;

            internal Bucket(InterestIndex<T> index, InterestPlacement placement, ulong region)
            {
                index.ThrowIfDisposed();
                this.index = index;
                this.placement = placement;
                this.region = region;
            }

            /// <summary>How many items sit here.</summary>
            public int Count
            {
                get
                {
                    if (index == null) return 0;
                    index.gate.Enter();
                    try
                    {
                        return index.copies.Count(placement, region);
                    }
                    finally
                    {
                        index.gate.Exit();
                    }
                }
            }

            /// <summary>The entry at a position.</summary>
            /// <remarks>The first read after a change can cost time in step with the position. Both ends of a bucket without riders are found at once.</remarks>
            /// <exception cref="ArgumentOutOfRangeException">There is none.</exception>
            public Entry this[int i]
            {
                get
                {
                    if (index == null) throw new ArgumentOutOfRangeException(nameof(i));
                    index.gate.Enter();
                    try
                    {
                        nearcast_entry entry = index.copies.EntryAt(placement, region, i);
                        return new Entry { Id = entry.id, Value = index.slots.Values[entry.value] };
                    }
                    finally
                    {
                        index.gate.Exit();
                    }
                }
            }

            /// <summary>Walks the entries. Reads, <see cref="SetValue"/> and other walks are allowed meanwhile.</summary>
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            public Enumerator GetEnumerator()
            {
                if (index == null) return default;
                IndexCopies.Run run = index.StartWalk(placement, region, out nearcast_entry[] entries, out bool isPartial);
                return new Enumerator(index, entries, run, isPartial);
            }

            /// <summary>A walk of a bucket.</summary>
            public struct Enumerator
            {
                private readonly InterestIndex<T> index;
                private readonly long epoch;
                private nearcast_entry[] entries;
                private bool isPartial;
                private int next, end;
                private Entry current;

                [MethodImpl(MethodImplOptions.AggressiveInlining)]
                internal Enumerator(InterestIndex<T> index, nearcast_entry[] entries, IndexCopies.Run run, bool isPartial)
                {
                    this.index = index;
                    this.entries = entries;
                    this.isPartial = isPartial;
                    epoch = run.Epoch;
                    next = run.Start;
                    end = run.Start + run.Count;
                    current = default;
                }

                /// <summary>The entry reached.</summary>
                public readonly Entry Current => current;

                /// <summary>Steps to the next entry, if there is one.</summary>
                /// <exception cref="InvalidOperationException">An item has been added, moved, linked or removed.</exception>
                [MethodImpl(MethodImplOptions.AggressiveInlining)]
                public bool MoveNext()
                {
                    bool hasNext = next < end;
                    if (hasNext)
                    {
                        ref nearcast_entry entry = ref entries[next++];
                        current.Id = entry.id;
                        current.Value = index.slots.Values[(int)entry.value];
                    }
                    else if (isPartial)
                    {
                        // Through locals, since a field whose address is taken keeps the whole walk out of registers.
                        IndexCopies.Run run = index.ContinueWalk(current.Id, epoch, out nearcast_entry[] all, out Entry second);
                        entries = all;
                        current = second;
                        next = run.Start + 2;
                        end = run.Start + run.Count;
                        isPartial = false;
                        hasNext = true;
                    }
                    else if (index == null)
                    {
                        return false;
                    }
                    // Asked after the read, so that a slot that another thread has reused is never shown.
                    if (Volatile.Read(ref index.copies.Epoch) != epoch) index.ThrowChanged();
                    return hasNext;
                }
            }
        }

        /// <summary>A live view of the regions that hold at least one item.</summary>
        public sealed class RegionCollection : IReadOnlyCollection<ulong>
        {
            private readonly InterestIndex<T> index;

            internal RegionCollection(InterestIndex<T> index) => this.index = index;

            /// <summary>How many there are.</summary>
            public int Count => index.RegionCount;

            /// <summary>Walks their keys.</summary>
            public Enumerator GetEnumerator() => new(index);

            IEnumerator<ulong> IEnumerable<ulong>.GetEnumerator() => GetEnumerator();

            IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

            /// <summary>A walk of the regions.</summary>
            public struct Enumerator : IEnumerator<ulong>
            {
                private readonly InterestIndex<T> index;
                private readonly long epoch;
                private ResultList<ulong>.Enumerator keys;

                internal Enumerator(InterestIndex<T> index)
                {
                    this.index = index;
                    index.gate.Enter();
                    try
                    {
                        keys = index.copies.ReadRegions(out epoch).GetEnumerator();
                    }
                    finally
                    {
                        index.gate.Exit();
                    }
                }

                /// <summary>The key reached.</summary>
                public readonly ulong Current => keys.Current;

                readonly object IEnumerator.Current => Current;

                /// <summary>Steps to the next key, if there is one.</summary>
                /// <exception cref="InvalidOperationException">An item has been added, moved, linked or removed.</exception>
                public bool MoveNext()
                {
                    if (Volatile.Read(ref index.copies.Epoch) != epoch) index.ThrowChanged();
                    return keys.MoveNext();
                }

                /// <summary>Does nothing.</summary>
                public readonly void Dispose()
                {
                }

                void IEnumerator.Reset() => this = new Enumerator(index);
            }
        }
    }
}
