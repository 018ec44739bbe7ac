using System;
using UnityEngine;

namespace Nearcast
{
    /// <summary>What the world was last told about an observer, so that one at rest costs few calls and a bad value is logged once.</summary>
    internal sealed class SentObserver
    {
        private readonly SceneAdapter scene;
        private readonly ulong id;
        private readonly SentList<ulong> groups = new();
        private (ulong Scope, uint Layers, uint Budget, uint Cap, uint CapLayers)? rules;

        public SentObserver(SceneAdapter scene, ulong id) =>
            (this.scene, this.id, Views, Sources) = (scene, id, new SentViews(scene, id), new SentSources(scene, id));

        public SentViews Views { get; }

        public SentSources Sources { get; }

        /// <summary>Sends all that has changed, but for the sources.</summary>
        public void Send(NearcastObserver observer)
        {
            ulong body = observer.TryGetComponent(out NearcastEntity entity) ? scene.EntityOf(entity) : 0;
            SendRules(observer, body != 0 && scene.World.TryGetEntity(body, out EntityInfo info) ? info.Options.Scope : observer.Scope);
            SendGroups(observer);
            Views.Send(observer, observer.LooksFromHere ? OwnView(observer, body) : null);
        }

        private static ObserverView OwnView(NearcastObserver observer, ulong body)
        {
            Vector3 at = body == 0 ? observer.transform.position : default;
            ObserverView view = body != 0 ? ObserverView.Following(body, observer.Radius) : ObserverView.At(at.x, at.y, at.z, observer.Radius);
            return view.WithScale(observer.Scale).WithLimit(observer.Limit);
        }

        private void SendRules(NearcastObserver observer, ulong scope)
        {
            var wanted = (scope, observer.Layers, observer.Budget, observer.Cap, observer.CapLayers);
            if (rules == wanted) return;
            rules = wanted;
            scene.World.SetObserverScope(id, scope);
            scene.World.SetObserverLayers(id, observer.Layers);
            scene.World.SetObserverBudget(id, observer.Budget);
            scene.World.SetObserverCap(id, observer.Cap, observer.CapLayers);
        }

        private void SendGroups(NearcastObserver observer)
        {
            groups.Restart();
            // The inspector starts a new row at 0.
            foreach (ulong group in observer.Groups)
                if (group != 0) groups.Add(group);
            if (!groups.HasChanged) return;
            try
            {
                scene.World.SetObserverGroups(id, groups.Items);
            }
            catch (ArgumentException problem)
            {
                // It may have left one of its former groups.
                scene.World.SetObserverGroups(id, default);
                Debug.LogException(problem, observer);
            }
        }
    }
}
