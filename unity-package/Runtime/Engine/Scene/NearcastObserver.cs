using System;
using System.Collections.Generic;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Sees entities. With a <see cref="NearcastEntity"/> on the same object, it owns that, and looks from its place and scope.</summary>
    [AddComponentMenu("Nearcast/Observer"), DisallowMultipleComponent]
    public sealed class NearcastObserver : MonoBehaviour
    {
        internal static readonly HashSet<NearcastObserver> Enabled = new();

        [SerializeField, Min(0), Tooltip("How far it sees. 0 is the world's radius.")]
        private float radius;

        [SerializeField, Tooltip("The scene, match or instance that it looks into, if this object is no entity.")]
        private ulong scope;

        [SerializeField, Tooltip("The layer bits that it can see. Entities are on layer 1 unless you change them.")]
        private uint layers = 1;

        [SerializeField, Tooltip("After how many entities a tick stops admitting arrivals, nearest first. 0 is no limit. What it owns does not count, and a carrier arrives whole.")]
        private uint budget;

        /// <summary>How far it sees. 0 is the world's radius.</summary>
        public float Radius { get => radius; set => radius = value; }

        /// <summary>The scene, match or instance that it looks into, if this object is no entity.</summary>
        public ulong Scope { get => scope; set => scope = value; }

        /// <inheritdoc cref="ObserverOptions.Layers"/>
        public uint Layers { get => layers; set => layers = value; }

        /// <inheritdoc cref="ObserverOptions.Budget"/>
        public uint Budget { get => budget; set => budget = value; }

        /// <summary>It has come to see an entity. Carriers come before their riders.</summary>
        public event Action<NearcastEntity> Entered;

        /// <summary>It no longer sees an entity, which may have been destroyed. Disabling the observer or the world raises nothing.</summary>
        public event Action<NearcastEntity> Left;

        /// <summary>Its id in <see cref="NearcastWorld.World"/>, from the first tick after it is enabled. Otherwise 0.</summary>
        public ulong Id => NearcastWorld.ActiveScene?.ObserverOf(this) ?? 0;

        internal HashSet<NearcastEntity> Owned { get; } = new();

        internal SceneAdapter.View? Sent { get; set; }

        /// <summary>Refills a list with the entities that it sees, in no promised order.</summary>
        public void GetHeld(List<NearcastEntity> into)
        {
            into.Clear();
            if (Id == 0) return;
            SceneAdapter scene = NearcastWorld.ActiveScene;
            foreach (ulong id in scene.World.Held(Id))
                if (scene.ObjectOf(id) is NearcastEntity entity) into.Add(entity);
        }

        /// <summary>Why it sees an entity or does not, in English.</summary>
        public string Explain(NearcastEntity entity) =>
            Id == 0 || entity == null || entity.Id == 0
                ? "The observer and the entity must both be enabled, in a world that has ticked since."
                : NearcastWorld.Active.World.ExplainText(Id, entity.Id);

        internal void Raise(NearcastEntity entity, bool isEnter) => (isEnter ? Entered : Left)?.Invoke(entity);

        private void OnEnable() => Enabled.Add(this);

        private void OnDisable()
        {
            Enabled.Remove(this);
            NearcastWorld.ActiveScene?.RemoveClient(this);
        }

        private void OnDrawGizmosSelected()
        {
            RadiusGizmo.Draw(transform.position, Radius);
            var held = new List<NearcastEntity>();
            GetHeld(held);
            Gizmos.color = Color.cyan;
            foreach (NearcastEntity entity in held) Gizmos.DrawLine(transform.position, entity.transform.position);
        }
    }
}
