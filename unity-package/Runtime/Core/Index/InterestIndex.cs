using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>Items by region, with carriers that move as one unit.</summary>
    /// <remarks>
    /// An item has a non-zero id, a value, the placement it asked for, and perhaps a carrier, which need not be present yet.
    /// Each item sits at the own placement of its outermost present carrier, its root. Any thread may call anything.
    /// </remarks>
    /// <typeparam name="T">The values' type. They stay in managed memory.</typeparam>
    public sealed unsafe partial class InterestIndex<T> : NativeObject
    {
        private const ulong NoSlot = SlotTable<T>.None;

        private readonly IndexCopies copies;
        private readonly nearcast_index handle;

        // Guards the slots and the copies. Calls that touch neither leave the locking to the library.
        private Gate gate;
        private SlotTable<T> slots = SlotTable<T>.Empty;

        /// <summary>An empty index.</summary>
        public InterestIndex() : base(Create(), bits => nearcast_index_destroy(new nearcast_index { bits = bits }))
        {
            handle.bits = Bits;
            copies = new IndexCopies(handle);
            regionCollection = new RegionCollection(this);
        }

        /// <summary>How many items there are.</summary>
        public int Count => (int)Totals.items;

        /// <summary>How many regions hold at least one item.</summary>
        public int RegionCount => (int)Totals.regions;

        /// <summary>How many items sit in the wide list.</summary>
        public int WideCount => (int)Totals.wide;

        /// <summary>How many items sit in the global list.</summary>
        public int GlobalCount => (int)Totals.global;

        private nearcast_index_totals Totals
        {
            get
            {
                nearcast_index_totals totals;
                Check(nearcast_index_get_totals(handle, &totals));
                return totals;
            }
        }

        /// <summary>Inserts an item into a region, or sets the value and own placement of one that is present.</summary>
        /// <exception cref="ArgumentException">The id is 0.</exception>
        public void Add(ulong id, ulong region, in T value) => Insert(id, InterestPlacement.Region, region, value);

        /// <summary><see cref="Add"/>, into the wide list.</summary>
        public void AddWide(ulong id, in T value) => Insert(id, InterestPlacement.Wide, 0, value);

        /// <summary><see cref="Add"/>, into the global list.</summary>
        public void AddGlobal(ulong id, in T value) => Insert(id, InterestPlacement.Global, 0, value);

        /// <summary>Moves an item with all that it carries. False if it is absent, has a carrier, or is wide or global.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool Move(ulong id, ulong region)
        {
            uint moved;
            Check(nearcast_index_move(handle, id, region, &moved));
            if (moved != 0) copies.Expire();
            return moved != 0;
        }

        /// <summary>Replaces an item's value, and is allowed during a walk. False if the item is absent.</summary>
        public bool SetValue(ulong id, in T value)
        {
            gate.Enter();
            try
            {
                ulong slot = SlotOf(id);
                if (slot != NoSlot) slots.Values[slot] = value;
                return slot != NoSlot;
            }
            finally
            {
                gate.Exit();
            }
        }

        /// <summary>Puts an item in a carrier, which need not be present yet. Carrier 0 lets it off where it is.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public CarrierLink SetCarrier(ulong id, ulong carrier)
        {
            uint link;
            Check(nearcast_index_set_carrier(handle, id, carrier, &link));
            if (IsChange(link)) copies.Expire();
            return (CarrierLink)link;
        }

        /// <summary>Removes an item. Its riders get off. False if it is absent.</summary>
        public bool Remove(ulong id)
        {
            gate.Enter();
            try
            {
                ulong slot = NoSlot;
                Check(nearcast_index_remove(handle, id, null, &slot));
                if (slot == NoSlot) return false;
                copies.Expire();
                slots.Release((int)slot);
                return true;
            }
            finally
            {
                gate.Exit();
            }
        }

        /// <summary>Drops all items and links, and keeps the memory for reuse.</summary>
        public void Clear()
        {
            gate.Enter();
            try
            {
                Check(nearcast_index_clear(handle));
                copies.Expire();
                slots.Clear();
            }
            finally
            {
                gate.Exit();
            }
        }

        /// <summary>Whether an item is present.</summary>
        public bool Contains(ulong id)
        {
            uint found;
            Check(nearcast_index_contains(handle, id, &found));
            return found != 0;
        }

        /// <summary>An item's value. False, with the default value, if it is absent.</summary>
        public bool TryGetValue(ulong id, out T value)
        {
            gate.Enter();
            try
            {
                ulong slot = SlotOf(id);
                value = slot != NoSlot ? slots.Values[slot] : default;
                return slot != NoSlot;
            }
            finally
            {
                gate.Exit();
            }
        }

        /// <summary>Where an item sits: at its root's own placement. False if it is absent.</summary>
        public bool TryGetPlacement(ulong id, out InterestPlacement placement, out ulong region)
        {
            nearcast_place place;
            Check(nearcast_index_get_placement(handle, id, &place));
            (placement, region) = ((InterestPlacement)place.placement, place.region);
            return place.found != 0;
        }

        /// <summary>The placement that an item asked for. False if it is absent.</summary>
        public bool TryGetOwnPlacement(ulong id, out InterestPlacement placement, out ulong region)
        {
            nearcast_place place;
            Check(nearcast_index_get_own_placement(handle, id, &place));
            (placement, region) = ((InterestPlacement)place.placement, place.region);
            return place.found != 0;
        }

        /// <summary>An item's carrier, present or not. It is 0 without one.</summary>
        public ulong CarrierOf(ulong id)
        {
            ulong carrier;
            Check(nearcast_index_carrier_of(handle, id, &carrier));
            return carrier;
        }

        /// <summary>An item's outermost present carrier. Without one, it is the id itself.</summary>
        public ulong RootOf(ulong id)
        {
            ulong root;
            Check(nearcast_index_root_of(handle, id, &root));
            return root;
        }

        /// <summary>How many present carriers are above an item.</summary>
        public int DepthOf(ulong id)
        {
            uint depth;
            Check(nearcast_index_depth_of(handle, id, &depth));
            return (int)depth;
        }

        /// <summary>Whether any item links to this id, which may be absent.</summary>
        public bool HasCarried(ulong id)
        {
            uint carries;
            Check(nearcast_index_has_carried(handle, id, &carries));
            return carries != 0;
        }

        /// <summary>Appends everything aboard an item, breadth first, and returns how many. A null list gives 0.</summary>
        public int CollectCarried(ulong id, List<ulong> result)
        {
            ThrowIfDisposed();
            if (result == null) return 0;
            ulong[] ids = Buffers.Scratch;
            nuint count;
            int status;
            do
            {
                fixed (ulong* buffer = ids) status = nearcast_index_collect_carried(handle, id, buffer, (nuint)ids.Length, &count);
            }
            while (MustRetry(status, ref ids, count));
            return Buffers.Append(ids, count, result);
        }

        internal static nearcast_index HandleOf(InterestIndex<T> index) => index == null ? default : index.handle;

        private protected override void OnDisposed()
        {
            gate.Enter();
            copies.Expire();
            slots.Clear();
            gate.Exit();
        }

        private static ulong Create()
        {
            NearcastLibrary.EnsureLoaded();
            nearcast_index index;
            Status.Check(nearcast_index_create(&index));
            return index.bits;
        }

        private static bool IsChange(uint link) => link is NEARCAST_LINK_LINKED or NEARCAST_LINK_DETACHED;

        private ulong SlotOf(ulong id)
        {
            uint found;
            ulong slot;
            Check(nearcast_index_get_value(handle, id, &found, &slot));
            return found != 0 ? slot : NoSlot;
        }

        private void Insert(ulong id, InterestPlacement placement, ulong region, in T value)
        {
            gate.Enter();
            try
            {
                ulong slot = (ulong)slots.Take(value), unused = NoSlot;
                int status = placement switch
                {
                    InterestPlacement.Region => nearcast_index_add(handle, id, region, slot, &unused),
                    InterestPlacement.Wide => nearcast_index_add_wide(handle, id, slot, &unused),
                    _ => nearcast_index_add_global(handle, id, slot, &unused),
                };
                if (status == NEARCAST_OK) copies.Expire();
                else unused = slot;
                if (unused != NoSlot) slots.Release((int)unused);
                Check(status);
            }
            finally
            {
                gate.Exit();
            }
        }
    }
}
