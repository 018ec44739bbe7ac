using System.Collections.Generic;
using UnityEngine;

namespace Nearcast
{
    /// <summary>One more place that an observer looks from: a unit, a camera or a detector.</summary>
    /// <remarks>With a <see cref="NearcastEntity"/> on the same object it follows that, and sees nothing while that is disabled.</remarks>
    [AddComponentMenu("Nearcast/View")]
    public sealed class NearcastView : MonoBehaviour
    {
        internal static readonly HashSet<NearcastView> Enabled = new();

        [SerializeField, Tooltip("Who looks through it. If empty, that is the observer on this object.")]
        private NearcastObserver observer;

        [SerializeField, Min(0), Tooltip("How far it sees. 0 is the world's radius.")]
        private float radius;

        [SerializeField, Tooltip("It looks into the scope of this object's entity, or else the one below, and not into the observer's.")]
        private bool hasOwnScope;

        [SerializeField, Tooltip("The scope that it looks into, if it has its own and this object is no entity.")]
        private ulong scope;

        [SerializeField, Tooltip("The layer bits that it sees in place of the observer's, as a detector does. 0 is the observer's.")]
        private uint layers;

        [SerializeField, Min(1f / 256), Tooltip("Multiplies every radius, an entity's own included. From 1/256 to 256.")]
        private float scale = 1;

        [SerializeField, Min(0), Tooltip("The farthest that it sees, whatever an entity's own radius. 0 is no limit.")]
        private float limit;

        /// <summary>Who looks through it. If null, that is the observer on this object.</summary>
        public NearcastObserver Observer { get => observer; set => observer = value; }

        /// <summary>How far it sees. 0 is the world's radius.</summary>
        public float Radius { get => radius; set => radius = value; }

        /// <summary>Whether it looks into the scope of this object's entity, or else into <see cref="Scope"/>, and not into the observer's.</summary>
        public bool HasOwnScope { get => hasOwnScope; set => hasOwnScope = value; }

        /// <summary>The scope that it looks into, if it has its own and this object is no entity.</summary>
        public ulong Scope { get => scope; set => scope = value; }

        /// <summary>The layers that it sees in place of the observer's, as a detector does. 0 is the observer's.</summary>
        public uint Layers { get => layers; set => layers = value; }

        /// <summary>Multiplies every radius, an entity's own included. From 1/256 to 256.</summary>
        public float Scale { get => scale; set => scale = value; }

        /// <summary>The farthest that it sees, whatever an entity's own radius. 0 is no limit.</summary>
        public float Limit { get => limit; set => limit = value; }

        internal SentViews.Check LastCheck { get; } = new();

        /// <summary>What it asks for now, or null if its entity is not in the world.</summary>
        internal ObserverView? Describe(SceneAdapter scene)
        {
            ObserverView view;
            if (TryGetComponent(out NearcastEntity entity))
            {
                ulong body = scene.EntityOf(entity);
                if (body == 0) return null;
                view = hasOwnScope ? ObserverView.FollowingAnywhere(body, radius) : ObserverView.Following(body, radius);
            }
            else
            {
                Vector3 at = transform.position;
                view = hasOwnScope ? ObserverView.InScope(scope, at.x, at.y, at.z, radius) : ObserverView.At(at.x, at.y, at.z, radius);
            }
            return view.WithLayers(layers).WithScale(scale).WithLimit(limit);
        }

        private void OnEnable() => Enabled.Add(this);

        private void OnDisable() => Enabled.Remove(this);

        private void OnDrawGizmosSelected() => RadiusGizmo.Draw(transform.position, radius, scale, limit);
    }
}
