using System;
using System.Collections.Generic;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Keeps one observer's views in step with its components.</summary>
    /// <remarks>The world refuses a whole list for one bad view, so each that has changed is first tried alone.</remarks>
    internal sealed class SentViews
    {
        private readonly SceneAdapter scene;
        private readonly ulong id;
        private readonly List<NearcastView> components = new();
        private readonly SentList<ObserverView> views = new();
        private readonly Check ownCheck = new();
        private ObserverView? lastGoodOwn;
        private bool wasReplaced;

        public SentViews(SceneAdapter scene, ulong id) => (this.scene, this.id) = (scene, id);

        /// <summary>Counts a component in, for the next <see cref="Send"/> only.</summary>
        public void Include(NearcastView component) => components.Add(component);

        public void Send(NearcastObserver observer, ObserverView? own)
        {
            views.Restart();
            // Like an entity, an observer with a bad position stays where it was.
            if (own is not ObserverView wanted || IsGood(wanted, ownCheck, observer)) lastGoodOwn = own;
            if (lastGoodOwn is ObserverView good) views.Add(good);
            foreach (NearcastView component in components)
                if (component.Describe(scene) is ObserverView view && IsGood(view, component.LastCheck, component)) views.Add(view);
            components.Clear();
            if (!wasReplaced && !views.HasChanged) return;

            wasReplaced = false;
            try
            {
                scene.World.SetViews(id, views.Items);
            }
            catch (ArgumentException problem)
            {
                // The former list may look where the observer no longer should.
                scene.World.SetViews(id, default);
                Debug.LogException(problem, observer);
            }
        }

        private bool IsGood(in ObserverView view, Check check, Component component)
        {
            check.View.Restart();
            check.View.Add(view);
            if (!check.View.HasChanged) return check.IsGood;
            try
            {
                scene.World.SetView(id, view);
                check.IsGood = wasReplaced = true;
            }
            catch (ArgumentException problem)
            {
                check.IsGood = false;
                Debug.LogException(problem, component);
            }
            return check.IsGood;
        }

        /// <summary>The view that a component last asked for, and whether the world took it.</summary>
        internal sealed class Check
        {
            public readonly SentList<ObserverView> View = new();
            public bool IsGood;
        }
    }
}
