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
            (active, lastId) = (false, 0);
            if (aoi != null) aoi.ResetState();
        }

        public static void Spawn(GameObject obj, NetworkConnectionToClient ownerConnection = null)
        {
            NetworkIdentity identity = obj.GetComponent<NetworkIdentity>();
            (identity.netId, identity.connectionToClient) = (++lastId, ownerConnection);
            ownerConnection?.owned.Add(identity);
            spawned.Add(identity.netId, identity);
            aoi.OnSpawned(identity);
            if (identity.visibility != Visibility.ForceShown) aoi.Rebuild(identity, true);
            else connections.Values.Where(connection => connection.isReady).ToList().ForEach(connection => connection.Gain(identity));
        }

        public static void UnSpawn(GameObject obj)
        {
            NetworkIdentity identity = obj.GetComponent<NetworkIdentity>();
            if (aoi != null) aoi.OnDestroyed(identity);
            spawned.Remove(identity.netId);
            identity.connectionToClient?.owned.Remove(identity);
            foreach (NetworkConnectionToClient connection in identity.observers.Values.ToArray()) connection.Lose(identity, "destroy");
        }

        /// <summary>The client is asked about every object before its player is spawned.</summary>
        public static void AddPlayerForConnection(NetworkConnectionToClient conn, GameObject player)
        {
            conn.identity = player.GetComponent<NetworkIdentity>();
            SetClientReady(conn);
            Spawn(player, conn);
        }

        public static void SetClientReady(NetworkConnectionToClient conn)
        {
            conn.isReady = true;
            if (conn.identity == null) return;
            foreach (NetworkIdentity identity in spawned.Values)
            {
                bool isShown = identity.visibility == Visibility.Default ? aoi.OnCheckObserver(identity, conn) : identity.visibility == Visibility.ForceShown;
                if (isShown && !conn.observing.Contains(identity)) conn.Gain(identity);
            }
        }

        /// <summary>No hook is called.</summary>
        public static void SetClientNotReady(NetworkConnectionToClient conn)
        {
            conn.isReady = false;
            foreach (NetworkIdentity identity in conn.observing.ToArray()) conn.Lose(identity, null);
        }
    }
}
