using System;
using Nearcast.Native;

namespace Nearcast
{
    /// <summary>What to send one observer after a tick: the contents of one packet.</summary>
    /// <typeparam name="TFields">As in <see cref="UpdateOptions{TFields}"/>.</typeparam>
    public readonly struct ObserverUpdates<TFields> where TFields : unmanaged
    {
        internal ObserverUpdates(in nearcast_world_list list, long tick, EntityUpdate<TFields>[] updates)
        {
            (Observer, Tick) = (list.id, tick);
            Updates = new ArraySegment<EntityUpdate<TFields>>(updates, (int)list.first, (int)list.count);
        }

        /// <summary>Whose list it is.</summary>
        public ulong Observer { get; }

        /// <summary>The number of the tick that listed it. Send it with the packet, for the client to acknowledge.</summary>
        public long Tick { get; }

        /// <summary>The updates, in no promised order. They are valid until the next <see cref="WorldUpdates{TFields}.Read"/>.</summary>
        public ArraySegment<EntityUpdate<TFields>> Updates { get; }
    }
}
