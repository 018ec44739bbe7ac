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

        [SerializeField, Tooltip("It sees what is near this object. Untick it for a team or a spectator, which sees only through views and sources.")]
        private bool looksFromHere = true;

        [SerializeField, Min(1f / 256), Tooltip("Multiplies every radius as seen from this object, an entity's own included. From 1/256 to 256.")]
        private float scale = 1;

        [SerializeField, Min(0), Tooltip("The farthest that it sees from this object, such as a player's draw distance. 0 is no limit.")]
        private float limit;

        [SerializeField, Tooltip("It holds only the nearest this many of the entities on the cap layers. 0 is no cap. Riders, and what it owns, do not count.")]
        private uint cap;

        [SerializeField, Tooltip("The layer bits that count against the cap.")]
        private uint capLayers = uint.MaxValue;

        [SerializeField, Tooltip("The groups that it is in, such as phases or guilds. Everyone is in group 0.")]
        private List<ulong> groups = new();

        [SerializeField, Tooltip("It also sees what these observers see, as far as its own groups and layers allow.")]
        private List<NearcastObserver> sources = new();

        /// <summary>How far it sees. 0 is the world's radius.</summary>
        public float Radius { get => radius; set => radius = value; }

        /// <summary>The scene, match or instance that it looks into, if this object is no entity.</summary>
        public ulong Scope { get => scope; set => scope = value; }

        /// <inheritdoc cref="ObserverOptions.Layers"/>
        public uint Layers { get => layers; set => layers = value; }

        /// <inheritdoc cref="ObserverOptions.Budget"/>
        public uint Budget { get => budget; set => budget = value; }

        /// <summary>Whether it sees what is near this object. A team or a spectator sees only through <see cref="NearcastView"/>s and <see cref="Sources"/>.</summary>
        public bool LooksFromHere { get => looksFromHere; set => looksFromHere = value; }

        /// <summary>Multiplies every radius as seen from this object, an entity's own included. From 1/256 to 256.</summary>
        public float Scale { get => scale; set => scale = value; }

        /// <summary>The farthest that it sees from this object, such as a player's draw distance. 0 is no limit.</summary>
        public float Limit { get => limit; set => limit = value; }

        /// <summary>It holds only the nearest this many of the roots that have one of <see cref="CapLayers"/>. 0 is no cap.</summary>
        public uint Cap { get => cap; set => cap = value; }

        /// <summary>The layers that count against <see cref="Cap"/>. The default is all.</summary>
        public uint CapLayers { get => capLayers; set => capLayers = value; }

        /// <summary>The groups that it is in. Everyone is in group 0, so that changes nothing.</summary>
        public List<ulong> Groups => groups;

        /// <summary>It also sees what these see, as far as its own groups and layers allow. Null and disabled ones give nothing.</summary>
        public List<NearcastObserver> Sources => sources;

        /// <summary>It has come to see an entity. Carriers come before their riders.</summary>
        public event Action<NearcastEntity> Entered;

        /// <summary>It no longer sees an entity, which may have been destroyed. Disabling the observer or the world raises nothing.</summary>
        public event Action<NearcastEntity> Left;

        /// <summary>Follows each <see cref="Left"/>, and says why. An entity that was destroyed or disabled is <see cref="InterestReason.Removed"/>.</summary>
        public event Action<NearcastEntity, InterestReason> LeftWithReason;

        /// <summary>Its id in <see cref="NearcastWorld.World"/>, from the first tick after it is enabled. Otherwise 0.</summary>
        public ulong Id => NearcastWorld.ActiveScene?.ObserverOf(this) ?? 0;

        internal HashSet<NearcastEntity> Owned { get; } = new();

        internal SentObserver Sent { get; set; }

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

        internal void Raise(NearcastEntity entity, InterestReason reason) => LeftWithReason?.Invoke(entity, reason);

        private void OnEnable() => Enabled.Add(this);

        private void OnDisable()
        {
            Enabled.Remove(this);
            NearcastWorld.ActiveScene?.RemoveClient(this);
        }

        private void OnDrawGizmosSelected()
        {
            if (looksFromHere) RadiusGizmo.Draw(transform.position, radius, scale, limit);
            var held = new List<NearcastEntity>();
            GetHeld(held);
            Gizmos.color = Color.cyan;
            foreach (NearcastEntity entity in held) Gizmos.DrawLine(transform.position, entity.transform.position);
        }
    }
}
