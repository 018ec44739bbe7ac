using System;
using System.Runtime.InteropServices;
using Nearcast.Native;

namespace Nearcast
{
    /// <summary>One timer of a spawner, as of the last tick.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct RespawnTimer
    {
        private readonly nearcast_timer row;

        /// <summary>The time until it is due, never below zero.</summary>
        public TimeSpan TimeLeft => new(row.time_left);

        /// <summary>The object whose death started it, if that death named one.</summary>
        public ulong? ObjectId => row.has_object != 0 ? row.@object : null;
    }
}
