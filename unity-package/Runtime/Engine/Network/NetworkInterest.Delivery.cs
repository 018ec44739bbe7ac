using System;
using System.Collections.Generic;
using UnityEngine;

namespace Nearcast
{
    // Brings what the framework shows into line with the world.
    internal abstract partial class NetworkInterest
    {
        private readonly List<(TrackedClient Client, TrackedObject Item)> toShow = new(), toCheck = new(), waiting = new();

        // Showing runs the game's own code, which may call back. So each call uses the end of this list, and then cuts that off.
        private readonly List<TrackedObject> stack = new();

        /// <summary>What a client already has must not wait for the budget, or it would get no transforms meanwhile.</summary>
        private void AdmitWaiting()
        {
            foreach ((TrackedClient client, TrackedObject item) in waiting)
                if (client.IsReady && item.IsTracked && IsIn(client, item)) World.SetOverride(client.Observer, item.Entity, OverrideRule.Always);
        }

        /// <summary>Before anything is delivered, since those overrides would outrank every rule.</summary>
        private void EndAdmitting()
        {
            foreach ((TrackedClient client, TrackedObject item) in waiting)
                if (client.IsReady && item.IsTracked) World.SetOverride(client.Observer, item.Entity, OverrideRule.None);
            waiting.Clear();
        }

        private void Deliver(TrackedClient client, TrackedObject item, bool isEnter)
        {
            if (waiting.Count > 0) EndAdmitting();
            if (isEnter && item.Synced != null && IsShown(client.Connection, item)) item.Synced.IsOutOfDate = true;
            // The game's code may have changed the answer since the tick began.
            if (item.IsUnsettled || client.IsUnsettled) isEnter = IsIn(client, item);
            Set(client, item, isEnter);
        }

        private void Settle()
        {
            EndAdmitting();
            // Lists first, since showing may unsettle more, which then waits for the next tick.
            foreach (TrackedObject item in scene.UnsettledObjects)
            {
                item.IsUnsettled = false;
                if (item.IsTracked) ListDifferences(item);
            }
            scene.UnsettledObjects.Clear();
            foreach (TrackedClient client in scene.Clients)
            {
                if (client.IsUnsettled) ListDifferences(client);
                client.IsUnsettled = false;
            }

            foreach ((TrackedClient client, TrackedObject item) in toCheck)
            {
                if (IsDisposed || !client.IsReady || !item.IsTracked) continue;
                Explanation answer = World?.Explain(client.Observer, item.Entity) ?? default;
                if (World == null ? item.Owner != client : !answer.IsIn) Set(client, item, false);
                else if (World != null && !answer.IsHeld)
                {
                    // It waits for the budget, and may yet go out of range with no leave.
                    scene.Unsettle(item);
                    waiting.Add((client, item));
                }
            }
            foreach ((TrackedClient client, TrackedObject item) in toShow)
                if (!IsDisposed && client.IsReady && item.IsTracked && IsIn(client, item)) Set(client, item, true);
            toCheck.Clear();
            toShow.Clear();
        }

        private void ListDifferences(TrackedObject item)
        {
            foreach (TrackedClient client in scene.Clients)
                if (IsShown(client.Connection, item)) toCheck.Add((client, item));
            if (World == null)
            {
                if (item.Owner != null) toShow.Add((item.Owner, item));
                return;
            }
            foreach (ulong observer in World.Holders(item.Entity))
                if (scene.World.ClientOf(observer) is TrackedClient client && !IsShown(client.Connection, item)) toShow.Add((client, item));
        }

        private void ListDifferences(TrackedClient client)
        {
            foreach (TrackedObject item in scene.Objects)
                if (IsShown(client.Connection, item)) toCheck.Add((client, item));
            foreach (TrackedObject item in client.Owned) toShow.Add((client, item));
            if (World == null) return;
            foreach (ulong entity in World.Held(client.Observer))
                if (scene.World.Find(entity) is TrackedObject item && !IsShown(client.Connection, item)) toShow.Add((client, item));
        }

        /// <summary>A client never has a rider without its carrier, whichever order the calls come in.</summary>
        private void Set(TrackedClient client, TrackedObject item, bool isShown)
        {
            if (IsShown(client.Connection, item) == isShown) return;
            int first = stack.Count;
            if (!isShown) PushWithRiders(item);
            else
                for (TrackedObject next = item; next != null; next = next.Carrier) stack.Add(next);

            for (int next = stack.Count - 1; next >= first && client.IsReady && !IsDisposed; next--)
            {
                TrackedObject member = stack[next];
                if (!member.IsTracked) continue;
                if (member != item)
                {
                    if (IsShown(client.Connection, member) == isShown) continue;
                    scene.Unsettle(member);
                }
                try
                {
                    if (isShown) Show(client.Connection, member);
                    else Hide(client.Connection, member);
                }
                catch (Exception problem)
                {
                    Debug.LogException(problem, member.Transform);
                }
            }
            Pop(first);
        }

        private void PushWithRiders(TrackedObject item)
        {
            stack.Add(item);
            for (int next = stack.Count - 1; next < stack.Count; next++)
                if (stack[next].Riders is List<TrackedObject> riders)
                    foreach (TrackedObject rider in riders) stack.Add(rider);
        }

        private void Pop(int first) => stack.RemoveRange(first, stack.Count - first);
    }
}
