using System;
using System.Collections.Generic;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Says the rules of networked objects in a world's terms: scenes and matches are scopes, and teams are groups.</summary>
    /// <remarks>Its objects are transforms, so that gathering positions reads nothing else.</remarks>
    internal sealed class NetworkWorld : WorldAdapter<Transform, TrackedClient>
    {
        private const uint EveryClient = 1, WithViewpoint = 2, NoEntity = 1u << 31;
        private const double Step = 1.0 / 64;
        private const float Edge = 16e6f;

        // Rounding moves the two ends of a distance by less than two steps between them.
        private const double StrictGap = 2 * Step;

        // Farther than a cell's corner neighbour in three dimensions, and nearer than the next but one.
        private const double CellsSeen = 1.9;

        private readonly Action<TrackedClient, TrackedObject, bool> deliver;
        private readonly DistanceRule distance;
        private readonly ScopeTable<(int Scene, Guid Match)> scopes = new();
        private readonly ScopeTable<string> teams = new();
        private readonly Dictionary<Transform, TrackedObject> objects = new();
        private readonly HashSet<ulong> seen = new();
        private readonly List<ulong> words = new();
        private readonly ulong[] oneId = new ulong[1];
        private readonly Float3[] onePosition = new Float3[1];
        private ObserverView[] views = new ObserverView[4];
        private ulong[] groups = new ulong[4];
        private long batch = 1;
        private bool hasReportedPosition;

        public NetworkWorld(WorldSettings settings, DistanceRule distance, Action<TrackedClient, TrackedObject, bool> deliver)
            : base(OptionsOf(settings, distance)) => (this.distance, this.deliver) = (distance, deliver);

        public void Add(TrackedObject item)
        {
            item.Entity = AddObject(item.Transform, new EntityOptions { Layers = 0 });
            objects.Add(item.Transform, item);
        }

        public void Remove(TrackedObject item)
        {
            scopes.Release(item.Scope);
            teams.Release(item.Team);
            objects.Remove(item.Transform);
            RemoveObject(item.Transform);
            item.Entity = item.Scope = item.Team = 0;
        }

        public TrackedObject Find(ulong entity) => ObjectOf(entity) is Transform transform ? objects[transform] : null;

        /// <summary>Sends an object's rules. One that the world refuses is logged, and hides the object.</summary>
        public void Describe(TrackedObject item)
        {
            ref ObjectRules rules = ref item.Rules;
            (ulong entity, ulong formerScope, ulong formerTeam) = (item.Entity, item.Scope, item.Team);
            item.Scope = scopes.Acquire((rules.Scene, rules.Match));
            item.Team = rules.Team == null ? 0 : teams.Acquire(rules.Team);
            scopes.Release(formerScope);
            teams.Release(formerTeam);

            World.SetCarrier(entity, 0);
            World.SetEntityScope(entity, item.Scope);
            World.SetEntityGroup(entity, rules.IsForAllTeams ? 0 : item.Team);
            World.SetEntityOwner(entity, item.Owner?.Observer ?? 0);
            item.Sent = default;
            SendPosition(item);
            SetPolled(entity, !rules.IsStatic && item.Carrier == null);
            if (item.Carrier != null) World.SetCarrier(entity, item.Carrier.Entity);
            try
            {
                if (distance.CellSize > 0 && rules.Reach == Reach.Near && rules.Radius != 0)
                    throw new ArgumentException("Spatial hashing knows only cells, so an object cannot have a radius of its own.");
                World.SetEntityReach(entity, rules.Reach);
                World.SetEntityRadius(entity, RadiusOf(rules.Radius, distance));
                World.SetEntityLayers(entity, rules.IsHidden ? 0 : rules.NeedsViewpoint ? WithViewpoint : EveryClient);
            }
            catch (ArgumentException problem)
            {
                World.SetEntityLayers(entity, 0);
                Debug.LogError($"'{item.Transform.name}' is hidden from all but its owner. {problem.Message}", item.Transform);
            }
        }

        /// <summary>Sends where a client looks from and what it is a member of, and returns whether that has changed.</summary>
        public bool Describe(TrackedClient client)
        {
            words.Clear();
            int viewCount = ListViews(client), groupCount = ListGroups(client);
            bool isSame = words.Count == client.Sent.Count;
            for (int i = 0; isSame && i < words.Count; i++) isSame = words[i] == client.Sent[i];
            if (isSame) return false;

            World.SetViews(client.Observer, views.AsSpan(0, viewCount));
            World.SetObserverGroups(client.Observer, groups.AsSpan(0, groupCount));
            World.SetObserverLayers(client.Observer, client.Viewpoints.Count > 0 ? EveryClient | WithViewpoint : EveryClient);
            client.Sent.Clear();
            foreach (ulong word in words) client.Sent.Add(word);
            return true;
        }

        public void SendPosition(TrackedObject item)
        {
            Float3 position = PositionOf(item.Transform);
            ref Float3 sent = ref item.Sent.Position;
            // Each spawn of a frame asks about every player.
            if (item.Sent.Batch == batch && position.X == sent.X && position.Y == sent.Y && position.Z == sent.Z) return;
            (oneId[0], onePosition[0], item.Sent) = (item.Entity, position, (batch, position));
            World.SetPositions(oneId, onePosition);
        }

        protected override Float3 PositionOf(Transform item)
        {
            Float3 position = item.position.ToFloat3();
            if (!IsInRange(position.X, position.Y, position.Z)) position = Outside(item);
            if (distance.CellSize > 0) Snap(ref position, distance.CellSize);
            return position;
        }

        protected override void ReadPositions(Transform[] items, Float3[] positions, int count)
        {
            batch++;
            for (int i = 0; i < count; i++)
            {
                // Field by field, since Mono copies a struct at every step of a conversion.
                Vector3 position = items[i].position;
                ref Float3 row = ref positions[i];
                row.X = position.x;
                row.Y = position.y;
                row.Z = position.z;
                if (!IsInRange(position.x, position.y, position.z)) row = Outside(items[i]);
            }
            float cellSize = distance.CellSize;
            if (cellSize > 0)
                for (int i = 0; i < count; i++) Snap(ref positions[i], cellSize);
        }

        protected override void Show(TrackedClient client, Transform item) => deliver(client, objects[item], true);

        protected override void Hide(TrackedClient client, Transform item, bool wasRemoved)
        {
            if (!wasRemoved) deliver(client, objects[item], false);
        }

        protected override void Report(Exception problem, Transform item) => Debug.LogException(problem, item);

        private static WorldOptions OptionsOf(WorldSettings settings, DistanceRule distance)
        {
            WorldOptions options = settings.ToOptions();
            options.Axes = distance.Axes ?? options.Axes;
            options.Radius = distance.CellSize > 0 ? CellsSeen * distance.CellSize : RadiusOf(options.Radius, distance);
            return options;
        }

        private static double RadiusOf(double radius, DistanceRule distance) =>
            Math.Min(Edge, distance.IsStrict && radius > Step ? Math.Max(Step, radius - StrictGap) : radius);

        private static bool IsInRange(float x, float y, float z) => x > -Edge && x < Edge && y > -Edge && y < Edge && z > -Edge && z < Edge;

        private static void Snap(ref Float3 position, float cellSize)
        {
            position.X = (float)Math.Round(position.X / cellSize) * cellSize;
            position.Y = (float)Math.Round(position.Y / cellSize) * cellSize;
            position.Z = (float)Math.Round(position.Z / cellSize) * cellSize;
        }

        /// <summary>A place of its own along the world's edge. Left where it was, an object that a pool parks at infinity would stay shown.</summary>
        private Float3 Outside(Transform item)
        {
            if (!hasReportedPosition) Debug.LogError($"'{item.name}' is at a position that is not finite or is beyond 16,000 km. Such objects are near nobody.", item);
            hasReportedPosition = true;
            return new Float3(((item.GetHashCode() & 4095) - 2048) * (Edge / 2048), Edge, Edge);
        }

        /// <summary>An observer's own scope is empty, so it looks into just those that its views do.</summary>
        private int ListViews(TrackedClient client)
        {
            seen.Clear();
            foreach (TrackedObject viewpoint in client.Viewpoints)
            {
                if (viewpoint.Carrier == null) seen.Add(viewpoint.Scope);
                AddView(ObserverView.FollowingAnywhere(viewpoint.Entity), viewpoint.Entity);
            }
            // A view that sees no layer makes the client a member of a scope, and shows it nothing by distance.
            // It follows nothing, since a view aboard would reveal a hidden carrier.
            foreach (TrackedObject item in client.Owned)
            {
                if (item.Rules.IsViewpoint) continue;
                TrackedObject root = item;
                while (root.Carrier != null) root = root.Carrier;
                if (seen.Add(root.Scope)) AddView(ObserverView.InScope(root.Scope, 0, 0, 0).WithLayers(NoEntity), ~root.Scope);
            }
            return words.Count;
        }

        private void AddView(ObserverView view, ulong word)
        {
            if (words.Count == World.MaxViews) return;
            Native.Buffers.Reserve(ref views, words.Count + 1);
            views[words.Count] = view;
            words.Add(word);
        }

        private int ListGroups(TrackedClient client)
        {
            seen.Clear();
            words.Add(0);
            foreach (TrackedObject item in client.Owned)
            {
                if (item.Team == 0 || seen.Count == World.MaxGroups || !seen.Add(item.Team)) continue;
                Native.Buffers.Reserve(ref groups, seen.Count);
                groups[seen.Count - 1] = item.Team;
                words.Add(item.Team);
            }
            return seen.Count;
        }
    }
}
