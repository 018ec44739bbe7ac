using System;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Keeps one observer's shares in step with its <see cref="NearcastObserver.Sources"/>.</summary>
    internal sealed class SentSources
    {
        private readonly SceneAdapter scene;
        private readonly ulong id;
        private readonly SentList<ulong> sources = new();
        private bool hasChanged, wasRefused;

        public SentSources(SceneAdapter scene, ulong id) => (this.scene, this.id) = (scene, id);

        /// <summary>Ends its shares if the list has changed, and returns whether it has.</summary>
        public bool EndChanged(NearcastObserver observer)
        {
            sources.Restart();
            foreach (NearcastObserver source in observer.Sources)
                if (scene.ObserverOf(source) is ulong sourceId and not 0) sources.Add(sourceId);
            hasChanged = sources.HasChanged;
            if (!hasChanged) return false;
            foreach (ulong source in sources.Former)
                if (scene.World.TryGetObserver(source, out _)) scene.World.Unshare(id, source);
            return true;
        }

        /// <summary>Begins the new shares, and tries refused ones again, since another observer may have opened the loop.</summary>
        public void Begin(NearcastObserver observer)
        {
            if (!hasChanged && !wasRefused) return;
            wasRefused = false;
            foreach (ulong source in sources.Items)
            {
                try
                {
                    scene.World.Share(id, source);
                }
                catch (Exception problem) when (NearcastLibrary.StatusOf(problem) is NearcastStatus.Cycle or NearcastStatus.Limit)
                {
                    if (hasChanged && !wasRefused) Debug.LogException(problem, observer);
                    wasRefused = true;
                }
            }
        }
    }
}
