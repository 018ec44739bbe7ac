using System;
using System.Collections.Generic;
using Unity.Netcode;
using UnityEngine;
using Object = UnityEngine.Object;

namespace Nearcast
{
    /// <summary>A remote client's side of one session: it plays transforms, and clears away hidden in-scene objects. It needs no native library.</summary>
    internal sealed class NetcodeClient : IDisposable
    {
        private readonly NetworkManager manager;
        private readonly TransformChannel channel;
        private readonly HashSet<NetworkObject> undrawn = new();
        private readonly float spawnTimeout;

        public NetcodeClient(NetworkManager manager)
        {
            (this.manager, spawnTimeout) = (manager, manager.NetworkConfig.SpawnTimeout);
            channel = new TransformChannel(manager, (_, packet) => Receiver.Receive(packet));
            ParentRepairs.Listen(manager);
            NetcodeInternals.WatchSpawns(manager.SpawnManager, OnSpawnOrDespawn);
            manager.SceneManager.OnSynchronize += _ => OnLoading();
            manager.SceneManager.OnLoad += (_, _, _, _) => OnLoading();
            manager.SceneManager.OnSynchronizeComplete += _ => OnLoaded();
            manager.SceneManager.OnLoadComplete += (clientId, _, _) =>
            {
                if (clientId == manager.LocalClientId && manager.IsConnectedClient) OnLoaded();
            };
        }

        public TransformReceiver Receiver { get; } = new();

        public void Update()
        {
            ArraySegment<byte> answer = Receiver.Update();
            if (answer.Count > 0) channel.Send(NetworkManager.ServerClientId, answer);
        }

        public void Dispose()
        {
            manager.NetworkConfig.SpawnTimeout = spawnTimeout;
            foreach (NetworkObject target in undrawn) Renderers.Draw(target, true);
            undrawn.Clear();
        }

        /// <summary>A hide that comes during a load waits for its object, and Netcode would drop it if the load were slow.</summary>
        private void OnLoading() => manager.NetworkConfig.SpawnTimeout = Math.Max(spawnTimeout, manager.NetworkConfig.LoadSceneTimeOut);

        private void OnLoaded()
        {
            manager.NetworkConfig.SpawnTimeout = spawnTimeout;
            undrawn.RemoveWhere(target => target == null);
            foreach (NetworkObject target in Object.FindObjectsByType<NetworkObject>(FindObjectsSortMode.None))
                if (!target.IsSpawned && target.IsSceneObject != false && target.NetworkManager == manager) Undraw(target);
        }

        private void OnSpawnOrDespawn(NetworkObject target)
        {
            if (target.IsSpawned)
            {
                if (undrawn.Remove(target)) Renderers.Draw(target, true);
                return;
            }
            NetcodeInternals.ForgetOrphan(target);
            if (target.IsSceneObject != true || manager.ShutdownInProgress) return;
            // Without scene management each show makes a new copy, and no hide destroys the old.
            if (manager.NetworkConfig.EnableSceneManagement) Undraw(target);
            else Object.Destroy(target.gameObject);
        }

        private void Undraw(NetworkObject target)
        {
            if (undrawn.Add(target)) Renderers.Draw(target, false);
        }
    }
}
