using System;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>The worker's copy of what one gateway wants, kept from its snapshots and deltas. Use it from one thread at a time.</summary>
    /// <remarks>While an update is open, the set shows the changes so far.</remarks>
    public sealed unsafe class RegionSubscriptionReceiver : NativeObject
    {
        private readonly nearcast_receiver handle;
        private readonly ResultList<ulong> set = new(), added = new(), removed = new(), foci = new(), entities = new();
        private ulong[] messageLists = Array.Empty<ulong>();
        private bool isSetCopied;
        private SubscribeRejection lastRejection;

        /// <summary>An empty receiver, which adopts the first valid grid that it is sent.</summary>
        public RegionSubscriptionReceiver() : base(Create(), bits => nearcast_receiver_destroy(Handle(bits))) => handle = Handle(Bits);

        /// <summary>Raised after each commit. Pass the receiver to <see cref="RegionPublisher.ApplyChanges"/> then.</summary>
        public event Action<RegionSubscriptionReceiver> Changed;

        /// <summary>The grid that messages must match. One that is not valid matches all.</summary>
        public InterestGrid Grid
        {
            get => new(State.grid);
            set
            {
                nearcast_grid grid = value.ToNative();
                Check(nearcast_receiver_set_grid(handle, &grid));
            }
        }

        /// <summary>The number of the last committed update.</summary>
        public uint Seq => State.seq;

        /// <summary>How many regions the set has.</summary>
        public int Count => (int)State.count;

        /// <summary>The set's <see cref="RegionSubscription.Hash"/>.</summary>
        public ulong Hash => State.hash;

        /// <summary>Whether an update is open.</summary>
        public bool IsStaging => State.is_staging != 0;

        /// <summary>Why the last <see cref="Apply"/> rejected its message, if it did.</summary>
        public SubscribeRejection LastRejection => IfAlive(lastRejection);

        /// <summary>The regions that the last commit added, net.</summary>
        public ResultList<ulong> Added => IfAlive(added);

        /// <summary>The regions that the last commit removed, net.</summary>
        public ResultList<ulong> Removed => IfAlive(removed);

        /// <summary>The focus regions of the last commit, in its order.</summary>
        public ResultList<ulong> FociRegions => IfAlive(foci);

        /// <summary>The named entities of the last commit, in its order.</summary>
        public ResultList<ulong> Entities => IfAlive(entities);

        private nearcast_receiver_state State
        {
            get
            {
                nearcast_receiver_state state;
                Check(nearcast_receiver_get_state(handle, &state));
                return state;
            }
        }

        /// <summary>Whether the set has a region.</summary>
        public bool Contains(ulong region)
        {
            uint found;
            Check(nearcast_receiver_contains(handle, region, &found));
            return found != 0;
        }

        /// <summary>Walks the set, in no set order. It throws after <see cref="Apply"/> or <see cref="Reset"/>.</summary>
        public ResultList<ulong>.Enumerator GetEnumerator()
        {
            ThrowIfDisposed();
            if (!isSetCopied) Read(set, (bits, keys, capacity, count) => nearcast_receiver_regions(Handle(bits), (ulong*)keys, capacity, count));
            isSetCopied = true;
            return set.GetEnumerator();
        }

        /// <summary>Takes in one message.</summary>
        /// <returns>False, with the cause, if it was rejected. The set is then back at the last commit, and needs a full update.</returns>
        public bool Apply(in InterestSubscribeMsg msg, out string rejection)
        {
            uint applied = Send(msg);
            SetChanged();
            rejection = applied == NEARCAST_APPLIED_REJECTED ? NearcastLibrary.LastError : null;
            if (applied == NEARCAST_APPLIED_COMMITTED)
            {
                ReadCommit();
                Changed?.Invoke(this);
            }
            return applied != NEARCAST_APPLIED_REJECTED;
        }

        /// <summary>Empties the set and the lists, closes any update and sets <see cref="Seq"/> to 0. The grid stays.</summary>
        public void Reset()
        {
            Check(nearcast_receiver_reset(handle));
            SetChanged();
            ReadCommit();
        }

        internal static nearcast_receiver HandleOf(RegionSubscriptionReceiver receiver) => receiver == null ? default : receiver.handle;

        private static nearcast_receiver Handle(ulong bits) => new() { bits = bits };

        private static ulong Create()
        {
            NearcastLibrary.EnsureLoaded();
            nearcast_receiver receiver;
            Status.Check(nearcast_receiver_create(&receiver));
            return receiver.bits;
        }

        private uint Send(in InterestSubscribeMsg msg)
        {
            Buffers.Reserve(ref messageLists, (msg.Add?.Count ?? 0) + (msg.Remove?.Count ?? 0) + (msg.FociRegions?.Count ?? 0) + (msg.Entities?.Count ?? 0));
            var message = new nearcast_subscribe_message
            {
                seq = msg.Seq,
                base_seq = msg.BaseSeq,
                // The flags come off the wire, where a newer gateway may set bits that mean nothing here.
                flags = (uint)(msg.Flags & (InterestSubscribeFlags.Full | InterestSubscribeFlags.Commit)),
                set_count = msg.SetCount,
                set_hash = msg.SetHash,
                grid = msg.Grid.ToNative(),
            };
            ulong[] buffer = messageLists;
            int used = 0;
            uint applied, cause;
            fixed (ulong* lists = buffer)
            {
                message.add = lists + Buffers.Pack(msg.Add, buffer, ref used, out message.add_count);
                message.remove = lists + Buffers.Pack(msg.Remove, buffer, ref used, out message.remove_count);
                message.foci_regions = lists + Buffers.Pack(msg.FociRegions, buffer, ref used, out message.foci_region_count);
                message.entities = lists + Buffers.Pack(msg.Entities, buffer, ref used, out message.entity_count);
                Check(nearcast_receiver_apply(handle, &message, &applied, &cause));
            }
            lastRejection = (SubscribeRejection)cause;
            return applied;
        }

        private void SetChanged()
        {
            isSetCopied = false;
            set.Refilled(0);
        }

        private void ReadCommit()
        {
            Read(added, (bits, keys, capacity, count) => nearcast_receiver_added(Handle(bits), (ulong*)keys, capacity, count));
            Read(removed, (bits, keys, capacity, count) => nearcast_receiver_removed(Handle(bits), (ulong*)keys, capacity, count));
            Read(foci, (bits, keys, capacity, count) => nearcast_receiver_foci_regions(Handle(bits), (ulong*)keys, capacity, count));
            Read(entities, (bits, ids, capacity, count) => nearcast_receiver_entities(Handle(bits), (ulong*)ids, capacity, count));
        }
    }
}
