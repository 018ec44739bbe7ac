using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Nearcast
{
    /// <summary>A server's objects and clients. It reads their rules, keeps the world in step, and notes what the framework may now show wrongly.</summary>
    internal sealed class TrackedScene
    {
        public readonly List<TrackedObject> Objects = new(), UnsettledObjects = new();

        /// <summary>Those that may be sent objects.</summary>
        public readonly List<TrackedClient> Clients = new();

        /// <summary>Null if it could not be made. Each client then sees only what it owns.</summary>
        public readonly NetworkWorld World;

        // A framework may compare its connections by an id, which it clears when they close.
        private readonly Dictionary<object, TrackedClient> byConnection = new(new ByReference());
        private readonly List<(TrackedObject Item, ObjectRules Rules)> chain = new();
        private readonly List<TrackedObject> scratch = new();
        private int objectsWithMembers;

        public TrackedScene(NetworkWorld world) => World = world;

        /// <summary>A scene, match, team or viewpoint has changed, which the frameworks act on within the frame.</summary>
        public bool IsTickWanted { get; set; }

        public TrackedClient Find(object connection) => connection != null && byConnection.TryGetValue(connection, out TrackedClient client) ? client : null;

        public void Add(TrackedObject item)
        {
            World?.Add(item);
            (item.Row, item.Rules) = (Objects.Count, default);
            Objects.Add(item);
            Read(item, isNew: true);
        }

        public void Remove(TrackedObject item)
        {
            if (!item.IsTracked) return;
            while (item.Riders?.Count > 0)
            {
                TrackedObject rider = item.Riders[item.Riders.Count - 1];
                ObjectRules rules = rider.Rules;
                rules.Carrier = null;
                if (rider.Transform == null) SetCarrier(rider, null);
                else Apply(rider, rules);
            }
            SetCarrier(item, null);
            SetOwner(item, null, isViewpoint: false);
            if (GivesMembership(item.Rules)) objectsWithMembers--;
            World?.Remove(item);
            TrackedObject last = Objects[Objects.Count - 1];
            Objects[last.Row = item.Row] = last;
            Objects.RemoveAt(Objects.Count - 1);
            item.Row = -1;
        }

        /// <summary>Reads the rules of an object and of all that carry it.</summary>
        public void Read(TrackedObject item, bool isNew = false)
        {
            if (!isNew && item.Carrier == null && !item.MayHaveChanged()) return;
            // The outermost goes first, or swapping a parent and its child would make a loop.
            for (TrackedObject next = item; next is { IsTracked: true } && chain.Count < Objects.Count;)
            {
                ObjectRules rules = default;
                next.Read(ref rules);
                if (rules.Carrier is { IsTracked: false }) rules.Carrier = null;
                chain.Add((next, rules));
                next = rules.Carrier;
            }
            try
            {
                for (int i = chain.Count - 1; i >= 0; i--)
                {
                    (TrackedObject next, ObjectRules rules) = chain[i];
                    if (isNew && i == 0) Apply(next, rules);
                    else if (!rules.Matches(next.Rules)) Change(next, rules);
                }
            }
            finally
            {
                chain.Clear();
            }
        }

        /// <summary>Reads an object's rules and its position.</summary>
        public void ReadLive(TrackedObject item)
        {
            if (item.Transform == null) return;
            Read(item);
            while (item.Carrier != null) item = item.Carrier;
            World?.SendPosition(item);
        }

        /// <summary>Reads where a client looks from, and if asked, all else that it owns.</summary>
        public void ReadLive(TrackedClient client, bool withMemberships)
        {
            for (int i = client.Viewpoints.Count - 1; i >= 0; i--) ReadLive(client.Viewpoints[Math.Min(i, client.Viewpoints.Count - 1)]);
            if (withMemberships && objectsWithMembers > 0 && client.Owned.Count > client.Viewpoints.Count)
            {
                foreach (TrackedObject item in client.Owned)
                    if (!item.Rules.IsViewpoint && item.Transform != null && (item.Carrier != null || item.MayHaveChanged())) scratch.Add(item);
                foreach (TrackedObject item in scratch) Read(item);
                scratch.Clear();
            }
            Describe(client);
        }

        /// <summary>Tells the world of a change in what a client owns.</summary>
        public void Describe(TrackedClient client)
        {
            if (!client.IsStale) return;
            client.IsStale = false;
            if (World != null && World.Describe(client)) IsTickWanted = true;
        }

        public TrackedClient Join(object connection)
        {
            TrackedClient client = Know(connection);
            if (client.IsReady) return client;
            client.IsReady = client.IsStale = client.IsUnsettled = true;
            Clients.Add(client);
            if (World == null) return client;
            client.Observer = World.AddClient(client);
            foreach (TrackedObject item in client.Owned) World.World.SetEntityOwner(item.Entity, client.Observer);
            return client;
        }

        public void Leave(TrackedClient client)
        {
            if (!client.IsReady) return;
            World?.RemoveClient(client);
            Clients.Remove(client);
            client.Sent.Clear();
            (client.IsReady, client.Observer, client.Budget, client.Link) = (false, 0, 0, default);
            ForgetIfIdle(client);
        }

        public void Unsettle(TrackedObject item)
        {
            if (!item.IsUnsettled) UnsettledObjects.Add(item);
            item.IsUnsettled = true;
        }

        private static bool GivesMembership(in ObjectRules rules) => rules.Scene != 0 || rules.Match != Guid.Empty || rules.Team != null;

        private void Change(TrackedObject item, in ObjectRules rules)
        {
            IsTickWanted |= rules.Scene != item.Rules.Scene || rules.Match != item.Rules.Match || rules.Team != item.Rules.Team;
            Apply(item, rules);
        }

        private void Apply(TrackedObject item, in ObjectRules rules)
        {
            objectsWithMembers += (GivesMembership(rules) ? 1 : 0) - (GivesMembership(item.Rules) ? 1 : 0);
            SetCarrier(item, rules.Carrier);
            SetOwner(item, rules.Owner == null ? null : Know(rules.Owner), rules.IsViewpoint);
            item.Rules = rules;
            item.OnRulesChanged();
            World?.Describe(item);
            Unsettle(item);
            // Its riders' owners may have come into another scope.
            if (item.Riders?.Count > 0)
                foreach (TrackedClient client in Clients) client.IsStale = true;
        }

        private static void SetCarrier(TrackedObject item, TrackedObject carrier)
        {
            if (item.Carrier == carrier) return;
            item.Carrier?.Riders.RemoveAt(item.Carrier.Riders.LastIndexOf(item));
            item.Carrier = carrier;
            if (carrier != null) (carrier.Riders ??= new List<TrackedObject>()).Add(item);
        }

        private void SetOwner(TrackedObject item, TrackedClient owner, bool isViewpoint)
        {
            TrackedClient former = item.Owner;
            if (former != null) former.IsStale = true;
            if (owner != null) owner.IsStale = true;
            if (former == owner && item.Rules.IsViewpoint == isViewpoint) return;
            if (item.Rules.IsViewpoint) former?.Viewpoints.Remove(item);
            former?.Owned.Remove(item);
            item.Owner = owner;
            owner?.Owned.Add(item);
            if (isViewpoint) owner?.Viewpoints.Add(item);
            if (former != null) ForgetIfIdle(former);
        }

        private TrackedClient Know(object connection)
        {
            if (!byConnection.TryGetValue(connection, out TrackedClient client)) byConnection.Add(connection, client = new TrackedClient(connection));
            return client;
        }

        private void ForgetIfIdle(TrackedClient client)
        {
            if (!client.IsReady && client.Owned.Count == 0) byConnection.Remove(client.Connection);
        }

        private sealed class ByReference : IEqualityComparer<object>
        {
            bool IEqualityComparer<object>.Equals(object left, object right) => left == right;

            public int GetHashCode(object connection) => RuntimeHelpers.GetHashCode(connection);
        }
    }
}
