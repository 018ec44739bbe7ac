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
            foreach (NearcastEntity entity in touched) TryDescribe(entity);
            touched.Clear();

            SendObservers();
            Tick();
        }

        protected override Float3 PositionOf(NearcastEntity item) => item.Place.position.ToFloat3();

        protected override void Show(NearcastObserver client, NearcastEntity item) => Raise(client, item, isEnter: true);

        protected override void Hide(NearcastObserver client, NearcastEntity item, bool wasRemoved)
        {
            try { Raise(client, item, isEnter: false); }
            finally { Raise(client, item, LeaveReason); }
        }

        protected override void Report(Exception problem, NearcastEntity item) => Debug.LogException(problem, item);

        private void Raise(NearcastObserver observer, NearcastEntity entity, bool isEnter)
        {
            try { observer.Raise(entity, isEnter); }
            finally { host.Raise(observer, entity, isEnter); }
        }

        private void Raise(NearcastObserver observer, NearcastEntity entity, InterestReason reason)
        {
            try { observer.Raise(entity, reason); }
            finally { host.Raise(observer, entity, reason); }
        }

        /// <summary>One entity's bad value must not stop the others.</summary>
        private void TryDescribe(NearcastEntity entity)
        {
            try
            {
                Describe(entity);
            }
            catch (ArgumentException problem)
            {
                Debug.LogException(problem, entity);
            }
        }

        private void Join(NearcastObserver observer)
        {
            observer.Sent = new SentObserver(this, AddClient(observer));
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
            World.SetEntityRequiredLayers(id, entity.RequiredLayers);
            World.SetEntityGroup(id, entity.Group);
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

        private void SendObservers()
        {
            foreach (NearcastView view in NearcastView.Enabled)
            {
                NearcastObserver observer = view.Observer;
                if (observer == null) view.TryGetComponent(out observer);
                if (ObserverOf(observer) != 0) observer.Sent.Views.Include(view);
            }
            bool haveSourcesChanged = false;
            foreach (NearcastObserver observer in NearcastObserver.Enabled)
            {
                observer.Sent.Send(observer);
                haveSourcesChanged |= observer.Sent.Sources.EndChanged(observer);
            }
            // All old shares end before any new one begins, or swapping an observer and its source would make a loop.
            if (haveSourcesChanged)
                foreach (NearcastObserver observer in NearcastObserver.Enabled) observer.Sent.Sources.Begin(observer);
        }
    }
}
