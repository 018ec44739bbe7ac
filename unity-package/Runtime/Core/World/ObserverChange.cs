using System;
using Nearcast.Native;

namespace Nearcast
{
    /// <summary>One observer's news. Apply the leaves first, since an id that was removed and added again is in both lists.</summary>
    public readonly struct ObserverChange
    {
        private readonly nearcast_world_change change;
        private readonly ulong[] ids;
        private readonly byte[] reasons;

        internal ObserverChange(in nearcast_world_change change, ulong[] ids, byte[] reasons) => (this.change, this.ids, this.reasons) = (change, ids, reasons);

        /// <summary>Whose news it is.</summary>
        public ulong Observer => change.observer;

        /// <summary>The entities to forget: riders before their carrier, then by ascending id.</summary>
        public ArraySegment<ulong> Leaves => new(ids, (int)change.first, (int)change.leave_count);

        /// <summary>The entities to spawn: a carrier before its riders, then by ascending id.</summary>
        public ArraySegment<ulong> Enters => new(ids, (int)change.first + (int)change.leave_count, (int)change.enter_count);

        /// <summary>Why the entity at an index of <see cref="Leaves"/> left. A client might play a death for one, and keep a copy of another.</summary>
        public InterestReason LeaveReason(int index) =>
            (uint)index < change.leave_count ? (InterestReason)reasons[(int)change.first + index] : throw new ArgumentOutOfRangeException(nameof(index));
    }
}
