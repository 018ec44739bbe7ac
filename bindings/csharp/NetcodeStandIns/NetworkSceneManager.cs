using System;
using System.Collections.Generic;
using System.Linq;

namespace Unity.Netcode
{
    public sealed class NetworkSceneManager
    {
        private readonly NetworkManager manager;
        private Action finishLoad;

        internal NetworkSceneManager(NetworkManager manager) => this.manager = manager;

        public event Action<ulong> OnSynchronize, OnSynchronizeComplete;

        public event Action<ulong, string, object, object> OnLoad;

        public event Action<ulong, string, object> OnLoadComplete;

        /// <summary>Not Netcode's: loads a scene with these objects on the server, spawns them in this order, and has the clients load it.</summary>
        public void LoadScene(params NetworkObject[] placed)
        {
            OnLoad?.Invoke(NetworkManager.ServerClientId, "", null, null);
            foreach (NetworkObject target in placed)
            {
                (target.IsSceneObject, target.m_CachedParent) = (true, target.transform.parent);
                manager.SpawnManager.SpawnLocally(target, NetworkManager.ServerClientId, isPlayer: false);
            }
            foreach (ulong clientId in manager.ConnectedClientsIds.Where(id => id != NetworkManager.ServerClientId))
                OrderLoad(clientId, placed, placed.Where(target => target.Observers.Contains(clientId)), isJoin: false);
        }

        /// <summary>Not Netcode's: a client's load ends when the test says so.</summary>
        public void FinishLoad()
        {
            finishLoad?.Invoke();
            finishLoad = null;
        }

        /// <summary>The first batch has each observed root with all that is nested in it, observed or not.</summary>
        internal void Synchronize(ulong clientId)
        {
            HashSet<NetworkObject> all = manager.SpawnManager.SpawnedObjectsList;
            IEnumerable<NetworkObject> batch = all.Where(target => target.Observers.Contains(clientId))
                .SelectMany(target => target.transform.parent == null ? target.Family<NetworkObject>() : new List<NetworkObject> { target }).Distinct();
            OrderLoad(clientId, all.Where(target => target.IsSceneObject == true), batch, isJoin: true);
            OnSynchronize?.Invoke(clientId);
        }

        private void OrderLoad(ulong clientId, IEnumerable<NetworkObject> placed, IEnumerable<NetworkObject> batch, bool isJoin)
        {
            string[] names = placed.Select(target => target.name).ToArray();
            Action<NetworkManager>[] spawns = batch.Select(target => manager.SpawnManager.WriteSpawn(target, clientId)).ToArray();
            manager.Send(clientId, null, client =>
            {
                client.SceneManager.OnLoad?.Invoke(clientId, "", null, null);
                client.SceneManager.finishLoad = () =>
                {
                    foreach (string name in names) client.SpawnManager.Placed[name] = client.MakeObject(name);
                    foreach (Action<NetworkManager> spawn in spawns) spawn(client);
                    client.IsConnectedClient = true;
                    client.SceneManager.Complete(clientId, isJoin);
                    client.Send(NetworkManager.ServerClientId, null, server => server.SceneManager.Complete(clientId, isJoin));
                };
            });
        }

        private void Complete(ulong clientId, bool isJoin)
        {
            OnLoadComplete?.Invoke(clientId, "", null);
            if (!isJoin) return;
            OnSynchronizeComplete?.Invoke(clientId);
            manager.RaiseConnected(clientId);
        }
    }
}
