namespace Nearcast
{
    /// <summary>Numbers a game's scenes or matches as scopes. A number is never 0, and is never given to another key.</summary>
    /// <typeparam name="TKey">What tells them apart, such as a scene and a match id.</typeparam>
    public sealed class ScopeTable<TKey>
    {
        private readonly SharedKeys<TKey> scopes = new();
        private ulong last;

        /// <summary>A key's scope, which stays the same until each call has had its <see cref="Release"/>.</summary>
        public ulong Acquire(TKey key)
        {
            if (!scopes.TryShare(key, out ulong scope)) scopes.Add(key, scope = ++last);
            return scope;
        }

        /// <summary>Ends one use of a scope. One that is not in use, such as 0, is ignored.</summary>
        public void Release(ulong scope) => scopes.Release(scope);
    }
}
