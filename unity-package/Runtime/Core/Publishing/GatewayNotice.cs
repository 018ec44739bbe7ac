using System.Runtime.InteropServices;
using Nearcast.Native;

namespace Nearcast
{
    /// <summary>One entity, and the gateways to tell about it.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct GatewayNotice
    {
        private readonly nearcast_notice row;

        /// <summary>The entity.</summary>
        public ulong Id => row.id;

        /// <summary>The gateways' mask. It is never 0.</summary>
        public ulong Gateways => row.gateways;
    }
}
