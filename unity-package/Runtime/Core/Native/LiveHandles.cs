using System;
using System.Collections.Generic;
using System.Linq;

namespace Nearcast.Native
{
    /// <summary>The handles that this AppDomain owns. The library outlives a domain, so they must go with it.</summary>
    internal static class LiveHandles
    {
        private static readonly Dictionary<ulong, Func<ulong, int>> Destroyers = new();

        // Unity raises this after every OnDisable, in which scripts may still use their objects.
        static LiveHandles()
        {
            if (!AppDomain.CurrentDomain.IsDefaultAppDomain()) AppDomain.CurrentDomain.DomainUnload += (_, _) => DestroyAll();
        }

        public static void Add(ulong bits, Func<ulong, int> destroy)
        {
            lock (Destroyers) Destroyers.Add(bits, destroy);
        }

        /// <summary>Ignores a handle that is gone, or was never made because the library is missing.</summary>
        public static void Destroy(ulong bits)
        {
            Func<ulong, int> destroy;
            lock (Destroyers) Destroyers.Remove(bits, out destroy);
            destroy?.Invoke(bits);
        }

        private static void DestroyAll()
        {
            ulong[] handles;
            lock (Destroyers) handles = Destroyers.Keys.ToArray();
            foreach (ulong bits in handles) Destroy(bits);
        }
    }
}
