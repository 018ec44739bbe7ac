using UnityEngine;

namespace Nearcast
{
    /// <summary>The server adds it to each object that spawns, to hear of a change of parent. It leads the object's other components to the adapter.</summary>
    [AddComponentMenu("")]
    internal sealed class NetcodeLink : MonoBehaviour
    {
        /// <summary>It is Nearcast that turned SpawnWithObservers off. A copy of a spawned object inherits both.</summary>
        [SerializeField]
        internal bool IsInCharge;

        /// <summary>Null while the object is not spawned.</summary>
        internal NetcodeObject Item { get; set; }

        internal static NetcodeObject ItemOf(Component part) => part != null && part.TryGetComponent(out NetcodeLink link) ? link.Item : null;

        private void OnTransformParentChanged() => Item?.Server.OnParentChanged(Item);
    }
}
