using System.Collections.Generic;

namespace Nearcast
{
    /// <summary>A connection that may be sent objects, or that owns some.</summary>
    internal sealed class TrackedClient
    {
        public readonly object Connection;
        public readonly HashSet<TrackedObject> Owned = new();
        public readonly List<TrackedObject> Viewpoints = new();

        /// <summary>Its views and groups, as the world was last told them.</summary>
        public readonly List<ulong> Sent = new();

        public ulong Observer;

        /// <summary>Whether it may be sent objects.</summary>
        public bool IsReady;

        /// <summary>What it owns has changed since the world was last told.</summary>
        public bool IsStale;

        /// <summary>As <see cref="TrackedObject.IsUnsettled"/>.</summary>
        public bool IsUnsettled;

        public long ListedIn;
        public uint Budget;
        public TransformLink Link;

        public TrackedClient(object connection) => Connection = connection;
    }
}
