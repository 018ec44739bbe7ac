using FishNet.Connection;
using FishNet.Object;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Measures as FishNet's DistanceCondition does: in three dimensions, from everything that a client owns.</summary>
    internal static class FishNetDistance
    {
        /// <param name="place">What is measured to.</param>
        /// <param name="connection">Whose objects are measured from.</param>
        /// <param name="limit">What is exactly this far is within it. Nothing is within NaN.</param>
        /// <param name="fromRoots">A nested object counts as being where its outermost parent is.</param>
        /// <param name="leastSquare">If the answer is no, the square of the least distance.</param>
        public static bool IsWithin(Vector3 place, NetworkConnection connection, float limit, bool fromRoots, out float leastSquare)
        {
            leastSquare = float.PositiveInfinity;
            foreach (NetworkObject owned in connection.Objects)
            {
                Vector3 from = (fromRoots ? RootOf(owned) : owned).transform.position;
                float x = from.x - place.x, y = from.y - place.y, z = from.z - place.z, square = x * x + y * y + z * z;
                if (square <= limit * limit) return true;
                if (square < leastSquare) leastSquare = square;
            }
            return false;
        }

        /// <summary>The object that FishNet wants a client to have first, or null.</summary>
        public static NetworkObject ParentOf(NetworkObject child)
        {
            NetworkBehaviour parent = child.RuntimeParentNetworkBehaviour;
            if (parent == null) parent = child.InitializedParentNetworkBehaviour;
            return parent == null ? null : parent.NetworkObject;
        }

        private static NetworkObject RootOf(NetworkObject item)
        {
            while (ParentOf(item) is NetworkObject parent) item = parent;
            return item;
        }
    }
}
