using System;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Tells each <see cref="NearcastObserver"/> which <see cref="NearcastEntity"/> objects it sees. One serves all loaded scenes.</summary>
    [AddComponentMenu("Nearcast/World"), DisallowMultipleComponent]
    public sealed class NearcastWorld : MonoBehaviour
    {
        [SerializeField]
        private WorldSettings settings = new();

        private double nextTick;

        /// <summary>An observer has come to see an entity. Carriers come before their riders.</summary>
        public event Action<NearcastObserver, NearcastEntity> Entered;

        /// <summary>An observer no longer sees an entity, which may have been destroyed. Riders go before their carriers.</summary>
        public event Action<NearcastObserver, NearcastEntity> Left;

        /// <summary>Follows each <see cref="Left"/>, and says why. An entity that was destroyed or disabled is <see cref="InterestReason.Removed"/>.</summary>
        public event Action<NearcastObserver, NearcastEntity, InterestReason> LeftWithReason;

        /// <summary>The one that is enabled, or null.</summary>
        public static NearcastWorld Active { get; private set; }

        /// <summary>The settings. To apply a change, disable the component and enable it again.</summary>
        public WorldSettings Settings => settings;

        /// <summary>The world, for overrides, tiers and queries. Null while the component is disabled.</summary>
        public World World => Scene?.World;

        internal static SceneAdapter ActiveScene => Active is null ? null : Active.Scene;

        private SceneAdapter Scene { get; set; }

        /// <summary>Ticks now, without waiting for the interval.</summary>
        public void Tick() => Scene?.Update();

        internal void Raise(NearcastObserver observer, NearcastEntity entity, bool isEnter) => (isEnter ? Entered : Left)?.Invoke(observer, entity);

        internal void Raise(NearcastObserver observer, NearcastEntity entity, InterestReason reason) => LeftWithReason?.Invoke(observer, entity, reason);

        private void OnEnable()
        {
            if (Active is not null)
            {
                Debug.LogError($"'{Active.name}' is the Nearcast world already. Use scopes to keep scenes or matches apart.", this);
                enabled = false;
                return;
            }
            (Scene, nextTick) = (new SceneAdapter(this), 0);
            Active = this;
            foreach (NearcastEntity entity in NearcastEntity.Enabled) Scene.Touch(entity);
        }

        private void LateUpdate()
        {
            if (settings.IsTickDue(ref nextTick)) Tick();
        }

        private void OnDisable()
        {
            if (Scene == null) return;
            Scene.Dispose();
            (Scene, Active) = (null, null);
        }
    }
}
