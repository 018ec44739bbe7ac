using System.Collections.Generic;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Something that observers can see. Under another entity in the hierarchy, it rides in that one and is seen with it.</summary>
    [AddComponentMenu("Nearcast/Entity"), DisallowMultipleComponent]
    public sealed class NearcastEntity : MonoBehaviour
    {
        internal static readonly HashSet<NearcastEntity> Enabled = new();

        [SerializeField, Tooltip("It never moves, so its position is not read again.")]
        private bool isStatic;

        [SerializeField, Min(0), Tooltip("From how far it is seen. 0 leaves that to the observer or the world.")]
        private float radius;

        [SerializeField, Tooltip("Near: by distance. Scope: from its whole scope. World: from every scope.")]
        private Reach reach;

        [SerializeField, Tooltip("The scene, match or instance that it is in.")]
        private ulong scope;

        [SerializeField, Tooltip("An observer must have one of these bits. 0 shows it only to its owner.")]
        private uint layers = 1;

        [SerializeField, Tooltip("An observer must have all of these bits.")]
        private uint requiredLayers;

        [SerializeField, Tooltip("An observer must be in this group, such as a phase or a guild. 0 is everybody's.")]
        private ulong group;

        [SerializeField, Tooltip("Sees it at any distance. If empty, that is the observer on this object.")]
        private NearcastObserver owner;

        private NearcastObserver listedOwner;

        /// <summary>Whether it never moves. Setting it, even to true again, has the position read once more.</summary>
        public bool IsStatic { get => isStatic; set => Change(ref isStatic, value); }

        /// <inheritdoc cref="EntityOptions.Radius"/>
        public float Radius { get => radius; set => Change(ref radius, value); }

        /// <inheritdoc cref="EntityOptions.Reach"/>
        public Reach Reach { get => reach; set => Change(ref reach, value); }

        /// <summary>The scene, match or instance that it is in. While it rides, its carrier's counts instead.</summary>
        public ulong Scope { get => scope; set => Change(ref scope, value); }

        /// <inheritdoc cref="EntityOptions.Layers"/>
        public uint Layers { get => layers; set => Change(ref layers, value); }

        /// <inheritdoc cref="EntityOptions.RequiredLayers"/>
        public uint RequiredLayers { get => requiredLayers; set => Change(ref requiredLayers, value); }

        /// <inheritdoc cref="EntityOptions.Group"/>
        public ulong Group { get => group; set => Change(ref group, value); }

        /// <summary>The observer that sees it at any distance. If null, that is the observer on this object.</summary>
        public NearcastObserver Owner { get => owner; set => Change(ref owner, value); }

        /// <summary>Its id in <see cref="NearcastWorld.World"/>, from the first tick after it is enabled. Otherwise 0.</summary>
        public ulong Id => NearcastWorld.ActiveScene?.EntityOf(this) ?? 0;

        /// <summary>The transform, kept because asking for it is a call into the engine.</summary>
        internal Transform Place { get; private set; }

        private void Change<T>(ref T field, T value)
        {
            field = value;
            Touch();
        }

        private void Touch()
        {
            if (!Enabled.Contains(this)) return;
            ListUnder(owner);
            NearcastWorld.ActiveScene?.Touch(this);
        }

        private void ListUnder(NearcastObserver observer)
        {
            if (listedOwner is not null) listedOwner.Owned.Remove(this);
            listedOwner = observer;
            if (observer is not null) observer.Owned.Add(this);
        }

        private void OnEnable()
        {
            Place = transform;
            Enabled.Add(this);
            Touch();
            NearcastWorld.ActiveScene?.TouchFamily(this);
        }

        private void OnDisable()
        {
            Enabled.Remove(this);
            ListUnder(null);
            NearcastWorld.ActiveScene?.Forget(this);
            NearcastWorld.ActiveScene?.TouchFamily(this);
        }

        private void OnTransformParentChanged() => Touch();

        private void OnValidate() => Touch();

        private void OnDrawGizmosSelected()
        {
            if (radius > 0) RadiusGizmo.Draw(transform.position, radius);
        }
    }
}
