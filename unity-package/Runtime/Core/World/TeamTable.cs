using System;

namespace Nearcast
{
    /// <summary>Gives each of up to 2.7 million teams a pattern of layers, where a bit for each would allow 32.</summary>
    /// <remarks>
    /// Put a team's pattern in the <see cref="EntityOptions.RequiredLayers"/> of its entities and the <see cref="ObserverOptions.Layers"/> of
    /// its members. No pattern contains another, so only members pass. The lowest 8 layers stay yours: an observer in no team has just those.
    /// </remarks>
    /// <typeparam name="TKey">A team's name.</typeparam>
    public sealed class TeamTable<TKey>
    {
        // Each pattern has 12 of the upper 24 bits, and there are 24 choose 12 of those.
        private const int OwnLayers = 8, Patterns = 2704156;
        private const uint FirstPattern = 0x000FFF, LastPattern = 0xFFF000;

        private readonly SharedKeys<TKey> teams = new();
        private uint latest = LastPattern;

        /// <summary>A team's pattern, which is never 0. It stays the same until each call has had its <see cref="Release"/>.</summary>
        /// <exception cref="InvalidOperationException">Every pattern is in use.</exception>
        public uint Acquire(TKey key)
        {
            if (teams.TryShare(key, out ulong layers)) return (uint)layers;
            if (teams.Count == Patterns) throw new InvalidOperationException($"A table holds at most {Patterns} teams.");
            do latest = PatternAfter(latest);
            while (teams.IsInUse(latest << OwnLayers));
            teams.Add(key, latest << OwnLayers);
            return latest << OwnLayers;
        }

        /// <summary>Ends one use of a pattern, which may then go to another team. One that is not in use, such as 0, is ignored.</summary>
        public void Release(uint layers) => teams.Release(layers);

        /// <summary>The next larger number with as many bits set, by Gosper's method.</summary>
        private static uint PatternAfter(uint pattern)
        {
            if (pattern == LastPattern) return FirstPattern;
            uint lowest = pattern & (~pattern + 1), carried = pattern + lowest;
            return carried | (((pattern ^ carried) >> 2) / lowest);
        }
    }
}
