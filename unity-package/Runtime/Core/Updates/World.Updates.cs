using System;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    public sealed unsafe partial class World
    {
        /// <summary>The most ticks that a link may wait for an answer.</summary>
        public const int MaxAckTicks = (int)NEARCAST_MAX_ACK_TICKS;

        /// <summary>The bytes of a link with no limit, which is the default.</summary>
        public const uint UnlimitedBytes = NEARCAST_UNLIMITED_BYTES;

        /// <summary>Has every tick also list, for each observer, which changed fields to send it. Until then, updates cost nothing.</summary>
        /// <typeparam name="TFields">A <c>[Flags]</c> enum or <c>uint</c>, with a bit for each of up to 32 fields.</typeparam>
        /// <param name="options">Null for the defaults.</param>
        /// <returns>All other calls about updates. Keep it, since a world gives out only one.</returns>
        /// <exception cref="ArgumentException">An option is bad, or updates are enabled already.</exception>
        public WorldUpdates<TFields> EnableUpdates<TFields>(UpdateOptions<TFields> options = null) where TFields : unmanaged
        {
            nearcast_update_options settings = (options ?? new UpdateOptions<TFields>()).ToNative();
            Check(nearcast_world_enable_updates(handle, &settings));
            return new WorldUpdates<TFields>(this);
        }
    }
}
