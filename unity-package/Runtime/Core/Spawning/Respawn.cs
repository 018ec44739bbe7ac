using System.Runtime.InteropServices;
using Nearcast.Native;

namespace Nearcast
{
    /// <summary>Some objects at one spawner: those to spawn, or those that you give back.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Respawn
    {
        private readonly nearcast_respawn row;

        /// <summary>Sets the spawner and the number of objects.</summary>
        public Respawn(ulong id, int count) => row = new nearcast_respawn { id = id, count = Status.Unsigned(count, nameof(count)) };

        /// <summary>The spawner.</summary>
        public ulong Id => row.id;

        /// <summary>How many objects, at least 1.</summary>
        public int Count => unchecked((int)row.count);
    }
}
