using System.Collections.Generic;
using UnityEngine;

namespace Nearcast
{
    /// <summary>One spawned object. A framework's adapter derives from it, and only <see cref="TrackedScene"/> writes its fields.</summary>
    internal abstract class TrackedObject
    {
        public readonly Transform Transform;

        /// <summary>As they were last read.</summary>
        public ObjectRules Rules;

        public TrackedClient Owner;
        public TrackedObject Carrier;
        public List<TrackedObject> Riders;
        public ulong Entity, Scope, Team;

        /// <summary>Its place in the list of all objects, or -1 while it is not tracked.</summary>
        public int Row = -1;

        /// <summary>The framework may show it to others than the world's holders, so the two are compared after the next tick.</summary>
        public bool IsUnsettled;

        /// <summary>The round of questions that last named it.</summary>
        public long AskedIn;

        /// <summary>The position that was last sent on its own, which stands until the world's next batch.</summary>
        public (long Batch, Float3 Position) Sent;

        public SyncedTransform Synced;

        protected TrackedObject(Transform transform) => Transform = transform;

        public bool IsTracked => Row >= 0;

        /// <summary>Reads its rules from the framework, as they are now.  It must not call the adapter.</summary>
        public abstract void Read(ref ObjectRules rules);

        /// <summary>Follows each change of <see cref="Rules"/>, whatever call read them.</summary>
        public virtual void OnRulesChanged()
        {
        }

        /// <summary>False only if <see cref="Read"/> would give the same rules again. Each spawn asks it of many objects.</summary>
        public virtual bool MayHaveChanged()
        {
            ObjectRules rules = default;
            Read(ref rules);
            return !rules.Matches(Rules);
        }
    }
}
