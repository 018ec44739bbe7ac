using Nearcast.Native;

namespace Nearcast
{
    /// <summary>One observer's link, and how it has been doing.</summary>
    public readonly struct LinkStats
    {
        private readonly nearcast_link_stats stats;

        internal LinkStats(in nearcast_link_stats stats) => this.stats = stats;

        /// <summary>As it was set. <c>uint.MaxValue</c> is no limit.</summary>
        public uint BytesPerTick => stats.bytes_per_tick;

        /// <summary>As it was set.</summary>
        public int AckTicks => (int)stats.ack_ticks;

        /// <summary>The length of the last tick's list.</summary>
        public int Updates => (int)stats.updates;

        /// <summary>The cost of the last tick's list.</summary>
        public long BytesUsed => (long)stats.bytes_used;

        /// <summary>Pairs that have fields pending.</summary>
        public int PairsWaiting => (int)stats.pairs_waiting;

        /// <summary>The most ticks since one of those was sent. Far above the longest period, it means that the link has too few bytes.</summary>
        public long OldestWait => stats.oldest_wait;

        /// <summary>Lists that have had no answer yet.</summary>
        public long ListsUnanswered => (long)stats.lists_unanswered;

        /// <summary>Lists that were reported lost, since the observer was added.</summary>
        public long ListsLost => (long)stats.lists_lost;

        /// <summary>Lists that got no answer in time, since it was added. Many of these mean that <see cref="AckTicks"/> is below the round trip.</summary>
        public long ListsTimedOut => (long)stats.lists_timed_out;
    }
}
