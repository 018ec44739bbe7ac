using System;
using System.Collections.Generic;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Keeps a world in step with the scene's components. Their changes wait for the next tick, so the order of enabling never matters.</summary>
    internal sealed class SceneAdapter : WorldAdapter<NearcastEntity, NearcastObserver>
    {
        private readonly NearcastWorld host;
        private readonly HashSet<NearcastEntity> touched = new();
        private readonly List<NearcastEntity> family = new();

        public SceneAdapter(NearcastWorld host) : base(host.Settings.ToOptions()) => this.host = host;

        /// <summary>Has an entity read again before the next tick.</summary>
        public void Touch(NearcastEntity entity)
        {
            if (NearcastEntity.Enabled.Contains(entity)) touched.Add(entity);
        }

        public void Forget(NearcastEntity entity)
        {
            touched.Remove(entity);
            RemoveObject(entity);
        }

        /// <summary>The same, for an entity and all under it, whose carriers may have changed.</summary>
        public void TouchFamily(NearcastEntity head)
        {
            head.GetComponentsInChildren(family);
            foreach (NearcastEntity entity in family) Touch(entity);
            family.Clear();
        }

        public void Update()
        {
            foreach (NearcastObserver observer in NearcastObserver.Enabled)
                if (ObserverOf(observer) == 0) Join(observer);

            // All get off before any gets on, or swapping a parent and its child would make a loop.
            foreach (NearcastEntity entity in touched) Place(entity);
            foreach (NearcastEntity entity in touched) Try(entity, (scene, entity) => scene.Describe(entity));
            touched.Clear();

            foreach (NearcastObserver observer in NearcastObserver.Enabled) Try(observer, (scene, observer) => scene.Aim(observer));
            Tick();
        }

        protected override Float3 PositionOf(NearcastEntity item) => item.Place.position.ToFloat3();

        protected override void Show(NearcastObserver client, NearcastEntity item) => Raise(client, item, isEnter: true);

        protected override void Hide(NearcastObserver client, NearcastEntity item, bool wasRemoved) => Raise(client, item, isEnter: false);

        protected override void Report(Exception problem, NearcastEntity item) => Debug.LogException(problem, item);

        private void Raise(NearcastObserver observer, NearcastEntity entity, bool isEnter)
        {
            try { observer.Raise(entity, isEnter); }
            finally { host.Raise(observer, entity, isEnter); }
        }

        /// <summary>One component's bad value must not stop the others.</summary>
        private void Try<T>(T component, Action<SceneAdapter, T> step) where T : Component
        {
            try
            {
                step(this, component);
            }
            catch (ArgumentException problem)
            {
                Debug.LogException(problem, component);
            }
        }

        private void Join(NearcastObserver observer)
        {
            AddClient(observer);
            observer.Sent = null;
            foreach (NearcastEntity entity in observer.Owned) Touch(entity);
            if (observer.TryGetComponent(out NearcastEntity body)) Touch(body);
        }

        private void Place(NearcastEntity entity)
        {
            if (EntityOf(entity) == 0) AddObject(entity);
            else World.SetCarrier(EntityOf(entity), 0);
        }

        private void Describe(NearcastEntity entity)
        {
            ulong id = EntityOf(entity), carrier = CarrierOf(entity);
            World.SetEntityScope(id, entity.Scope);
            World.SetEntityLayers(id, entity.Layers);
            World.SetEntityReach(id, entity.Reach);
            NearcastObserver owner = entity.Owner;
            if (owner == null) entity.TryGetComponent(out owner);
            World.SetEntityOwner(id, ObserverOf(owner));
            World.SetCarrier(id, carrier);
            // A bad position must not leave it with a wider radius than its own.
            try { SetMoving(entity, !entity.IsStatic && carrier == 0); }
            finally { World.SetEntityRadius(id, entity.Radius); }
        }

        private ulong CarrierOf(NearcastEntity entity)
        {
            for (Transform above = entity.Place.parent; above != null; above = above.parent)
                if (above.TryGetComponent(out NearcastEntity carrier) && EntityOf(carrier) != 0) return EntityOf(carrier);
            return 0;
        }

        private void Aim(NearcastObserver observer)
        {
            ulong body = observer.TryGetComponent(out NearcastEntity entity) ? EntityOf(entity) : 0;
            ulong scope = body != 0 && World.TryGetEntity(body, out EntityInfo info) ? info.Options.Scope : observer.Scope;
            Vector3 point = body == 0 ? observer.transform.position : default;
            var view = new View(body, point, scope, observer);
            if (observer.Sent is View sent && sent.IsSameAs(view)) return;

            observer.Sent = view;
            ulong id = ObserverOf(observer);
            World.SetObserverScope(id, scope);
            World.SetObserverLayers(id, observer.Layers);
            World.SetObserverBudget(id, observer.Budget);
            World.SetFocus(id, body != 0 ? Focus.Following(body, observer.Radius) : Focus.At(point.x, point.y, point.z, observer.Radius));
        }

        /// <summary>What the world was last told about an observer. Telling it again would wake an observer at rest.</summary>
        internal readonly struct View
        {
            private readonly (ulong Body, ulong Scope, uint Layers, uint Budget) rules;
            private readonly (float X, float Y, float Z, float Radius) focus;

            public View(ulong body, Vector3 point, ulong scope, NearcastObserver observer)
            {
                rules = (body, scope, observer.Layers, observer.Budget);
                focus = (point.x, point.y, point.z, observer.Radius);
            }

            public bool IsSameAs(in View other) => rules.Equals(other.rules) && focus.Equals(other.focus);
        }
    }
}
