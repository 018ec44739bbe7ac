using System;
using System.Collections.Generic;
using Mirror;

namespace Nearcast
{
    /// <summary>All tracked objects, laid out for the search for changes that every tick makes.</summary>
    internal sealed class TrackedObjects
    {
        private readonly Dictionary<NetworkIdentity, TrackedObject> byIdentity = new();
        private Row[] rows = new Row[64];

        public TrackedObject Find(NetworkIdentity identity) => identity is not null && byIdentity.TryGetValue(identity, out TrackedObject item) ? item : null;

        public void Add(TrackedObject item)
        {
            item.Row = byIdentity.Count;
            byIdentity.Add(item.Identity, item);
            if (item.Row == rows.Length) Array.Resize(ref rows, 2 * rows.Length);
            rows[item.Row] = new Row { Item = item, Identity = item.Identity };
        }

        public void Remove(TrackedObject item)
        {
            byIdentity.Remove(item.Identity);
            ref Row last = ref rows[byIdentity.Count];
            last.Item.Row = item.Row;
            rows[item.Row] = last;
            last = default;
        }

        /// <summary>Reads an object's rules, which later searches compare with.</summary>
        public void ReadRules(TrackedObject item)
        {
            item.ReadRules();
            ref Row row = ref rows[item.Row];
            (row.Owner, row.Visibility, row.HasOtherRules) = (item.Owner, item.Visibility, item.HasOtherRules);
        }

        /// <summary>Mirror has no hook for a change of rules, so each tick looks.</summary>
        public void FindChanged(List<TrackedObject> into)
        {
            // The time goes to cache misses. A short loop that reads only Mirror's own object lets them overlap.
            Row[] all = rows;
            for (int i = 0, count = byIdentity.Count; i < count; i++)
            {
                ref Row row = ref all[i];
                NetworkIdentity identity = row.Identity;
                if (identity.visibility != row.Visibility || identity.connectionToClient != row.Owner || (row.HasOtherRules && row.Item.HasChanged()))
                    into.Add(row.Item);
            }
        }

        private struct Row
        {
            public TrackedObject Item;
            public NetworkIdentity Identity;
            public NetworkConnectionToClient Owner;
            public Visibility Visibility;
            public bool HasOtherRules;
        }
    }
}
