using System;
using System.Collections.Generic;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Decides what a networking framework's server shows to each client. An adapter derives from it, and only translates.</summary>
    /// <remarks>
    /// Ticks do the bulk. Between them, <see cref="Sees"/> and <see cref="Refresh"/> answer at once from live positions and rules. The world
    /// does not hold those answers, so the objects and clients that they name are compared with it after the next tick.
    /// </remarks>
    internal abstract partial class NetworkInterest : IDisposable
    {
        private readonly WorldSettings settings;
        private readonly TrackedScene scene;
        private readonly List<object> listed = new();
        private TrackedClient lastAsker;
        private long listing, round;
        private double nextTick;
        private bool isTicking;

        /// <summary>If the world cannot be made, or there is a <paramref name="problem"/>, it logs one error and shows each client only what it owns.</summary>
        protected NetworkInterest(Component host, WorldSettings settings, TransformSettings transforms, DistanceRule distance, string problem = null)
        {
            (Host, this.settings) = (host, settings);
            NetworkWorld world = null;
            try
            {
                problem ??= settings.Problem ?? transforms.Problem;
                if (problem == null) world = new NetworkWorld(settings, distance, Deliver);
            }
            catch (Exception cause) when (cause is DllNotFoundException or ArgumentException)
            {
                problem = cause.Message;
            }
            if (world == null) Debug.LogError($"Nearcast shows each client only what it owns. {problem}", host);
            (Problem, scene) = (problem, new TrackedScene(world));
            if (world != null) Transforms = new TransformSender(this, scene, transforms);
            Running.Add(this);
        }

        /// <summary>Every server in the process, for the editor's window.</summary>
        public static List<NetworkInterest> Running { get; } = new();

        public Component Host { get; }

        /// <summary>Why there is no world, or null.</summary>
        public string Problem { get; }

        /// <summary>Null if there is a <see cref="Problem"/>.</summary>
        public World World => scene.World?.World;

        /// <summary>Null if there is a <see cref="Problem"/>.</summary>
        public TransformSender Transforms { get; }

        /// <summary>How many objects may arrive at a client in one tick. 0 is no limit.</summary>
        public uint Budget { get; set; }

        public IReadOnlyList<TrackedObject> Objects => scene.Objects;

        public IReadOnlyList<TrackedClient> Clients => scene.Clients;

        public bool IsDisposed { get; private set; }

        public ulong ObserverOf(object connection) => scene.Find(connection)?.Observer ?? 0;

        /// <summary>Adds an object and reads it, or reads it again. Nothing is shown or hidden before the next tick or <see cref="Refresh"/>.</summary>
        public void Track(TrackedObject item)
        {
            if (IsDisposed) return;
            if (item.IsTracked) scene.Read(item);
            else scene.Add(item);
            lastAsker = null;
        }

        /// <summary>Removes an object. Nothing is hidden, since the framework tells its observers.</summary>
        public virtual void Forget(TrackedObject item)
        {
            if (IsDisposed) return;
            Transforms?.Remove(item);
            scene.Remove(item);
        }

        /// <summary>Drops a client now, for a framework that may use its connection again before the next listing.</summary>
        public void ForgetClient(object connection)
        {
            if (!IsDisposed && scene.Find(connection) is TrackedClient client) scene.Leave(client);
        }

        /// <summary>Has all that a client is shown compared with the world after the next tick, since the framework has changed it.</summary>
        public void Unsettle(object connection)
        {
            if (scene.Find(connection) is TrackedClient client) client.IsUnsettled = true;
        }

        /// <summary>The same, for all that an object is shown to.</summary>
        public void Unsettle(TrackedObject item) => scene.Unsettle(item);

        /// <summary>Whether a client should see an object right now, for a framework that asks and then acts. The client counts as ready.</summary>
        /// <param name="connection">Who asks.</param>
        /// <param name="item">An object that is not tracked is not seen.</param>
        /// <param name="isJoining">The framework is about to ask about every object, so all are read at the first question.
        /// With a budget, what is seen by distance then waits for the ticks.</param>
        public bool Sees(object connection, TrackedObject item, bool isJoining = false)
        {
            if (IsDisposed || item is not { IsTracked: true }) return false;
            TrackedClient client = scene.Join(connection);
            // What a client owns is read once for a run of questions about different objects.
            bool isNewRound = client != lastAsker || item.AskedIn == round;
            item.AskedIn = isNewRound ? ++round : round;
            if (!isJoining) scene.ReadLive(item);
            else if (isNewRound) ReadAll();
            if (!isJoining || isNewRound) scene.ReadLive(client, isNewRound);
            if (isJoining || !isNewRound) client.IsUnsettled = true;
            else scene.Unsettle(item);
            lastAsker = client;
            if (!isJoining || Budget == 0 || World == null) return IsIn(client, item);

            Explanation answer = World.Explain(client.Observer, item.Entity);
            return answer.IsIn && (answer.IsHeld || answer.Reason == InterestReason.Claimed);
        }

        /// <summary>Shows and hides an object right now, with its carriers and riders, whatever the budget.</summary>
        public void Refresh(TrackedObject item)
        {
            Track(item);
            if (IsDisposed) return;
            scene.ReadLive(item);
            scene.Unsettle(item);
            SyncClients();
            foreach (TrackedClient client in scene.Clients) scene.ReadLive(client, withMemberships: true);

            int first = stack.Count;
            PushWithRiders(item);
            for (int next = first, end = stack.Count; next < end; next++)
            {
                TrackedObject member = stack[next];
                scene.Unsettle(member);
                for (int i = 0; i < scene.Clients.Count && member.IsTracked && !IsDisposed; i++) Set(scene.Clients[i], member, IsIn(scene.Clients[i], member));
            }
            Pop(first);
            if (!IsDisposed) Flush();
        }

        /// <summary>Call it once a frame. It ticks when the interval is over, or a scene, match, team or viewpoint has changed.</summary>
        public void Update()
        {
            if (IsDisposed || isTicking) return;
            if (settings.IsTickDue(ref nextTick) || HasUrgentChange()) Tick();
        }

        public void Tick()
        {
            if (IsDisposed) return;
            if (isTicking) throw new InvalidOperationException("A tick cannot start while another is being delivered.");
            isTicking = true;
            try
            {
                Prepare();
                AdmitWaiting();
                scene.World?.Tick();
                if (!IsDisposed) Settle();
                if (!IsDisposed) Flush();
                if (!IsDisposed) Transforms?.Send();
            }
            catch (Exception) when (HasDestroyedObjects())
            {
                // The framework did not say so. Nothing has been delivered, since positions are read first.
                EndAdmitting();
                ForgetDestroyedObjects();
                scene.IsTickWanted = true;
            }
            finally
            {
                isTicking = false;
            }
        }

        /// <summary>Frees the world. Nothing is hidden.</summary>
        public void Dispose()
        {
            IsDisposed = true;
            scene.World?.Dispose();
            Running.Remove(this);
        }

        /// <summary>Whether the framework has the object on that client.</summary>
        public abstract bool IsShown(object connection, TrackedObject item);

        /// <summary>Sends one packet of transforms, unreliably. The bytes are valid only during the call.</summary>
        public abstract void SendTransforms(object connection, ArraySegment<byte> packet);

        /// <summary>Whether a client runs in the server's process, and so needs no transforms.</summary>
        public abstract bool IsLocal(object connection);

        /// <summary>Adds each connection that may be sent objects now. One that is left out is dropped, and nothing is hidden from it.</summary>
        protected abstract void ListClients(List<object> connections);

        /// <summary>Called only if the object is not shown, and after its carriers.</summary>
        protected abstract void Show(object connection, TrackedObject item);

        /// <summary>Called only if the object is shown, and after its riders.</summary>
        protected abstract void Hide(object connection, TrackedObject item);

        /// <summary>Follows a run of shows and hides, for a framework that takes them in batches.</summary>
        protected virtual void Flush()
        {
        }

        /// <summary>Calls <see cref="Track"/> for objects whose rules have changed with no event. On a frame with no tick, only urgent rules need a look.</summary>
        protected virtual void Poll(bool isTick)
        {
        }

        /// <summary>A connection is no longer listed.</summary>
        protected virtual void OnDropped(object connection)
        {
        }

        protected void SyncClients()
        {
            listing++;
            ListClients(listed);
            foreach (object connection in listed) scene.Join(connection).ListedIn = listing;
            listed.Clear();
            for (int i = scene.Clients.Count - 1; i >= 0; i--)
            {
                TrackedClient client = scene.Clients[i];
                if (client.ListedIn == listing) continue;
                scene.Leave(client);
                OnDropped(client.Connection);
            }
        }

        private bool IsIn(TrackedClient client, TrackedObject item) => World?.Explain(client.Observer, item.Entity).IsIn ?? item.Owner == client;

        private bool HasUrgentChange()
        {
            try
            {
                SyncClients();
                Poll(isTick: false);
            }
            catch (Exception) when (HasDestroyedObjects())
            {
                ForgetDestroyedObjects();
            }
            foreach (TrackedClient client in scene.Clients) scene.Describe(client);
            lastAsker = null;
            return scene.IsTickWanted;
        }

        private bool HasDestroyedObjects() => scene.Objects.Exists(item => item.Transform == null);

        private void ForgetDestroyedObjects()
        {
            for (int i = scene.Objects.Count - 1; i >= 0; i--)
                if (scene.Objects[i].Transform == null) Forget(scene.Objects[i]);
        }

        private void ReadAll()
        {
            try
            {
                Poll(isTick: true);
                scene.World?.SendPositions();
            }
            catch (Exception) when (HasDestroyedObjects())
            {
                ForgetDestroyedObjects();
                Poll(isTick: true);
                scene.World?.SendPositions();
            }
        }

        private void Prepare()
        {
            SyncClients();
            Poll(isTick: true);
            foreach (TrackedClient client in scene.Clients)
            {
                scene.Describe(client);
                if (client.Budget != Budget) World?.SetObserverBudget(client.Observer, client.Budget = Budget);
            }
            (scene.IsTickWanted, lastAsker) = (false, null);
            Transforms?.Prepare();
        }
    }
}
