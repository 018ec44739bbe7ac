using System;
using System.Runtime.InteropServices;
using Nearcast.Native;

namespace Nearcast
{
    /// <summary>A spawner of a <see cref="RespawnQueue"/>. Ranges include both ends.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct SpawnerSettings
    {
        private readonly nearcast_spawner row;

        /// <summary>Sets the properties of the same names. A negative count throws here, and the queue checks the rest.</summary>
        /// <remarks>Without <paramref name="checkMax"/>, the check interval is exactly <paramref name="checkMin"/>.</remarks>
        public SpawnerSettings(ulong id, int cap, TimeSpan delayMin, TimeSpan delayMax, TimeSpan checkMin = default, TimeSpan? checkMax = null, int live = 0)
        {
            row = new nearcast_spawner
            {
                id = id,
                cap = Status.Unsigned(cap, nameof(cap)),
                live = Status.Unsigned(live, nameof(live)),
                delay_min = delayMin.Ticks,
                delay_max = delayMax.Ticks,
                check_min = checkMin.Ticks,
                check_max = (checkMax ?? checkMin).Ticks,
            };
        }

        /// <summary>Your name for it. Any value is legal.</summary>
        public ulong Id => row.id;

        /// <summary>How many objects it keeps alive, at most <see cref="RespawnQueue.MaxCap"/>.</summary>
        public int Cap => unchecked((int)row.cap);

        /// <summary>How many are alive.</summary>
        public int Live => unchecked((int)row.live);

        /// <summary>The shortest time from a death to its respawn.</summary>
        public TimeSpan DelayMin => new(row.delay_min);

        /// <summary>The longest time from a death to its respawn.</summary>
        public TimeSpan DelayMax => new(row.delay_max);

        /// <summary>The shortest time from a refusal to the next offer.</summary>
        public TimeSpan CheckMin => new(row.check_min);

        /// <summary>The longest time from a refusal to the next offer.</summary>
        public TimeSpan CheckMax => new(row.check_max);
    }
}
