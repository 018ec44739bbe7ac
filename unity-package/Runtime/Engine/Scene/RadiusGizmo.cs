using UnityEngine;

namespace Nearcast
{
    internal static class RadiusGizmo
    {
        /// <summary>Draws the enter radius in green and the leave radius in yellow. A radius of 0 is the world's.</summary>
        public static void Draw(Vector3 centre, float radius, float scale = 1, float limit = 0)
        {
            // Outside play mode no world is active, so the scene is searched.
#if UNITY_2022_3_OR_NEWER
            NearcastWorld world = NearcastWorld.Active != null ? NearcastWorld.Active : Object.FindAnyObjectByType<NearcastWorld>();
#else
            NearcastWorld world = NearcastWorld.Active != null ? NearcastWorld.Active : Object.FindObjectOfType<NearcastWorld>();
#endif
            if (world == null) return;
            float enter = (radius > 0 ? radius : world.Settings.Radius) * scale;
            if (limit > 0 && limit < enter) enter = limit;
            Gizmos.color = Color.green;
            Gizmos.DrawWireSphere(centre, enter);
            Gizmos.color = Color.yellow;
            Gizmos.DrawWireSphere(centre, enter + world.Settings.Margin);
        }
    }
}
