using Nearcast.Native;

namespace Nearcast
{
    /// <summary>A client's answer to one tick's list of updates.</summary>
    public readonly struct UpdateAck
    {
        private readonly nearcast_ack ack;

        /// <summary>Takes any numbers, since they come from a client. A bad one is skipped when it is passed on.</summary>
        /// <param name="observer">Whose list it was.</param>
        /// <param name="tick">Its <see cref="ObserverUpdates{TFields}.Tick"/>.</param>
        /// <param name="isLost">Whether its fields must be sent again.</param>
        public UpdateAck(ulong observer, long tick, bool isLost = false) =>
            ack = new nearcast_ack { observer = observer, tick = unchecked((ulong)tick), is_lost = isLost ? 1u : 0 };
    }
}
