using Nearcast.Native;

namespace Nearcast
{
    /// <summary>The updates of one pair, as the last tick left them.</summary>
    /// <typeparam name="TFields">As in <see cref="UpdateOptions{TFields}"/>.</typeparam>
    public readonly struct UpdateExplanation<TFields> where TFields : unmanaged
    {
        private readonly nearcast_update_explanation found;

        internal UpdateExplanation(in nearcast_update_explanation found) => this.found = found;

        /// <summary>Why it waits.</summary>
        public UpdateWait Wait => (UpdateWait)found.wait;

        /// <summary>The fields that wait. Touches since the last tick are not among them yet.</summary>
        public TFields PendingFields => FieldBits.To<TFields>(found.pending_fields);

        /// <summary>The tick of its last update, or else of its enter. 0 if it is not held.</summary>
        /// <remarks>While a change after a long rest waits for bytes, it reads as one period before that change.</remarks>
        public long LastSent => (long)found.last_sent;

        /// <summary>The fewest ticks between two of its updates, at its distance. 0 if it is not held.</summary>
        public int Period => (int)found.period;
    }
}
