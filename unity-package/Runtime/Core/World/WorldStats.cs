using Nearcast.Native;

namespace Nearcast
{
    /// <summary>A world's size now, and the work of its last tick.</summary>
    public readonly struct WorldStats
    {
        private readonly nearcast_world_stats stats;

        internal WorldStats(in nearcast_world_stats stats) => this.stats = stats;

        /// <summary>The instructions in use. Never <see cref="InstructionSet.Auto"/>.</summary>
        public InstructionSet InstructionSet => (InstructionSet)stats.instruction_set;

        /// <summary>Threads that can work on a tick: the caller's, and the workers that the system granted.</summary>
        public int ThreadCount => (int)stats.threads;

        /// <summary>Parts that the tick was run in.</summary>
        public int Parts => (int)stats.parts;

        /// <summary>Ticks so far, which is the last one's number.</summary>
        public long Ticks => (long)stats.ticks;

        /// <summary>Entities now.</summary>
        public long Entities => (long)stats.entities;

        /// <summary>Observers now.</summary>
        public long Observers => (long)stats.observers;

        /// <summary>Rows that position batches have skipped since the world was made.</summary>
        public long RowsSkipped => (long)stats.rows_skipped;

        /// <summary>Updates that the tick listed.</summary>
        public long Updates => (long)stats.updates;

        /// <summary>Cells of the grid that have roots or subscribers.</summary>
        public long Cells => (long)stats.cells;

        /// <summary>Roots that were new, changed cell, or changed in more than position.</summary>
        public long RootsSeated => (long)stats.roots_seated;

        /// <summary>Observers that the tick had a reason to look at.</summary>
        public long ObserversReviewed => (long)stats.observers_reviewed;

        /// <summary>Tests of a block of roots against a focus.</summary>
        public long BlocksScanned => (long)stats.blocks_scanned;

        /// <summary>Pairs of observer and entity that went through the rules.</summary>
        public long PairsDecided => (long)stats.pairs_decided;

        /// <summary>Pairs that are held beyond the leave radius.</summary>
        public long PairsLingering => (long)stats.pairs_lingering;

        /// <summary>Time on one thread, bringing the grid up to date.</summary>
        public long PrepareNanoseconds => (long)stats.prepare_ns;

        /// <summary>Time in the parts. In a split tick, it is all the time from the beginning to the end.</summary>
        public long ReviewNanoseconds => (long)stats.review_ns;

        /// <summary>Time on one thread, collecting the parts' lists.</summary>
        public long CommitNanoseconds => (long)stats.commit_ns;
    }
}
