using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>Who heard each entity of a ship before one change, and who hears it after. Reuse one for every change of a thread.</summary>
    /// <remarks>
    /// Capture the item, change the index, and resolve. Then send spawns from the first slot to the last, and forgets from
    /// the last to the first, each by <see cref="RegionPublisher.RebucketBits"/>.
    /// </remarks>
    public sealed unsafe class CarriedTransition : NativeObject
    {
        private readonly nearcast_transition handle;
        private Func<ulong, ulong> reachMaskOf;
        private Slot[] slots = new Slot[16];
        private ulong[] masks = Array.Empty<ulong>();
        private int count, version;

        // Either 0 or the count. Few callers read between the capture and the resolve, so that copy waits until one does.
        private int copied;

        /// <summary>A transition with no slots.</summary>
        public CarriedTransition() : base(Create(), bits => nearcast_transition_destroy(new nearcast_transition { bits = bits })) =>
            handle.bits = Bits;

        /// <summary>How many slots there are.</summary>
        public int Count
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get
            {
                ThrowIfDisposed();
                return count;
            }
        }

        /// <summary>A copy of one slot. Each carrier comes before its contents.</summary>
        /// <exception cref="ArgumentOutOfRangeException">There is no such slot.</exception>
        public Slot this[int i]
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get
            {
                if ((uint)i >= (uint)copied) CopySlotsToRead(i);
                return slots[i];
            }
        }

        /// <summary>Replaces the slots with an item, if it is present, and all that it carries or that waits for it.</summary>
        /// <param name="index">The index that is about to change. Null leaves no slots.</param>
        /// <param name="root">The item that is about to change.</param>
        /// <param name="publisher">Knows the masks. With null, each is 0.</param>
        /// <param name="wideMaskOf">The audience of an entity in the wide list.</param>
        /// <param name="reachMaskOf">Further gateways for an entity in a region. It is kept for <see cref="Resolve"/>.</param>
        public void Capture<T>(InterestIndex<T> index, ulong root, RegionPublisher publisher,
            Func<ulong, ulong> wideMaskOf = null, Func<ulong, ulong> reachMaskOf = null)
        {
            nuint captured;
            Check(nearcast_transition_capture(handle, InterestIndex<T>.HandleOf(index), root, RegionPublisher.HandleOf(publisher), &captured), index, publisher);
            count = (int)captured;
            copied = 0;
            version++;
            if (!ReferenceEquals(this.reachMaskOf, reachMaskOf)) this.reachMaskOf = reachMaskOf;
            if (count > slots.Length) Buffers.Reserve(ref slots, count);
            if (wideMaskOf != null || reachMaskOf != null) SupplyMasks(wideMaskOf);
        }

        /// <summary>Fills in each slot from the index and publisher as they are now. It may be called again.</summary>
        /// <param name="index">The index, after the change. Null does nothing.</param>
        /// <param name="publisher">Knows the masks. With null, each is 0.</param>
        /// <param name="wideMaskOf">The audience of an entity in the wide list.</param>
        /// <param name="handover">Its followers keep their masks, so that nothing is sent about them.</param>
        public void Resolve<T>(InterestIndex<T> index, RegionPublisher publisher, Func<ulong, ulong> wideMaskOf = null, HandoverScope handover = null)
        {
            if (index == null)
            {
                ThrowIfDisposed();
                return;
            }
            Slot[] buffer = slots;
            int status;
            fixed (Slot* rows = buffer)
            {
                status = nearcast_transition_resolve(handle, InterestIndex<T>.HandleOf(index), RegionPublisher.HandleOf(publisher),
                    HandoverScope.HandleOf(handover), (nearcast_slot*)rows, (nuint)buffer.Length, null);
            }
            Check(status, index, publisher, handover);
            copied = count;
            version++;
            if (wideMaskOf != null || reachMaskOf != null) SupplyMasks(wideMaskOf);
        }

        /// <summary>Drops the slots.</summary>
        public void Clear()
        {
            Check(nearcast_transition_clear(handle));
            Forget();
        }

        private protected override void OnDisposed() => Forget();

        private static ulong Create()
        {
            NearcastLibrary.EnsureLoaded();
            nearcast_transition transition;
            Status.Check(nearcast_transition_create(&transition));
            return transition.bits;
        }

        private void Forget()
        {
            count = copied = 0;
            reachMaskOf = null;
            version++;
        }

        private void CopySlotsToRead(int i)
        {
            if ((uint)i >= (uint)Count) throw new ArgumentOutOfRangeException(nameof(i));
            CopySlots();
        }

        private void CopySlots()
        {
            Slot[] buffer = slots;
            nuint length;
            fixed (Slot* rows = buffer) Check(nearcast_transition_read_slots(handle, (nearcast_slot*)rows, (nuint)buffer.Length, &length));
            copied = count;
        }

        /// <summary>Runs the user's functions, with no lock held, for the slots that need them.</summary>
        private void SupplyMasks(Func<ulong, ulong> wideMaskOf)
        {
            if (copied != count) CopySlots();
            Buffers.Reserve(ref masks, count);
            ulong[] supplied = masks;
            int length = count, startVersion = version;
            ulong any = 0;
            for (int i = 0; i < length; i++)
            {
                uint need = slots[i].Need;
                Func<ulong, ulong> maskOf = need == NEARCAST_NEED_WIDE ? wideMaskOf : need == NEARCAST_NEED_REACH ? reachMaskOf : null;
                any |= supplied[i] = maskOf?.Invoke(slots[i].Id) ?? 0;
                if (version == startVersion) continue;
                ThrowIfDisposed();
                throw new InvalidOperationException("A mask function changed the transition that called it. Give it a transition of its own.");
            }
            if (any == 0) return;
            fixed (ulong* rows = supplied) Check(nearcast_transition_supply_masks(handle, rows, (nuint)length));
            copied = 0;
        }

        /// <summary>One entity of a transition. Until the resolve, <see cref="To"/>, <see cref="ToRegion"/> and <see cref="After"/> are 0.</summary>
        [StructLayout(LayoutKind.Sequential)]
        public struct Slot
        {
            /// <summary>The entity.</summary>
            public ulong Id;

            /// <summary>Its region at the capture, or 0 if it sat in none.</summary>
            public ulong FromRegion;

            /// <summary>Its region now, or <see cref="FromRegion"/> if it sits in none or is gone.</summary>
            public ulong ToRegion;

            /// <summary>Its mask at the capture.</summary>
            public ulong Before;

            /// <summary>Its mask now, or <see cref="Before"/> if it is gone or follows a handover.</summary>
            public ulong After;

            /// <summary>Where it sat at the capture.</summary>
            public InterestPlacement From;

            // The library writes placements as 16 bits, low byte first.
            private readonly byte padding;

            /// <summary>Where it sits now, or <see cref="From"/> if it is gone.</summary>
            public InterestPlacement To;

            internal readonly uint Need;
        }
    }
}
