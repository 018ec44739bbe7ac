using System;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>Lists the followers of a handover: the riders that leave this worker with their ship. Nothing is published about them.</summary>
    public sealed unsafe class HandoverScope : NativeObject
    {
        private readonly nearcast_handover handle;

        /// <summary>A scope at depth 0, with no followers.</summary>
        public HandoverScope() : base(Create(), bits => nearcast_handover_destroy(new nearcast_handover { bits = bits })) => handle.bits = Bits;

        /// <summary>How many handovers are open.</summary>
        public int Depth => (int)Totals.depth;

        /// <summary>How many followers there are.</summary>
        public int FollowerCount => (int)Totals.followers;

        private nearcast_handover_totals Totals
        {
            get
            {
                nearcast_handover_totals totals;
                Check(nearcast_handover_get_totals(handle, &totals));
                return totals;
            }
        }

        /// <summary>Whether an id is a follower.</summary>
        public bool Follows(ulong netId)
        {
            uint follows;
            Check(nearcast_handover_follows(handle, netId, &follows));
            return follows != 0;
        }

        /// <summary>Records a follower, and returns whether it was new.</summary>
        public bool Add(ulong netId)
        {
            uint added;
            Check(nearcast_handover_add(handle, netId, &added));
            return added != 0;
        }

        /// <summary>Records all that a carrier carries, but not the carrier, and returns how many were new.</summary>
        public int Collect<T>(InterestIndex<T> index, ulong carrier)
        {
            nuint added;
            Check(nearcast_handover_collect(handle, InterestIndex<T>.HandleOf(index), carrier, &added), index);
            return (int)added;
        }

        /// <summary>Opens a handover, which lasts until the frame is disposed. Handovers nest.</summary>
        public Frame Begin()
        {
            uint outermost;
            Check(nearcast_handover_begin(handle, &outermost));
            return new Frame(this, outermost != 0);
        }

        /// <summary>Closes all handovers and drops the followers.</summary>
        public void Clear() => Check(nearcast_handover_clear(handle));

        internal static nearcast_handover HandleOf(HandoverScope scope) => scope == null ? default : scope.handle;

        private static ulong Create()
        {
            NearcastLibrary.EnsureLoaded();
            nearcast_handover handover;
            Status.Check(nearcast_handover_create(&handover));
            return handover.bits;
        }

        /// <summary>One open handover.</summary>
        public readonly struct Frame : IDisposable
        {
            private readonly HandoverScope scope;

            internal Frame(HandoverScope scope, bool isOutermost) => (this.scope, IsOutermost) = (scope, isOutermost);

            /// <summary>Whether no other was open when it began.</summary>
            public bool IsOutermost { get; }

            /// <summary>Closes a handover. If none is then open, the followers are dropped.</summary>
            public void Dispose()
            {
                if (scope is { IsDisposed: false }) scope.Check(nearcast_handover_end(scope.handle));
            }
        }
    }
}
