using System;
using System.Collections.Generic;
using Mirror;

namespace Nearcast
{
    /// <summary>All tracked objects, laid out for the search for changes, for which Mirror has no hook.</summary>
    internal sealed class MirrorObjects
    {
        private readonly Dictionary<NetworkIdentity, MirrorObject> byIdentity = new();
        private Row[] rows = new Row[64];

        public MirrorObject Find(NetworkIdentity identity) => identity is not null && byIdentity.TryGetValue(identity, out MirrorObject item) ? item : null;

        public void Add(MirrorObject item)
        {
            item.PolledRow = byIdentity.Count;
            byIdentity.Add(item.Identity, item);
            if (item.PolledRow == rows.Length) Array.Resize(ref rows, 2 * rows.Length);
            rows[item.PolledRow] = new Row { Item = item, Identity = item.Identity };
        }

        public void Remove(MirrorObject item)
        {
            byIdentity.Remove(item.Identity);
            ref Row last = ref rows[byIdentity.Count];
            last.Item.PolledRow = item.PolledRow;
            rows[item.PolledRow] = last;
            last = default;
        }

        /// <summary>Notes what the object's rules were read from, which later searches compare with.</summary>
        public void Note(MirrorObject item)
        {
            ref Row row = ref rows[item.PolledRow];
            (row.Owner, row.Visibility) = (item.Identity.connectionToClient, item.Identity.visibility);
            (row.HasOtherRules, row.IsUrgent) = (item.HasOtherRules, item.IsUrgent);
        }

        public void FindChanged(bool isTick, List<MirrorObject> into)
        {
            // The time goes to cache misses. A short loop that reads only Mirror's own object lets them overlap.
            Row[] all = rows;
            for (int i = 0, count = byIdentity.Count; i < count; i++)
            {
                ref Row row = ref all[i];
                if (!isTick && !row.IsUrgent) continue;
                NetworkIdentity identity = row.Identity;
                if (identity.visibility != row.Visibility || identity.connectionToClient != row.Owner || (row.HasOtherRules && row.Item.MayHaveChanged()))
                    into.Add(row.Item);
            }
        }

        private struct Row
        {
            public MirrorObject Item;
            public NetworkIdentity Identity;
            public NetworkConnectionToClient Owner;
            public Visibility Visibility;
            public bool HasOtherRules, IsUrgent;
        }
    }
}
