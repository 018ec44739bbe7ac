using System.Collections.Generic;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>The hash by which a gateway and a worker check that they hold the same set of regions.</summary>
    public static unsafe class RegionSubscription
    {
        private const int RegionsPerCall = 128;

        /// <summary>One region's share of the hash.</summary>
        public static ulong Mix(ulong region) => HashOf(&region, 1);

        /// <summary>The XOR of each region's <see cref="Mix"/>. It is 0 for null.</summary>
        public static ulong Hash(IEnumerable<ulong> regions) => regions switch
        {
            null => 0,
            // The usual collections are walked without boxing their enumerators.
            List<ulong> list => HashOf(list.GetEnumerator()),
            HashSet<ulong> set => HashOf(set.GetEnumerator()),
            _ => HashOf(regions.GetEnumerator()),
        };

        private static ulong HashOf<TRegions>(TRegions regions) where TRegions : IEnumerator<ulong>
        {
            try
            {
                ulong* pending = stackalloc ulong[RegionsPerCall];
                ulong hash = 0;
                int count;
                do
                {
                    for (count = 0; count < RegionsPerCall && regions.MoveNext(); count++) pending[count] = regions.Current;
                    hash ^= HashOf(pending, count);
                }
                while (count == RegionsPerCall);
                return hash;
            }
            finally
            {
                regions.Dispose();
            }
        }

        private static ulong HashOf(ulong* regions, int count)
        {
            NearcastLibrary.EnsureLoaded();
            ulong hash;
            Status.Check(nearcast_subscription_hash(regions, (nuint)count, &hash));
            return hash;
        }
    }
}
