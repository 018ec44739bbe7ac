using System.Collections.Generic;

namespace Nearcast
{
    /// <summary>The number that each key has, for as long as the key has users.</summary>
    internal sealed class SharedKeys<TKey>
    {
        private readonly Dictionary<TKey, ulong> numbers = new();
        private readonly Dictionary<ulong, (TKey Key, int Users)> uses = new();

        public int Count => uses.Count;

        public bool IsInUse(ulong number) => uses.ContainsKey(number);

        /// <summary>Counts one more user, if the key has any.</summary>
        public bool TryShare(TKey key, out ulong number)
        {
            if (!numbers.TryGetValue(key, out number)) return false;
            uses[number] = (key, uses[number].Users + 1);
            return true;
        }

        public void Add(TKey key, ulong number)
        {
            numbers.Add(key, number);
            uses.Add(number, (key, 1));
        }

        public void Release(ulong number)
        {
            if (!uses.Remove(number, out (TKey Key, int Users) use)) return;
            if (use.Users > 1) uses.Add(number, (use.Key, use.Users - 1));
            else numbers.Remove(use.Key);
        }
    }
}
