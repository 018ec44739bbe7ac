using System.Collections.Generic;

namespace Nearcast
{
    /// <summary>Numbers a game's scenes or matches as scopes, or its teams as groups. A number is never 0, and is never given to another key.</summary>
    /// <typeparam name="TKey">What tells them apart, such as a scene and a match id.</typeparam>
    public sealed class ScopeTable<TKey>
    {
        private readonly Dictionary<TKey, ulong> scopes = new();
        private readonly Dictionary<ulong, (TKey Key, int Users)> uses = new();
        private ulong last;

        /// <summary>A key's scope, which stays the same until each call has had its <see cref="Release"/>.</summary>
        public ulong Acquire(TKey key)
        {
            if (!scopes.TryGetValue(key, out ulong scope)) scopes.Add(key, scope = ++last);
            uses.TryGetValue(scope, out (TKey Key, int Users) use);
            uses[scope] = (key, use.Users + 1);
            return scope;
        }

        /// <summary>Ends one use of a scope. One that is not in use, such as 0, is ignored.</summary>
        public void Release(ulong scope)
        {
            if (!uses.Remove(scope, out (TKey Key, int Users) use)) return;
            if (use.Users > 1) uses.Add(scope, (use.Key, use.Users - 1));
            else scopes.Remove(use.Key);
        }
    }
}
