using System.Collections.Generic;
using Unity.Netcode;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Hides from view what Netcode leaves in place: all of a host's objects, and a client's in-scene ones.</summary>
    internal static class Renderers
    {
        private static readonly List<Renderer> Found = new();

        /// <summary>It leaves alone nested network objects, and the <c>enabled</c> flags, which are the game's.</summary>
        public static void Draw(NetworkObject target, bool isDrawn)
        {
            if (target == null) return;
            target.GetComponentsInChildren(true, Found);
            foreach (Renderer renderer in Found)
                if (renderer.GetComponentInParent<NetworkObject>(true) == target) renderer.forceRenderingOff = !isDrawn;
            Found.Clear();
        }
    }
}
