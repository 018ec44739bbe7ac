using Nearcast.Native;

namespace Nearcast
{
    /// <summary>What a tick would decide for one pair right now, leaving the budget and the cap out.</summary>
    public readonly struct Explanation
    {
        private readonly nearcast_explanation found;

        internal Explanation(in nearcast_explanation found) => this.found = found;

        /// <summary>Whether the observer should hold the entity.</summary>
        public bool IsIn => found.is_in != 0;

        /// <summary>Whether it does now. One that is in but not held is waiting for a tick, the budget or the cap.</summary>
        public bool IsHeld => found.is_held != 0;

        /// <summary>The rule that decides.</summary>
        public InterestReason Reason => (InterestReason)found.reason;

        /// <summary>The entity's outermost carrier, or itself.</summary>
        public ulong Root => found.root;

        /// <summary>From the root to the nearest active focus that looks into its scope, or null. An observer with no active focus goes by its sources.</summary>
        public double? Distance => found.has_distance != 0 ? found.distance : null;

        /// <summary>The exact square of <see cref="Distance"/>, in steps.</summary>
        public ulong? SquaredSteps => found.has_distance != 0 ? found.squared_steps : null;
    }
}
