using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Mirror
{
    public static class NetworkServer
    {
        private static uint lastId;

        public static Dictionary<uint, NetworkIdentity> spawned { get; } = new();

        public static Dictionary<int, NetworkConnectionToClient> connections { get; } = new();

        public static InterestManagementBase aoi { get; set; }

        /// <summary>Not Mirror's: takes a client's message.</summary>
        public static Action<NetworkConnectionToClient, NetworkMessage> Handler { get; private set; }

        public static bool active { get; private set; }

        public static NetworkConnectionToClient localConnection => connections.GetValueOrDefault(0);

        public static void Listen()
        {
            active = true;
            aoi.ResetState();
        }

        public static void Shutdown()
        {
            connections.Clear();
            foreach (NetworkIdentity identity in spawned.Values.ToArray()) UnSpawn(identity.gameObject);
            spawned.Clear();
            (active, lastId) = (false, 0);
            if (aoi != null) aoi.ResetState();
        }

        public static void Spawn(GameObject obj, NetworkConnectionToClient ownerConnection = null)
        {
            NetworkIdentity identity = obj.GetComponent<NetworkIdentity>();
            (identity.netId, identity.connectionToClient) = (++lastId, ownerConnection);
            spawned.Add(identity.netId, identity);
            obj.GetComponent<NetworkBehaviour>()?.OnStartServer();
            aoi.OnSpawned(identity);
            if (identity.visibility != Visibility.ForceShown) aoi.Rebuild(identity, true);
            else connections.Values.Where(connection => connection.isReady).ToList().ForEach(connection => connection.Gain(identity));
        }

        /// <summary>The object keeps its id and owner, and Unity destroys it only when the frame ends.</summary>
        public static void Destroy(GameObject obj)
        {
            NetworkIdentity identity = obj.GetComponent<NetworkIdentity>();
            if (aoi != null) aoi.OnDestroyed(identity);
            spawned.Remove(identity.netId);
            identity.connectionToClient?.owned.Remove(identity);
            foreach (NetworkConnectionToClient connection in identity.observers.Values.ToArray()) connection.Lose(identity, "destroy");
        }

        public static void UnSpawn(GameObject obj)
        {
            Destroy(obj);
            NetworkIdentity identity = obj.GetComponent<NetworkIdentity>();
            (identity.netId, identity.connectionToClient) = (0, null);
        }

        public static void RebuildObservers(NetworkIdentity identity, bool initialize)
        {
            if (identity.visibility != Visibility.ForceShown) aoi.Rebuild(identity, initialize);
        }

        public static void ReplaceHandler<T>(Action<NetworkConnectionToClient, T> handler) where T : struct, NetworkMessage =>
            Handler = (connection, message) => handler(connection, (T)message);

        /// <summary>The client is asked about every object before its player is spawned.</summary>
        public static void AddPlayerForConnection(NetworkConnectionToClient conn, GameObject player)
        {
            conn.identity = player.GetComponent<NetworkIdentity>();
            conn.identity.connectionToClient = conn;
            SetClientReady(conn);
            if (conn.identity.netId == 0) Spawn(player, conn);
        }

        /// <summary>The old player is still the client's while it is asked about every object.</summary>
        public static void ReplacePlayerForConnection(NetworkConnectionToClient conn, GameObject player, bool isOldOneKept)
        {
            NetworkIdentity old = conn.identity;
            AddPlayerForConnection(conn, player);
            if (isOldOneKept) old.connectionToClient = null;
            else UnSpawn(old.gameObject);
        }

        /// <summary>No hook is called for a player that is kept.</summary>
        public static void RemovePlayerForConnection(NetworkConnectionToClient conn, bool isKept)
        {
            if (isKept) conn.identity.connectionToClient = null;
            else UnSpawn(conn.identity.gameObject);
            conn.identity = null;
        }

        public static void SetClientReady(NetworkConnectionToClient conn)
        {
            conn.isReady = true;
            if (conn.identity == null) return;
            conn.Messages.Add(("[", null));
            foreach (NetworkIdentity identity in spawned.Values)
            {
                bool isShown = identity.visibility == Visibility.Default ? aoi.OnCheckObserver(identity, conn) : identity.visibility == Visibility.ForceShown;
                if (isShown && !conn.observing.Contains(identity)) conn.Gain(identity);
            }
            conn.Messages.Add(("]", null));
        }

        /// <summary>No hook is called.</summary>
        public static void SetClientNotReady(NetworkConnectionToClient conn)
        {
            conn.isReady = false;
            foreach (NetworkIdentity identity in conn.observing.ToArray()) conn.Lose(identity, null);
        }
    }
}
