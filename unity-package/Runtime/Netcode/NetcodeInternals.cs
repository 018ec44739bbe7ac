using System;
using System.Collections.Generic;
using System.Reflection;
using Unity.Netcode;
using UnityEngine;

namespace Nearcast
{
    /// <summary>The few things for which Netcode has no public call.</summary>
    internal static class NetcodeInternals
    {
        private const BindingFlags AnyField = BindingFlags.Instance | BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;

        private static readonly FieldInfo SpawnedField = typeof(NetworkSpawnManager).GetField(nameof(NetworkSpawnManager.SpawnedObjectsList));
        private static readonly FieldInfo ObserversField = typeof(NetworkObject).GetField("Observers", AnyField);
        private static readonly FieldInfo ParentField = typeof(NetworkObject).GetField("m_CachedParent", AnyField);
        private static readonly FieldInfo ParentIdField = typeof(NetworkObject).GetField("m_LatestParent", AnyField);
        private static readonly FieldInfo OrphansField = typeof(NetworkObject).GetField("OrphanChildren", AnyField);

        public static bool AreKnown =>
            SpawnedField?.FieldType == typeof(HashSet<NetworkObject>) && ObserversField?.FieldType == typeof(HashSet<ulong>)
            && ParentField?.FieldType == typeof(Transform) && ParentIdField?.FieldType == typeof(ulong?) && OrphansField?.FieldType == typeof(HashSet<NetworkObject>);

        /// <summary>The ids that an object's messages go to. Changing the set sends nothing.</summary>
        public static HashSet<ulong> ObserversOf(NetworkObject target) => (HashSet<ulong>)ObserversField.GetValue(target);

        /// <summary>Changes a parent on a client, as a message from the server would. Netcode undoes any change that it does not expect.</summary>
        public static void SetParent(NetworkObject child, NetworkObject parent)
        {
            Transform above = parent == null ? null : parent.transform;
            ParentField.SetValue(child, above);
            ParentIdField.SetValue(child, parent == null ? null : parent.NetworkObjectId);
            child.transform.SetParent(above);
        }

        /// <summary>A child that is hidden while it waits for its parent would stay on Netcode's list, with a warning on every frame.</summary>
        public static void ForgetOrphan(NetworkObject child) => ((HashSet<NetworkObject>)OrphansField.GetValue(null)).Remove(child);

        /// <summary>Reports each spawn before Netcode chooses its observers, and each despawn. It may report an object more than once.</summary>
        /// <remarks>Netcode has no such event, but it updates a set at just those moments. So that set is given a comparer that tells us.</remarks>
        public static void WatchSpawns(NetworkSpawnManager spawns, Action<NetworkObject> report)
        {
            var watcher = new Watcher();
            SpawnedField.SetValue(spawns, new HashSet<NetworkObject>(spawns.SpawnedObjectsList, watcher));
            watcher.Report = report;
        }

        private sealed class Watcher : IEqualityComparer<NetworkObject>
        {
            public Action<NetworkObject> Report;

            public bool Equals(NetworkObject left, NetworkObject right) => ReferenceEquals(left, right);

            public int GetHashCode(NetworkObject target)
            {
                try
                {
                    Report?.Invoke(target);
                }
                catch (Exception problem)
                {
                    // Netcode would be left with half a spawn.
                    Debug.LogException(problem, target);
                }
                return target.GetHashCode();
            }
        }
    }
}
